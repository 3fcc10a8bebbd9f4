"""JSON and YAML: each record is a row that says where in the file it belongs."""

import json
import re
from collections.abc import Iterator

from core.errors import UnreadableFileError
from core.language.text import CELL_SEPARATOR, one_line, shorten
from kb.readers.blocks import Block, Reading
from kb.readers.limits import MAX_NESTING
from kb.readers.source_code import read_source_code
from kb.readers.yaml_data import Data, compose_yaml, cut_values, cut_warning, mapping_of, plain, tidied

_MAX_PATH_CHARS = 200
_MAX_WARNINGS = 5
_NAMING_KEYS = ("name", "title", "id", "key")
_JSON = json.JSONDecoder(object_pairs_hook=mapping_of, parse_float=str, parse_int=str, strict=False)
_BETWEEN_VALUES = re.compile(r"\s*")
_JSON_DIALECT = re.compile(r"^[ \t]*/[/*]|[,{\[] +//|,\s*[}\]]", re.MULTILINE)
_YAML_COMMENT = re.compile(r"^(?:[ \t]*#.*\n)+.*|^.*\S[ \t]+# .*", re.MULTILINE)


def read_json(text: str) -> Reading:
    try:
        return Reading([block for value in _json_values(text) for block in _rows(value, ())])
    except json.JSONDecodeError as error:
        # Many tools allow comments and trailing commas in their settings.
        if _JSON_DIALECT.search(text):
            return read_source_code(text)
        raise UnreadableFileError(
            f"The JSON is malformed at line {error.lineno} ({error.msg.lower()}); correct it."
        ) from error


def read_yaml(text: str) -> Reading:
    text = tidied(text)
    documents = compose_yaml(text)
    rows = [block for document in documents for block in _rows(plain(document), ())]
    # Comments are a settings file's documentation. Each is kept with the line that it explains.
    comments = [
        Block("text", one_line(re.sub(r"(?<!\S)#+", "", found))) for found in _YAML_COMMENT.findall(text)
    ]
    # "Hall #2" is seldom meant as a comment, unlike "8080 # the port". Its line is kept as it was typed.
    cuts = [line for line, comment in cut_values(text, documents) if comment.lstrip("#")[:1].strip()]
    lines = text.split("\n") if cuts else []
    typed = [Block("text", one_line(lines[line - 1])) for line in cuts]
    warnings = [cut_warning(line) for line in cuts[:_MAX_WARNINGS]]
    if len(cuts) > _MAX_WARNINGS:
        warnings.append(f"The file has {len(cuts) - _MAX_WARNINGS:,} more such values.")
    return Reading(rows + comments + typed, warnings=tuple(warnings))


def _json_values(text: str) -> Iterator[Data]:
    """One value, or one after another as in JSON Lines."""
    position = 0
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        value, position = _JSON.raw_decode(text, gap.end())
        yield value


def _rows(value: Data, path: tuple[str, ...], depth: int = 0) -> Iterator[Block]:
    if depth > MAX_NESTING:
        raise UnreadableFileError(f"The data is nested more than {MAX_NESTING} levels deep; flatten it.")
    place = shorten(" > ".join(path), _MAX_PATH_CHARS)
    if (flat := _flat(value)) is not None:
        if flat:
            yield Block("row", f"{place}: {flat}" if place else flat)
    elif isinstance(value, list):
        for item in value:
            yield from _rows(item, path, depth + 1)
    elif isinstance(value, dict):
        fields = {key: _flat(item) for key, item in value.items()}
        if cells := [f"{key}: {text}".strip() for key, text in fields.items() if text is not None]:
            yield Block("row", one_line(CELL_SEPARATOR.join([place, *cells] if place else cells)))
        # What is nested in a record would otherwise not say whose it is.
        names = [name for key in _NAMING_KEYS if (name := fields.get(key))]
        for key, item in value.items():
            if fields[key] is None:
                yield from _rows(item, (*path, *names[:1], key), depth + 1)


def _flat(value: object) -> str | None:
    """A scalar or a list of scalars as text; None for anything deeper."""
    if isinstance(value, dict):
        return None if value else ""
    if not isinstance(value, list):
        return one_line(value) if isinstance(value, str) else json.dumps(value)
    if any(isinstance(item, list | dict) for item in value):
        return None
    return ", ".join(filter(None, map(_flat, value)))
