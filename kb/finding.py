"""The best sections for some words, with no answer made of them."""

from core.excerpts import best_excerpt
from core.language.keywords import keywords
from core.protocols import Retriever
from core.schemas import Citation
from core.store.knowledge_bases import StoredKb

MOST_SECTIONS = 5
# In the reranker's log-odds. Below it a passage has nothing to do with the words, unless it holds them.
UNRELATED = -9.0


def best_sections(retriever: Retriever, kb: StoredKb, query: str) -> list[Citation]:
    """One passage for each section."""
    asked = set(keywords(query))
    found: dict[object, Citation] = {}
    for hit in retriever.search(kb, query).hits:
        chunk = hit.chunk
        if hit.score > UNRELATED or not asked.isdisjoint(keywords(chunk.titled_content)):
            section = (chunk.document_id, chunk.passage.headings or chunk.passage.page or chunk.id)
            found.setdefault(section, hit.citation(best_excerpt(chunk.passage.content, query)))
    return list(found.values())[:MOST_SECTIONS]
