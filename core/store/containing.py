"""Finding a part of a text in any case and any script, alike on both databases.

LIKE folds only ASCII in SQLite, and in Postgres whatever its locale knows. So each letter's forms are spelt
out in a regular expression, which both read the same way.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from sqlalchemy import ColumnElement

from core.errors import FootnoteError
from core.language.text import clean

SEARCH_CHARS = 1000
# No later character has a case.
_CASED_BELOW = 0x20000


def contains(column: ColumnElement[str], typed: str) -> ColumnElement[bool]:
    if len(typed) > SEARCH_CHARS:
        raise FootnoteError(f"A search can have {SEARCH_CHARS:,} characters; type a part of it.")
    folded = unicodedata.normalize("NFC", "".join(map(_folded, unicodedata.normalize("NFC", clean(typed)))))
    return column.regexp_match("".join(map(_pattern, _pieces().findall(folded))))


def _pattern(piece: str) -> str:
    letters = {piece} | _forms().get(piece, set())
    spellings = letters | {unicodedata.normalize("NFD", letter) for letter in letters}
    if len(piece) > 1:  # "ss" is "ß" as well as two letters, each in either case.
        choices = ["".join(map(_pattern, piece)), *map(re.escape, sorted(letters - {piece}))]
    else:
        choices = [re.escape(spelling) for spelling in sorted(spellings)]
    return f"(?:{'|'.join(choices)})"


def _folded(letter: str) -> str:
    """Without the dot that folding gives the Turkish "İ", which nobody types."""
    return "i" if letter in "İı" else letter.casefold()


@cache
def _forms() -> dict[str, set[str]]:
    forms = defaultdict(set)
    for letter in map(chr, range(_CASED_BELOW)):
        if (folded := _folded(letter)) != letter:
            forms[unicodedata.normalize("NFC", folded)].add(letter)
    return forms


@cache
def _pieces() -> re.Pattern[str]:
    several = sorted((folded for folded in _forms() if len(folded) > 1), key=len, reverse=True)
    return re.compile("|".join([*several, "."]), re.DOTALL)
