"""Finding the passages for a question, and refusing when they aren't good enough."""

from core.answering.followups import readings
from core.answering.interface import Evidence, Inquiry
from core.keywords import keywords
from core.models.shelf import Shelf
from core.passages import Hit
from core.protocols import Retriever

PASSAGES = 5
# A later, less likely reading of a question has to win by this much, in log-odds.
READING_MARGIN = 2.0

# A passage that scores below its reranker's threshold is not about the question.
_THRESHOLDS = {"ms-marco-MiniLM-L6-v2": -1.0}
_EVEN_ODDS = 0.0


def gather(retriever: Retriever, shelf: Shelf, inquiry: Inquiry) -> Evidence | None:
    threshold = _THRESHOLDS.get(inquiry.kb.reranker_model.rpartition("/")[2], _EVEN_ODDS)
    best = None
    for query in readings(inquiry.question, inquiry.selected_text, inquiry.history):
        hits = [hit for hit in retriever.search(inquiry.kb, query, PASSAGES) if hit.score >= threshold]
        if query != inquiry.question and not inquiry.selected_text:
            hits = [hit for hit in hits if _touches(inquiry.question, hit)]
        if hits and (best is None or hits[0].score > best.hits[0].score + READING_MARGIN):
            best = Evidence(query, hits, hits[0].relevance)
    return best


def _touches(question: str, hit: Hit) -> bool:
    """Whether the passage is about what is asked now. The borrowed subject alone can earn it a good score."""
    asked = set(keywords(question))
    return not asked or bool(asked & set(keywords(hit.chunk.titled_content)))
