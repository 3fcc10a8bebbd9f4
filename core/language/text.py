"""Text that is safe to store, and its words and sentences in any script."""

import re
from collections.abc import Iterator

from icu4py.breakers import SentenceBreaker, WordBreaker
from icu4py.locale import Locale

# Between the cells of a row: "Homework: 3 | Topic: Recursion".
CELL_SEPARATOR = " | "

_LOCALE = Locale("en")
# "ss=standard" turns on ICU's list of abbreviations, so that "Mr. Smith" stays in one sentence.
_WITH_ABBREVIATIONS = Locale("en", "US", extensions={"ss": "standard"})

# Postgres rejects NUL, UTF-8 can't hold a lone surrogate, and the other controls drive terminals.
_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_END = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")

# Titles and initials that ICU's list lacks. A sentence practically never ends in one.
# Nor does it end at a "?" or "!" with no space after it, as in an address or in code.
_FALSE_ENDING = re.compile(r"(?:\b(?:Dr|St|Fig|Eq|No|Vol|vs|approx|e\.g|i\.e)|(?<![\w.])[A-Z])\. $|[?!]\Z")
_NOTE_MARK = re.compile("(?<=[.?!])[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_LAST_LATIN = "\u024f"


def clean(text: str) -> str:
    """Return the text with "\\n" line ends and without characters that can't be stored or shown."""
    return _UNSTORABLE.sub("", _LINE_END.sub("\n", text))


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """Cut to at most `limit` characters, between words where possible, and mark the cut."""
    if len(text) <= limit:
        return text
    return text[: cut_point(text, limit - 1)].rstrip() + "…"


def cut_point(text: str, limit: int) -> int:
    """The best place, at or before `limit`, to cut a text that is longer than that."""
    space = max(text.rfind(" ", 0, limit + 1), text.rfind("\n", 0, limit + 1))
    if space > limit // 2:
        return space
    # Thai and Japanese put no spaces between words.
    boundary = 0
    for piece in WordBreaker(text[: limit + 40], _LOCALE):
        if boundary + len(piece) > limit:
            break
        boundary += len(piece)
    return boundary if boundary > limit // 2 else limit


def words(text: str) -> list[str]:
    """Words and numbers as written. `ERR_CONN_42` and `2.3.1` stay whole; Thai is segmented."""
    pieces = (piece for piece in WordBreaker(text, _LOCALE) if piece != " ")
    return [piece for piece in pieces if piece.isalnum() or any(map(str.isalnum, piece))]


def sentences(text: str) -> Iterator[str]:
    """Sentences with their trailing space, so that joined they are the text. A line end closes one."""
    pending, position = "", 0
    # To ICU a footnote's mark after a full stop starts the next sentence, but a closing bracket does not.
    masked = _NOTE_MARK.sub(lambda mark: ")" * len(mark[0]), text)
    pieces = list(SentenceBreaker(masked, _LOCALE))
    # ICU builds its list of abbreviations anew each time, which takes fifty times as long as a line does.
    for piece in SentenceBreaker(masked, _WITH_ABBREVIATIONS) if len(pieces) > 1 else pieces:
        pending += text[position : position + len(piece)]
        position += len(piece)
        if not _FALSE_ENDING.search(pending[-12:]):
            yield pending
            pending = ""
    if pending:
        yield pending


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def non_latin_share(text: str) -> float:
    """The share of the text's letters that the English models can't read, such as Thai ones."""
    letters = [char for char in text if char.isalpha()]
    return sum(char > _LAST_LATIN for char in letters) / len(letters) if letters else 0
