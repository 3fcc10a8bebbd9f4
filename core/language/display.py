"""A source's text as Markdown that reads well in a chat: no table pipes, TeX or long addresses."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from urllib.parse import urlsplit

from core.language.markdown import literal, map_prose, split_code
from core.language.pieces import is_row
from core.language.text import CELL_SEPARATOR, one_line

# No stored text has these characters, so they can mark the words that are to be bold.
BOLD_ON, BOLD_OFF = "\x02", "\x03"
# A longer address is shown as a link on its host's name.
ADDRESS_CHARS = 40

# Pandoc's rule for a formula, which leaves "$5 to $10" alone.
FORMULA = (
    r"\$\$[^$]{1,1000}\$\$|(?<![\w\\$])\$(?![\s$])[^$\n]{1,300}(?<![\s\\])\$(?![\w$({])"
    r"|\\\((?:(?!\\[()])[\s\S]){1,300}\\\)|\\\[(?:(?!\\\])[\s\S]){1,1000}\\\]"
)
_ADDRESS = r"https?://(?:[^\s<>()\[\]\x02\x03]|\([^\s<>()]*\))+(?<![.,;:!?\"”'…])"
_SPECIAL = re.compile(rf"(?P<formula>{FORMULA})| \((?P<target>{_ADDRESS})\)|(?P<address>{_ADDRESS})")
_PRICES = re.compile(r"\$\d[^\\^_=<>]*(?: [a-z]{2,} |\$\d|\d\$)")
# Many editors escape ordinary brackets, so what is between them has to look like mathematics.
_OTHER_ESCAPE = re.compile(r"(?<!\\)\\[.*+\[\]]")
_MATHEMATICS = re.compile(r"(?<!\\)\\[a-zA-Z]|^(?!.*(?<![{a-z])[a-z]{4}).*(?<!\\)[\^_=+<>]", re.DOTALL)
_SIMPLE = re.compile(r"[\d.]+|[^\W\d]+(?:_\w+)?")
_SIZES = ("left", "right", "big", "Big", "displaystyle")
_COMMAND = re.compile(r"\\([a-zA-Z]+)")


def shown(text: str, *, links: bool = True) -> str:
    """Without `links`, the address behind a link's words is left out."""
    rows = (_outside_code(line) if is_row(line) else line for line in _lines_outside_fences(text))
    pieces = (piece if is_code else _prose(piece, links) for piece, is_code in split_code("".join(rows)))
    return "".join(pieces).replace(BOLD_ON, "**").replace(BOLD_OFF, "**")


def is_formula(marked: str) -> bool:
    """Of a match of FORMULA."""
    if marked[0] == "$":
        return not _PRICES.match(marked)
    return bool(_MATHEMATICS.search(marked[2:-2])) and not _OTHER_ESCAPE.search(marked[2:-2])


def whole_marks(text: str, start: int, end: int) -> tuple[int, int]:
    """The stretch, grown so that neither end falls inside code, a formula or an address."""
    position = 0
    for piece, is_code in split_code(text):
        inner = [(0, len(piece))] if is_code else [match.span() for match in _SPECIAL.finditer(piece)]
        for first, last in ((position + first, position + last) for first, last in inner):
            start = first if first < start < last else start
            end = last if first < end < last else end
        position += len(piece)
    return start, end


def _lines_outside_fences(text: str) -> Iterator[str]:
    """The text line by line, but a block of code in one piece."""
    prose = ""
    for piece, is_code in split_code(text):
        if is_code and "\n" in piece:
            yield from (*prose.splitlines(keepends=True), piece)
            prose = ""
        else:
            prose += piece
    yield from prose.splitlines(keepends=True)


def _outside_code(row: str) -> str:
    return map_prose(row, lambda prose: prose.replace(CELL_SEPARATOR, " · "))


def _prose(text: str, links: bool) -> str:
    kept: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if match["formula"]:
            return _formula(match[0]) if is_formula(match[0]) else match[0]
        address = match["target"] or match["address"]
        if match["target"] and not links:
            return ""
        kept.append(f" ({_link(address)})" if match["target"] else _link(address))
        return "\0"

    escaped = literal(_SPECIAL.sub(set_aside, text))
    return re.sub("\0", lambda _: kept.pop(0), escaped)


def _link(address: str) -> str:
    if len(address) <= ADDRESS_CHARS:
        return literal(address)
    try:
        host = urlsplit(address).hostname or "link"
    except ValueError:
        host = "link"
    return f"[{literal(host.removeprefix('www.'))}](<{address.replace(chr(92), '%5C')}>)"


def _formula(marked: str) -> str:
    """In plain symbols. One that can't be put so is shown as code, rather than with a part missing."""
    tex = re.sub(r"\\[dt]frac\b", r"\\frac", marked.strip("$") if marked[0] == "$" else marked[2:-2])
    # To TeX a bare "%" would start a comment, and it drops the space after a command.
    spaced = re.sub(r"(\\[a-zA-Z]+) (?=[^{\s])", r"\1\\ ", re.sub(r"(?<!\\)%", r"\\%", tex))
    return one_line(_converter()(spaced)) or f"`{one_line(tex)}`"


@cache
def _converter() -> Callable[[str], str]:
    from pylatexenc import latex2text

    def fraction(node: object, l2tobj: latex2text.LatexNodes2Text) -> str:
        # The library writes a/b+c for a over b+c.
        parts = (l2tobj.node_arg_to_text(node, position).strip() for position in (0, 1))
        return "/".join(part if _SIMPLE.fullmatch(part) else f"({part})" for part in parts)

    context = latex2text.get_default_latex_context_db()
    context.add_context_category(
        "fractions", macros=[latex2text.MacroTextSpec("frac", fraction)], prepend=True
    )
    convert = latex2text.LatexNodes2Text(context, strict_latex_spaces=True, keep_braced_groups=True)

    def as_text(tex: str) -> str:
        if any(context.get_macro_spec(name) is None for name in _COMMAND.findall(tex) if name not in _SIZES):
            return ""
        try:
            return str(convert.latex_to_text(tex))
        except (AttributeError, IndexError, RecursionError):  # It is not TeX, or not whole.
            return ""

    return as_text
