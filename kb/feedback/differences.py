"""Whether two answers to one question give another date, number or name, or the opposite."""

import re

from core.answering.verify.languages import language_of
from core.answering.verify.names import links, missing_from, names
from core.answering.verify.quantities import quantities
from core.language.keywords import fold, keyword, keywords
from core.language.lexicon import ARTICLES, AUXILIARIES, DENYING_WORDS
from core.language.text import words

_YES_OR_NO = re.compile(rf"(?:{AUXILIARIES})\b")
_DENIAL = re.compile(rf"\b(?:{DENYING_WORDS})\b|n't\b")
_CLAUSE_END = re.compile(r"[,;:.!](?:\s|$)")


def differ(question: str, answer: str, sentence: str) -> bool:
    """Each must say something in the other's place. One that only says more does not differ."""
    language = language_of(f"{question} {answer} {sentence}")
    return (
        _other_quantity(question, answer, sentence, language)
        or _other_name(question, answer, sentence, language)
        or _opposite(fold(question), fold(answer), fold(sentence))
    )


def narrows(question: str, answer: str, sentence: str) -> bool:
    """Whether the sentence is on "the deputy head" where the question is on the head."""
    asked, known = set(keywords(question)), set(keywords(f"{question} {answer}"))
    said = words(fold(sentence))
    return any(
        article in ARTICLES and keyword(word) not in (None, *known) and keyword(noun) in asked
        for article, word, noun in zip(said, said[1:], said[2:], strict=False)
    )


def _other_quantity(question: str, answer: str, sentence: str, language: str) -> bool:
    asked = quantities(question, language).stated
    ours, theirs = quantities(answer, language), quantities(sentence, language)
    kinds = [
        {kind for value in one.stated - other.offered - asked for kind in _kinds(value, one.measures)}
        for one, other in ((ours, theirs), (theirs, ours))
    ]
    # "3 days" and "3 weeks" have the number in common.
    renamed = dict(ours.measures - theirs.measures).keys() & dict(theirs.measures - ours.measures).keys()
    return bool(kinds[0] & kinds[1] or renamed)


def _kinds(value: str, measures: frozenset[tuple[str, str]]) -> set[str]:
    """A time of day takes the place of no price, nor a date that of a length of time."""
    if ":" in value:
        return {"time"}
    if not value[0].isdigit():
        return {value.split()[0]}
    units = {unit for number, unit in measures if number == value}
    return {"day" if " " in unit else "share" if unit == "percent" else "span" for unit in units} or {
        "number"
    }


def _other_name(question: str, answer: str, sentence: str, language: str) -> bool:
    pairs = ((answer, sentence), (sentence, answer))
    if all(links(one) - links(other) for one, other in pairs):
        return True
    # German gives every noun a capital.
    return language != "de" and all(missing_from(f"{question} {other}", names(one)) for one, other in pairs)


def _opposite(question: str, answer: str, sentence: str) -> bool:
    if not _YES_OR_NO.match(question) or _DENIAL.search(question):
        return False
    # What follows the first clause tends to be an exception: "Yes, but not in the lab."
    ours, theirs = (bool(_DENIAL.search(_CLAUSE_END.split(text)[0])) for text in (answer, sentence))
    return ours != theirs and theirs == bool(_DENIAL.search(sentence))
