"""The rerankers that Footnote knows."""

from dataclasses import dataclass

from core.settings import DEFAULT_RERANKER_MODEL

SPAN_READER_MODEL = "deepset/tinyroberta-squad2"


@dataclass(frozen=True, slots=True)
class RerankerProfile:
    name: str = ""
    fingerprint: str = ""
    english_only: bool = False


ENGLISH_RERANKER = RerankerProfile(DEFAULT_RERANKER_MODEL, "38f394dc2ac5", english_only=True)
MULTILINGUAL_RERANKER = RerankerProfile("cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "d11194a01bf4")
RERANKERS = (ENGLISH_RERANKER, MULTILINGUAL_RERANKER)
OTHER_RERANKER = RerankerProfile()
