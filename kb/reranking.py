"""Scoring the candidates of a search. The reranker is slow, so it can leave out those that can't win."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf
from statistics import fmean
from uuid import UUID

from core.answering.judge.rivals import are_versions
from core.answering.retrieve import OFF_TOPIC
from core.language.keywords import keywords
from core.language.labels import agreement
from core.logistic import EVEN_ODDS
from core.models.pool import ModelPool
from core.models.profiles.rerankers import RerankerProfile
from core.passages import Chunk, Hit, for_models
from core.schemas import MOST_SUGGESTIONS

# So many are read at a time.
ROUND = 2
# In the reranker's log-odds: how much better than its forecast a passage may well be. The usual error is 2.
# With less, fewer suggestions hold the answer.
LEEWAY = 3.0
# So little text is quickly read, so a forecast would save too little to be worth its errors.
FEW_CHARS = 2000

Scoring = Callable[[ModelPool, str, str, Sequence[Chunk], Mapping[UUID, float]], list[Hit]]


def read_all(
    models: ModelPool, reranker: str, query: str, candidates: Sequence[Chunk], cosines: Mapping[UUID, float]
) -> list[Hit]:
    scores = models.reranker(reranker).score(
        query, [for_models(chunk.filename, chunk.passage) for chunk in candidates]
    )
    return [
        Hit(chunk, score + agreement(query, chunk.titled_content), cosines.get(chunk.id))
        for chunk, score in zip(candidates, scores, strict=True)
    ]


def read_likeliest(
    models: ModelPool, reranker: str, query: str, candidates: Sequence[Chunk], cosines: Mapping[UUID, float]
) -> list[Hit]:
    """Nearly always, these include the best. The others get the score that is forecast for them."""
    profile = models.reranker_profile(reranker)
    is_little = sum(len(chunk.passage.content) for chunk in candidates) <= FEW_CHARS
    if profile.forecast is None or is_little or any(chunk.id not in cosines for chunk in candidates):
        return read_all(models, reranker, query, candidates, cosines)
    unread = _forecast(profile, query, [], [Hit(chunk, 0, cosines[chunk.id]) for chunk in candidates])
    # A passage in another language than the query's has only its vector to speak for it.
    nearest = max(unread, key=lambda hit: cosines[hit.chunk.id])
    # What a person has taught or announced is weighed against the best passage even when it isn't near it.
    due = [
        h for n, h in enumerate(unread) if n < ROUND or h is nearest or h.chunk.taught or h.chunk.posted_at
    ]
    read = read_all(models, reranker, query, [hit.chunk for hit in due], cosines)
    return read + _forecast(profile, query, read, [hit for hit in unread if hit not in due])


def read_contenders(models: ModelPool, reranker: str, query: str, hits: Sequence[Hit]) -> list[Hit]:
    """Go on from `read_likeliest`, until no passage is left that could change the reply."""
    profile = models.reranker_profile(reranker)
    cosines = {hit.chunk.id: hit.similarity or 0 for hit in hits}
    read, unread = [hit for hit in hits if not hit.is_forecast], [hit for hit in hits if hit.is_forecast]
    while unread := _forecast(profile, query, read, unread):
        least, best = _least_standing(profile, read), max(read, key=profile.standing).chunk
        due = [hit for hit in unread[:ROUND] if profile.standing(hit) >= least]
        # A long passage that answers in one sentence has a poor vector, but often a phrase all its own.
        unmet = _phrases(query).difference(*(_phrases(hit.chunk.titled_content) for hit in read))
        due = due or [hit for hit in unread if unmet & _phrases(hit.chunk.titled_content)][:ROUND]
        if not due and sum(hit.score > OFF_TOPIC for hit in read) == 1:
            # Having no rival raises the confidence, which a mere forecast should not take away.
            due = [hit for hit in unread if hit.score > OFF_TOPIC][:ROUND]
        # The best passage's counterpart in another document may disagree with it, however low it stands.
        due += [hit for hit in unread if hit not in due and _are_counterparts(best, hit.chunk)]
        if not due:
            break
        read += read_all(models, reranker, query, [hit.chunk for hit in due], cosines)
        unread = [hit for hit in unread if hit not in due]
    return read + unread


def _forecast(profile: RerankerProfile, query: str, read: Sequence[Hit], unread: Sequence[Hit]) -> list[Hit]:
    """The unread, the likeliest first. Those read show how the reranker takes to this query."""

    def expected(hit: Hit) -> float:
        assert profile.forecast is not None
        text = hit.chunk.titled_content
        by_words = profile.forecast.words * share_of_words(query, text) + agreement(query, text)
        return profile.forecast.similarity * (hit.similarity or 0) + by_words

    shift = fmean(hit.score - expected(hit) for hit in read) if read and unread else 0
    most = max((hit.score for hit in read), default=inf)
    hits = (replace(hit, score=min(expected(hit) + shift, most), is_forecast=True) for hit in unread)
    return sorted(hits, key=profile.standing, reverse=True)


def _phrases(text: str) -> set[tuple[str, str]]:
    return set(pairwise(keywords(text)))


def _are_counterparts(ours: Chunk, theirs: Chunk) -> bool:
    is_same_heading = ours.passage.section_heading == (theirs.passage.section_heading or "")
    return ours.document_id != theirs.document_id and (is_same_heading or are_versions(ours, theirs))


def _least_standing(profile: RerankerProfile, read: Sequence[Hit]) -> float:
    """That a passage must be forecast to be worth reading."""
    standings = [*sorted(map(profile.standing, read), reverse=True), *[-inf] * MOST_SUGGESTIONS]
    if any(hit.score >= EVEN_ODDS for hit in read):
        return standings[0] - profile.second_margin - LEEWAY
    # Under even odds the reply may be suggestions, which take more than the best two.
    return standings[MOST_SUGGESTIONS - 1] - LEEWAY


def share_of_words(query: str, text: str) -> float:
    asked = set(keywords(query))
    return len(asked.intersection(keywords(text))) / max(len(asked), 1)
