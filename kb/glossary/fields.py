"""From the YAML nodes under `terms` and `acronyms` to entries."""

import locale
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import yaml

from core.errors import UnreadableFileError
from core.language.text import clean, one_line, shorten
from kb.glossary.entries import ALIAS, ENGLISH, GlossaryEntry, Worded

# Three-letter codes are left out, but for two common ones: `min`, `ref` and `url` are fields.
_LANGUAGES = {code[:2] for code in locale.locale_alias if code[2:3] == "_"} | {"fil", "yue"}
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:_(?:[a-z]{2}|\d{3}|hans|hant|latn|cyrl))*")
_NAMING_FIELDS = ("key", "term", "acronym", "name", ENGLISH)
# Word processors curl the quotes, which YAML then takes for part of the text.
_CURLY_QUOTED = re.compile("“([^“”]+)”|‘([^‘]+)’")
_NUMBER_OR_CODE = re.compile(r"[\d_]")


@dataclass(slots=True)
class Pair:
    key: str
    line: int
    value: yaml.Node


def malformed(line: int, problem: str) -> UnreadableFileError:
    return UnreadableFileError(f"The glossary is malformed at line {line}: {problem}.")


def line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def named(key: str) -> str:
    return f"“{shorten(key, 60)}”"


def pairs_of(node: yaml.Node, warnings: list[str]) -> list[Pair]:
    """A mapping's items, with those merged in by `<<`. A repeated key is reported, and kept."""
    own: list[Pair] = []
    inherited: dict[str, Pair] = {}
    first_lines: dict[str, int] = {}
    for key_node, value in node.value:
        line = key_node.start_mark.line + 1
        if not isinstance(key_node, yaml.ScalarNode) or not (key := _text(key_node)):
            raise malformed(line, "a key must be a word or a phrase, so put quotes around this one")
        if key == "<<" and (sources := _mappings(value)):
            for pair in (pair for source in sources for pair in pairs_of(source, [])):
                inherited.setdefault(pair.key, pair)
            continue
        if key in first_lines:
            warnings.append(_repeated(key, first_lines[key], line))
        else:
            first_lines[key] = line
        own.append(Pair(key, line, value))
    return own + [pair for key, pair in inherited.items() if key not in first_lines] if inherited else own


def _repeated(key: str, first_line: int, line: int) -> str:
    return f"The key {named(key)} is on line {first_line} and again on line {line}; both are kept."


def read_section(section: Pair, warnings: list[str], *, is_acronym: bool) -> Iterator[GlossaryEntry]:
    for pair in _members(section, warnings):
        if _is_category(pair.value):
            for entry in read_section(pair, warnings, is_acronym=is_acronym):
                entry.extras.append(("category", pair.key))
                yield entry
        else:
            yield _entry(pair, warnings, is_acronym)


def looks_like_term(node: yaml.Node) -> bool:
    return isinstance(node, yaml.MappingNode) and any(key.value == "definition" for key, _ in node.value)


def flat(node: yaml.Node) -> str:
    """Any value on one line."""
    if isinstance(node, yaml.ScalarNode):
        return _text(node)
    if isinstance(node, yaml.SequenceNode):
        return ", ".join(filter(None, map(_nested, node.value)))
    return "; ".join(f"{pair.key}: {_nested(pair.value)}".strip() for pair in pairs_of(node, []))


def _nested(node: yaml.Node) -> str:
    return f"({flat(node)})" if isinstance(node, yaml.MappingNode) else flat(node)


def _members(section: Pair, warnings: list[str]) -> list[Pair]:
    """Entries are a mapping by key, or a list in which each names itself."""
    node = section.value
    if isinstance(node, yaml.MappingNode):
        return pairs_of(node, warnings)
    if isinstance(node, yaml.ScalarNode):
        if _text(node):
            raise malformed(line_of(node), f"write each entry of {named(section.key)} as `name: meaning`")
        return []
    members = [_list_member(item) for item in node.value]
    first: dict[str, Pair] = {}
    for member in members:
        if (earlier := first.setdefault(member.key, member)) is not member:
            warnings.append(_repeated(member.key, earlier.line, member.line))
    return members


def _list_member(node: yaml.Node) -> Pair:
    pairs = pairs_of(node, []) if isinstance(node, yaml.MappingNode) else []
    if len(pairs) == 1 and _role(pairs[0].key)[0] == "extra":
        return pairs[0]
    texts = {pair.key.lower(): flat(pair.value) for pair in pairs}
    if key := next(filter(None, map(texts.get, _NAMING_FIELDS)), None):
        return Pair(key, line_of(node), node)
    raise malformed(line_of(node), "write this entry as `name: meaning`, or give it an `en` name")


def _is_category(node: yaml.Node) -> bool:
    return (
        isinstance(node, yaml.MappingNode)
        and bool(node.value)
        and all(isinstance(value, yaml.MappingNode) for _, value in node.value)
        and not any(key.value in ("definition", "<<") for key, _ in node.value)
    )


def _entry(pair: Pair, warnings: list[str], is_acronym: bool) -> GlossaryEntry:
    entry = GlossaryEntry(pair.key, pair.line, is_acronym, acronyms=[pair.key] if is_acronym else [])
    if isinstance(pair.value, yaml.MappingNode):
        for item in pairs_of(pair.value, warnings):
            _add_field(entry, item, warnings)
    else:
        texts = [Worded(ENGLISH, text) for text in _texts(pair.value)]
        (entry.names if is_acronym else entry.definitions).extend(texts)
    if not (entry.names or entry.definitions or entry.data_columns or entry.extras or entry.related):
        fix = "give it a meaning (in quotes, if it starts with #) or indent its fields"
        raise malformed(pair.line, f"{named(pair.key)} is empty, so {fix}")
    return entry


def _add_field(entry: GlossaryEntry, item: Pair, warnings: list[str]) -> None:
    key, node = item.key, item.value
    role, language = _role(key)
    is_mapping = isinstance(node, yaml.MappingNode)
    if is_mapping and looks_like_term(node):
        warnings.append(
            f"{named(key)} on line {item.line} is read as a field of {named(entry.key)}; "
            "if it is a term, indent it less."
        )
    if role == "definition" and is_mapping and (by_language := _by_language(node)):
        entry.definitions += by_language
    elif role == "definition" or (role == "name" and not is_mapping and not _is_number(node, language)):
        worded = entry.definitions if role == "definition" else entry.names
        for text in _texts(node):
            worded.append(Worded(language, text))
    elif role == "related":
        listed = _text(node).split(",") if isinstance(node, yaml.ScalarNode) else _texts(node)
        entry.related += filter(None, map(str.strip, listed))
    elif role == "data_column":
        entry.data_columns += _texts(node)
    elif role == "acronym":
        entry.acronyms += _texts(node)
    elif (text := flat(node)) and (key.lower(), text) != ("key", entry.key):
        entry.extras.append((key, text))


@lru_cache(maxsize=1024)
def _role(key: str) -> tuple[str, str]:
    """What a field is for, and its language."""
    name = re.sub("[- ]", "_", key.lower())
    if name in ("related", "data_column", "acronym"):
        return name, ENGLISH
    if name in ("aliases", "synonyms"):
        return "name", ALIAS
    role, _, suffix = name.partition("_")
    if role in ("definition", "name", "term") and (language := _language(suffix or ENGLISH)):
        return "definition" if role == "definition" else "name", language
    return ("name", language) if (language := _language(name)) else ("extra", ENGLISH)


def _language(tag: str) -> str | None:
    match = _LANGUAGE_TAG.fullmatch(tag.lower().replace("-", "_"))
    return match[0].replace("_", "-") if match and match[1] in _LANGUAGES else None


def _is_number(node: yaml.Node, language: str) -> bool:
    """`id` and `no` are the codes of Indonesian and Norwegian, but more often they number the entry."""
    return language in ("id", "no") and bool(_NUMBER_OR_CODE.search(flat(node)))


def _by_language(node: yaml.Node) -> list[Worded]:
    """Empty unless every key is a language."""
    texts = [(_language(pair.key), flat(pair.value)) for pair in pairs_of(node, [])]
    if not all(code for code, _ in texts):
        return []
    return [Worded(code, text) for code, text in texts if code and text]


def _mappings(node: yaml.Node) -> list[yaml.Node]:
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return items if all(isinstance(item, yaml.MappingNode) for item in items) else []


def _texts(node: yaml.Node) -> list[str]:
    if isinstance(node, yaml.ScalarNode):
        return [text] if (text := _text(node)) else []
    return list(filter(None, map(flat, node.value if isinstance(node, yaml.SequenceNode) else [node])))


def _text(node: yaml.ScalarNode) -> str:
    text: str = node.value
    if text.isalnum():
        return text
    if not node.style and text[:1] in "“‘" and (quoted := _CURLY_QUOTED.fullmatch(text)):
        text = quoted[1] or quoted[2]
    if text.isprintable() and "  " not in text:
        return text.strip()
    # An escape in double quotes can make a character that decoding would have dropped.
    return one_line(clean(text))
