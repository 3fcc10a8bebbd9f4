"""What is measured of a finding. A reranker's profile weighs these into a chance.

No one signal will do. The reranker says whether a passage is on the topic, but hardly whether it holds the
answer, and it marks down a question in other words than the document's. Vectors don't mind the words. The
span reader tells whether the answer is there, but only of short facts in prose.
"""

import math
from statistics import fmean

from core.answering.judge.reading import CloseReading
from core.answering.retrieve import CONVINCING, FAIR, OFF_TOPIC, UNRELATED, Finding
from core.answering.understand.query import Query
from core.language import question_shape as shape
from core.language.keywords import keywords
from core.language.pieces import lines_of
from core.language.tracebacks import is_error, is_explained_in
from core.models.pool import ModelPool
from core.passages import title

Signals = dict[str, float]

COMPARED = 5
# In the reranker's log-odds, and in the reader's. Beyond these, a lead or a margin tells nothing more.
MOST_LEAD = 8.0
LEAST_MARGIN, MOST_MARGIN = -20.0, 15.0
_SHORTEST_ROOT = 5


def of_search(models: ModelPool, query: Query, finding: Finding) -> Signals:
    best, *others = finding.hits
    asked = set(keywords(finding.query))
    in_title = asked.intersection(keywords(title(best.chunk.filename, best.chunk.passage)))
    usual = fmean([hit.similarity or 0 for hit in others] or [(best.similarity or 0) / 3])
    name_missing = bool(missing_names(models, finding))
    return {
        "constant": 1,
        "shortfall": min(best.score, 0),
        "surplus": 0 if name_missing else min(max(best.score, 0), CONVINCING),
        "lead": min(max(best.score - _weakest_rival(finding), 0), MOST_LEAD),
        # As a share of what was left to gain, since some models put even unrelated texts at 0.7.
        "vector_lead": ((best.similarity or usual) - usual) / max(1 - usual, 0.01),
        "similarity": max(hit.similarity or 0 for hit in finding.hits),
        # It alone is on the topic, as is usual in a small knowledge base.
        "unrivalled": sum(hit.score > OFF_TOPIC for hit in finding.hits) == 1,
        "in_title": len(in_title) / max(len(asked), 1),
        "words_shared": math.log1p(len(asked.intersection(keywords(best.chunk.titled_content)))),
        "name_missing": name_missing,
        # Whoever says "I" or "we" is asking about the group, in whatever words.
        "personal": shape.is_personal(query.text),
    }


def _weakest_rival(finding: Finding) -> float:
    rivals = [max(hit.score, UNRELATED) for hit in finding.hits[1:COMPARED]]
    # A short document may answer in each of its few passages, and then has none to compare the best with.
    if len(rivals) < COMPARED - 1 and all(score >= CONVINCING for score in rivals):
        return UNRELATED
    return min(rivals, default=UNRELATED)


def of_reading(searched: Signals, finding: Finding, reading: CloseReading) -> Signals:
    margin = min(max(reading.span.margin, LEAST_MARGIN), MOST_MARGIN) if reading.span else 0
    is_prose = all(line.kind == "text" for line in lines_of(finding.chunk.passage.content))
    # What the reader was trained on: a plain question, in much the same words as a passage of prose.
    is_plain = finding.whole and finding.score > FAIR and shape.asks_for_a_fact(finding.query)
    fact = bool(reading.span) and is_prose and is_plain and not is_error(finding.query)
    return searched | {
        "surplus": 0 if fact else searched["surplus"],
        # The reader never met an "I" or a "we", and doubts every passage for them.
        "read": 0 if searched["personal"] else margin,
        "fact": fact,
        "fact_read": fact * margin,
        "fact_score": fact * max(finding.score, 0),
    }


def missing_names(models: ModelPool, finding: Finding) -> set[str]:
    """What the question names and none of the passages does. The names in an error are the asker's own."""
    if is_explained_in(finding.query, finding.chunk.titled_content):
        return set()
    is_name = models.span_reader().is_name if models.has_span_reader(finding.reranker) else None
    found = set(keywords("\n".join(hit.chunk.titled_content for hit in finding.hits[:COMPARED])))
    return {name for name in shape.names(finding.query, is_name) if not _is_among(name, found)}


def _is_among(name: str, found: set[str]) -> bool:
    """The stemmer keeps "India" and "Indian" apart, so a long common start counts too."""
    return name in found or any(
        (word.startswith(name) or name.startswith(word)) and min(len(word), len(name)) >= _SHORTEST_ROOT
        for word in found
        if name.isalpha()
    )
