"""LlamaIndex: its in-memory vector store and BM25, fused by rank, then the cross-encoder."""

from llama_index.core import QueryBundle, SimpleDirectoryReader, VectorStoreIndex
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.postprocessor import SentenceTransformerRerank
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.retrievers.bm25 import BM25Retriever
from race import DEPTH, EMBEDDING_MODEL, RERANKED, RERANKER_MODEL, race

# What the embedding model reads, and the size of Footnote's longest passages.
PASSAGE_TOKENS = 256

embedder = HuggingFaceEmbedding(EMBEDDING_MODEL, device="cpu")
reranker = SentenceTransformerRerank(1, RERANKER_MODEL, device="cpu", trust_remote_code=False)
retriever = None


def index(folder):
    global retriever
    reader = SimpleDirectoryReader(folder, file_metadata=lambda path: {"file": path.rpartition("/")[2]})
    nodes = SentenceSplitter(chunk_size=PASSAGE_TOKENS, chunk_overlap=0)(reader.load_data())
    dense = VectorStoreIndex(nodes, embed_model=embedder).as_retriever(similarity_top_k=DEPTH)
    keywords = BM25Retriever.from_defaults(nodes=nodes, similarity_top_k=DEPTH)
    # With one query it calls no language model, but it insists on having one.
    retriever = QueryFusionRetriever(
        [dense, keywords],
        MockLLM(),
        mode="reciprocal_rerank",
        similarity_top_k=RERANKED,
        num_queries=1,
        use_async=False,
    )
    return len(nodes)


def search(question):
    [best] = reranker.postprocess_nodes(retriever.retrieve(question), QueryBundle(question))
    return best.metadata["file"]


race(index, search)
