"""Where a text names an entry in full."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from core.language.lexicon import COMMON_WORDS
from core.language.text import words
from kb.glossary.entries import GlossaryEntry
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

    entry: GlossaryEntry
    kind: Literal["key", "acronym", "name", "data_column"]
    text: str


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    forms: list[Form]


class Names:
    def __init__(self, entries: Iterable[GlossaryEntry]) -> None:
        self._forms: dict[str, list[Form]] = {}
        for entry in entries:
            for form in _forms_of(entry):
                self._forms.setdefault(compact(form.text), []).append(form)
        self.spellings = sorted(self._forms)

    def exactly(self, name: str) -> list[Form]:
        return self._forms.get(compact(name), [])

    def in_sentence(self, typed: str) -> list[Form]:
        """As `exactly`, but it takes plurals, and is wary of words that only happen to spell a name."""
        forms = self.exactly(typed)
        for one in dict.fromkeys((typed.removesuffix("s"), _ENDING.sub("", typed))):
            if not forms and 1 < len(one) < len(typed):
                # "APIs" is a plural, and "https" is not.
                forms = [f for f in self.exactly(one) if not (one.islower() and _is_acronym(f))]
        return [form for form in forms if _could_be(form, typed)]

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
                if forms := [f for f in self.in_sentence(typed) if _is_meant(f, typed, shouted)]:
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


def _could_be(form: Form, typed: str) -> bool:
    if form.kind == "data_column":
        return "_" in typed  # a column called "date" does not make that word a term
    # "a PI" is not "API".
    return not _is_acronym(form) or typed.count(" ") <= form.text.count(" ")


def _is_meant(form: Form, typed: str, shouted: bool) -> bool:
    """Whether the writer means the entry, and not the ordinary word that is spelled like it."""
    everyday = _EVERYDAY_WORDS if _is_acronym(form) else COMMON_WORDS
    word = typed.lower()
    if everyday.isdisjoint((word, word.removesuffix("s"), _ENDING.sub("", word))):
        return True
    return has_inner_capital(typed) and not shouted


def has_inner_capital(word: str) -> bool:
    return word[1:] != word[1:].lower()


def _is_acronym(form: Form) -> bool:
    return form.text.isupper() or form.text.lower() in map(str.lower, form.entry.acronyms)


def _forms_of(entry: GlossaryEntry) -> Iterator[Form]:
    for acronym in entry.acronyms:
        yield Form(entry, "acronym", acronym)
    for name in entry.names:
        yield Form(entry, "name", name.text)
    if not entry.is_acronym:
        yield Form(entry, "key", entry.key)
    for column in entry.data_columns:
        yield Form(entry, "data_column", column)


def _word_edges(text: str) -> set[int]:
    edges = set()
    end = 0
    for word in words(text):
        start = text.find(word, end)
        end = start + len(word)
        edges |= {start, end}
    return edges
