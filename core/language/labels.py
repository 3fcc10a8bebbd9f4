"""Numbered things, such as "homework 3" or "CS-101", and identifiers, such as "db.t2.small".

Embeddings and cross-encoders barely tell "homework 3" from "homework 4", so that is checked in code.
"""

import re
from collections import defaultdict
from functools import lru_cache

from core.language.clauses import asked_clause, openings
from core.language.keywords import fold, keyword
from core.language.lexicon import AUXILIARIES, BOUNDS, CARDINALS, ORDINALS, SHORT_FORMS, SUBJECTS
from core.language.scripts import scripts_as_in

Labels = dict[str, set[str]]  # a name's stem → the numbers that go with it

# In the cross-encoder's log-odds. The penalty takes even its best score below any refusal threshold.
MATCH_BONUS = 1.5
MISMATCH_PENALTY = 15.0

_LONGEST_RANGE = 50

_NUMBER = r"\d++(?:\.\d++)*+(?![\w%]|[,:]\d{2})"
_LABEL = re.compile(
    rf"(?<![^\W_])(?P<name>[^\W\d_]++)(?:[-_]|:? ?(?:#|no\. ?|number )?)(?P<number>{_NUMBER})"
    rf"(?P<more>(?: ?(?:,|&|-|–|and|or|to|, and) ?{_NUMBER})*)"
)
_JOINED = re.compile(r"(?<![a-z0-9])[a-z][a-z0-9]*+(?:[._][a-z0-9]++)++")
_SPELLED = re.compile(rf"\b(?:({'|'.join(CARDINALS)})|({'|'.join(ORDINALS)}) ([a-z]+))\b")
# A number that counts or measures names nothing. It comes after a verb ("if I miss 3", "aged 9", "returns 4
# items"), or it is a bound ("2 classes or more"), or a document has it in mid-sentence before a plural.
_AFTER_VERB = re.compile(
    rf"\b(?:(?:{SUBJECTS})(?:'\w+)? (?:(?:{AUXILIARIES}|only|just|to) )*[a-z]+|[a-z]{{2,}}ed) (?=\d)"
    r"|\b[a-z]{3,}(?:s|ing) (?=\d+ [a-z]{3,}s\b)",
    re.IGNORECASE,
)
_BOUND = re.compile(rf"(?<= )(?=\d[\d.]*(?:\+|(?: [a-z]+)? (?:or|and) (?:{BOUNDS})\b))")
_COUNTED = re.compile(r"(?<=\w )(?<!the )(?<!for )(?<!in )(?<!of )[a-z]{3,} (?=\d+ (?P<next>[a-z]+s)\b)")


def labels(text: str) -> Labels:
    found: Labels = defaultdict(set)
    for match in _LABEL.finditer(re.sub(r"(?<=\d)_", " ", fold(text))):
        if name := keyword(match["name"]):
            found[SHORT_FORMS.get(name, name)].update(_numbers(match["number"], match["more"]))
    return dict(found)


def loose_labels(text: str) -> Labels:
    """Also those spelled in words ("homework three", "the third homework"), which are less certain."""

    def in_digits(match: re.Match[str]) -> str:
        if match[1]:
            return str(CARDINALS.index(match[1]) + 1)
        return f"{match[3]} {ORDINALS.index(match[2]) + 1}"

    return labels(_SPELLED.sub(in_digits, fold(text)))


def identifiers(text: str) -> set[str]:
    """Names with dots or underscores inside. An abbreviation, such as "e.g." or "Ph.D.", is none."""
    return {name for name in _JOINED.findall(fold(text)) if re.search(r"[\d_]|[a-z]{3}", name)}


def agreement(question: str, *texts: str) -> float:
    """What to add to a text's score. Later texts, such as headings, count for names the earlier lack."""
    if not (asked := _asked_labels(question)):
        return 0
    clause, certain = asked_clause(question), labels(_without_amounts(question))
    offered: Labels = {}
    for text in reversed(texts):
        offered |= labels(_COUNTED.sub(_unless_counted, _without_amounts(text)))
    if clause and any(clause.is_opened_by(found) for text in texts for found in openings(text)):
        offered |= {name: numbers for name, numbers in asked.items() if name == keyword(clause.name)}
    shared = asked.keys() & offered.keys()
    spelled = loose_labels("\n".join(texts[:1]))
    wrong = [name for name in shared if not _meet(asked[name], offered[name] | spelled.get(name, set()))]
    if any(name in certain for name in wrong):
        return -MISMATCH_PENALTY
    same = [name for name in shared if asked[name] & (offered[name] | spelled.get(name, set()))]
    return MATCH_BONUS * (len(same) - len(wrong))


@lru_cache(maxsize=32)
def _asked_labels(question: str) -> Labels:
    """Remembered, since a question is compared with many texts."""
    return loose_labels(_without_amounts(question))


def _without_amounts(text: str) -> str:
    return _BOUND.sub("~", _AFTER_VERB.sub(r"\g<0>~", text))


def _unless_counted(before: re.Match[str]) -> str:
    return f"{before[0]}~" if keyword(before["next"]) else before[0]


def _meet(asked: set[str], offered: set[str]) -> bool:
    """Python 3.11 is a Python 3, and section 2 has its 2.4."""
    return any(f"{a}.".startswith(f"{b}.") or f"{b}.".startswith(f"{a}.") for a in asked for b in offered)


def spelled_as_in(text: str, question: str) -> str:
    """The question with its numbered things as the text writes them: "hw3" becomes "Homework 3"."""

    def respell(asked: re.Match[str]) -> str:
        if _written(asked).casefold() in text.casefold():
            return asked[0]
        wanted = labels(_written(asked))
        # With an underscore it is a part of a file's name or an address.
        same = (m for m in _LABEL.finditer(text) if "_" not in m[0] and labels(_written(m)) == wanted)
        match = next(same, None) if wanted else None
        return _written(match) + asked["more"] if match else asked[0]

    return scripts_as_in(text, _LABEL.sub(respell, question))


def _written(label: re.Match[str]) -> str:
    return label.string[label.start() : label.end("number")]


def _numbers(first: str, more: str) -> set[str]:
    numbers = [_plain(first)]
    for joiner, number in re.findall(r"([^\d.]+)([\d.]+)", more):
        if joiner.strip() in ("-", "–", "to") and _is_small(numbers[-1]) and _is_small(number):
            start = int(numbers[-1])
            numbers += map(str, range(start, min(int(number), start + _LONGEST_RANGE)))
        numbers.append(_plain(number))
    return set(numbers)


def _plain(number: str) -> str:
    """Without leading zeros, and in ASCII digits whatever the script."""
    return str(int(number)) if _is_small(number) else number


def _is_small(number: str) -> bool:
    return number.isdecimal() and len(number) < 10
