"""A source's text as Markdown that reads well in a chat: no table pipes, TeX or long addresses."""

import re
from collections.abc import Callable
from functools import cache
from urllib.parse import urlsplit

from core.language.markdown import literal, split_code
from core.language.text import CELL_SEPARATOR, one_line

# No stored text has these characters, so they can mark the words that are to be bold.
BOLD_ON, BOLD_OFF = "\x02", "\x03"
# A longer address is shown as a link on its host's name.
ADDRESS_CHARS = 40

# Pandoc's rule for a formula, which leaves "$5 to $10" alone.
_FORMULA = r"\$\$[^$]{1,1000}\$\$|(?<![\w\\$])\$(?![\s$])[^$\n]{1,300}(?<![\s\\])\$(?![\w$])"
_ADDRESS = r"https?://(?:[^\s<>()\[\]\x02\x03]|\([^\s<>()]*\))+(?<![.,;:!?\"”'…])"
_SPECIAL = re.compile(rf"(?P<formula>{_FORMULA})| \((?P<target>{_ADDRESS})\)|(?P<address>{_ADDRESS})")
_COMPOUND = re.compile(r"[\s+*/−-]")


def shown(text: str, *, links: bool = True) -> str:
    """Without `links`, the address behind a link's words is left out."""
    pieces = (piece if is_code else _prose(piece, links) for piece, is_code in split_code(text))
    return "".join(pieces).replace(BOLD_ON, "**").replace(BOLD_OFF, "**")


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


def _prose(text: str, links: bool) -> str:
    text = text.replace(CELL_SEPARATOR, " · ")
    kept: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if match["formula"]:
            return _formula(match["formula"].strip("$"))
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


def _formula(tex: str) -> str:
    # To TeX a bare "%" would start a comment.
    tex = re.sub(r"(?<!\\)%", r"\\%", tex)
    # And it drops the space after a command.
    return one_line(_converter()(re.sub(r"(\\[a-zA-Z]+) (?=[^{\s])", r"\1\\ ", tex))) or tex


@cache
def _converter() -> Callable[[str], str]:
    from pylatexenc import latex2text

    def fraction(node: object, l2tobj: latex2text.LatexNodes2Text) -> str:
        # The library writes a/b+c for a over b+c.
        parts = (l2tobj.node_arg_to_text(node, position).strip() for position in (0, 1))
        return "/".join(f"({part})" if _COMPOUND.search(part) else part for part in parts)

    context = latex2text.get_default_latex_context_db()
    fractions = [latex2text.MacroTextSpec("frac", fraction)]
    context.add_context_category("fractions", macros=fractions, prepend=True)
    convert = latex2text.LatexNodes2Text(context, strict_latex_spaces=True, keep_braced_groups=True)

    def as_text(tex: str) -> str:
        try:
            return str(convert.latex_to_text(tex))
        except (AttributeError, IndexError, RecursionError):  # It is not TeX, or not whole.
            return tex

    return as_text
