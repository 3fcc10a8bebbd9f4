"""What the commands that stand for a character print, and formulas in plain symbols."""

import re
import unicodedata
from collections.abc import Callable

from pylatexenc import latex2text
from pylatexenc.latexwalker import LatexCharsNode, LatexEnvironmentNode, LatexMacroNode

from kb.readers.html.appearance import TICKED, UNTICKED
from kb.readers.html.maths import grouped
from kb.readers.latex.commands import (
    ACCENTS,
    FRACTIONS,
    MACROS,
    STRUCK,
    Node,
    arguments,
    name_of,
    shown_arguments,
    split,
)
from kb.readers.omissions import Omissions
from kb.readers.scripts import lowered, raised

SYMBOLS: dict[str, str] = {
    **{
        spec.macroname: spec.simplify_repl
        for spec in latex2text.get_default_latex_context_db().iter_macro_specs()
        if isinstance(spec.simplify_repl, str)
        and "%" not in spec.simplify_repl
        and spec.macroname not in MACROS
    },
    # The day on which it was typeset is not known.
    **dict.fromkeys(("today", "-", "/", "@", "xspace"), ""),
    **dict.fromkeys(("hfill", "dotfill", "hrulefill", "\n", "enspace", "space"), " "),
    **dict.fromkeys(("square", "Box", "Square"), f"{UNTICKED} "),
    **dict.fromkeys(("boxtimes", "CheckedBox", "XBox"), f"{TICKED} "),
    "%": "%",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "euro": "€",
    "pounds": "£",
    "checkmark": "✓",
    "and": ", ",
    "|": "‖",
    "le": "≤",
    "ge": "≥",
    "ne": "≠",
    "to": "→",
    "implies": "⇒",
    "iff": "⇔",
    "bmod": " mod ",
    # The commonest of the siunitx package's.
    "kilo": "k",
    "centi": "c",
    "milli": "m",
    "gram": "g",
    "metre": "m",
    "meter": "m",
    "second": "s",
    "per": "/",
    "percent": "%",
    "squared": "²",
    "cubed": "³",
    "celsius": "°C",
}
_LAYOUT = re.compile(
    r"left|right|middle|[bB]igg?[lrm]?|\w+style|(?:no)?limits|nonumber|notag|hline|rm|bf|it|cal"
)
# Control characters mark a fraction until its neighbours are known.
_FRACTION = re.compile("\1([^\1\2]*)\2")
_NUMBER_SETS = dict(zip("NZQRC", "ℕℤℚℝℂ", strict=True))
_BRACKETS = {"pmatrix": ("(", ")"), "bmatrix": ("[", "]"), "vmatrix": ("|", "|"), "cases": ("{", "}")}


def accented(name: str, text: str) -> str:
    if not text:
        return name if name in "~^" else ""
    return unicodedata.normalize("NFC", text[0].replace("ı", "i") + ACCENTS[name] + text[1:])


def formula(nodes: list[Node], omissions: Omissions) -> str:
    def inner(node: Node) -> str:
        return formula([node], omissions) if node else ""

    # Each is what a ^ or _ before it applies to: a character, a group or a command.
    atoms: list[str] = []
    for node in nodes:
        if isinstance(node, LatexCharsNode):
            atoms += node.chars.replace("~", " ")
        elif isinstance(node, LatexMacroNode):
            omissions.add("struck-out passage", node.macroname in STRUCK)
            atoms += [_command(node, inner), " " * bool(node.macro_post_space)]
        elif isinstance(node, LatexEnvironmentNode):
            opening, closing = _BRACKETS.get(node.environmentname, ("", ""))
            between = ", " if opening else " "
            rows = (
                between.join(formula(cell, omissions).strip() for cell in split(row, "&"))
                for row in split(node.nodelist, "\\")
            )
            atoms.append(opening + "; ".join(row for row in rows if row.strip()) + closing)
        else:
            atoms.append(" " if name_of(node) else formula(getattr(node, "nodelist", []), omissions))
    return _with_scripts(atoms)


def _with_scripts(atoms: list[str]) -> str:
    written: list[str] = []
    sign = ""
    for atom in atoms:
        if atom in ("^", "_"):
            sign = atom
        elif not sign:
            written.append(atom)
        elif script := "".join(atom.split()):
            shifted = "°" if script == "∘" else (raised if sign == "^" else lowered)(script)
            # Nothing else would show where x_i ends in x_i y.
            written += [shifted, "\0" * shifted.startswith(sign)]
            sign = ""
    text = _FRACTION.sub(_fraction, "".join(written))
    return re.sub("\0(?=[A-Za-z0-9α-ω])", " ", text).replace("\0", "")


def _fraction(match: re.Match[str]) -> str:
    """In brackets where it touches a factor, as in 2(1/2) and (1/2)x."""
    before, after = (
        match.string[max(match.start() - 1, 0) : match.start()],
        match.string[match.end() : match.end() + 2].strip(),
    )
    touches = before.isalnum() or after[:1].isalnum() or after[:1] in ("(", "\1")
    return f"({match[1]})" if touches else match[1]


def _command(node: Node, inner: Callable[[Node], str]) -> str:
    name = node.macroname
    if name in FRACTIONS:
        above, below = (grouped(inner(part)) for part in arguments(node))
        return f"\1{above}/{below}\2"
    if name == "sqrt":
        degree, base = map(inner, arguments(node))
        return f"{degree and ' ' + raised(degree)}√({base})"
    if name == "binom":
        return f"C({', '.join(map(inner, arguments(node)))})"
    if name in ("SI", "qty"):
        return " ".join(map(inner, arguments(node)[1:]))
    if name in ACCENTS:
        return accented(name, inner(arguments(node)[0]))
    if name == "\\":
        return "; "
    if name in MACROS:
        text = "".join(map(inner, shown_arguments(node)))
        return {"mathbb": _NUMBER_SETS.get(text, text), "pmod": f" (mod {text})"}.get(name, text)
    if name == "_":
        return "_\u200b"  # so that it is not taken for the sign of a subscript
    # Most commands that are left, such as \argmax, print their own name.
    return "" if _LAYOUT.fullmatch(name) else SYMBOLS.get(name, f" {name}")
