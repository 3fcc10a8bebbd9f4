"""Where a text names an entry in full."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from core.keywords import COMMON_WORDS
from core.text import words
from kb.glossary.entries import Entry
from kb.glossary.spelling import UNSPACED, WORD, compact, is_unspaced, normal

# Acronyms that are also everyday words, beyond the common ones. In a sentence they count only in capitals.
_EVERYDAY_WORDS = COMMON_WORDS | frozenset(
    """
    ace acid act add age aid aim air arm art ask bad bar base basic bit boss bus cap car card care case cat
    chip clip core cost dad dam dart date day dear dig dog dot dry ear ease eat end era eye face
    fact fair fan far fast fat fit fix fun gap gas get go goal got hat help hi hit home hope hot ice idea
    job key kiss lab lamp last law lead led let life link list log lot low mad man map mark mass mean met
    mix net new next now oh ok old one open pace page part pass past pay pet pin plan pop post put raid
    ram rap rate read real red rest rice risk run safe sad sat say see set sit smart soap solid son
    span spa star start step stem sum sun tag tap team ten term test time tip top try two use war way
    web win work yes zip
    """.split()  # noqa: SIM905
)
# A shorter name in an unspaced script is often a mere part of another word. A longer one is not, and may
# be a loanword that the dictionary cuts wrongly.
_UNMISTAKABLE_CHARS = 7
_ATOM = re.compile(rf"{WORD}|[{UNSPACED}]")
_ENDING = re.compile("(?:['’]|(?<=[sxzh])e)?s$")
_WITHIN_NAME = re.compile(r"[\s\u200b_./&,()–—-]*")


class Form(NamedTuple):
    """One way to name an entry."""

    entry: Entry
    kind: Literal["key", "acronym", "name", "data_column"]
    text: str


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    forms: list[Form]


class Names:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._forms: dict[str, list[Form]] = {}
        for entry in entries:
            for form in _forms_of(entry):
                self._forms.setdefault(compact(form.text), []).append(form)
        self.spellings = sorted(self._forms)

    def exactly(self, name: str) -> list[Form]:
        return self._forms.get(compact(name), [])

    def singular_or_exactly(self, name: str) -> list[Form]:
        """Also for "base cases" and "APIs"."""
        if forms := self.exactly(name):
            return forms
        singulars = (name.removesuffix("s"), _ENDING.sub("", name))
        return next((forms for one in singulars if len(one) > 1 and (forms := self.exactly(one))), [])

    def spelled(self, spelling: str) -> list[Form]:
        return self._forms[spelling]

    def starting_with(self, prefix: str) -> Iterator[str]:
        for position in range(bisect_left(self.spellings, prefix), len(self.spellings)):
            if not self.spellings[position].startswith(prefix):
                return
            yield self.spellings[position]

    def mentions(self, text: str) -> list[Mention]:
        """Left to right, the longest at each place."""
        atoms = list(_ATOM.finditer(text))
        edges = set() if text.isascii() else _word_edges(text)
        shouted = is_shouted(text)
        found: list[Mention] = []
        for first, atom in enumerate(atoms):
            start = atom.start()
            if found and start < found[-1].end:
                continue
            for end in reversed(self._possible_ends(text, atoms, first)):
                typed = text[start:end]
                if is_unspaced(typed) and len(typed) < _UNMISTAKABLE_CHARS and not {start, end} <= edges:
                    continue
                if forms := [f for f in self.singular_or_exactly(typed) if _is_meant(f, typed, shouted)]:
                    found.append(Mention(start, end, forms))
                    break
        return found

    def _possible_ends(self, text: str, atoms: list[re.Match[str]], first: int) -> list[int]:
        ends: list[int] = []
        so_far = ""
        for atom in atoms[first:]:
            if ends and not _WITHIN_NAME.fullmatch(text, ends[-1], atom.start()):
                break
            so_far += normal(atom[0])
            ends.append(atom.end())
            if next(self.starting_with(so_far), None) is None:
                break
        return ends


def is_shouted(text: str) -> bool:
    """Then capitals say nothing: "WHAT IS IT?"."""
    return text.isupper() and len(re.findall("[A-Z]{2,}", text)) > 1


def _is_meant(form: Form, typed: str, shouted: bool) -> bool:
    if len(typed.split()) > len(re.split(r"[\s_-]+", form.text)) and form.kind != "name":
        return False  # "a pi" is not "API"
    word = typed.lower()
    everyday = _EVERYDAY_WORDS if form.kind == "acronym" or _is_initials(form) else COMMON_WORDS
    if word in everyday or word.removesuffix("s") in everyday or _ENDING.sub("", word) in everyday:
        marked = typed.removesuffix("s")
        return len(marked) > 1 and not shouted and not marked[1:].islower() and marked.lower() != marked
    return True


def _is_initials(form: Form) -> bool:
    return form.kind == "key" and form.text.upper() in form.entry.acronyms


def _forms_of(entry: Entry) -> Iterator[Form]:
    yield from (Form(entry, "acronym", acronym) for acronym in entry.acronyms)
    yield from (Form(entry, "name", name.text) for name in entry.names)
    if not entry.is_acronym:
        yield Form(entry, "key", entry.key)
    yield from (Form(entry, "data_column", column) for column in entry.data_columns)


def _word_edges(text: str) -> set[int]:
    edges = set()
    end = 0
    for word in words(text):
        start = text.find(word, end)
        end = start + len(word)
        edges |= {start, end}
    return edges
