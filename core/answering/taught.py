"""Finding the answer that a person has taught for a question, and whether it beats the documents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from core.errors import UnavailableError
from core.language.question_shape import split_question
from core.language.wording import ask_the_same, substance
from core.logistic import chance_from
from core.models.pool import ModelPool
from core.paraphrases.matching import Paraphrases
from core.paraphrases.rivals import rival_lead
from core.passages import Chunk, Hit
from core.schemas import ServiceName
from core.store import chunks, taught
from core.store.database import Database
from core.store.knowledge_bases import StoredKb

# Below the first it is not even a suggestion.
LEAST_CHANCE, MOST_CHANCE = 0.05, 0.99


@dataclass(frozen=True, slots=True)
class TaughtMatch:
    hit: Hit  # its score is the log-odds of `chance`
    wording: str  # the reading of the question that came closest
    chance: float  # that it asks what was taught
    exact: bool  # it is worded as it was taught, so no document can beat it
    missed: frozenset[ServiceName] = frozenset()  # what the comparison had to do without


class TaughtAnswers:
    def __init__(self, database: Database, models: ModelPool) -> None:
        self._database = database
        self._models = models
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
        try:
            return self._nearest(kb, wordings, known)
        except UnavailableError:
            same = [(w, n) for w in wordings for n, text in known.items() if ask_the_same(w, text)][:1]
            found = [(w, chunk) for w, n in same for chunk in self._live(kb, [n])]
            return replace(_match(*found[0], 1), missed=frozenset({"openai"})) if found else None

    def _nearest(self, kb: StoredKb, wordings: Sequence[str], known: dict[UUID, str]) -> TaughtMatch | None:
        paraphrases, ids = Paraphrases(self._models, kb), list(known)
        matches = []
        for wording in wordings:
            near = [ids[n] for n in paraphrases.candidates(wording, list(known.values()))]
            for chunk in self._live(kb, near):
                chance = paraphrases.chance(wording, chunk.passage.headings[0], chunk.passage.content)
                if chance >= LEAST_CHANCE:
                    matches.append(_match(wording, chunk, chance))
        return max(matches, key=lambda match: (match.exact, match.chance), default=None)

    def _live(self, kb: StoredKb, ids: list[UUID]) -> list[Chunk]:
        if not ids:
            return []
        with self._database.read() as connection:
            live = chunks.live(connection, kb.id, ids)
        return [live[chunk_id] for chunk_id in ids if chunk_id in live]

    def _questions(self, kb: StoredKb) -> dict[UUID, str]:
        loaded = self._loaded.get(kb.id)
        if loaded is None or loaded[0] != kb.revision:
            with self._database.read() as connection:
                known = taught.questions(connection, kb.id)
            # A channel's own answer to a question stands before the one that everyone gets.
            own = {tuple(substance(question)) for question in known.values()} if kb.wider else set()
            wider = self._questions(kb.wider) if kb.wider else {}
            known |= {
                id_: question for id_, question in wider.items() if tuple(substance(question)) not in own
            }
            loaded = self._loaded[kb.id] = kb.revision, known
        return loaded[1]


def wins(models: ModelPool, kb: StoredKb, match: TaughtMatch, rivals: Sequence[Hit]) -> bool:
    """Whether to give the taught answer. `rivals` are the documents' best passages, in order."""
    if match.exact:
        return True
    profile = models.embedder_profile(kb.embedding_model)
    bar: float = getattr(profile.bars, kb.refusal)
    if match.chance < bar:  # The documents can only count against it, so they need not be read.
        return False
    lead = rival_lead(
        models.reranker(kb.reranker_model), match.wording, match.hit.chunk.passage.headings[0], rivals
    )
    return chance_from((1, profile.same_question.rival), (match.hit.score, lead)) >= bar


def _match(wording: str, chunk: Chunk, chance: float) -> TaughtMatch:
    chance = min(chance, MOST_CHANCE)
    hit = Hit(chunk, math.log(chance / (1 - chance)))
    return TaughtMatch(hit, wording, chance, ask_the_same(wording, chunk.passage.headings[0]))
