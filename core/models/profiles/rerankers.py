"""The rerankers that Footnote knows, and the weights that benchmarks/calibration.py has fitted for each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from core.passages import Hit
from core.settings import DEFAULT_RERANKER_MODEL

SPAN_READER_MODEL = "deepset/tinyroberta-squad2"

# By the names of the signals in core/answering/judge/signals.py.
Weights = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Forecast:
    """How a reranker's scores differ within one search, as far as can be told without running it.

    benchmarks/forecast.py fits it.
    """

    similarity: float  # what a cosine of 1 adds
    words: float  # what holding all the query's words adds


@dataclass(frozen=True, slots=True, kw_only=True)
class RerankerProfile:
    name: str = ""
    fingerprint: str = ""
    english_only: bool = False
    # In its log-odds: what a cosine of 1 adds in ordering the passages, and how near the first a second
    # passage has to be to be quoted too.
    similarity_weight: float = 0
    second_margin: float = 1.5
    forecast: Forecast | None = None

    # The chance that a quotation is right, and the least at which one is given for each refusal setting.
    sure: Weights
    with_reader: Weights | None = None  # where the span reader can read what this model does
    bars: Mapping[str, float]
    reading_share: float = 1  # of the bar, that `sure` has to reach for the reader to be asked

    # The chance that the question is on the documents' topics, and the least at which it gets suggestions,
    # and at which a chat model is asked.
    topic: Weights
    suggestion_bar: float
    chat_bar: float
    close: Weights  # the chance that a suggestion holds the answer

    def standing(self, hit: Hit) -> float:
        """What passages are ordered by. The reranker goes by the question's words, vectors by its sense."""
        return hit.score + self.similarity_weight * (hit.similarity or 0)


ENGLISH_RERANKER = RerankerProfile(
    name=DEFAULT_RERANKER_MODEL,
    fingerprint="38f394dc2ac5",
    english_only=True,
    similarity_weight=20,
    second_margin=4,
    forecast=Forecast(similarity=20, words=9.5),
    sure={
        "constant": -0.28,
        "shortfall": 0.13,
        "surplus": 0.35,
        "vector_lead": 1.25,
        "unrivalled": 0.18,
        "words_shared": 0.02,
        "name_missing": -1.14,
    },
    with_reader={
        "constant": 0.19,
        "shortfall": 0.13,
        "surplus": 0.47,
        "vector_lead": 1.42,
        "unrivalled": 0.26,
        "words_shared": 0.1,
        "name_missing": -0.98,
        "read": 0.08,
        "fact": -0.85,
        "fact_read": 0.03,
        "fact_score": 0.14,
    },
    bars={"loose": 0.45, "normal": 0.57, "strict": 0.85},
    reading_share=0.55,
    topic={
        "constant": -2.03,
        "shortfall": 0.52,
        "surplus": 0.23,
        "name_missing": -2.83,
        "personal": 3.12,
        "similarity": 13.99,
        "words_shared": 0.67,
    },
    suggestion_bar=0.07,
    chat_bar=0.02,
    close={
        "constant": -0.61,
        "shortfall": 0.11,
        "surplus": 0.3,
        "vector_lead": 1.64,
        "name_missing": -0.85,
        "personal": 0.99,
    },
)
MULTILINGUAL_RERANKER = RerankerProfile(
    name="cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    fingerprint="d11194a01bf4",
    forecast=Forecast(similarity=10.5, words=11.5),
    sure={
        "constant": -2.1,
        "shortfall": 0.16,
        "surplus": 0.21,
        "vector_lead": 3.05,
        "unrivalled": 0.62,
        "words_shared": 0.25,
        "lead": 0.32,
        "name_missing": -1.85,
    },
    bars={"loose": 0.4, "normal": 0.55, "strict": 0.85},
    topic={
        "constant": -0.2,
        "shortfall": 0.75,
        "surplus": 1.08,
        "vector_lead": 4.1,
        "name_missing": -2.96,
        "personal": 6.47,
        "words_shared": 0.34,
    },
    suggestion_bar=0.15,
    chat_bar=0.03,
    close={
        "constant": 0.23,
        "shortfall": 0.49,
        "surplus": 0.57,
        "vector_lead": 3.4,
        "name_missing": -2.02,
        "personal": 1.75,
    },
)
RERANKERS = (ENGLISH_RERANKER, MULTILINGUAL_RERANKER)
# Other cross-encoders give log-odds too, so the English one's weights are the best guess for them.
OTHER_RERANKER = replace(
    ENGLISH_RERANKER, name="", fingerprint="", english_only=False, with_reader=None, forecast=None
)
