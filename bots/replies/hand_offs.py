"""The message that calls the helpers: the only one that pings."""

from collections.abc import Sequence
from dataclasses import replace

from bots.replies.paragraphs import Paragraph, TextRun, line, note
from bots.replies.repeats import CALL_FOR_HELP
from core.language.text import one_line, shorten
from core.outcomes import HelpRequest
from core.places import Appointee

QUESTION_CHARS = 600
ABOUT_CHARS = 300


def call_for_help(call: HelpRequest) -> list[Paragraph]:
    origin = " It was asked privately, and its asker agreed to pass it on." if call.was_private else ""
    return [
        line(*named(call.helpers), CALL_FOR_HELP + origin),
        *passed_on(call.question, call.selected_text),
        note("An admin can keep a good reply with “Save as answer” in its menu."),
    ]


def passed_on(question: str, selected_text: str | None) -> list[Paragraph]:
    """All that helpers are shown of a question, and so what its asker is shown beforehand."""
    texts = [shorten(one_line(question), QUESTION_CHARS)]
    if selected_text:
        texts.append(f"About: “{shorten(one_line(selected_text), ABOUT_CHARS)}”")
    return [replace(line(text, attached=True), quoted=True) for text in texts]


def named(helpers: Sequence[Appointee]) -> list[TextRun]:
    spans = [span for who in helpers for span in (TextRun(", "), TextRun(who.platform_id, names=who.kind))]
    return spans[1:]
