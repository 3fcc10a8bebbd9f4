"""The documents or sections that words such as "lecture 3" or "the leave policy" mean."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath
from uuid import UUID

from sqlalchemy import Connection

from core.answering.overview.names import FORMS, Label, Name, in_order, mended, name_of
from core.language.keywords import fold
from core.language.lexicon import CLAUSE_NAMES, LIKE_KINDS, UNNAMED_KINDS
from core.passages import Chunk
from core.remembering import Remembered
from core.store import chunks, outlines
from core.store.knowledge_bases import StoredKb

TITLE_CHARS = 90
CLOCK = re.compile(r"\d\d:\d\d:\d\d")  # a transcript's headings
_PART = re.compile(r"(?i)(?<![a-z])(?:part|pt)[ _-]?(?:\d|[a-d]\b|i+\b)|\d[a-d](?![a-z])")


@dataclass(frozen=True, slots=True)
class Part:
    """A document, or one section of it with its subsections."""

    document_id: UUID
    filename: str
    title: str  # the document's own, if it has one
    first: int  # positions of chunks
    last: int
    headings: tuple[str, ...] = ()  # empty for a whole document

    @property
    def name(self) -> str:
        return f"{self.filename} › {self.headings[-1]}" if self.headings else self.filename

    def holds(self, other: "Part") -> bool:
        return self.document_id == other.document_id and self.first <= other.first <= other.last <= self.last


@dataclass(frozen=True, slots=True)
class Target:
    """One thing that was meant. A lecture may be several files."""

    parts: tuple[Part, ...]
    is_exact: bool = True  # false if the words are only some of its name

    @property
    def name(self) -> str:
        return ", ".join(part.name for part in self.parts)


_remembered = Remembered[tuple[list[Part], list[Part]]]()


def find(connection: Connection, kb: StoredKb, words: str) -> list[Target]:
    """All that fit equally well, in order: none, one, or several to choose from. It uses no model."""
    files, sections = parts_in(connection, kb)
    typed = "/" + fold(words).strip(" \"'`“”?!.").removeprefix("the ")
    if named := [part for part in files if f"/{fold(part.filename)}".endswith(typed) and "." in typed]:
        return [Target((part,)) for part in named]
    asked = name_of(words, typed=True)
    if not (asked.labels or asked.words):
        return []
    entries = [_entry(part) for part in sorted(files + sections, key=_place)]
    known = {word for entry in entries for word in entry.whole.words} | FORMS
    asked = replace(asked, words=frozenset(mended(word, known) for word in asked.words))
    return _best(asked, entries) or _each_of_a_range(asked, entries)


def chunks_of(connection: Connection, target: Target) -> list[Chunk]:
    """In reading order."""
    return [
        c
        for part in target.parts
        for c in chunks.between(connection, part.document_id, part.first, part.last)
    ]


def documents_in(connection: Connection, kb: StoredKb) -> list[Part]:
    """By name, with numbers in their order. Taught answers are none."""
    return [*parts_in(connection, kb)[0]]


def parts_in(connection: Connection, kb: StoredKb) -> tuple[list[Part], list[Part]]:
    """The documents, and their sections. Reading them takes every passage's headings, so they are kept."""
    return _remembered.get(kb.id, kb.revision, lambda: _read_parts(connection, kb))


def _read_parts(connection: Connection, kb: StoredKb) -> tuple[list[Part], list[Part]]:
    layers = [layer.id for layer in kb.layers]
    runs = defaultdict(list)
    for run in outlines.runs(connection, layers):
        if not CLOCK.fullmatch(run.headings[-1]):
            runs[run.document_id].append(run)
    files = [
        Part(each.document_id, each.filename, _title(each, runs[each.document_id]), 0, each.chunk_count - 1)
        for each in outlines.openings(connection, layers)
    ]
    sections = [
        replace(file, first=run.first, last=run.last, headings=run.headings)
        for file in files
        for run in runs[file.document_id]
    ]
    return sorted(files, key=_place), sections


@dataclass(frozen=True, slots=True)
class _Entry:
    part: Part
    own: tuple[Name, ...]  # each thing that it is called
    whole: Name  # with the folders, document and headings that it stands in


def _entry(part: Part) -> _Entry:
    path = PurePosixPath(part.filename)
    of_file = (name_of(path.stem), name_of(part.title))
    folders = tuple(map(name_of, path.parts[:-1]))
    whole = Name(words=frozenset({path.suffix[1:].lower()}))
    for name in (*of_file, *folders, *map(name_of, part.headings)):
        whole |= name
    return _Entry(part, (name_of(part.headings[-1]),) if part.headings else of_file + folders, whole)


def _best(asked: Name, entries: Sequence[_Entry]) -> list[Target]:
    # A heading that starts with 2 may be chapter 2, but hardly week 2.
    of_headings = all(kind in CLAUSE_NAMES for kind, _ in asked.labels)
    for labels in _readings(asked.labels, entries):
        is_bare = any(not kind for kind, _ in labels)
        pool = [entry for entry in entries if of_headings or not (is_bare and entry.part.headings)]
        ranked = [
            ((rank, len(wanted.words)), wanted, entry)
            for wanted in (
                replace(asked, labels=labels, words=words) for words in {asked.words, asked.words - FORMS}
            )
            for entry in pool
            if (rank := _rank(wanted, entry))
        ]
        if ranked:
            top, wanted, _ = max(ranked, key=lambda each: each[0])
            return _targets(wanted, [entry for rank, _, entry in ranked if rank == top])
    return []


def _readings(labels: frozenset[Label], entries: Sequence[_Entry]) -> Iterator[frozenset[Label]]:
    """As asked, then by another word for the same kind, then by the number alone."""
    yield labels
    # Where there are lectures 1 and 2, nothing else is lecture 3.
    kinds = {kind for entry in entries if not entry.part.headings for kind, _ in entry.whole.labels}
    for kind, number in sorted(labels):
        like = next((line.split() for line in LIKE_KINDS if kind in line.split()), [])
        for other in [] if kind in kinds else like + [""] * (kind in UNNAMED_KINDS.split()):
            yield labels - {(kind, number)} | {(other, number)}


def _rank(asked: Name, entry: _Entry) -> int:
    """0 if it doesn't fit. A document comes before a section, and a whole name before a part of one."""
    if not (asked.labels <= entry.whole.labels and asked.words <= entry.whole.words):
        return 0
    if not any(asked.labels & name.labels or asked.words & name.words for name in entry.own):
        return 0
    # "02_trees" with the title "Lecture 2" is not week 2.
    if any(kind and ("", n) in asked.labels for name in entry.own for kind, n in name.labels):
        return 0
    if entry.part.headings:
        return 2 if _is_exact(asked, entry) else 1
    if _is_exact(asked, entry):
        return 3
    # By its stem alone, "leave" is in "Leaving the company" too.
    return 2 if asked.spelled & entry.whole.spelled else 1


def _is_exact(asked: Name, entry: _Entry) -> bool:
    return any(
        asked.labels & name.labels or (asked.words & name.words and name.words - FORMS <= asked.words)
        for name in entry.own
    )


def _targets(asked: Name, found: Sequence[_Entry]) -> list[Target]:
    outermost: list[_Entry] = []
    for entry in found:
        if not (outermost and outermost[-1].part.holds(entry.part)):
            outermost.append(entry)
    if _belong_together(asked, outermost):
        return [Target(tuple(entry.part for entry in outermost))]
    return [Target((entry.part,), _is_exact(asked, entry)) for entry in outermost]


def _belong_together(asked: Name, found: Sequence[_Entry]) -> bool:
    """The files of a folder that was named, a lecture's parts or forms, or a run of slides of that name."""
    parts = [entry.part for entry in found]
    if not parts[1:]:
        return False
    if any(part.headings for part in parts):
        follow = all(a.document_id == b.document_id and a.last + 1 == b.first for a, b in pairwise(parts))
        return follow and all(_is_exact(asked, entry) for entry in found)
    paths = [PurePosixPath(part.filename) for part in parts]
    for folder in paths[0].parents:
        name = name_of(folder.name)
        if name.labels & asked.labels and all(path.is_relative_to(folder) for path in paths):
            return True
    if not asked.labels or len({name_of(str(path.parent)).words - FORMS for path in paths}) > 1:
        return False
    if all(_PART.search(path.stem) for path in paths):
        return True
    # Slides and notes on one subject are one lecture. Two files of one form may be of two courses.
    forms = {(name_of(path.stem).words & FORMS, path.suffix, path.parent) for path in paths}
    subjects = {name_of(path.stem).words - FORMS for path in paths} - {frozenset()}
    return len(subjects) <= 1 and len(forms) == len(paths)


def _each_of_a_range(asked: Name, entries: Sequence[_Entry]) -> list[Target]:
    """Of "lectures 1 to 3", those that are there."""
    if len(asked.labels) < 2 or len({kind for kind, _ in asked.labels}) > 1:
        return []
    labels = sorted(asked.labels, key=lambda label: in_order(label[1]))
    each = [_best(Name(frozenset({label}), asked.words), entries) for label in labels]
    found = [target for targets in each for target in targets]
    if any(targets[1:] for targets in each) or not found:
        return found
    return [Target(tuple(part for target in found for part in target.parts))]


def _title(opening: outlines.Opening, runs: Sequence[outlines.Run]) -> str:
    """Its first heading or line, unless that is only the first of several chapters."""
    if opening.headings:
        tops = [run for run in runs if len(run.headings) == 1]
        if not tops:
            return ""
        own = name_of(opening.headings[0]).labels
        others = {kind for run in tops[1:] for kind, _ in name_of(run.headings[0]).labels - own}
        kinds = {kind for kind, _ in own}
        is_title = not kinds & others if kinds else 2 * (tops[0].last + 1) > opening.chunk_count
        return opening.headings[0] if is_title else ""
    line = opening.content.partition("\n")[0]
    return line if len(line) <= TITLE_CHARS and not line.endswith((".", "`")) and " | " not in line else ""


def _place(part: Part) -> tuple[object, ...]:
    return in_order(part.filename), part.document_id, part.first, len(part.headings)
