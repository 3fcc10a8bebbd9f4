"""What is given when the chat model fails."""

import logging
from dataclasses import replace

from core.answering.inquiry import Inquiry
from core.answers import AnswerResult
from core.errors import FootnoteError, UnavailableError

log = logging.getLogger(__name__)


def in_place_of_writing(inquiry: Inquiry, quoted: AnswerResult, error: UnavailableError) -> AnswerResult:
    log.warning("%s Quoting the sources instead.", error)
    inquiry.meter.status = "degraded" if inquiry.meter.status else "down"
    if quoted.answer is None:
        # A failure is never "unknown", and the asker should hear of it now rather than wait.
        raise FootnoteError(str(error)) from error
    return replace(quoted, answer=replace(quoted.answer, degraded=True), reusable=False)
