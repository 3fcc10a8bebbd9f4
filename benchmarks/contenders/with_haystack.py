"""Haystack: its in-memory store's vectors and BM25, fused by rank, then the cross-encoder."""

from haystack.components.converters import MarkdownToDocument
from haystack.components.joiners import DocumentJoiner
from haystack.components.preprocessors import DocumentSplitter
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever, InMemoryEmbeddingRetriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.document_stores.types import DuplicatePolicy
from haystack_integrations.components.embedders.sentence_transformers import (
    SentenceTransformersDocumentEmbedder,
    SentenceTransformersTextEmbedder,
)
from haystack_integrations.components.rankers.sentence_transformers import (
    SentenceTransformersSimilarityRanker,
)
from race import DEPTH, EMBEDDING_MODEL, RERANKED, RERANKER_MODEL, race

# About 1,000 characters, the size of Footnote's longest passages.
PASSAGE_WORDS = 150

store = InMemoryDocumentStore()
document_embedder = SentenceTransformersDocumentEmbedder(model=EMBEDDING_MODEL, progress_bar=False)
query_embedder = SentenceTransformersTextEmbedder(model=EMBEDDING_MODEL, progress_bar=False)
reranker = SentenceTransformersSimilarityRanker(model=RERANKER_MODEL, top_k=1)
for component in (document_embedder, query_embedder, reranker):
    component.warm_up()
dense, keywords = InMemoryEmbeddingRetriever(store, top_k=DEPTH), InMemoryBM25Retriever(store, top_k=DEPTH)
fusion = DocumentJoiner(join_mode="reciprocal_rank_fusion", top_k=RERANKED)


def index(folder):
    files = MarkdownToDocument(progress_bar=False).run(sources=sorted(folder.iterdir()))["documents"]
    passages = DocumentSplitter(split_by="word", split_length=PASSAGE_WORDS).run(files)["documents"]
    return store.write_documents(document_embedder.run(passages)["documents"], DuplicatePolicy.SKIP)


def search(question):
    rankings = [dense.run(query_embedder.run(question)["embedding"]), keywords.run(question)]
    candidates = fusion.run([ranking["documents"] for ranking in rankings])["documents"]
    [best] = reranker.run(query=question, documents=candidates)["documents"]
    return best.meta["file_path"]


race(index, search)
