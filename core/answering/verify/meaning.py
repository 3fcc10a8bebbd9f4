"""Whether a claim's own words are a paraphrase of its source, or an addition to it."""

from collections.abc import Sequence

import numpy as np

from core.answering.verify.languages import language_of
from core.answering.verify.negation import clauses
from core.answering.verify.support import terms
from core.language.keywords import keyword, keywords
from core.language.text import words
from core.models.embedding import Embedder

# Likeness runs from 0 (as unrelated as can be) to 1.
# tests/core/answering/claims.py has the cases that these were set on.
PARAPHRASE = 0.4
WHOLE_CLAIM = 0.4
WHOLE_CLAIM_WITH_NUMBER = 0.2  # "By 24 October" has little else to be like
TRANSLATION = 0.35
# A clause that repeats words of the source may have as many of its own, and these besides.
SPARE_WORDS = 2
MOST_WORDS = 40

_UNRELATED = "Purple giraffes hum quietly beneath the frozen volcano."
# Words that frame a statement without adding to it.
_FRAMING = frozenset(
    keywords(
        "yes sure according document passage source text say state mention note example instance e.g i.e "
        "mean need get make use take go put let keep include total still even every per can't cannot don't "
        "doesn't isn't aren't won't never exactly simply however therefore instead short summary answer "
        "allowed permitted required"
    )
)


def likeness(embedder: Embedder, text: str, others: Sequence[str]) -> float:
    """The best cosine, rescaled: some models put even unrelated texts at 0.7."""
    vectors = np.array(embedder.embed_queries([text, _UNRELATED, *others]))
    floor = max(0.0, float(np.mean(vectors[2:] @ vectors[1])))
    return (float(np.max(vectors[2:] @ vectors[0])) - floor) / max(1 - floor, 1e-6)


def closest(embedder: Embedder, text: str, others: Sequence[str]) -> int:
    vectors = np.array(embedder.embed_queries([text, *others]))
    return int(np.argmax(vectors[1:] @ vectors[0]))


def follows_from(embedder: Embedder, claim: str, support: str, title: str, question: str) -> bool:
    """Naming the subject is easy, so each clause is judged by what it says beyond the question and title."""
    language = language_of(claim)
    known = terms(f"{title}\n{support}", language)
    said = terms(claim, language) - _FRAMING
    if said <= known:
        return bool(set(keywords(claim)) & set(keywords(f"{title}\n{support}")))
    if len(said & known) < len(said - known):
        least = WHOLE_CLAIM_WITH_NUMBER if _has_number(claim, title, question) else WHOLE_CLAIM
        if likeness(embedder, claim, [f"{title}: {support}", *clauses(support)]) < least:
            return False
    news = set(keywords(support)) - set(keywords(f"{title}\n{question}"))
    unused = _only(support, known - said)
    for clause in clauses(claim):
        own = terms(clause, language) - known - _FRAMING
        # Its first word is mostly its subject.
        borrowed = len(news.intersection(keywords(clause)[1:])) or _has_number(clause, title, question)
        if not own or (borrowed and len(own) <= borrowed + SPARE_WORDS):
            continue
        # Its own words must stand for words of the source that it left out.
        if (
            likeness(embedder, _only(clause, own), [unused or support, *unused.split()[:MOST_WORDS]])
            < PARAPHRASE
        ):
            return False
    return True


def _has_number(clause: str, *subject: str) -> bool:
    """One that the subject doesn't have. It was found in the source before this check."""
    return any(word[0].isdigit() for word in set(words(clause)).difference(*map(words, subject)))


def _only(text: str, stems: frozenset[str]) -> str:
    return " ".join(word for word in words(text) if keyword(word) in stems)
