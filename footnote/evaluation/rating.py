"""Asking the questions, and judging the replies."""

import statistics
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel

from core.answering.pipeline import Pipeline
from core.errors import FootnoteError
from core.jobs import error_reply
from core.language.keywords import fold
from core.language.text import clean
from core.schemas import Citation, QueryRequest, QueryResponse
from core.store.conversations import Asker, Turn
from core.store.knowledge_bases import StoredKb
from footnote.evaluation.cases import Case

HISTORY_TURNS = 2
# Without a limit, quoting everything would always hold the answer.
ANSWER_CHARS = 500
VERBATIM_SHARE = 0.9

Fault = Literal["error", "answered", "refused", "source", "wording"]


class Miss(BaseModel):
    question: str
    fault: Fault
    expected_documents: list[str]
    response: QueryResponse


class Report(BaseModel):
    """A share is None when there is no question to take it over."""

    questions: int
    cited: float | None
    right: float | None
    refused: float | None
    trust: float
    errors: int
    median_ms: int
    p95_ms: int
    misses: list[Miss]


def reply_to(pipeline: Pipeline, kb: StoredKb, case: Case) -> QueryResponse:
    """Ask the case's last earlier questions, then its own. Nothing is stored."""
    return _ask(pipeline, kb, case.question, earlier_turns(pipeline, kb, case))


def earlier_turns(pipeline: Pipeline, kb: StoredKb, case: Case) -> list[Turn]:
    turns: list[Turn] = []
    for question in case.history[-HISTORY_TURNS:]:
        response = _ask(pipeline, kb, question, turns)
        if response.status != "error":
            turns.append(Turn(clean(question).strip(), None, response.answer if response.citations else None))
    return turns


def has_verbatim_answers(cases: Sequence[Case]) -> bool:
    """Whether a reply can be expected to hold the file's answers word for word.

    A file that names pages rates the page instead, and one whose answers are not in its own evidence
    has paraphrases.
    """
    answerable = [case for case in cases if case.answerable]
    verbatim = [
        bool(case.answers) and (case.evidence is None or holds_answer(case, " ".join(case.evidence)))
        for case in answerable
    ]
    return not any(case.pages for case in answerable) and (_share(verbatim) or 0) >= VERBATIM_SHARE


def fault(case: Case, response: QueryResponse, *, verbatim: bool) -> Fault | None:
    if response.status == "error":
        return "error"
    if not case.answerable:
        return "answered" if response.status == "answered" else None
    if response.status == "unknown":
        return "refused"
    if not is_expected_source(case, response.citations[0]):
        return "source"
    text = response.answer or ""
    if verbatim and case.answers and not (len(text) <= ANSWER_CHARS and holds_answer(case, text)):
        return "wording"
    return None


def rate(cases: Sequence[Case], responses: Sequence[QueryResponse], *, verbatim: bool) -> Report:
    judged = [(c, r, fault(c, r, verbatim=verbatim)) for c, r in zip(cases, responses, strict=True)]
    of_answerable = [found for case, _, found in judged if case.answerable]
    success = _share([found is None for found in of_answerable])
    refused = _share([found is None for case, _, found in judged if not case.answerable])
    times = sorted(response.response_time_ms or 0 for response in responses)
    return Report(
        questions=len(cases),
        cited=_share([found in (None, "wording") for found in of_answerable]),
        right=success if verbatim else None,
        refused=refused,
        trust=statistics.mean(share for share in (success, refused) if share is not None),
        errors=sum(found == "error" for _, _, found in judged),
        median_ms=round(statistics.median(times)),
        p95_ms=times[len(times) * 95 // 100],
        misses=[
            Miss(question=case.question, fault=found, expected_documents=case.documents, response=response)
            for case, response, found in judged
            if found
        ],
    )


def is_expected_source(case: Case, citation: Citation) -> bool:
    names = {citation.source_document, PurePosixPath(citation.source_document).name}
    return not names.isdisjoint(case.documents) and (not case.pages or citation.page in case.pages)


def holds_answer(case: Case, text: str) -> bool:
    squeezed = "".join(fold(text).split())
    return any("".join(fold(answer).split()) in squeezed for answer in case.answers)


def _ask(pipeline: Pipeline, kb: StoredKb, question: str, history: Sequence[Turn]) -> QueryResponse:
    request = QueryRequest(knowledge_base_id=kb.id, question=clean(question))
    try:
        return pipeline.draft(request, Asker(), history=history).response
    except FootnoteError as error:
        return error_reply(str(error)).response


def _share(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
