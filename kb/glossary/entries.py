"""A glossary's entry, and its plain text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

ENGLISH = "en"
ALIAS = ""  # the language of a name that was given as an alias

_LABELS = {
    "en": {
        "en": "English",
        "th": "Thai",
        ALIAS: "also called",
        "definition": "definition",
        "data_column": "data column",
        "related": "related",
    },
    "th": {
        "en": "ภาษาอังกฤษ",
        "th": "ภาษาไทย",
        ALIAS: "ชื่ออื่น",
        "definition": "ความหมาย",
        "data_column": "คอลัมน์ข้อมูล",
        "related": "คำที่เกี่ยวข้อง",
    },
}


class Worded(NamedTuple):
    language: str
    text: str


@dataclass(slots=True, eq=False)
class GlossaryEntry:
    """A term or an acronym. Parsing fills it in; nothing changes it afterwards."""

    key: str
    line: int
    is_acronym: bool = False
    names: list[Worded] = field(default_factory=list)  # of an acronym: what it stands for
    acronyms: list[str] = field(default_factory=list)
    definitions: list[Worded] = field(default_factory=list)
    data_columns: list[str] = field(default_factory=list)
    extras: list[tuple[str, str]] = field(default_factory=list)
    related: list[str] = field(default_factory=list)  # as typed
    related_names: list[str] = field(default_factory=list)  # as shown

    def name(self, language: str = ENGLISH) -> str:
        """In that language, else in English, else the key."""
        if self.names and self.names[0].language == language:
            return self.names[0].text
        found = _in_language(self.names, language) or _in_language(self.names, ENGLISH)
        return found[0].text if found else self.key


def heading(entry: GlossaryEntry, language: str = ENGLISH) -> str:
    """Such as "State of Charge (SOC)"."""
    name = entry.name(language)
    if entry.is_acronym:
        return entry.key if name == entry.key else f"{entry.key}: {name}"
    known = {_spaced(text) for text in (entry.name(), name, *entry.acronyms)}
    short = [acronym for acronym in entry.acronyms if acronym != name]
    if _spaced(entry.key) not in known:
        short.append(entry.key)
    return f"{name} ({', '.join(short)})" if short else name


def fields(entry: GlossaryEntry, language: str | None = None) -> list[tuple[str, str]]:
    """What goes under the heading, with labels. A language picks the labels and the definition."""
    labels = _LABELS.get(language or ENGLISH, _LABELS[ENGLISH])
    in_heading = entry.name(language or ENGLISH)
    definitions = entry.definitions
    if language:
        definitions = _in_language(definitions, language) or _in_language(definitions, ENGLISH) or definitions
    shown = [(labels.get(code, code), text) for code, text in entry.names if text != in_heading]
    shown += [(_definition_label(labels, code, language), text) for code, text in definitions]
    shown += [(labels["data_column"], ", ".join(entry.data_columns))] if entry.data_columns else []
    shown += entry.extras
    shown += [(labels["related"], ", ".join(entry.related_names))] if entry.related_names else []
    return shown


def entry_text(entry: GlossaryEntry) -> str:
    """The entry as it is stored and quoted: one field to a line."""
    return "\n".join([heading(entry), *(f"{label}: {text}" for label, text in fields(entry))])


def _definition_label(labels: Mapping[str, str], code: str, language: str | None) -> str:
    if code in (ENGLISH, language):
        return labels["definition"]
    return f"{labels['definition']} ({labels.get(code, code)})"


def _in_language(texts: list[Worded], language: str) -> list[Worded]:
    return [worded for worded in texts if worded.language.partition("-")[0] == language]


def _spaced(name: str) -> str:
    return name.casefold().replace("_", " ").replace("-", " ")
