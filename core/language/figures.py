"""The figures of a text by what they measure, so that two texts can be told to disagree."""

import re
from collections import defaultdict

from core.language.days import calendar_days
from core.language.keywords import fold, keyword, keywords
from core.language.lexicon import CARDINALS

_NUMBER = rf"\d+(?:[.,]\d+)*|\b(?:{'|'.join(CARDINALS[1:])})\b"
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
            hour = (
                int(figure["hour"]) % 12 + 12 * (figure["half"] == "p")
                if figure["half"]
                else int(figure["hour"])
            )
            found["time"].add(f"{hour}:{figure['minute'] or figure['plain'] or '00'}")
        elif number not in asked and (kind := figure["currency"] or keyword(figure["unit"])):
            plain = str(CARDINALS.index(number) + 1) if number in CARDINALS else number
            found[kind].add(plain.replace(",", "").removesuffix(".00"))
    return dict(found)
