"""Tells text from the nonsense that comes of a font with a missing or wrong map from shapes to letters."""

import re
from collections import defaultdict

from core.language.detection import UNDETERMINED, languages_of
from kb.readers.pdf.layout import Line

# One character of a symbol font is a bullet; several in a row are a word.
_NO_CHARACTER = re.compile("[\x00-\x1f\x80-\x9f\ufffd\ue000-\uefff]|(?<=[\uf000-\uf0ff]{2})[\uf000-\uf0ff]")
_SYMBOL_FONT = re.compile(r"cm(?:ex|sy|mi)|ms[ab]m|math|symbol|ding|awesome|icon", re.IGNORECASE)
_EDGE_MARKS = "\"'“”‘’«»()[]{}<>.,;:!?*-–—…•"
_ADDRESS_OR_FIGURE = re.compile(r"://|www\.|\w@[\w-]+\.[a-z]|^[\W\d]*\d[\W\d]*$|^(.)\1+$")
_ODD = re.compile(
    r"""
    [^\W\d_][\\^{}|~\#$%*<>=@;!?"\[\]`]+\w  # a sign in the midst of letters
    | [!\#$%&*+<=>?@^~\\]{2}
    | [a-z][A-Z]+[a-z][A-Z]
    | [À-ÿ]{4}  # another alphabet read as Western European
    | [A-Za-z][\u0370-\u06ff]+[A-Za-z]
    | ^[B-DF-HJ-NP-TV-XZ]?[b-df-hj-np-tv-xz]{3,}$  # no vowel
    | [b-dfgj-np-tv-xz]{5} | [B-DF-HJ-NP-TV-XZ]{5} | (?i: q[b-df-hj-np-tv-z] | [fjvwx][jqxz] | wk )
    """,
    re.VERBOSE,
)
_MIN_FAULTS = 4
# Of a font's words on a page. Prose has next to none, and prose with its letters swapped about a half.
_ODD_SHARE, _MOSTLY_ODD = 0.25, 0.6
_SAMPLE_WORDS = 80


def garbled_fonts(lines: list[Line]) -> set[str]:
    by_font = defaultdict(list)
    for line in lines:
        by_font[line.font].append(line)
    return {font for font, own in by_font.items() if not _SYMBOL_FONT.search(font) and _is_garbled(own)}


def agrees_with(lines: list[Line], recognised: str) -> bool:
    """Whether OCR saw the same words, so that they are odd but right."""
    words = re.findall(r"\w{3,}", " ".join(line.text for line in lines).lower())
    seen = set(re.findall(r"\w{3,}", recognised.lower()))
    return sum(word in seen for word in words) > len(words) / 2


def _is_garbled(lines: list[Line]) -> bool:
    text = " ".join(line.text for line in lines)
    if len(_NO_CHARACTER.findall(text)) >= max(0.1 * len(text), _MIN_FAULTS):
        return True
    is_guessed = sum(line.unmapped for line in lines) > len(lines) / 2
    # pdfium's guess is that a shape's number is its letter's, which holds only for ASCII.
    if is_guessed and sum(not char.isascii() for char in text) > max(0.3 * len(text), _MIN_FAULTS):
        return True
    if lines[0].style.monospaced and not is_guessed:
        return False  # code is no language
    tokens = (token.strip(_EDGE_MARKS) for token in text.split(maxsplit=_SAMPLE_WORDS)[:_SAMPLE_WORDS])
    words = [token for token in tokens if len(token) > 2 and not _ADDRESS_OR_FIGURE.search(token)]
    odd = sum(bool(_ODD.search(word)) for word in words)
    if odd < max(_ODD_SHARE * len(words), 2 if is_guessed else _MIN_FAULTS):
        return False
    return is_guessed or odd > _MOSTLY_ODD * len(words) or languages_of([text]) in ([], [UNDETERMINED])
