"""The embedding models that Footnote knows."""

from dataclasses import dataclass

from core.settings import DEFAULT_EMBEDDING_MODEL


@dataclass(frozen=True, slots=True)
class EmbedderProfile:
    name: str = ""
    fingerprint: str = ""
    english_only: bool = False


ENGLISH_EMBEDDER = EmbedderProfile(DEFAULT_EMBEDDING_MODEL, "3686efc8a9f4", english_only=True)
MULTILINGUAL_EMBEDDER = EmbedderProfile(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "b6030ce079aa"
)
EMBEDDERS = (ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER)
# The operator chose it, presumably for the documents' language.
OTHER_EMBEDDER = EmbedderProfile()
