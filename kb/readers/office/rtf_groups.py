"""RTF's syntax: groups in braces that hold control words and text."""

import re
from typing import NamedTuple, TypeAlias

from kb.readers.errors import corrupt


class Word(NamedTuple):
    name: str
    number: int | None = None


# Text stays bytes here, because its encoding depends on the font that is in force.
Group: TypeAlias = list["Word | bytes | Group"]

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}]+)", re.DOTALL
)
_PICTURE_SETTINGS = 30
_SYMBOLS = {b"\n": "par", b"\r": "par"}


def parse_rtf(data: bytes) -> Group:
    stack: list[Group] = [[]]
    words: dict[bytes, Word] = {}  # a file repeats a few words a great many times
    position = 0
    while token := _TOKEN.search(data, position):
        position = token.end()
        name, number, code, symbol, brace, text = token.groups()
        if name == b"bin":
            position += max(int(number or 0), 0)
        elif name:
            if token[0] not in words:
                words[token[0]] = Word(name.decode(), int(number) if number else None)
            stack[-1].append(words[token[0]])
        elif brace == b"{":
            stack.append([])
        elif brace:
            ended = stack.pop()
            if len(stack) <= 1:
                return ended
            # Pictures are most of a file's size.
            if destination(ended) in ("pict", "objdata"):
                ended = [
                    Word("pict"),
                    *(word for word in ended[:_PICTURE_SETTINGS] if isinstance(word, Word)),
                ]
            stack[-1].append(ended)
        elif symbol and symbol not in b"\\{}":
            stack[-1].append(Word(_SYMBOLS.get(symbol) or symbol.decode("latin-1")))
        elif content := bytes.fromhex(code.decode()) if code else symbol or text.translate(None, b"\r\n"):
            stack[-1].append(content)
    raise corrupt("RTF")


def destination(group: Group) -> str:
    """The group's first word, which says what it holds."""
    for token in group[:2]:
        if not isinstance(token, Word):
            break
        if token.name != "*":
            return token.name
    return ""


def settings(group: Group) -> dict[str, int | None]:
    return {token.name: token.number for token in group if isinstance(token, Word)}


def inner_groups(group: Group, name: str) -> list[Group]:
    """At any depth."""
    found = []
    for token in group:
        if isinstance(token, list):
            found += [token] if destination(token) == name else inner_groups(token, name)
    return found
