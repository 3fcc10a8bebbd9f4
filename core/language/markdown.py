"""The little Markdown that answers are made of: literal text, code and citation markers."""

import re
from collections.abc import Callable, Iterator

# A fenced block, closed or not, or an inline span.
_CODE = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}+)[^`\n]*$.*?(?:^[ \t>]*(?P=fence)`*[ \t]*$|\Z)"
    r"|(?<![`\\])(?P<ticks>`++)[^\n]+?(?<!`)(?P=ticks)(?!`)",
    re.MULTILINE | re.DOTALL,
)
_MARKUP = re.compile(r"[\\*`]|~(?=~)|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|\](?=[(:\[])|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^(?=[#>|=+]|-(?! \S))", re.MULTILINE)
# A source's own reference, such as "[12]", but not an index, such as "items[0]".
_REFERENCE = re.compile(r"(?<![\w\]])((?:\[\d+\])+)")

# As people write them in a chat, so that `*.py`, `2*3*4` and `__init__` are none.
_LINK_OR_EMPHASIS = re.compile(
    r"(?<!!)\[(?!\d+\])(?P<label>[^\[\]\n]+)\]\(<?(?P<url>https?://(?:[^\s()<>\\\0]|\(\w*\))+)>?\)"
    r"|(?<![^\s(])(?P<mark>\*{1,3}|_|~~)(?=[\w\0\[*\"“])(?!(?P=mark)|\*)(?P<words>[^\n]+?)(?<=\S)(?P=mark)(?![\w*])"
)
_BULLET = re.compile(r"^( *)[*+] ", re.MULTILINE)


def split_code(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is code."""
    position = 0
    for match in _CODE.finditer(text):
        yield text[position : match.start()], False
        yield match[0], True
        position = match.end()
    yield text[position:], False


def map_prose(text: str, change: Callable[[str], str]) -> str:
    return "".join(piece if is_code else change(piece) for piece, is_code in split_code(text))


def literal(text: str) -> str:
    """A source's words as Markdown that shows just them, and in which nothing reads as a marker."""

    def escape(prose: str) -> str:
        prose = _REFERENCE.sub(lambda match: match[0].replace("[", "［").replace("]", "］"), prose)
        return _BLOCK_START.sub(r"\\", _MARKUP.sub(r"\\\g<0>", prose))

    return map_prose(text, escape)


def formatted(text: str) -> str:
    """A person's words as `literal` gives them, but with their links, emphasis and bullets kept."""
    pieces = list(split_code(text))
    code = (piece for piece, is_code in pieces if is_code)
    # Emphasis may reach across code, so a character that no stored text has holds its place.
    prose = "".join("\0" if is_code else piece for piece, is_code in pieces)
    return re.sub("\0", lambda _: next(code), _with_marks(_BULLET.sub(r"\1- ", prose)))


def _with_marks(prose: str) -> str:
    marked, position = "", 0
    for match in _LINK_OR_EMPHASIS.finditer(prose):
        marked += literal(prose[position : match.start()])
        if match["url"]:
            marked += f"[{_with_marks(match['label'])}]({match['url']})"
        else:
            marked += match["mark"] + _with_marks(match["words"]) + match["mark"]
        position = match.end()
    return marked + literal(prose[position:])
