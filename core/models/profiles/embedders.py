"""The embedding models that Footnote knows."""

from dataclasses import dataclass
from typing import NamedTuple

from core.settings import DEFAULT_EMBEDDING_MODEL


class Signs(NamedTuple):
    """What is measured of a question and a known one. A model's weights have the same shape."""

    constant: float
    alike: float  # by their vectors
    # How much nearer a word of its own is to it than to the known one, times the share of words in common.
    added: float
    asks_more: float  # it asks for a time, a place or the like, and the known one does not
    asks_less: float  # the known one does, and it has neither such a question word nor a word in its place
    echo: float  # the reranker's score for it, as a passage for the known one
    drift: float = 0  # how much nearer it is to the taught answer's text than the known one is
    rival: float = 0  # how much better a document's sentence answers it than the known one


@dataclass(frozen=True, slots=True)
class SameQuestionBars:
    """The least chance of asking the same: for a taught answer at each level of refusal, and for a gap."""

    loose: float = 0.6
    normal: float = 0.75  # a wrong taught answer counts as three that were missed
    strict: float = 0.9
    gap: float = 0.7


# benchmarks/paraphrases.py fits these, each with the reranker that goes with the model.
_ENGLISH_WEIGHTS = Signs(-0.45, 5.51, -24.08, -1.30, -5.38, 0.22, 6.47, -0.26)
_MULTILINGUAL_WEIGHTS = Signs(-2.55, 7.78, -16.32, -1.03, -4.04, 0.24, 5.95, -0.32)


@dataclass(frozen=True, slots=True)
class EmbedderProfile:
    name: str = ""
    fingerprint: str = ""
    english_only: bool = False
    # `Meanings` puts every model on one scale, so these are the best guess for an unknown one too.
    same_question: Signs = _MULTILINGUAL_WEIGHTS
    bars: SameQuestionBars = SameQuestionBars()


ENGLISH_EMBEDDER = EmbedderProfile(
    DEFAULT_EMBEDDING_MODEL, "3686efc8a9f4", english_only=True, same_question=_ENGLISH_WEIGHTS
)
MULTILINGUAL_EMBEDDER = EmbedderProfile(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "b6030ce079aa"
)
EMBEDDERS = (ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER)
# The operator chose it, presumably for the documents' language.
OTHER_EMBEDDER = EmbedderProfile()
