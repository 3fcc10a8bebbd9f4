"""The few passages in other languages of a knowledge base that is on the English models.

The index holds only their English vectors, which say little. So each has a second one from the multilingual
embedder, and these are compared with a question in memory.
"""

from dataclasses import dataclass
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from core.errors import UnavailableError
from core.language.detection import REAL_SHARE, is_foreign
from core.language.text import non_latin_share
from core.models.pool import ModelPool
from core.passages import Chunk
from core.remembering import Remembered
from core.store import chunks, documents
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.languages import minority_embedder


@dataclass(frozen=True, slots=True)
class _Vectors:
    ids: list[UUID]
    matrix: NDArray[np.float32]
    languages: frozenset[str]


def needs_second_vector(chunk: Chunk) -> bool:
    """For a chunk of a document that has another language in it."""
    return is_foreign(chunk.language) or non_latin_share(chunk.passage.content) >= REAL_SHARE


class Minority:
    def __init__(self, database: Database, models: ModelPool) -> None:
        self._database = database
        self._models = models
        self._remembered = Remembered[_Vectors]()

    def languages(self, kb: StoredKb) -> frozenset[str]:
        return self._vectors(kb).languages

    def cosines(self, kb: StoredKb, query: str) -> dict[UUID, float]:
        """Of the query and each of those passages, the nearest first."""
        model, vectors = minority_embedder(kb), self._vectors(kb)
        if not (model and vectors.ids):
            return {}
        try:
            asked = np.array(self._models.embedder(model).embed_query(query), np.float32)
        except UnavailableError:
            return {}  # Upkeep is still downloading it.
        cosines = np.einsum("pi,i->p", vectors.matrix, asked)
        return {vectors.ids[position]: float(cosines[position]) for position in np.argsort(-cosines)}

    def _vectors(self, kb: StoredKb) -> _Vectors:
        # The version holds the revision and the models, so a change is never missed.
        return self._remembered.get(kb.id, kb, lambda: self._load(kb))

    def _load(self, kb: StoredKb) -> _Vectors:
        model = minority_embedder(kb)
        with self._database.read() as connection:
            languages = documents.foreign_languages(connection, kb.id)
            vectors = chunks.foreign_vectors(connection, kb.id, model) if model and languages else {}
        return _Vectors(list(vectors), np.array(list(vectors.values()), np.float32), languages)
