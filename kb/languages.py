"""Which models a knowledge base's language and documents call for.

With the language "auto", its own pair of models follows the bulk of its text, and each search picks the
reranker that suits it (kb/search.py).
"""

from collections.abc import Mapping
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection

from core.language.detection import is_foreign
from core.models.profiles.embedders import MULTILINGUAL_EMBEDDER
from core.models.profiles.rerankers import MULTILINGUAL_RERANKER
from core.settings import DEFAULT_EMBEDDING_MODEL, DEFAULT_RERANKER_MODEL, Settings
from core.store import documents, knowledge_bases
from core.store.knowledge_bases import StoredKb

# The share of passages in other languages at which a knowledge base moves to the multilingual models, and
# below which it moves back. They lie apart so that it doesn't move to and fro with each upload.
MOVE_SHARE, RETURN_SHARE = 1 / 3, 1 / 5
# Short of a move, those passages are searched in memory (kb/minority.py), which suits only so many.
MOVE_PASSAGES, RETURN_PASSAGES = 5000, 3000


class ModelPair(NamedTuple):
    embedding: str
    reranker: str

    @classmethod
    def of(cls, holder: StoredKb | Settings) -> "ModelPair":
        return cls(holder.embedding_model, holder.reranker_model)

    def multilingual(self) -> "ModelPair":
        """Only the English defaults give way: a model that the operator chose stays."""
        return ModelPair(
            MULTILINGUAL_EMBEDDER.name if self.embedding == DEFAULT_EMBEDDING_MODEL else self.embedding,
            MULTILINGUAL_RERANKER.name if self.reranker == DEFAULT_RERANKER_MODEL else self.reranker,
        )

    def english(self, settings: Settings) -> "ModelPair":
        """The reverse: those that stand in for the settings' defaults give way to them again."""
        chosen = ModelPair.of(settings)
        return ModelPair._make(
            named if own == stand_in else own
            for own, named, stand_in in zip(self, chosen, chosen.multilingual(), strict=True)
        )


def is_mostly_foreign(kb: StoredKb, passages: Mapping[str | None, int], settings: Settings) -> bool:
    """`passages` counts them by their document's main language."""
    foreign = sum(count for language, count in passages.items() if is_foreign(language))
    has_moved = ModelPair.of(kb) != ModelPair.of(kb).english(settings)
    share, most = (RETURN_SHARE, RETURN_PASSAGES) if has_moved else (MOVE_SHARE, MOVE_PASSAGES)
    return foreign > 0 and foreign >= min(share * sum(passages.values()), most)


def minority_embedder(kb: StoredKb) -> str | None:
    """The model that gives passages in other languages a second vector, where they need one."""
    embedder = ModelPair.of(kb).multilingual().embedding
    return embedder if kb.language == "auto" and embedder != kb.embedding_model else None


def with_first_models(connection: Connection, kb_id: UUID, settings: Settings) -> StoredKb:
    """Lock the knowledge base for a new source. The first one fixes its models."""
    kb = knowledge_bases.lock(connection, kb_id)
    if documents.any_in(connection, kb_id, "pending", "processing", "indexed"):
        return kb
    models = ModelPair.of(settings)
    knowledge_bases.set_models(
        connection, kb_id, *(models.multilingual() if kb.language == "multi" else models)
    )
    return knowledge_bases.lock(connection, kb_id)
