"""The local models that Footnote chooses by itself, and what it knows about them."""

MULTILINGUAL_EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_RERANKER_MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
SPAN_READER_MODEL = "deepset/tinyroberta-squad2"
