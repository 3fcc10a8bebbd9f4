"""Asking the questions, and summing up the replies."""

import statistics
from collections.abc import Sequence

from pydantic import BaseModel

from core.answering.pipeline import Pipeline
from core.errors import FootnoteError
from core.language.text import clean
from core.outcomes import error_reply
from core.schemas import QueryRequest, QueryResponse
from core.store.conversations import Asker, Turn
from core.store.knowledge_bases import StoredKb
from footnote.evaluation.cases import Case
from footnote.evaluation.judging import Fault, Standard, fault, is_cited, is_pointed_to

HISTORY_TURNS = 2


class Miss(BaseModel):
    question: str
    fault: Fault
    expected_documents: list[str]
    response: QueryResponse


class Report(BaseModel):
    """A share is None when there is no question to take it over."""

    questions: int
    standard: Standard
    cited: float | None
    right: float | None
    reached: float | None
    refused: float | None
    sound: float | None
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


def rate(cases: Sequence[Case], responses: Sequence[QueryResponse], standard: Standard) -> Report:
    judged = [(c, r, fault(c, r, standard)) for c, r in zip(cases, responses, strict=True)]
    answerable = [(case, response, found) for case, response, found in judged if case.answerable]
    success = _share([found is None for _, _, found in answerable])
    refused = _share([found is None for case, _, found in judged if not case.answerable])
    reached = _share([found is None or is_pointed_to(c, r.suggestions) for c, r, found in answerable])
    times = sorted(response.response_time_ms or 0 for response in responses)
    return Report(
        questions=len(cases),
        standard=standard,
        cited=_share([is_cited(case, response) for case, response, _ in answerable]),
        right=None if standard == "source" else success,
        reached=None if standard == "source" else reached,
        refused=refused,
        sound=_share([found is None for _, response, found in judged if response.status == "answered"]),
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


def _ask(pipeline: Pipeline, kb: StoredKb, question: str, history: Sequence[Turn]) -> QueryResponse:
    request = QueryRequest(knowledge_base_id=kb.id, question=clean(question))
    try:
        return pipeline.draft(request, Asker(), history=history).response
    except FootnoteError as error:
        return error_reply(str(error)).response


def _share(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
