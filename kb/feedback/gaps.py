"""Grouping the questions that went unanswered, and noticing when a new source answers them."""

from collections.abc import Sequence
from uuid import UUID

from core.answering.pipeline import Pipeline
from core.answering.understand.followups import is_fragment
from core.human_answers import HumanAnswer
from core.models.pool import ModelPool
from core.paraphrases.matching import Paraphrases
from core.protocols import Retriever
from core.schemas import TaughtAnswer
from core.store import documents, gap_reports, gaps, knowledge_bases, links
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from core.store.misses import Miss, by_gap
from kb.feedback.grouping import grouped

# Each check is a question, and an admin is waiting. The less asked gaps are left to the next call.
MOST_CHECKS = 30


class Gaps:
    def __init__(
        self, database: Database, models: ModelPool, retriever: Retriever, pipeline: Pipeline
    ) -> None:
        self._database = database
        self._models = models
        self._retriever = retriever
        self._pipeline = pipeline

    def group(self, kb_id: UUID) -> None:
        """Put each new question in a gap. Done when someone looks, so that asking costs nothing more."""
        self._recheck_closed(kb_id)
        with self._database.read() as connection:
            kb = knowledge_bases.get(connection, kb_id)
            misses = gaps.unsettled(connection, kb_id)
        if kb is None or all(miss.gap_id for miss in misses):
            return
        settled = [(miss.question, miss.gap_id) for miss in misses if miss.gap_id]
        new = [miss for miss in misses if not miss.gap_id]
        paraphrases = Paraphrases(self._models, kb)
        # A gap takes its first question's id, so processes that group at the same time agree.
        ids = grouped(paraphrases, settled, [(miss.question, miss.interaction_id) for miss in new])
        with self._database.write() as connection:
            gaps.enter(connection, dict(zip(new, ids, strict=True)))

    def close(self, kb_id: UUID) -> None:
        """Close each gap that a source added since its last question now answers."""
        self.group(kb_id)
        with self._database.read() as connection:
            kb = knowledge_bases.get(connection, kb_id)
            misses = gaps.unsettled(connection, kb_id)
            if kb is None or not misses:
                return
            added = documents.added_since(connection, kb_id, min(miss.checked_revision for miss in misses))
        members, checks = by_gap(misses), 0
        for gap in gap_reports.summed_up(kb_id, misses):
            checked = max(miss.checked_revision for miss in members[gap.id])
            if checked >= kb.revision:
                continue
            newer = {name for name, revision in added.items() if revision > checked}
            source = None
            if newer and any(c.filename in newer for c in self._retriever.candidates(kb, gap.question)):
                if (checks := checks + 1) > MOST_CHECKS:
                    return
                source = self._new_source(kb, gap.question, members[gap.id], newer)
            with self._database.write() as connection:
                if source:
                    gaps.close(connection, kb_id, gap.id, source)
                else:
                    gaps.mark_checked(connection, kb_id, gap.id, kb.revision)

    def intended(self, kb_id: UUID, human_answer: HumanAnswer) -> UUID | None:
        """The gap that a person's answer was written for."""
        self.group(kb_id)
        return human_answer.gap_id or self._gap_replied_to(kb_id, human_answer)

    def close_intended(self, gap_id: UUID | None, answer: TaughtAnswer) -> None:
        """Close it, though the answer's question may be no close paraphrase."""
        with self._database.write() as connection:
            members = by_gap(gaps.unsettled(connection, answer.kb_id)).get(gap_id, []) if gap_id else []
            # An admin's latest word on a question stands.
            links.release(connection, answer.kb_id, [answer.question, *(miss.question for miss in members)])
            if gap_id:
                gaps.close(connection, answer.kb_id, gap_id, answer.source_document)

    def close_everywhere(self) -> None:
        """For what no admin was waiting on, such as a scheduled sync."""
        with self._database.read() as connection:
            behind = gaps.behind_their_documents(connection)
        for kb_id in behind:
            self.close(kb_id)

    def _recheck_closed(self, kb_id: UUID) -> None:
        """A gap opens again if the new version of the file that closed it no longer answers it."""
        with self._database.read() as connection:
            kb = knowledge_bases.get(connection, kb_id)
            misses = gaps.closed_by_older_versions(connection, kb_id)
        for gap in gap_reports.summed_up(kb_id, misses)[:MOST_CHECKS] if kb else ():
            assert kb
            answer = self._pipeline.quote(kb, gap.question)
            with self._database.write() as connection:
                if answer:
                    gaps.confirm_closed(
                        connection, kb_id, gap.id, answer.citations[0].source_document, kb.revision
                    )
                else:
                    gaps.reopen(connection, kb_id, gap.id, kb.revision)

    def _gap_replied_to(self, kb_id: UUID, human_answer: HumanAnswer) -> UUID | None:
        """A thread moves on, so the admin may have typed another of its questions over the offered one."""
        if human_answer.interaction_id is None:
            return None
        with self._database.read() as connection:
            kb = knowledge_bases.get(connection, kb_id)
            miss = gaps.miss_of(connection, kb_id, human_answer.interaction_id)
        if kb is None or miss is None:
            return None
        paraphrases = Paraphrases(self._models, kb)
        fits = is_fragment(miss.question) or paraphrases.may_reword(human_answer.question, miss.question)
        return miss.gap_id if fits else None

    def _new_source(
        self, kb: StoredKb, question: str, members: Sequence[Miss], newer: set[str]
    ) -> str | None:
        answer = self._pipeline.quote(kb, question)
        with self._database.read() as connection:
            rejected = gaps.rejected_excerpts(connection, [miss.interaction_id for miss in members])
        # A new version of a file closes nothing by saying what was voted down.
        if answer is None or any(answer.citations[0].excerpt in excerpt for excerpt in rejected):
            return None
        return next((c.source_document for c in answer.citations if c.source_document in newer), None)
