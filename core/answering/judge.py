"""How likely it is that the best passage answers the question.

No one signal will do. The reranker says whether a passage is on the topic, but hardly whether it holds the
answer. The span reader says that, but only of short facts in prose: it rejects most how-to answers and
tables. A logistic model weighs them, and benchmarks/calibration.py fits its weights.
"""

from typing import NamedTuple

from core.answering.compose.quotable import NOT_PROSE
from core.answering.retrieve import CONVINCING, OFF_TOPIC, PASSAGES, UNRELATED, Finding
from core.language.keywords import keywords
from core.language.question_shape import asks_for_a_fact, names, well_formed
from core.logistic import chance_from
from core.models.profiles.rerankers import ENGLISH_RERANKER, MULTILINGUAL_RERANKER
from core.models.shelf import Shelf
from core.models.span_reader import Span
from core.passages import for_models, title
from core.store.knowledge_bases import Refusal


class Signals(NamedTuple):
    """What is measured of a finding. A model's weights have the same shape."""

    constant: float
    shortfall: float  # the reranker's score, where it is below even odds
    surplus: float  # and where it is above, unless the reader or a missing name says more
    lead: float  # over the last of the passages found
    unrivalled: float  # it alone is on the topic, as is usual in a small knowledge base
    in_title: float  # the share of the question's keywords in the file's name and the headings
    name_missing: float  # the question names something that none of the passages does
    read: float = 0  # the span reader's margin
    fact_read: float = 0  # once more, when a short fact is asked of prose: the reader is good at that


# The least confidence at which a passage is quoted.
BARS: dict[Refusal, float] = {"loose": 0.45, "normal": 0.67, "strict": 0.85}

WITH_READER = Signals(1.05, 0.33, 0.48, 0.01, 0.69, 1.02, -1.50, 0.06, 0.07)
MULTILINGUAL = Signals(0.13, 0.62, 0.61, 0.32, 0.96, 0.11, -2.19, 0.00, 0.00)
# The English reranker's. Other cross-encoders give log-odds too, so this is the best guess for them.
RERANKER_ALONE = Signals(0.63, 0.31, 0.30, 0.00, 0.62, 1.55, -1.53, 0.00, 0.00)

# In the reranker's log-odds.
_MOST_LEAD = 8.0
_SHORTEST_ROOT = 5
# Beyond these, the reader's margin tells nothing more.
_LEAST_MARGIN, _MOST_MARGIN = -20.0, 15.0


def assess(shelf: Shelf, reranker_model: str, finding: Finding) -> tuple[float, Span | None]:
    """The confidence, and the words that answer if the span reader was asked."""
    profile = shelf.reranker_profile(reranker_model)
    span = None
    if profile == ENGLISH_RERANKER and shelf.has_span_reader():
        weights, span = WITH_READER, read(shelf, finding)
    else:
        weights = MULTILINGUAL if profile == MULTILINGUAL_RERANKER else RERANKER_ALONE
    return chance_from(weights, signals(finding, span)), span


def read(shelf: Shelf, finding: Finding) -> Span | None:
    """The reader is slow, so it gets one passage, and only when its opinion could matter."""
    if finding.score < OFF_TOPIC or (finding.score >= CONVINCING and not _is_fact_in_prose(finding)):
        return None
    chunk = finding.chunk
    return shelf.span_reader().read(well_formed(finding.query), for_models(chunk.filename, chunk.passage))


def signals(finding: Finding, span: Span | None) -> Signals:
    best = finding.hits[0]
    last = max(finding.hits[-1].score, UNRELATED) if len(finding.hits) == PASSAGES else UNRELATED
    asked = set(keywords(finding.query))
    in_title = asked.intersection(keywords(title(best.chunk.filename, best.chunk.passage)))
    found = set(keywords("\n".join(hit.chunk.titled_content for hit in finding.hits)))
    name_missing = not all(_is_among(name, found) for name in names(finding.query))
    margin = min(max(span.margin, _LEAST_MARGIN), _MOST_MARGIN) if span else 0
    fact = span is not None and _is_fact_in_prose(finding)
    return Signals(
        constant=1,
        shortfall=min(best.score, 0),
        surplus=0 if fact or name_missing else min(max(best.score, 0), CONVINCING),
        lead=min(max(best.score - last, 0), _MOST_LEAD),
        unrivalled=sum(hit.score > OFF_TOPIC for hit in finding.hits) == 1,
        in_title=len(in_title) / max(len(asked), 1),
        name_missing=name_missing,
        read=margin,
        fact_read=fact * margin,
    )


def _is_among(name: str, found: set[str]) -> bool:
    """The stemmer keeps "India" and "Indian" apart, so a long common start counts too."""
    return name in found or any(
        (word.startswith(name) or name.startswith(word)) and min(len(word), len(name)) >= _SHORTEST_ROOT
        for word in found
        if name.isalpha()
    )


def _is_fact_in_prose(finding: Finding) -> bool:
    content = finding.chunk.passage.content
    return finding.whole and asks_for_a_fact(finding.query) and not NOT_PROSE.search(content)
