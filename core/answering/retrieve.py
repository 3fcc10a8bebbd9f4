"""Searching for a question under each way to read it. The documents decide between the readings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.answering.interface import Inquiry
from core.answering.understand.followups import (
    FEW_KEYWORDS,
    is_fragment,
    rewrites,
    with_selection,
    with_topic,
)
from core.health.fallbacks import did_without
from core.language.keywords import keywords
from core.language.labels import spelled_as_in
from core.language.question_shape import is_courtesy, trimmed
from core.language.text import non_latin_share, words
from core.models.shelf import Shelf
from core.passages import Chunk, Hit, for_models
from core.protocols import Retriever

PASSAGES = 5
# The rest are in the reranker's log-odds. At this score, no other reading is tried.
CONVINCING = 4.0
# A later, less likely reading has to win by this much.
READING_MARGIN = 2.0
# Words borrowed from the conversation can earn a good score alone, so the question as typed keeps a share.
OWN_SHARE = 0.35
# Passages that may well answer, that are off the topic, and that have nothing to do with the question.
FAIR, OFF_TOPIC, UNRELATED = -3.0, -7.0, -10.0


@dataclass(frozen=True, slots=True)
class Finding:
    query: str
    hits: Sequence[Hit]  # best first, never empty
    whole: bool = True  # false if the query makes sense only in its conversation

    @property
    def score(self) -> float:
        return self.hits[0].score

    @property
    def chunk(self) -> Chunk:
        return self.hits[0].chunk


def find(retriever: Retriever, shelf: Shelf, inquiry: Inquiry) -> Finding | None:
    question = trimmed(inquiry.question)

    english_only = shelf.reranker_profile(inquiry.kb.reranker_model).english_only

    def search(query: str) -> Finding | None:
        if english_only and non_latin_share(query) > 0.5:
            # To this reranker all Thai looks alike, so any passage with some Thai in it would seem to answer.
            query = " ".join(word for word in words(query) if not non_latin_share(word))
            if not any(map(str.isalpha, query)):
                return None
        results = retriever.search(inquiry.kb, query)
        for service in results.missed:
            did_without(service)
        return Finding(results.query, results.hits[:PASSAGES]) if results.hits else None

    def borrowing(query: str) -> Finding | None:
        found = search(query)
        return found and _weighed(found, question, shelf, inquiry)

    if is_courtesy(question):
        return search(question)
    if inquiry.selected_text:
        return _likeliest(search(with_selection(question, inquiry.selected_text)), search(question))
    rewritten = _likeliest(*map(borrowing, rewrites(question, inquiry.history)))
    if rewritten and rewritten.score >= CONVINCING:
        return rewritten
    plain = _merged([search(query) for query in (question, *map(trimmed, inquiry.glossary.rewordings))])
    if plain is None:
        return rewritten
    alone = None if rewritten and is_fragment(question) else plain
    topical, in_topic = with_topic(plain.query, inquiry.history), None
    if topical != plain.query and not (alone and alone.score >= CONVINCING):
        in_topic = borrowing(topical)
        if alone and in_topic and _changes_subject(alone, in_topic):
            in_topic = None
        # The topic serves to find the passage. What to quote from it is for the question alone to say.
        in_topic = in_topic and replace(in_topic, query=plain.query, whole=False)

    best = _likeliest(rewritten, in_topic, alone) or plain
    agreeing = [found for found in (rewritten, in_topic, alone) if found and found.chunk == best.chunk]
    best = max(agreeing, key=lambda found: found.score, default=best)
    if rewritten and (rewritten in agreeing or not alone) and len(keywords(question)) <= FEW_KEYWORDS:
        return replace(best, query=rewritten.query, whole=True)
    return best


def _likeliest(*findings: Finding | None) -> Finding | None:
    best = None
    for finding in findings:
        if finding and (best is None or finding.score > best.score + READING_MARGIN):
            best = finding
    return best


def _changes_subject(alone: Finding, in_topic: Finding) -> bool:
    """Whether the question by itself finds a fair passage that has more of its words than the topic's has."""
    return alone.score > FAIR and _shared(alone.query, alone.chunk) > _shared(alone.query, in_topic.chunk)


def _shared(question: str, chunk: Chunk) -> int:
    """Outer headings and the file's name are left out: they are common to too many passages."""
    text = f"{chunk.passage.section_heading or ''}\n{chunk.passage.content}"
    return len(set(keywords(question)).intersection(keywords(text)))


def _merged(findings: Sequence[Finding | None]) -> Finding | None:
    """The best passages for any of several wordings of one question."""
    hits = sorted((hit for found in findings if found for hit in found.hits), key=lambda hit: hit.score)
    best = sorted({hit.chunk.id: hit for hit in hits}.values(), key=lambda hit: -hit.score)[:PASSAGES]
    return next((replace(found, hits=best) for found in findings if found and best[0] in found.hits), None)


def _weighed(found: Finding, question: str, shelf: Shelf, inquiry: Inquiry) -> Finding | None:
    question = spelled_as_in(found.query, question)
    own_scores = shelf.reranker(inquiry.kb.reranker_model).score(
        question, [for_models(hit.chunk.filename, hit.chunk.passage) for hit in found.hits]
    )
    # "How fast is it?" fits no passage well by itself.
    least = UNRELATED if is_fragment(question) else OFF_TOPIC
    hits = []
    for hit, own in zip(found.hits, own_scores, strict=True):
        touches = own > least or _shared(question, hit.chunk) or not keywords(question)
        # A passage about another number stays as far down as search has put it.
        weighed = hit.score + OWN_SHARE * (own - hit.score) if hit.score > UNRELATED else hit.score
        hits.append(replace(hit, score=weighed if touches else min(own, hit.score)))
    return replace(found, hits=sorted(hits, key=lambda hit: -hit.score))
