"""A spreadsheet's value as its number format shows it."""

import re
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from xlfmt import format_value

# Files name these formats by number alone. East Asian and Thai Excel have dates and times of their own.
BUILT_IN = {
    44: '"$"#,##0.00;("$"#,##0.00);"$"-',
    47: "mm:ss.0",
    **dict.fromkeys([*range(27, 32), 36, *range(50, 59), 71, 72, 73, 81], "yyyy-mm-dd"),
    **dict.fromkeys([32, 33, 34, 35, 75, 76], "h:mm"),
}

_LITERAL = r'"[^"]*"|\[[^\]]*\]|[\\_*].'
# xlfmt writes "$" for a locale that has no currency, and drops the point of "9.30" and "03.2027".
_LOCALE = re.compile(r"\[\$-[^\]]*\]|^t(?=[0#])")  # "t" asks for Thai digits
_DATE_POINT = re.compile(rf"({_LITERAL})|\.(?!0)")
# Excel quotes the letters of "0.00 EUR" when it saves; programs that write sheets often don't.
_BARE_WORDS = re.compile(rf"({_LITERAL}|(?i:General|E[+-]))|([^\W\d_]+\.?)")


@lru_cache(maxsize=4096, typed=True)
def shown(value: str | float, code: str, *, from_1904: bool = False) -> str:
    if code in ("", "General", "@"):
        return value if isinstance(value, str) else _plain(value)
    code, units = _prepared(code)
    try:
        if isinstance(value, str):
            return str(format_value(value, code))
        text = str(format_value(float(f"{value:.15g}"), code, from_1904))
        if text.startswith("###"):  # a time below zero
            return _plain(value) if value >= 0 else "-" + shown(-value, code)
        if text and units and value >= 1:
            moment = from_excel(value, MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
            if isinstance(moment, datetime):
                return with_date_in_words(text, units, moment)
    except (ArithmeticError, ValueError):  # such as a phone number in a column of dates
        return value if isinstance(value, str) else _plain(value)
    return text


def _plain(value: float) -> str:
    """Excel keeps 15 digits, so it never shows 0.30000000000000004."""
    if isinstance(value, int):
        return str(value)
    return f"{Decimal(f'{value:.15g}'):f}" if 1e-9 <= abs(value) < 1e21 else f"{value:.15G}"


@lru_cache(maxsize=1024)
def _prepared(code: str) -> tuple[str, frozenset[str]]:
    """The code as xlfmt needs it, and the parts of a date that it shows, such as "mmm"."""
    code = _LOCALE.sub("", code)
    bare = re.sub(rf"{_LITERAL}|general|am/pm|(?<=s)\.0+", "", code.lower())
    if re.search("[0#?]", bare) or not re.search("[ymdhs]", bare):
        return _BARE_WORDS.sub(lambda found: found[1] or f'"{found[2]}"', code), frozenset()
    # "bbbb" is the Buddhist year, which xlfmt lacks.
    code = re.sub(rf"({_LITERAL})|[bB]{{2,4}}", lambda found: found[1] or "yyyy", code)
    units = re.findall("y+|m+|d+|h+|s+", bare.replace("b", "y"))
    return _DATE_POINT.sub(lambda found: found[1] or r"\.", code), frozenset(units)


def with_date_in_words(text: str, units: frozenset[str], moment: datetime) -> str:
    """03/11/26 is another day in each country, and people ask in words: "What is due in November?"."""
    letters = {unit[0] for unit in units}
    if not ({"y", "m"} <= letters or ({"d", "m"} <= letters and "h" not in letters)):
        return text
    has_day, names_month = bool(units & {"d", "dd"}), bool(units & {"mmm", "mmmm"})
    weekday = f"{moment:%A} " if units & {"ddd", "dddd"} else ""
    in_words = f"({weekday}{moment.day} {moment:%B})"
    if not has_day:
        # "Mar-27" would be taken for the 27th.
        return text if names_month and "yyyy" in units else f"{text} ({moment:%B %Y})"
    if names_month or not units & {"yy", "yyyy"}:
        return text if "mmmm" in units else f"{text} {in_words}"
    clock = ""
    if units & {"h", "hh"}:
        clock = f" {moment:%H:%M:%S}" if moment.second and units & {"s", "ss"} else f" {moment:%H:%M}"
    return f"{moment.date()}{clock.removesuffix(' 00:00')} {in_words}"
