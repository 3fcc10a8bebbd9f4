"""Working out an answer that the cache lacks: from a taught answer, the glossary or a search."""

from dataclasses import replace
from functools import partial

from core.answering.evidence import gather
from core.answering.interface import Answer, Answerer, Evidence, Inquiry
from core.answering.retrieve import OFF_TOPIC, find
from core.answering.taught import TaughtAnswers, wins
from core.answering.understand.followups import is_fragment, standing_alone
from core.answering.understand.parts import answer_parts, gather_parts
from core.answering.understand.reworking import asks_to_rework, earlier_evidence, without_reworkings
from core.cache.responses import AnswerResult
from core.errors import FootnoteError
from core.excerpts import best_excerpt
from core.health.fallbacks import did_without, watching
from core.language.question_shape import split_question
from core.models.shelf import Shelf
from core.passages import Hit
from core.protocols import Retriever
from core.schemas import MOST_SUGGESTIONS, Citation
from core.settings import Settings
from core.store import chunks
from core.store.database import Database


class FreshAnswers:
    def __init__(
        self, database: Database, shelf: Shelf, retriever: Retriever, answerer: Answerer, settings: Settings
    ) -> None:
        self._database = database
        self._shelf = shelf
        self._retriever = retriever
        self._answerer = answerer
        self._taught = TaughtAnswers(database, shelf)
        self._has_chat_model = bool(settings.openai.chat_model)

    def work_out(self, inquiry: Inquiry) -> AnswerResult:
        with watching() as missed:
            answer, confidence = self._answer(inquiry)
        if answer is None and "openai" in missed:
            # Keywords alone finding nothing doesn't show that the documents don't say.
            raise FootnoteError(
                "The embedding server is failing; check FOOTNOTE_EMBEDDING_MODEL and OPENAI_BASE_URL."
            )
        if answer and inquiry.glossary.entries:
            answer = self._in_the_glossarys_words(inquiry, answer)
        reusable = not missed and inquiry.meter.status in (None, "healthy")
        suggestions = () if answer else self._closest(inquiry)
        return AnswerResult(answer, confidence, reusable, missed=frozenset(missed), suggestions=suggestions)

    def _closest(self, inquiry: Inquiry) -> tuple[Citation, ...]:
        finding = find(self._retriever, self._shelf, inquiry)
        near = [hit for hit in finding.hits if hit.score > OFF_TOPIC][:MOST_SUGGESTIONS] if finding else []
        return tuple(hit.citation(best_excerpt(hit.chunk.passage.content, inquiry.question)) for hit in near)

    def _answer(self, inquiry: Inquiry) -> tuple[Answer | None, float]:
        on_subject = replace(inquiry, history=without_reworkings(inquiry.history))
        if self._has_chat_model and (earlier := self._earlier_evidence(inquiry)):
            answer = self._answerer.answer(inquiry, earlier)
            return answer, round(earlier.confidence, 4) if answer else 0
        if taught := self._taught_evidence(on_subject):
            return self._answerer.answer(on_subject, taught), round(taught.confidence, 4)
        search = partial(gather, self._retriever, self._shelf)
        in_parts = partial(gather_parts, lambda part: self._taught_evidence(part) or search(part))
        if self._has_chat_model:
            evidence = in_parts(on_subject) or search(on_subject)
            answer = self._answerer.answer(inquiry, evidence) if evidence else None
        else:
            evidence = in_parts(on_subject)
            answer = (
                answer_parts(self._answerer, on_subject, evidence, all_or_none=True) if evidence else None
            )
            if answer is None:
                evidence = search(on_subject)
                answer = self._answerer.answer(on_subject, evidence) if evidence else None
        return answer, round(evidence.confidence, 4) if evidence and answer else 0

    def _taught_evidence(self, inquiry: Inquiry) -> Evidence | None:
        match = self._taught.closest(inquiry.kb, _readings(inquiry), len(split_question(inquiry.question)))
        if match is None:
            return None
        for service in match.missed:
            did_without(service)
        rivals = [] if match.exact else self._retriever.search(inquiry.kb, match.wording).hits
        if not wins(self._shelf, inquiry.kb, match, rivals):
            return None
        return Evidence(match.wording, [match.hit], match.chance, taught=True)

    def _in_the_glossarys_words(self, inquiry: Inquiry, answer: Answer) -> Answer:
        """A chat model reads an entry as Markdown, but an excerpt is a part of the stored chunk."""
        with self._database.read() as connection:
            stored = chunks.live(
                connection, inquiry.kb.id, [hit.chunk.id for hit in inquiry.glossary.entries]
            )
        citations = list(answer.citations)
        for position, citation in enumerate(citations):
            chunk = stored.get(citation.chunk_id)
            if chunk and citation.excerpt not in chunk.passage.content:
                excerpt = (
                    Hit(chunk, 0).citation(best_excerpt(chunk.passage.content, citation.excerpt)).excerpt
                )
                citations[position] = citation.model_copy(update={"excerpt": excerpt})
        return replace(answer, citations=citations)

    def _earlier_evidence(self, inquiry: Inquiry) -> Evidence | None:
        if not inquiry.history or inquiry.selected_text or not asks_to_rework(inquiry.question):
            return None
        with self._database.read() as connection:
            return earlier_evidence(connection, inquiry)


def _readings(inquiry: Inquiry) -> list[str]:
    """A question about "it" is no paraphrase of anything until it is known what that is."""
    filled_in = standing_alone(inquiry.question, inquiry.selected_text or "", inquiry.history)
    if filled_in is None:
        return [inquiry.question, *inquiry.glossary.rewordings]
    return [filled_in] if is_fragment(inquiry.question) else [filled_in, inquiry.question]
