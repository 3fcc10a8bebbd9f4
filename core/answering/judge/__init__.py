"""Step three: whether the candidates answer the query, come close, or have nothing on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from core.answering import taught
from core.answering.judge import announcements, dates, objections, rivals, signals
from core.answering.judge.clauses import clause_reading
from core.answering.judge.reading import CloseReading, read, with_span
from core.answering.retrieve import CONVINCING, Candidates, Finding
from core.answering.understand.query import Query
from core.language.keywords import fold
from core.language.pieces import pieces_of
from core.logistic import log_odds, weighed
from core.models.pool import ModelPool
from core.models.span_reader import AnswerSpan
from core.passages import Hit, in_turns
from core.schemas import ServiceName
from core.store.knowledge_bases import StoredKb

# Someone wrote or chose it for just this question.
CHOSEN_CONFIDENCE = 0.99
# The span reader's margin from which no second passage is worth a look.
SETTLED_MARGIN = 4.0


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Literal["sure", "close", "nothing"]
    query: Query
    wording: str  # the reading of it that found the hits
    hits: Sequence[Hit] = ()  # best first; empty if the question is plainly off the topic
    confidence: float = 0  # the chance that the quotation is right
    closeness: float = 0  # the chance that one of the first hits holds the answer
    readings: Sequence[CloseReading] = ()  # of the passages to quote
    disagree: bool = False  # those give different answers, and the newest is first
    whole: bool = False  # the hits are a person's answer or glossary entries, and are given as they are
    is_clause: bool = False  # the reading is of where the numbered clause that is asked for starts
    missed: frozenset[ServiceName] = frozenset()

    @property
    def is_taught(self) -> bool:
        return self.whole and self.hits[0].chunk.taught


def judge(models: ModelPool, kb: StoredKb, query: Query, candidates: Candidates) -> Verdict:
    return replace(_of_candidates(models, kb, query, candidates), missed=candidates.missed)


def pointed_to(verdict: Verdict, hit: Hit, position: int) -> Verdict:
    """For a place in a passage that a chat model has picked."""
    piece = next(
        piece for piece in reversed(pieces_of(hit.chunk.passage.content)) if piece.start <= position + 1
    )
    return replace(verdict, outcome="sure", hits=[hit], readings=[CloseReading(hit, {piece: hit.score})])


def _of_candidates(models: ModelPool, kb: StoredKb, query: Query, candidates: Candidates) -> Verdict:
    finding, match = candidates.finding, candidates.taught
    documents = [hit for hit in finding.hits if not hit.chunk.taught] if finding else []
    # An admin may have linked this wording because a taught answer was wrong for it.
    if match and (match.exact or not candidates.linked) and taught.wins(models, kb, match, documents):
        return Verdict("sure", query, match.wording, [match.hit], match.chance, whole=True)
    if candidates.linked:
        hit = Hit(candidates.linked, log_odds(CHOSEN_CONFIDENCE))
        linked = Finding(query.text, [hit], finding.reranker if finding else kb.reranker_model)
        return Verdict(
            "sure", query, query.text, [hit], CHOSEN_CONFIDENCE, readings=[read(models, linked, hit)]
        )
    if candidates.defined:
        return Verdict("sure", query, query.text, candidates.defined, CHOSEN_CONFIDENCE, whole=True)

    verdict = _of_passages(models, kb, query, finding) if finding else Verdict("nothing", query, query.text)
    if verdict.hits:
        verdict = replace(verdict, hits=[*verdict.hits, *candidates.further])
    if match and verdict.outcome != "sure":
        return _with_near_miss(verdict, match)
    return verdict


def _of_passages(models: ModelPool, kb: StoredKb, query: Query, finding: Finding) -> Verdict:
    if query.absent_file and query.absent_file not in fold(finding.chunk.titled_content):
        return Verdict("nothing", query, finding.query)
    if clause := clause_reading(finding):
        hits = in_turns([clause.hit], finding.hits)
        return Verdict(
            "sure", query, finding.query, hits, clause.hit.relevance, readings=[clause], is_clause=True
        )
    profile = models.reranker_profile(finding.reranker)
    searched = signals.of_search(models, query, finding)
    on_topic = weighed(profile.topic, searched)
    verdict = Verdict(
        "close" if on_topic >= profile.suggestion_bar else "nothing",
        query,
        finding.query,
        finding.hits if on_topic >= profile.chat_bar else (),
        closeness=weighed(profile.close, searched),
    )
    bar = profile.bars[kb.refusal]
    # The span reader is slow, so it is left out where it could hardly make the passage sure.
    is_hopeless = weighed(profile.sure, searched) < bar * profile.reading_share
    if is_hopeless and verdict.outcome == "nothing":
        return verdict
    best = read(models, finding, finding.hits[0])
    if is_hopeless or _at_best(models, finding, searched, best) < bar:
        return replace(verdict, readings=[best])
    best = with_span(models, finding, best)
    weights = profile.with_reader if best.span and profile.with_reader else profile.sure
    confidence = weighed(weights, signals.of_reading(searched, finding, best))
    verdict = replace(verdict, confidence=confidence, readings=[best])
    if confidence < bar or objections.objects(models, finding, best):
        return verdict
    return as_sure(models, finding, verdict)


def _at_best(models: ModelPool, finding: Finding, searched: signals.Signals, best: CloseReading) -> float:
    """The confidence if the span reader should be as sure as it can be."""
    weights = models.reranker_profile(finding.reranker).with_reader
    if not (weights and models.has_span_reader(finding.reranker)):
        return 1
    surest = replace(best, span=AnswerSpan("", signals.MOST_MARGIN))
    return weighed(weights, signals.of_reading(searched, finding, surest))


def as_sure(models: ModelPool, finding: Finding, verdict: Verdict) -> Verdict:
    """With the passages to quote, given the reading of the best one."""
    [best] = verdict.readings
    sure = replace(verdict, outcome="sure", hits=finding.hits)
    dated = dates.with_real_date(models, finding, best) if verdict.query.asks_when else None
    for reading in filter(None, (dated, best)):
        if sides := announcements.with_changes(models, finding, reading):
            return replace(sure, readings=sides, disagree=True)
    if dated:
        return replace(sure, readings=[dated])
    if sides := rivals.disagreeing(models, finding, best):
        return replace(sure, readings=sides, disagree=True)
    return replace(sure, readings=[best, *second_passage(models, finding, best)])


def second_passage(models: ModelPool, finding: Finding, best: CloseReading) -> list[CloseReading]:
    """The runner-up, if it is about as likely to be the one."""
    is_unmatched = all(hit.score < min(best.hit.score, CONVINCING) for hit in finding.hits[1:])
    if best.span and best.span.margin > SETTLED_MARGIN and is_unmatched:
        return []
    profile = models.reranker_profile(finding.reranker)
    least = profile.standing(best.hit) - profile.second_margin
    near = [hit for hit in finding.hits[1:2] if profile.standing(hit) >= least]
    ours = best.hit.chunk
    return [
        read(models, finding, hit)
        for hit in near
        if hit.chunk.document_id == ours.document_id
        or (not hit.chunk.taught and rivals.same_subject(finding.query, ours, hit.chunk))
    ]


def _with_near_miss(verdict: Verdict, match: taught.TaughtMatch) -> Verdict:
    """A taught answer to a question like this one is a place to look, after the documents' best."""
    others = [hit for hit in verdict.hits if hit.chunk.id != match.hit.chunk.id]
    if verdict.outcome == "nothing":
        return replace(verdict, outcome="close", hits=[match.hit], readings=())
    first = int(verdict.closeness > match.chance)
    return replace(verdict, hits=[*others[:first], match.hit, *others[first:]])
