"""Whether one reply is good."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal

from core.language.keywords import fold
from core.schemas import Citation, QueryResponse
from footnote.evaluation.cases import Case

# What a reply has to get right: only its source; a short answer too; or a whole one.
Standard = Literal["source", "short", "whole"]
Fault = Literal["error", "answered", "refused", "source", "wording"]

# Without a limit, quoting everything would always hold the answer.
SHORT_CHARS, WHOLE_CHARS, LIST_CHARS = 500, 1000, 2000
VERBATIM_SHARE = 0.9
EVIDENCE_SHARE = 0.6


def standard_of(cases: Sequence[Case]) -> Standard:
    """A file that names pages rates the page, and answers that are not in their evidence are paraphrases."""
    answerable = [case for case in cases if case.answerable]
    if any(case.all_of or (case.evidence and not case.answers) for case in answerable):
        return "whole"
    verbatim = sum(
        bool(case.answers) and (case.evidence is None or _holds_any(case.answers, " ".join(case.evidence)))
        for case in answerable
    )
    is_short = verbatim >= VERBATIM_SHARE * len(answerable) > 0 and not any(case.pages for case in answerable)
    return "short" if is_short else "source"


def fault(case: Case, response: QueryResponse, standard: Standard) -> Fault | None:
    if response.status == "error":
        return "error"
    if not case.answerable:
        return "answered" if response.status == "answered" else None
    if response.status == "unknown":
        return "refused"
    text = response.answer or ""
    if standard == "whole":
        if not any(_is_expected_file(case, citation) for citation in response.citations):
            return "source"
        return None if _is_whole_answer(case, text) else "wording"
    if not is_cited(case, response):
        return "source"
    if (
        standard == "short"
        and case.answers
        and not (len(text) <= SHORT_CHARS and _holds_any(case.answers, text))
    ):
        return "wording"
    return None


def is_cited(case: Case, response: QueryResponse) -> bool:
    return any(
        _is_expected_file(case, first) and (not case.pages or first.page in case.pages)
        for first in response.citations[:1]
    )


def is_pointed_to(case: Case, suggestions: Sequence[Citation]) -> bool:
    return any(
        _is_expected_file(case, place) and holds_answer(case, f"{place.section_heading} {place.excerpt}")
        for place in suggestions
    )


def holds_answer(case: Case, text: str) -> bool:
    """One of its answers, or most of the words of a piece of its evidence, if it has either."""
    found = _long_words(text)
    pieces = map(_long_words, case.evidence or ())
    return (
        not (case.answers or case.evidence)
        or _holds_any(case.answers, text)
        or any(len(piece & found) >= EVIDENCE_SHARE * len(piece) > 0 for piece in pieces)
    )


def _is_whole_answer(case: Case, markdown: str) -> bool:
    text = re.sub(r"\\(.)|^> ?", r"\1", markdown, flags=re.MULTILINE)
    if case.all_of:
        return len(markdown) <= LIST_CHARS and all(_holds_any([wanted], text) for wanted in case.all_of)
    return len(markdown) <= WHOLE_CHARS and holds_answer(case, text)


def _is_expected_file(case: Case, citation: Citation) -> bool:
    return not {citation.source_document, PurePosixPath(citation.source_document).name}.isdisjoint(
        case.documents
    )


def _holds_any(answers: Sequence[str], text: str) -> bool:
    def squeezed(words: str) -> str:
        return "".join(fold(words).replace("**", "").split())

    return any(squeezed(answer) in squeezed(text) for answer in answers)


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}|\d+", fold(text)))
