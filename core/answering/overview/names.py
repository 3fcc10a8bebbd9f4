"""A name as it is compared: "Lec03_DecisionTrees" and "the third lecture, on decision trees" are the same."""

import re
from dataclasses import dataclass
from functools import lru_cache

from core.language.keywords import fold, keyword, keywords
from core.language.lexicon import CARDINALS, FORM_WORDS, NUMBERED_KINDS, ORDINALS, UNNAMED_KINDS
from core.language.spelling import slips
from core.language.text import words

Label = tuple[str, str]  # a kind, or "" for a number that starts a name, and the number

FORMS = frozenset(keywords(FORM_WORDS))
LONGEST_RANGE = 30
# A shorter word is one slip away from too many others.
TYPO_LETTERS = 5

_KINDS = {word: line.split()[0] for line in NUMBERED_KINDS for word in line.split()}
_KINDS |= {word: word for word in [*UNNAMED_KINDS.split(), "lab", "exercise"] if word not in _KINDS}
_MISTYPED = {slip: kind for kind in sorted({*_KINDS.values()}) if len(kind) > 5 for slip in slips(kind)}
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_SPELLED = {word: str(n) for row in (CARDINALS, _ROMAN) for n, word in enumerate(row, 1)}
_ORDINAL = re.compile(rf"\b(?:({'|'.join(ORDINALS)})|(\d+)(?:st|nd|rd|th)) ([a-z]+)")
_RANGE = re.compile(r"(?<=\d) ?(?:-|–|to|through) ?(?=\d)")
_TIMING = re.compile(r" ?[(\[]~?[\d–-]+ ?min(?:ute)?s?\.?[)\]]")
_TOKEN = re.compile(r"\d+(?:\.\d+)*|[^\d\s_./-]+")


@dataclass(frozen=True, slots=True)
class Name:
    labels: frozenset[Label] = frozenset()
    words: frozenset[str] = frozenset()  # stems, without those of the labels
    spelled: frozenset[str] = frozenset()  # its words as they are written, but for plurals and forms

    def __or__(self, other: "Name") -> "Name":
        return Name(self.labels | other.labels, self.words | other.words, self.spelled | other.spelled)


@lru_cache(maxsize=50_000)
def name_of(text: str, *, typed: bool = False) -> Name:
    """In what a person has `typed`, "1-3" is a range. In a file's name it may be anything."""
    text = _ORDINAL.sub(_number_last, fold(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", plain_heading(text))))
    text = _RANGE.sub(" through ", text) if typed else text
    text = re.sub(r"ที่ ?(?=\d)", " ", text)
    tokens = [
        word for piece in _TOKEN.findall(text) for word in ([piece] if piece[0].isdigit() else words(piece))
    ]
    tokens = [token for token in tokens if token not in ("no", "number")]
    labels: list[Label] = []
    stems: list[str | None] = []
    goes_on = False  # a further number would be of the same kind: "lectures 3 and 4"
    for before, token in zip(["", *tokens], tokens, strict=False):
        kind = _KINDS.get(before) or _MISTYPED.get(before)
        number = _plain(token) if token[0].isdecimal() else _SPELLED.get(token) if kind else None
        if number is None:
            # In a name, they are the US and IT.
            stems.append(token if token in ("us", "it") else keyword(token))
            goes_on &= token in ("and", "through")
        elif goes_on and before == "through":
            stems.pop()
            labels += [(labels[-1][0], n) for n in _up_to(labels[-1][1], number)]
        elif goes_on:
            labels.append((labels[-1][0], number))
        elif kind or (before.isalpha() and keyword(before) and len(number) < 3):
            stems.pop()
            labels.append((kind or keyword(before) or "", number))
            goes_on = typed
        elif not before and not typed and len(number.partition(".")[0]) < 3:
            labels.append(("", number))
        else:
            stems.append(number)
    spelled = (token.removesuffix("s") for token in tokens if keyword(token) not in {*FORMS, None})
    return Name(frozenset(labels), frozenset(filter(None, stems)), frozenset(spelled))


def plain_heading(heading: str) -> str:
    """Without the time that a lecturer has planned for it."""
    return _TIMING.sub("", heading).strip(" :") or heading


def in_order(text: str) -> list[tuple[int, str]]:
    """A key by which "lecture 2" comes before "lecture 10"."""
    return [(int(number or 0), rest) for number, rest in re.findall(r"(\d{0,9})(\D*)", text.casefold())]


def mended(word: str, known: set[str]) -> str:
    """The stem, or else the known one that it is a slip of."""
    if word in known or len(word) < TYPO_LETTERS or not word.isalpha():
        return word
    near = {stem for slip in slips(word) for stem in (slip, keyword(slip)) if stem in known}
    return min(filter(None, near), default=word)


def _number_last(ordinal: re.Match[str]) -> str:
    if ordinal[3] not in _KINDS and ordinal[3] not in _MISTYPED:
        return ordinal[0]
    return f"{ordinal[3]} {ordinal[2] or ORDINALS.index(ordinal[1]) + 1}"


def _plain(number: str) -> str:
    return ".".join(
        str(int(part)) if part.isdecimal() and len(part) < 10 else part for part in number.split(".")
    )


def _up_to(first: str, last: str) -> list[str]:
    if not (first.isdecimal() and last.isdecimal() and 0 < int(last) - int(first) <= LONGEST_RANGE):
        return [last]
    return [str(n) for n in range(int(first) + 1, int(last) + 1)]
