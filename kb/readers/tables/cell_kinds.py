"""What sort of thing a cell holds. A header shows by being of another sort than its column."""

import re
from calendar import day_abbr, day_name, month_abbr, month_name
from collections import Counter
from collections.abc import Iterable, Sequence

from kb.readers.tables.rows import Row

TEXT = "text"
# Stands in for a value of any kind.
BLANK = "blank"
FIGURES = frozenset({"year", "time", "date", "phone", "number", "amount"})
CALENDAR = frozenset({"year", "time", "date", "day", "month"})

_MONTH = "|".join([*month_name[1:], *month_abbr[1:], "Sept"])
_CLOCK = r"(?:\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?|\d\d?(?:\.\d\d)? ?[ap]m)"
_NUMBER = r"[-+−]?\d[\d., ]*"
_PATTERNS = {
    BLANK: r"[-–—?]*|n/?a|none|tb[acd]|unknown",
    "year": r"(?:19|20|25)\d\d(?:[-/–](?:20)?\d\d)?",
    "time": rf"{_CLOCK}(?: ?[-–] ?{_CLOCK})?",
    "date": rf"\d{{4}}-\d\d-\d\d\b.*|\d\d?[/.]\d\d?[/.]\d{{2,4}}|\d\d?/\d\d?"
    rf"|(?:\w+,? )?\d\d?[ -](?:{_MONTH})\b[-\d ,:]*|(?:{_MONTH})[ -]\d[-\d ,:]*(?:\(.*\))?",
    "phone": r"\+?\(?\d{2,4}\)?(?:[- ]\d{2,4})*[- ]\d{4}",
    "number": rf"{_NUMBER}|\({_NUMBER}\)",
    "amount": rf"[-+(]?[$€£¥฿₹] ?{_NUMBER}\)?|{_NUMBER}[%$€£]",
    "address": r"\S+@\S+\.\w+|\w+://\S+",
    "day": "|".join([*day_name, *day_abbr]),
    "month": _MONTH,
    "tick": r"yes|no|true|false|[☑☐☒✓✔✗✘✅❌]",
    "code": r"(?=.{0,30}$).*\d.*",
}
_KIND = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items()), re.IGNORECASE)
_MAX_TYPED_CHARS = 200


def kind(cell: str) -> str:
    found = _KIND.fullmatch(cell) if len(cell) < _MAX_TYPED_CHARS else None
    return found.lastgroup or TEXT if found else TEXT


def usual_kind(cells: Iterable[str]) -> str | None:
    """That of two in three, if there is one."""
    counts = Counter(map(kind, cells))
    del counts[BLANK]
    return next((name for name, count in counts.items() if count * 3 >= counts.total() * 2), None)


def column(rows: Sequence[Row], index: int) -> list[str]:
    return [cell for row in rows if (cell := row.at(index))]
