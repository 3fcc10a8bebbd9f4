"""Whether a claim says what its source says, the opposite, or more."""

import math
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from core.answering.verify import negation
from core.answering.verify.grounds import Grounds
from core.answering.verify.likeness import likeness
from core.answering.verify.quantities import in_24_hours, quantities
from core.answering.verify.support import terms
from core.language.keywords import fold, keywords
from core.language.text import one_line, words


class Signs(NamedTuple):
    constant: float
    own_words: float  # the share of the claim's keywords that its support lacks
    entailment: float  # log-odds


# benchmarks/claims.py fits these. A claim stands if its weighted signs add up to more than 0.
WEIGHTS = Signs(1.43, -5.70, 0.36)
# Added to a claim's length, since one new word in three says less than five in fifteen.
SPARE_WORDS = 8
CONTRADICTION = 0.85
SURELY_ENTAILED = 0.9
# An edit is of this many words at most, and is read with this many on each side.
EDIT_WORDS = 2
CONTEXT_WORDS = 4

# For other languages. Likeness runs from 0 (as unrelated as can be) to 1.
TRANSLATION = 0.35
PARAPHRASE = 0.75
MOST_OWN_WORDS = 1 / 3


def is_contradicted(grounds: Grounds) -> bool:
    if grounds.translated:
        return negation.contradicts_in_translation(
            grounds.claim, grounds.language, grounds.words, grounds.home.language
        )
    if grounds.inference:
        return grounds.inference.contradiction > CONTRADICTION
    return negation.contradicts(grounds.claim, grounds.words, grounds.home.language)


def is_reversed_by_an_edit(grounds: Grounds) -> bool:
    """In a long sentence that is otherwise copied, the model overlooks a lost "not". Up close it doesn't."""
    if not grounds.reader:
        return False
    edits = [edit for sentence in grounds.support for edit in _edits(sentence.text, grounds.claim)]
    return any(inference.contradiction > CONTRADICTION for inference in grounds.reader.infer(edits))


def is_unfounded(grounds: Grounds) -> bool:
    if grounds.translated:
        return not _translates(grounds)
    source = f"{grounds.titles}\n{grounds.words}"
    if not _in_common(grounds, source):
        return True
    if is_surely_entailed(grounds):
        return False
    if found := signs(grounds):
        return sum(weight * sign for weight, sign in zip(WEIGHTS, found, strict=True)) <= 0
    if grounds.home.language == "en":
        # The entailment model is missing, so only a sentence that is copied whole is safe.
        return _bare(grounds.statement) not in [_bare(sentence.text) for sentence in grounds.support]
    if len(_own_words(grounds)) <= MOST_OWN_WORDS * len(set(keywords(grounds.statement))):
        return False
    return _likeness(grounds) < PARAPHRASE


def is_surely_entailed(grounds: Grounds) -> bool:
    """Then it may be in words that are all its own."""
    return bool(grounds.inference and grounds.inference.entailment >= SURELY_ENTAILED)


def signs(grounds: Grounds) -> Signs | None:
    """None where the entailment model can't be asked."""
    if (chance := grounds.entailment) is None:
        return None
    share = len(_own_words(grounds)) / (len(set(keywords(grounds.statement))) + SPARE_WORDS)
    return Signs(1, share, math.log(chance / (1 - chance)))


def _own_words(grounds: Grounds) -> frozenset[str]:
    """A claim may repeat the question, as long as it goes on to tell something from the source."""
    own = terms(grounds.statement, grounds.language).difference(keywords(grounds.passages))
    asked = set(keywords(grounds.question))
    return own - asked if _in_common(grounds, grounds.words) - asked else own


def _in_common(grounds: Grounds, source: str) -> set[str]:
    """The keywords, numbers and dates that the claim shares with it."""
    said = quantities(grounds.claim, grounds.language).stated.union(keywords(grounds.claim))
    return set(keywords(source)).union(*(sentence.quantities for sentence in grounds.support)) & said


def _bare(sentence: str) -> str:
    return one_line(fold(sentence)).strip(" .!")


def _translates(grounds: Grounds) -> bool:
    if grounds.models.multilingual:
        return _likeness(grounds) >= TRANSLATION
    # No model can read it. A number, date or name in common is the only evidence there is.
    return bool(_in_common(grounds, grounds.words).difference(keywords(grounds.question)))


def _likeness(grounds: Grounds) -> float:
    embedder = grounds.models.multilingual
    texts = [f"{grounds.titles}: {grounds.words}", grounds.words, *negation.clauses(grounds.words)]
    return likeness(embedder, grounds.claim, texts) if embedder else 0


def _edits(source: str, claim: str) -> list[tuple[str, str]]:
    """Each small change between two runs of copied words, as the source has it and as the claim does."""
    theirs, ours = (words(fold(in_24_hours(text))) for text in (source, claim))
    runs = SequenceMatcher(None, theirs, ours).get_matching_blocks()[:-1]
    found = []
    for before, after in pairwise(runs):
        old, new = theirs[before.a + before.size : after.a], ours[before.b + before.size : after.b]
        if max(len(old), len(new)) <= EDIT_WORDS and before.size + after.size >= CONTEXT_WORDS:
            left = theirs[before.a : before.a + before.size][-CONTEXT_WORDS:]
            right = theirs[after.a : after.a + after.size][:CONTEXT_WORDS]
            found.append((" ".join(left + old + right), " ".join(left + new + right)))
    return found
