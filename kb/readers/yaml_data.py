"""YAML as plain data, with every scalar as it was typed and with bounds on what it may expand to."""

import re
from collections.abc import Iterator
from typing import TypeAlias

import yaml

from core.errors import UnreadableFileError
from kb.readers.limits import MAX_NESTING

Data: TypeAlias = "str | list[Data] | dict[str, Data]"

# Characters that aliases may add. Nine levels of nine aliases would otherwise add billions.
MAX_ALIAS_CHARS = 5_000_000

_OPENING_FENCE = re.compile(r"\A(\s*+)```\w* *$", re.MULTILINE)
_SPACE_INDENT = re.compile(r"^\t* +[^\s#]", re.MULTILINE)
_TAB_INDENT = re.compile(r"^\t+", re.MULTILINE)
_COMMENT = re.compile(r"[ \t]*(#.*)")


class _Loader(yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader):  # type: ignore[misc]
    """It resolves no tags, so `no` and `1.10` stay strings and nothing is ever constructed."""

    # Called for every node. A built-in that ignores its arguments spares three Python calls each time.
    resolve = descend_resolver = ascend_resolver = "".format


def tidied(text: str) -> str:
    """Puts right the slips of copying and pasting. Every line keeps its number."""
    text = text.replace("\xa0", " ")
    if _OPENING_FENCE.match(text):
        text = _OPENING_FENCE.sub(r"\1", text).rstrip().removesuffix("```")
    # Where tabs and spaces are mixed, a tab's width would decide which term a field belongs to.
    if "\n\t" in text and not _SPACE_INDENT.search(text):
        text = _TAB_INDENT.sub(lambda tabs: "  " * len(tabs[0]), text)
    return text


def compose_yaml(text: str) -> list[yaml.Node]:
    """The node tree of each document, for callers that need line numbers or repeated keys."""
    try:
        _check_limits(yaml.parse(text, _Loader))
        return compose_again(text)
    except yaml.MarkedYAMLError as error:
        if "nesting" in (error.problem or ""):  # libyaml's own limit, which its look-ahead may reach first
            raise _too_deep() from error
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise MalformedYamlError(f"The YAML is malformed{place} ({error.problem}); correct it.") from error
    except yaml.YAMLError as error:
        raise MalformedYamlError("The YAML holds characters that it may not; save it as UTF-8.") from error


def compose_again(text: str) -> list[yaml.Node]:
    """For text that has passed the limits, which cost as much as the parsing."""
    return list(yaml.compose_all(text, _Loader))


def load_yaml(text: str) -> list[Data]:
    return [plain(node) for node in compose_yaml(text)]


def cut_values(text: str, documents: list[yaml.Node]) -> list[tuple[int, str]]:
    """Each line where a `#` ends an unquoted value, as in `room: Hall #2`, and the comment that it starts."""
    if "#" not in text:
        return []
    lines = text.split("\n")
    cuts = {}
    waiting = list(documents)
    while waiting:
        node = waiting.pop()
        if isinstance(node, yaml.MappingNode):
            waiting += (value for _, value in node.value)
        elif isinstance(node, yaml.SequenceNode):
            waiting += node.value
        elif isinstance(node, yaml.ScalarNode) and not node.style:
            line, column = node.end_mark.line, node.end_mark.column
            if line < len(lines) and column and (comment := _COMMENT.match(lines[line], column)):
                cuts[line + 1] = comment[1]
    return sorted(cuts.items())


def cut_warning(line: int) -> str:
    return (
        f"The value on line {line} is cut at “#”, which starts a comment; to keep it all, put it in quotes."
    )


class MalformedYamlError(UnreadableFileError):
    """The text is not YAML, as opposed to YAML that is past a limit."""


def _check_limits(events: Iterator[yaml.Event]) -> None:
    """Works on the flat stream of events, before anything recurses or expands."""
    anchored: dict[str | None, tuple[int, int]] = {}  # size and height
    parents: list[tuple[str | None, int]] = []  # anchor, and the size before it began
    heights = [0]
    size = added = 0
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            # An alias inside its own anchor would expand for ever.
            anchored[event.anchor] = (MAX_ALIAS_CHARS + 1, 0)
            parents.append((event.anchor, size))
            heights.append(0)
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size_before = parents.pop()
            height = heights.pop() + 1
            anchored[anchor] = (size - size_before, height)
            heights[-1] = max(heights[-1], height)
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = (len(event.value) + 1, 0)
            size += len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            alias_size, height = anchored.get(event.anchor, (0, 0))
            size, added = size + alias_size, added + alias_size
            heights[-1] = max(heights[-1], height)
        if len(parents) + heights[-1] > MAX_NESTING:
            raise _too_deep()
        if added > MAX_ALIAS_CHARS:
            raise UnreadableFileError(
                f"The YAML's aliases expand to more than {MAX_ALIAS_CHARS:,} characters; use fewer of them."
            )


def _too_deep() -> UnreadableFileError:
    return UnreadableFileError(f"The YAML is nested more than {MAX_NESTING} levels deep; flatten it.")


def plain(node: yaml.Node) -> Data:
    if isinstance(node, yaml.SequenceNode):
        return [plain(item) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return str(node.value)
    inherited: dict[str, Data] = {}
    pairs = []
    for key_node, value_node in node.value:
        key, value = str(plain(key_node)), plain(value_node)
        sources = value if isinstance(value, list) else [value]
        if key == "<<" and all(isinstance(source, dict) for source in sources):
            for source in reversed(sources):
                inherited.update(source if isinstance(source, dict) else {})
        else:
            pairs.append((key, value))
    return inherited | mapping_of(pairs)


def mapping_of(pairs: list[tuple[str, Data]]) -> dict[str, Data]:
    """A key that is repeated keeps all its values, as a list."""
    grouped: dict[str, list[Data]] = {}
    for key, value in pairs:
        grouped.setdefault(key, []).append(value)
    return {key: values[0] if len(values) == 1 else values for key, values in grouped.items()}
