"""Finding the answer that a person has taught for a question, and whether it beats the documents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from core.errors import UnavailableError
from core.language.question_shape import split_question
from core.language.wording import ask_the_same
from core.models.shelf import Shelf
from core.paraphrases.matching import Paraphrases
from core.passages import Hit
from core.schemas import ServiceName
from core.store import chunks, taught
from core.store.database import Database
from core.store.knowledge_bases import Refusal, StoredKb

# The least chance of being the same question at which a taught answer is given.
BARS: dict[Refusal, float] = {"loose": 0.45, "normal": 0.67, "strict": 0.85}
LEAST_CHANCE, MOST_CHANCE = 0.01, 0.99


@dataclass(frozen=True, slots=True)
class TaughtMatch:
    hit: Hit  # its score is the log-odds of `chance`
    wording: str  # the reading of the question that came closest
    chance: float  # that it asks what was taught
    exact: bool  # it is worded as it was taught, so no document can beat it
    missed: frozenset[ServiceName] = frozenset()  # what the comparison had to do without


class TaughtAnswers:
    def __init__(self, database: Database, shelf: Shelf) -> None:
        self._database = database
        self._shelf = shelf
        self._loaded: dict[UUID, tuple[int, dict[UUID, str]]] = {}

    def closest(self, kb: StoredKb, wordings: Sequence[str], parts: int = 1) -> TaughtMatch | None:
        """The nearest taught answer, which may be a near miss: `wins` tells.

        `wordings` are the readings of the question that stand alone, likeliest first, and `parts` is how
        many things it asks.
        """
        known = self._questions(kb)
        if parts > 1:
            # An answer to one half must not pass for an answer to the whole.
            known = {chunk_id: text for chunk_id, text in known.items() if len(split_question(text)) >= parts}
        if not known:
            return None
        ids, questions = list(known), list(known.values())
        try:
            paraphrases = Paraphrases(self._shelf, kb.embedding_model)
            found = [(match, w) for w in wordings if (match := paraphrases.best(w, questions))]
            near = [(match.chance, ids[match.position], wording) for match, wording in found]
            missed: frozenset[ServiceName] = frozenset()
        except UnavailableError:
            near = [(1, n, w) for w in wordings for n, text in known.items() if ask_the_same(w, text)]
            missed = frozenset({"openai"})
        if not near:
            return None
        chance, chunk_id, wording = max(near, key=lambda candidate: candidate[0])
        with self._database.read() as connection:
            chunk = chunks.live(connection, kb.id, [chunk_id]).get(chunk_id)
        if chunk is None or chance < LEAST_CHANCE:
            return None
        chance = min(chance, MOST_CHANCE)
        hit = Hit(chunk, math.log(chance / (1 - chance)))
        return TaughtMatch(hit, wording, chance, ask_the_same(wording, known[chunk_id]), missed)

    def _questions(self, kb: StoredKb) -> dict[UUID, str]:
        loaded = self._loaded.get(kb.id)
        if loaded is None or loaded[0] != kb.revision:
            with self._database.read() as connection:
                loaded = self._loaded[kb.id] = kb.revision, taught.questions(connection, kb.id)
        return loaded[1]


def wins(shelf: Shelf, kb: StoredKb, match: TaughtMatch, rivals: Sequence[Hit]) -> bool:
    """Whether to give the taught answer. `rivals` are the documents' best passages, in order."""
    return match.exact or match.chance >= BARS[kb.refusal]
