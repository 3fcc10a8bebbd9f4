"""A sentence as a question shows it: without addresses, LaTeX or an opening aside."""

import re
from html.entities import name2codepoint

from core.language.text import one_line
from kb.study import lexicon

_ASIDES = re.compile(rf"(?:(?:{lexicon.ASIDES}) )+", re.IGNORECASE)
_ADDRESS = re.compile(r" \((?:https?://|mailto:)(?:[^\s()]|\([^\s()]*\))+\)|\[\d+\]|\[citation needed\]")
_WHOLLY_ASIDE = re.compile(r"\(([^()]+)\)")
# In "$5 or $10" no dollar sign closes a formula.
_FORMULA = re.compile(r"\$\$([^$]{1,100})\$\$|\$(?! )([^$]{1,100})(?<! )\$(?!\d)")
_FRACTION = re.compile(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}")
_FONT = re.compile(r"\\(?:text|math)\w*\{([^{}]*)\}")
_COMMAND = re.compile(r"\\([A-Za-z]+)")
# HTML has LaTeX's names for the Greek letters and most signs, but not for these.
_IN_HTML = {"leq": "le", "geq": "ge", "neq": "ne", "approx": "asymp", "cdot": "middot", "rightarrow": "rarr"}


def plain(text: str) -> str:
    text = _ADDRESS.sub("", one_line(text)).replace("’", "'")
    text = re.sub(" [-=]+> ", " → ", _FORMULA.sub(_in_symbols, text))
    if aside := _WHOLLY_ASIDE.fullmatch(text):
        text = aside[1]
    opening = _ASIDES.match(text)
    return re.sub(r"\.{3}$| itself(?= is )", "", text[opening.end() :] if opening else text)


def _in_symbols(match: re.Match[str]) -> str:
    """One that keeps a command or a group is never asked about."""
    formula = _FONT.sub(r"\1", match[1] or match[2])
    formula = _FRACTION.sub(lambda parts: "/".join(map(_bracketed, parts.groups())), formula)
    return one_line(_COMMAND.sub(_sign, formula))


def _sign(command: re.Match[str]) -> str:
    point = name2codepoint.get(_IN_HTML.get(command[1], command[1]))
    return chr(point) if point else command[0]


def _bracketed(part: str) -> str:
    return part if re.fullmatch(r"[\w.]+", part) else f"({part})"
