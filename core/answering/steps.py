"""The answer path: understand, retrieve, judge, compose and, for what a chat model writes, verify."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING
from uuid import UUID

from core.answering.agenda import Agenda
from core.answering.compose.degrading import in_place_of_writing
from core.answering.compose.quoting import quote, quote_parts, saying_so
from core.answering.compose.suggestions import suggest
from core.answering.inquiry import Inquiry
from core.answering.judge import Verdict, judge, pointed_to
from core.answering.overview.overviews import Overviews
from core.answering.retrieve import Candidates, Retrieval
from core.answering.understand import understand
from core.answering.understand.files import FileNames
from core.answering.understand.query import Query
from core.answering.understand.reworking import to_rework
from core.answering.verify.claims import MOST_CLAIMS
from core.answers import AnswerResult
from core.errors import FootnoteError, UnavailableError
from core.models.pool import ModelPool
from core.passages import in_turns
from core.protocols import Glossary, Retriever
from core.store import documents, knowledge_bases
from core.store.database import Database

if TYPE_CHECKING:
    from core.answering.compose.writing import Writer

REMEMBERED_FILE_LISTS = 32


class Steps:
    def __init__(
        self,
        database: Database,
        models: ModelPool,
        retriever: Retriever,
        glossary: Glossary,
        writer: Writer | None,
    ) -> None:
        self._database = database
        self._models = models
        self._glossary = glossary
        self._writer = writer
        self._retrieval = Retrieval(database, models, retriever)
        self._files = lru_cache(REMEMBERED_FILE_LISTS)(self._load_files)
        # Requests that no single passage answers. Each is tried in turn, and gives None for any other.
        self._whole_requests: list[Callable[[Inquiry], AnswerResult | None]] = [
            Agenda(database, self.answer).answer,
            Overviews(database, models, writer, self._about).answer,
        ]

    def answer(self, inquiry: Inquiry) -> AnswerResult:
        kb = inquiry.kb
        inquiry = replace(inquiry, glossary=self._glossary.consult(kb, inquiry.question))
        query = understand(inquiry, self._files(kb.id, kb.revision))
        chosen = self._retrieval.chosen(kb, query, inquiry.glossary.defined)
        # What a person has taught or linked for these very words comes first.
        for attempt in () if chosen.is_settled else self._whole_requests:
            if outcome := attempt(inquiry):
                return outcome
        if self._writer and query.intent == "rework" and (outcome := self._reworked(self._writer, inquiry)):
            return outcome
        return self._searched(inquiry, query, chosen)

    def _about(self, inquiry: Inquiry, subject: str) -> AnswerResult:
        """What the sources say on a subject. A search for the whole request would match its verb."""
        kb = inquiry.kb
        query = replace(understand(Inquiry(kb, subject), self._files(kb.id, kb.revision)), intent="several")
        return self._searched(inquiry, query, self._retrieval.chosen(kb, query, inquiry.glossary.defined))

    def _searched(self, inquiry: Inquiry, query: Query, chosen: Candidates) -> AnswerResult:
        verdicts = self._judged(inquiry, query, chosen)
        quoted = self._quoted(verdicts)
        if quoted.answer is None and "openai" in quoted.missed:
            # Keywords alone finding nothing doesn't show that the documents don't say.
            raise FootnoteError(
                "The embedding server is failing; check FOOTNOTE_EMBEDDING_MODEL and OPENAI_BASE_URL."
            )
        # A person's answer is given in their words, and sources that disagree are shown side by side.
        as_it_is = all(v.is_taught for v in verdicts) or any(v.disagree for v in verdicts)
        # Nor can a written answer hold all of many rows.
        as_it_is |= bool(quoted.answer and quoted.answer.rows > MOST_CLAIMS)
        if self._writer is None or inquiry.quote_only or as_it_is:
            return quoted
        try:
            return self._written(self._writer, inquiry, verdicts, quoted)
        except UnavailableError as error:
            return in_place_of_writing(inquiry, quoted, error)

    def _judged(self, inquiry: Inquiry, query: Query, chosen: Candidates) -> list[Verdict]:
        """One verdict, or one for each part of a question that asks several things."""
        kb = inquiry.kb
        if query.parts and not (chosen.is_settled or chosen.taught):
            verdicts = [
                judge(self._models, kb, part, self._retrieval.retrieve(kb, part)) for part in query.parts
            ]
            if any(verdict.outcome == "sure" for verdict in verdicts):
                return verdicts
        return [judge(self._models, kb, query, self._retrieval.retrieve(kb, query, chosen))]

    def _quoted(self, verdicts: Sequence[Verdict]) -> AnswerResult:
        missed = frozenset(service for verdict in verdicts for service in verdict.missed)
        if not (sure := [verdict.confidence for verdict in verdicts if verdict.outcome == "sure"]):
            return _unknown(verdicts[0], AnswerResult(None, reusable=not missed, missed=missed))
        with self._database.read() as connection:
            answer = quote_parts(connection, verdicts) if verdicts[1:] else quote(connection, verdicts[0])
        return AnswerResult(answer, round(min(sure), 4), reusable=not missed, missed=missed)

    def _written(
        self, writer: Writer, inquiry: Inquiry, verdicts: Sequence[Verdict], quoted: AnswerResult
    ) -> AnswerResult:
        verdict = verdicts[0]
        hits = in_turns(*(each.hits for each in verdicts))
        is_unclear = quoted.answer is None and (hits or verdict.query.rewrites or verdict.query.topic)
        if is_unclear and (wording := writer.reword(inquiry)):
            reworded = Query(
                wording, documents=verdict.query.documents, absent_file=verdict.query.absent_file
            )
            second = judge(self._models, inquiry.kb, reworded, self._retrieval.search(inquiry.kb, reworded))
            hits = in_turns(second.hits, hits)
            verdict = max(verdict, second, key=lambda each: each.closeness)
        if not hits:
            return quoted

        writing = writer.write(inquiry, verdict.wording, hits, parts=len(verdicts))
        reusable = quoted.reusable and inquiry.meter.status == "healthy"
        # The model has read more than the small ones did, and its claims have passed the checks.
        confidence = round(max(verdict.confidence, verdict.closeness), 4)
        if writing.answer:
            unfound = [part for part in verdicts if part.outcome == "nothing"] if verdicts[1:] else []
            return AnswerResult(
                saying_so(writing.answer, unfound), confidence, reusable=reusable, missed=quoted.missed
            )
        if writing.declined:
            return _unknown(
                verdict, replace(quoted, reusable=reusable and not (writing.is_doubtful and quoted.answer))
            )
        if quoted.answer is None and writing.pointer:
            pointed = pointed_to(verdict, *writing.pointer)
            quoted = replace(self._quoted([pointed]), confidence=confidence)
        # That its words failed the checks doesn't show that the documents don't say.
        return replace(quoted, reusable=reusable and quoted.answer is not None)

    def _reworked(self, writer: Writer, inquiry: Inquiry) -> AnswerResult | None:
        """The last answer in another form, from its own sources as far as they are still there."""
        turn = to_rework(inquiry.history)
        if turn is None or not (hits := self._retrieval.cited(inquiry.kb, turn)):
            return None
        again = Inquiry(inquiry.kb, turn.question, quote_only=True)
        if inquiry.quote_only:
            return self.answer(again)
        try:
            writing = writer.write(inquiry, turn.question, hits, reworks=True)
        except UnavailableError as error:
            return in_place_of_writing(inquiry, self.answer(again), error)
        if writing.answer or writing.declined:
            return AnswerResult(writing.answer, turn.confidence if writing.answer else 0)
        return self.answer(again)

    def _load_files(self, kb_id: UUID, _revision: int) -> FileNames:
        with self._database.read() as connection:
            layers = (
                documents.names_in(connection, id_) for id_ in knowledge_bases.with_wider(connection, kb_id)
            )
            return FileNames({id_: name for names in layers for id_, name in names.items()})


def _unknown(verdict: Verdict, outcome: AnswerResult) -> AnswerResult:
    suggestions = suggest(verdict)
    closeness = round(verdict.closeness, 4) if suggestions else 0
    return replace(outcome, answer=None, confidence=closeness, suggestions=suggestions)
