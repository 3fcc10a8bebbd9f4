"""The local models that Footnote chooses by itself, and what it knows about them."""

MULTILINGUAL_EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_RERANKER_MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
SPAN_READER_MODEL = "deepset/tinyroberta-squad2"

# By these, a copy of a reranker is recognised in a folder of any name.
ENGLISH_RERANKER_FINGERPRINT = "29baaa21cefe"
MULTILINGUAL_RERANKER_FINGERPRINT = "06beb3838354"
