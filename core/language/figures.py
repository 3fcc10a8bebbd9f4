"""The figures of a text by what they measure, so that two texts can be told to disagree."""

import re
from collections import defaultdict

from core.language.days import calendar_days
from core.language.keywords import fold, keyword, keywords
from core.language.lexicon import CARDINALS

_NUMBER = rf"\d+(?:[.,]\d+)*|\b(?:{'|'.join(CARDINALS[1:])})\b"
_DAYS = {"week": 7, "month": 30, "year": 360}
_FIGURE = re.compile(
    r"(?P<hour>\b\d\d?)(?:(?::(?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b|:(?P<plain>\d\d))"
    rf"|(?P<currency>[$€£¥฿]) ?(?P<amount>{_NUMBER})"
    rf"|(?<![\w.])(?P<count>{_NUMBER})[ -]?(?P<unit>[%$€£]|[^\W\d]+)"
)


def figures(text: str, question: str = "") -> dict[str, set[str]]:
    """ "$40 a day, for 3 days" gives {"$": {"40"}, "day": {"3"}}. The question's own numbers are left out."""
    found: dict[str, set[str]] = defaultdict(set)
    for written, day in calendar_days(text):
        found["date"].add(day)
        text = text.replace(written, ";")
    asked = set(keywords(question))
    for figure in _FIGURE.finditer(fold(text)):
        number = figure["amount"] or figure["count"]
        if figure["hour"]:
            found["time"].update(
                _times(int(figure["hour"]), figure["minute"] or figure["plain"], figure["half"])
            )
        elif number not in asked and (kind := figure["currency"] or keyword(figure["unit"])):
            plain = str(CARDINALS.index(number) + 1) if number in CARDINALS else number
            plain = plain.replace(",", "").removesuffix(".00")
            if kind in _DAYS and plain.isdecimal():
                kind, plain = "day", str(int(plain[:9]) * _DAYS[kind])
            found[kind].add(plain)
    return dict(found)


def _times(hour: int, minute: str | None, half: str | None) -> set[str]:
    """A bare 5:30 may be in the morning or in the afternoon."""
    hours = {hour % 12 + 12 * (half == "p")} if half else {hour, hour + 12} if hour < 12 else {hour}
    return {f"{each}:{minute or '00'}" for each in hours}
