"""Which models a knowledge base's language and documents call for."""

from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection

from core.language.text import non_latin_share
from core.models.profiles.embedders import MULTILINGUAL_EMBEDDER
from core.models.profiles.rerankers import MULTILINGUAL_RERANKER
from core.settings import DEFAULT_EMBEDDING_MODEL, DEFAULT_RERANKER_MODEL, Settings
from core.store import documents, knowledge_bases
from core.store.knowledge_bases import StoredKb

# English articles that quote foreign names stay near 1%; Thai ones full of English terms start near 30%.
REAL_SHARE = 0.15
# Fewer are a formula's Greek letters or a name, however short the document.
FEWEST_LETTERS = 10
# About a page. A long English handbook may have one chapter in Thai.
CHAPTER_LETTERS = 2000


class Models(NamedTuple):
    embedding: str
    reranker: str

    @classmethod
    def of(cls, holder: StoredKb | Settings) -> "Models":
        return cls(holder.embedding_model, holder.reranker_model)

    def multilingual(self) -> "Models":
        """Only the English defaults give way: a model that the operator chose stays."""
        return Models(
            MULTILINGUAL_EMBEDDER.name if self.embedding == DEFAULT_EMBEDDING_MODEL else self.embedding,
            MULTILINGUAL_RERANKER.name if self.reranker == DEFAULT_RERANKER_MODEL else self.reranker,
        )


def calls_for_multilingual(passages: Iterable[str]) -> bool:
    """Whether a real part of one document is in a script that the English models can't read."""
    letters = foreign = in_foreign_passages = 0.0
    for text in passages:
        count = sum(map(str.isalpha, text))
        share = 0 if text.isascii() else non_latin_share(text)
        letters += count
        foreign += count * share
        if share > 0.5:
            in_foreign_passages += count * share
    return foreign >= max(FEWEST_LETTERS, REAL_SHARE * letters) or in_foreign_passages >= CHAPTER_LETTERS


def with_first_models(connection: Connection, kb_id: UUID, settings: Settings) -> StoredKb:
    """Lock the knowledge base for a new source. The first one fixes its models."""
    kb = knowledge_bases.lock(connection, kb_id)
    if documents.any_in(connection, kb_id, "pending", "processing", "indexed"):
        return kb
    models = Models.of(settings)
    knowledge_bases.set_models(
        connection, kb_id, *(models.multilingual() if kb.language == "multi" else models)
    )
    return knowledge_bases.lock(connection, kb_id)
