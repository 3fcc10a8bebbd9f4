"""Telling a glossary from other files, and reading it."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

import yaml

from core.errors import UnreadableFileError
from core.language.text import shorten
from core.passages import Passage
from kb.chunking import MAX_HEADING_CHARS, chunk_reading
from kb.glossary.entries import GlossaryEntry, entry_text, heading
from kb.glossary.fields import Pair, flat, looks_like_term, malformed, named, pairs_of, read_section
from kb.glossary.spelling import compact, is_initials
from kb.glossary.syntax import compose, source_text
from kb.readers.blocks import Block, Reading
from kb.readers.limits import MEGABYTE
from kb.readers.yaml_data import compose_again, cut_values, cut_warning

MAX_BYTES = 10 * MEGABYTE
MAX_ENTRIES = 20_000
# An entry is one passage and is quoted whole, in a message of at most 10,000 characters.
MAX_ENTRY_CHARS = 8_000
# Each can open a YAML node, which takes far more memory than its text. A full entry has about 20.
MAX_SEPARATORS = 600_000
MAX_WARNINGS = 20

_YAML_SUFFIXES = (".yaml", ".yml")
_SECTIONS = ("terms", "acronyms")
_SECTION_KEY = r"""["']?(?:terms|acronyms)["']?[ \t]*:"""
_FIRST_CONTENT = re.compile(r"^( *+)(?!---|[#%\s]).", re.MULTILINE)
_SEPARATOR = re.compile(r"[\n,:\[{?]|- ")
_SNIFFED_BYTES = 4096


@dataclass(frozen=True, slots=True)
class GlossaryFile:
    passages: list[Passage]  # one for each entry, in order; then whatever else the file holds
    warnings: tuple[str, ...]


def may_be_glossary(filename: str, data: bytes) -> bool:
    """Parses nothing, so it may run outside the child process."""
    if _suffix(filename) in _YAML_SUFFIXES:
        return True
    # Editors add ".txt".
    head = _narrow(data[:_SNIFFED_BYTES])
    return _suffix(filename) in ("", ".txt") and bool(re.search(rb"(?:terms|acronyms):", head))


def read_glossary(filename: str, data: bytes) -> GlossaryFile | None:
    """None if the file is no glossary. A malformed one raises UnreadableFileError."""
    try:
        return _read(filename, data) if may_be_glossary(filename, data) else None
    except UnreadableFileError:
        if _suffix(filename) in _YAML_SUFFIXES:
            raise
        return None  # a text file may as well be prose, so it is a glossary only if it is a sound one


def stored_entries(data: bytes) -> list[GlossaryEntry]:
    """Those of a file that `read_glossary` has accepted, in its passages' order, without the checks.

    This runs in the process that answers. Only a file that passed them in the child is stored as a glossary.
    """
    top = [pair for node in compose_again(source_text(data)) for pair in _top_pairs(node, [])]
    entries = _entries([pair for pair in top if pair.key.lower() in _SECTIONS], [])
    _link(entries, [])
    return entries


def _read(filename: str, data: bytes) -> GlossaryFile | None:
    head = data[:MAX_BYTES]
    if not re.search(_SECTION_KEY.encode(), _narrow(head).lower()):
        return None
    text = source_text(head)
    if not _has_section(text):
        return None
    if len(data) > MAX_BYTES or next(islice(_SEPARATOR.finditer(text), MAX_SEPARATORS, None), None):
        raise _too_large()
    nodes = compose(text)
    warnings = [cut_warning(line) for line, _ in cut_values(text, nodes)]
    top = [pair for node in nodes for pair in _top_pairs(node, warnings)]
    sections = [pair for pair in top if pair.key.lower() in _SECTIONS]
    others = [pair for pair in top if pair.key.lower() not in _SECTIONS]
    # An invoice's `terms: net 30` does not make it a glossary.
    if not sections or (others and all(_is_plain_value(section.value) for section in sections)):
        return None
    entries = _entries(sections, warnings)
    _link(entries, warnings)
    passages = [
        passage_of(entry, _checked_text(entry), index, filename) for index, entry in enumerate(entries)
    ]
    passages += _other_passages(others, filename, warnings)
    if len(warnings) > MAX_WARNINGS:
        warnings[MAX_WARNINGS:] = [f"The glossary has {len(warnings) - MAX_WARNINGS:,} more such faults."]
    return GlossaryFile(passages, tuple(warnings))


def _suffix(filename: str) -> str:
    return PurePosixPath(filename.strip().lower()).suffix


def _narrow(data: bytes) -> bytes:
    """Makes the ASCII words of UTF-16 and UTF-32 findable without decoding."""
    return data.replace(b"\0", b"")


def _has_section(text: str) -> bool:
    """By the look of the text, so that other YAML is not parsed here and a broken glossary is still known."""
    if (first := _FIRST_CONTENT.search(text)) is None:
        return False
    before = "[{,]\\s*+" if first[0].endswith("{") else f"^(?:{first[1]})?"
    return bool(re.search(before + _SECTION_KEY, text, re.MULTILINE | re.IGNORECASE))


def _top_pairs(document: yaml.Node, warnings: list[str]) -> list[Pair]:
    return pairs_of(document, warnings) if isinstance(document, yaml.MappingNode) else [Pair("", 0, document)]


def _is_plain_value(node: yaml.Node) -> bool:
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return all(isinstance(item, yaml.ScalarNode) for item in items)


def _entries(sections: list[Pair], warnings: list[str]) -> list[GlossaryEntry]:
    entries: list[GlossaryEntry] = []
    for section in sections:
        found = read_section(section, warnings, is_acronym=section.key.lower() == "acronyms")
        entries += islice(found, MAX_ENTRIES + 1)
        if len(entries) > MAX_ENTRIES:
            raise _too_large()
    if not entries:
        raise malformed(
            sections[0].line, f"{named(sections[0].key)} is empty, so indent its entries under it"
        )
    return entries


def _link(entries: list[GlossaryEntry], warnings: list[str]) -> None:
    """Give terms the acronyms that stand for them, and `related` the names that it points to."""
    terms = [entry for entry in entries if not entry.is_acronym]
    acronyms = [entry for entry in entries if entry.is_acronym]
    by_name = {compact(term.name()): term for term in reversed(terms)}
    for acronym in acronyms:
        for name in acronym.names:
            if term := by_name.get(compact(name.text)):
                term.acronyms.append(acronym.key)
    for entry in entries:
        if entry.acronyms:
            entry.acronyms = list(dict.fromkeys(entry.acronyms))
        elif is_initials(entry.key, entry.name()):
            entry.acronyms.append(entry.key.upper() if entry.key.islower() else entry.key)
    targets = by_name | {compact(entry.key): entry for entry in reversed(terms + acronyms)}
    for entry in entries:
        for key in entry.related:
            target = targets.get(compact(key))
            entry.related_names.append(target.name() if target else key)
            if target is None:
                warnings.append(
                    f"{named(entry.key)} on line {entry.line} is related to {named(key)}, "
                    "which this file does not define."
                )


def _checked_text(entry: GlossaryEntry) -> str:
    text = entry_text(entry)
    if len(text) > MAX_ENTRY_CHARS:
        raise malformed(
            entry.line, f"{named(entry.key)} is over {MAX_ENTRY_CHARS:,} characters, so shorten it"
        )
    return text


def passage_of(entry: GlossaryEntry, text: str, index: int, filename: str) -> Passage:
    title = shorten(entry.key if entry.is_acronym else heading(entry), MAX_HEADING_CHARS)
    return Passage(text, PurePosixPath(filename).stem, (title,), None, index)


def _other_passages(others: list[Pair], filename: str, warnings: list[str]) -> list[Passage]:
    """What stands beside the entries, such as a title or notes, can be found like any text."""
    warnings += [
        f"{named(pair.key)} on line {pair.line} is outside `terms`; if it is a term, indent it."
        for pair in others
        if looks_like_term(pair.value)
    ]
    rows = [f"{pair.key}: {flat(pair.value)}".strip(": ") for pair in others]
    return chunk_reading(Reading([Block("row", row) for row in rows]), filename)


def _too_large() -> UnreadableFileError:
    return UnreadableFileError(
        f"The glossary is too large (at most {MAX_BYTES // MEGABYTE} MB, {MAX_ENTRIES:,} entries "
        f"and {MAX_SEPARATORS:,} lines, keys and list items); split it up."
    )
