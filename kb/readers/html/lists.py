"""The bullets and numbers that a browser puts before a list's items."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from kb.readers.html.appearance import LIST_STYLE
from kb.readers.numerals import numeral

_STYLES = {
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
    "decimal": "1",
}
# docutils names the style in a class.
_CLASSES = {name.replace("-", ""): kind for name, kind in _STYLES.items()}
_INTEGER = re.compile(r"\s*([-+]?[0-9]{1,9})")


def item_markers(parent: LexborNode) -> Iterator[str]:
    """One for each item that is a child of the element."""
    items = [node for node in parent.iter() if node.tag == "li"]
    step = -1 if "reversed" in parent.attrs else 1
    number = _integer(parent.attrs.get("start"), default=len(items) if step < 0 else 1)
    for item in items:
        number = _integer(item.attrs.get("value"), default=number)
        kind = _kind(item) or _kind(parent) or ("1" if parent.tag == "ol" else None)
        yield f"{numeral(number, kind)}. " if kind else "- "
        number += step


def _kind(node: LexborNode) -> str | None:
    styled = [_STYLES.get(name) for name in (node.attrs.get(LIST_STYLE) or "").split()]
    named = [_CLASSES.get(name) for name in (node.attrs.get("class") or "").split()]
    kinds = (*styled, node.attrs.get("type"), *named)
    return next((kind for kind in kinds if kind in _STYLES.values()), None)


def _integer(attribute: str | None, default: int) -> int:
    return int(match[1]) if (match := _INTEGER.match(attribute or "")) else default
