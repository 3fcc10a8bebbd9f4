"""The passages for a question, or None when they aren't good enough."""

from dataclasses import replace

from core.answering.interface import Evidence, Inquiry
from core.answering.judge import BARS, assess
from core.answering.retrieve import find
from core.models.shelf import Shelf
from core.protocols import Retriever

# Someone wrote the entry for just this question.
DEFINED_CONFIDENCE = 0.99
# A chat model reads several passages and can refuse by itself, so it is also given evidence
# this far below the bar that a quotation has to reach.
BENEFIT_OF_DOUBT = 0.2
# In the reranker's log-odds. A further passage is kept if it is above even odds or this close to the best.
PASSAGE_MARGIN = 4.0


def gather(retriever: Retriever, shelf: Shelf, inquiry: Inquiry) -> Evidence | None:
    if inquiry.glossary.defined:
        return Evidence(inquiry.question, inquiry.glossary.defined, DEFINED_CONFIDENCE)
    finding = find(retriever, shelf, inquiry)
    if finding is None:
        return None
    confidence, span = assess(shelf, inquiry.kb.reranker_model, finding)
    if confidence < BARS[inquiry.kb.refusal] - BENEFIT_OF_DOUBT:
        return None
    best, *others = finding.hits
    if span and span.margin > 0:
        best = replace(best, span=span.text)
    near = [hit for hit in others if hit.score >= min(best.score - PASSAGE_MARGIN, 0)]
    return Evidence(finding.query, [best, *near], confidence)
