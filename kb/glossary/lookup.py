"""One knowledge base's entries, and the search over them."""

from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple
from uuid import UUID

from core.store.glossaries import StoredGlossary
from kb.glossary.entries import ENGLISH, GlossaryEntry
from kb.glossary.mentions import Form, Mention, Names
from kb.glossary.spelling import compact, stems
from kb.glossary.word_index import WordIndex

# What one keyword of the question scores in each field.
KEY_POINTS = 10
NAME_POINTS = 5
DATA_COLUMN_POINTS = 3
DEFINITION_POINTS = 2
MIN_SCORE = 2
BEST = 5
# Of acronyms, and of related terms, so that the prompt stays short.
MAX_ADDED = 5


class Location(NamedTuple):
    """Where an entry is stored."""

    file: StoredGlossary
    position: int
    chunk_id: UUID


class Match(NamedTuple):
    entry: GlossaryEntry
    score: int  # 0 for a term that is only related to a match


class Lookup:
    """It never changes, so threads share it without a lock."""

    def __init__(self, locations: Mapping[GlossaryEntry, Location]) -> None:
        self.locations = locations
        self.names = Names(locations)
        terms = [entry for entry in locations if not entry.is_acronym]
        names = [(term, *name) for term in terms for name in term.names]
        self._fields = [
            (KEY_POINTS, WordIndex((term, term.key) for term in terms)),
            (NAME_POINTS, WordIndex((term, text) for term, code, text in names if code == ENGLISH)),
            (NAME_POINTS, WordIndex((term, text) for term, code, text in names if code != ENGLISH)),
            (DATA_COLUMN_POINTS, WordIndex((term, text) for term in terms for text in term.data_columns)),
            (DEFINITION_POINTS, WordIndex((term, text) for term in terms for _, text in term.definitions)),
        ]

    def search(self, question: str, mentions: Iterable[Mention], *, related: bool = True) -> list[Match]:
        """The best terms, then the acronyms that they don't explain, then their related terms."""
        forms = [form for mention in mentions for form in mention.forms]
        scores = self._scores(stems(question), forms)
        best = [
            entry for entry in nlargest(BEST, scores, key=scores.__getitem__) if scores[entry] >= MIN_SCORE
        ]
        acronyms = without_repeats([*best, *(form.entry for form in forms if form.entry.is_acronym)])
        matches = [Match(entry, scores.get(entry, KEY_POINTS)) for entry in acronyms[: len(best) + MAX_ADDED]]
        if related:
            listed = [match.entry for match in matches]
            neighbours = [other for entry in listed for key in entry.related for other in self._related(key)]
            matches += [Match(e, 0) for e in without_repeats(listed + neighbours)[len(listed) :][:MAX_ADDED]]
        return matches

    def meanings(self, forms: Iterable[Form]) -> list[GlossaryEntry]:
        """The entries that the forms name, terms first. An acronym brings the term that it stands for."""
        forms = list(forms)
        # A data column is the last resort: several terms may share one.
        named = [form.entry for form in forms if form.kind != "data_column"] or [form.entry for form in forms]
        named += [term for entry in named for term in self.terms_for(entry)]
        return without_repeats(sorted(named, key=lambda entry: entry.is_acronym))

    def terms_for(self, acronym: GlossaryEntry) -> list[GlossaryEntry]:
        """They may be in another file."""
        names = acronym.names if acronym.is_acronym else []
        forms = [form for name in names for form in self.names.exactly(name.text)]
        return [form.entry for form in forms if not form.entry.is_acronym and form.kind != "data_column"]

    def _scores(self, asked: set[str], forms: list[Form]) -> dict[GlossaryEntry, int]:
        scores: dict[GlossaryEntry, int] = {}
        # In a fixed order, so that ties fall the same way in every process.
        for stem in sorted(asked):
            for points, field in self._fields:
                for entry in field.having(stem):
                    scores[entry] = scores.get(entry, 0) + points
        # Keywords miss an acronym that is not the key, "IT", and a Thai name that was cut up differently.
        named: dict[GlossaryEntry, int] = {}
        for form in forms:
            points = KEY_POINTS if form.kind in ("key", "acronym") else NAME_POINTS
            for term in self.terms_for(form.entry) if form.entry.is_acronym else [form.entry]:
                floor = DATA_COLUMN_POINTS if form.kind == "data_column" else points
                named[term] = max(floor, named.get(term, 0), scores.get(term, 0))
        # Terms that are named in full come first, and so win ties.
        return named | scores | named if named else scores

    def _related(self, key: str) -> list[GlossaryEntry]:
        forms = self.names.exactly(key)
        return self.meanings([form for form in forms if form.kind == "key"] or forms)


def without_repeats(entries: Iterable[GlossaryEntry]) -> list[GlossaryEntry]:
    """Each once, and no bare acronym that an earlier entry spells out."""
    kept = []
    explained: set[tuple[str, str]] = set()
    for entry in dict.fromkeys(entries):
        says = {(acronym, compact(name.text)) for acronym in entry.acronyms for name in entry.names}
        if not (entry.is_acronym and not entry.definitions and not entry.extras and says <= explained):
            kept.append(entry)
            explained |= says
    return kept
