"""Finding the answer that a person has taught for a question. It comes before any document."""

import math
from uuid import UUID

from core.answering.interface import Evidence, Inquiry
from core.answering.judge import BARS
from core.answering.understand.followups import is_fragment, standing_alone
from core.answering.understand.parts import split_question
from core.errors import UnavailableError
from core.health.fallbacks import did_without
from core.language.wording import ask_the_same
from core.models.shelf import Shelf
from core.paraphrases.matching import Match, Paraphrases
from core.passages import Hit
from core.store import chunks, taught
from core.store.database import Database
from core.store.knowledge_bases import StoredKb

MOST_CONFIDENCE = 0.99


class TaughtAnswers:
    def __init__(self, database: Database, shelf: Shelf) -> None:
        self._database = database
        self._shelf = shelf
        self._loaded: dict[UUID, tuple[int, dict[UUID, str]]] = {}

    def find(self, inquiry: Inquiry) -> Evidence | None:
        kb = inquiry.kb
        known = self._questions(kb)
        if known and (parts := len(split_question(inquiry.question))) > 1:
            # An answer to one half must not pass for an answer to the whole.
            known = {chunk_id: text for chunk_id, text in known.items() if len(split_question(text)) >= parts}
        for reading in _readings(inquiry) if known else ():
            match = self._match(kb, reading, list(known.values()))
            if match and match.chance >= BARS[kb.refusal]:
                chunk_id = list(known)[match.position]
                with self._database.read() as connection:
                    chunk = chunks.live(connection, kb.id, [chunk_id]).get(chunk_id)
                if chunk:
                    chance = min(match.chance, MOST_CONFIDENCE)
                    hit = Hit(chunk, math.log(chance / (1 - chance)))
                    return Evidence(reading, [hit], chance, taught=True)
        return None

    def _questions(self, kb: StoredKb) -> dict[UUID, str]:
        loaded = self._loaded.get(kb.id)
        if loaded is None or loaded[0] != kb.revision:
            with self._database.read() as connection:
                loaded = self._loaded[kb.id] = kb.revision, taught.questions(connection, kb.id)
        return loaded[1]

    def _match(self, kb: StoredKb, question: str, known: list[str]) -> Match | None:
        try:
            return Paraphrases(self._shelf, kb.embedding_model).best(question, known)
        except UnavailableError:
            did_without("openai")
            return next((Match(n, 1) for n, text in enumerate(known) if ask_the_same(question, text)), None)


def _readings(inquiry: Inquiry) -> list[str]:
    """A question about "it" is no paraphrase of anything until it is known what that is."""
    filled_in = standing_alone(inquiry.question, inquiry.selected_text or "", inquiry.history)
    if filled_in is None:
        return [inquiry.question, *inquiry.glossary.rewordings]
    return [filled_in] if is_fragment(inquiry.question) else [filled_in, inquiry.question]
