"""Noticing that a new document says otherwise than a taught answer, which would go on being given."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

import numpy as np

from core.language.labels import agreement
from core.language.text import one_line, sentences, shorten
from core.models.pool import ModelPool
from core.paraphrases.conflicts import rival_words
from core.paraphrases.matching import Paraphrases
from core.passages import Chunk, for_models
from core.protocols import Retriever
from core.schemas import Document, TaughtAnswer
from core.store import admins, chunks, documents, knowledge_bases, taught
from core.store.database import Database
from core.store.knowledge_bases import OPERATOR, StoredKb
from kb.feedback.differences import differ, narrows

log = logging.getLogger(__name__)

# Each check is a search, and an admin is waiting.
MOST_CHECKS = 30
PASSAGES_READ = 2
MOST_SENTENCES = 24
# In the reranker's log-odds. A passage scores less than the one sentence in it that answers.
LEAST_PASSAGE_SCORE, LEAST_SCORE = -5.0, 0.0
# A sentence on the children's dose scores well for the adults', but has no word near "adults".
MOST_STRANGENESS = 0.5
QUOTE_CHARS = 100
NAME_CHARS = 60
_VECTORS_AT_A_TIME = 500


@dataclass(frozen=True, slots=True)
class Disagreement:
    answer: TaughtAnswer
    filename: str
    sentence: str

    @property
    def warning(self) -> str:
        """Without the taught question, which may be in the words of someone who asked in private."""
        theirs, ours = (shorten(one_line(text), QUOTE_CHARS) for text in (self.sentence, self.answer.answer))
        return (
            f"{shorten(self.filename, NAME_CHARS)} says “{theirs}”, but taught answer {self.answer.number},"
            f" by {shorten(self.answer.author, NAME_CHARS)}, says “{ours}” and is still given."
        )

    @property
    def change(self) -> str:
        """For the audit log, which shows only the start of a long entry."""
        return f"added a document that disagrees with taught answer {self.answer.number}: {self.filename}"


class Disagreements:
    def __init__(self, database: Database, models: ModelPool, retriever: Retriever) -> None:
        self._database = database
        self._models = models
        self._retriever = retriever

    def in_files(self, kb_id: UUID, filenames: Collection[str]) -> list[Disagreement]:
        """A zip's name stands for its members."""
        folders = tuple(f"{name}/" for name in filenames)
        return self._find(kb_id, lambda new: new.filename in filenames or new.filename.startswith(folders))

    def since(self, kb_id: UUID, moment: datetime) -> list[Disagreement]:
        return self._find(kb_id, lambda new: new.uploaded_at >= moment)

    def log_since(self, kb_id: UUID, moment: datetime) -> None:
        self.log(kb_id, self.since(kb_id, moment))

    def log(self, kb_id: UUID, found: Sequence[Disagreement]) -> None:
        """For a change that nobody waits on. No `/kb log` shows the operator's own knowledge bases."""
        if not found:
            return
        with self._database.write() as connection:
            if kb := knowledge_bases.get(connection, kb_id):
                for one in found:
                    admins.log_change(connection, kb.owner, OPERATOR, one.change)
                    log.warning("In %s, %s `footnote kb answers` edits or removes it.", kb.name, one.warning)

    def _find(self, kb_id: UUID, is_new: Callable[[Document], bool]) -> list[Disagreement]:
        try:
            with self._database.read() as connection:
                kb = knowledge_bases.get(connection, kb_id)
                answers = taught.list_in(connection, kb_id)
                listed = documents.list_in(connection, kb_id) if answers else []
            new = [document.id for document in listed if document.status == "indexed" and is_new(document)]
            if kb is None or not new:
                return []
            checked = (self._check(kb, answer, new) for answer in self._nearest(kb, answers, new))
            return sorted(filter(None, checked), key=lambda one: one.answer.number)
        except Exception:  # The documents are in, which is what was asked for.
            log.exception("The new documents were not compared with the taught answers.")
            return []

    def _nearest(self, kb: StoredKb, answers: list[TaughtAnswer], new: list[UUID]) -> list[TaughtAnswer]:
        """Those worth a check, by the vectors that are stored already."""
        if len(answers) <= MOST_CHECKS:
            return answers
        with self._database.read() as connection:
            ours = taught.vectors(connection, kb.id, kb.embedding_model)
            matrix, best = np.array(list(ours.values()), np.float32), np.full(len(ours), -1.0)
            for document_id in new if ours else ():
                ids = chunks.ids_of(connection, document_id)
                for start in range(0, len(ids), _VECTORS_AT_A_TIME):
                    batch = ids[start : start + _VECTORS_AT_A_TIME]
                    if theirs := list(chunks.vectors(connection, batch, kb.embedding_model).values()):
                        cosines = np.einsum("ik,jk->ij", matrix, np.array(theirs, np.float32))
                        best = np.maximum(best, cosines.max(axis=1))
        nearness = dict(zip(ours, best, strict=True))
        return sorted(answers, key=lambda answer: -nearness.get(answer.id, -1))[:MOST_CHECKS]

    def _check(self, kb: StoredKb, answer: TaughtAnswer, new: list[UUID]) -> Disagreement | None:
        hits = self._retriever.search(kb, answer.question, within=new).hits[:PASSAGES_READ]
        found = self._answering(
            kb, answer.question, [hit.chunk for hit in hits if hit.score > LEAST_PASSAGE_SCORE]
        )
        if (
            found
            and not narrows(answer.question, answer.answer, found[1])
            and differ(answer.question, answer.answer, found[1])
        ):
            return Disagreement(answer, found[0].filename, found[1])
        return None

    def _answering(self, kb: StoredKb, question: str, passages: list[Chunk]) -> tuple[Chunk, str] | None:
        """The sentence that answers this very question, if one does."""
        paraphrases = Paraphrases(self._models, kb)
        texts = {
            (chunk, sentence): for_models(chunk.filename, chunk.passage, sentence)
            for chunk in passages
            for sentence in map(str.strip, sentences(chunk.passage.content))
            if sentence
        }
        on_subject = [
            key
            for key, text in texts.items()
            if paraphrases.strangeness(question, text) <= MOST_STRANGENESS
            and not rival_words(question, key[1])
        ][:MOST_SENTENCES]
        scores = self._models.reranker(kb.reranker_model).score(question, [texts[key] for key in on_subject])
        scored = {
            key: score + agreement(question, key[1], texts[key])
            for key, score in zip(on_subject, scores, strict=True)
        }
        best = max(scored, key=scored.__getitem__, default=None)
        return best if best and scored[best] >= LEAST_SCORE else None
