"""The numbers, times and dates of a text, in one spelling: "5 pm" is 17:00, and "ตุลาคม" is October."""

import re
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache
from itertools import pairwise

from icu4py.messageformat import MessageFormat

from core.language.keywords import fold, keywords
from core.language.lexicon import (
    AFTER_MODAL_WORDS,
    AMBIGUOUS_DATE_WORDS,
    NUMBER_PART_WORDS,
    SCALE_WORDS,
    UNIT_WORDS,
    VAGUE_NUMBERS,
)
from core.language.scripts import split_powers
from core.language.text import words

_BUDDHIST_ERA = 543
_HOUR = r"(?<![\d.:])(\d{1,2})(?:[:.](\d\d))?"
_HALF_DAY = re.compile(rf"{_HOUR} ?([ap])(?:\.m\b\.?|m\b)", re.IGNORECASE)
_HALF_DAY_RANGE = re.compile(
    rf"{_HOUR}(?= ?(?:to|-|–|and|until) ?(\d\d?)(?::\d\d)? ?([ap])\.?m\b)", re.IGNORECASE
)
_CLOCK = re.compile(
    r"(?<![\d.:])(\d{1,2})(?:(?::| ?h ?)(\d\d)(?!\d)|\.(\d\d)(?= ?(?:น\.|uhr|[-–] ?\d+\.\d\d ?น\.))"
    r"|(?= ?(?:uhr|น\.|นาฬิกา|時(?!間))))"
)
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)(?!\d)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")


@dataclass(frozen=True, slots=True)
class Quantities:
    stated: frozenset[str]  # "24", "17:00", "month 10", "weekday 5"
    implied: frozenset[str]
    measures: frozenset[tuple[str, str]]  # ("5", "day"), ("24", "month 10")

    @property
    def offered(self) -> frozenset[str]:
        return self.stated | self.implied


def quantities(text: str, language: str) -> Quantities:
    text, powers = split_powers(text)
    text, times = _without_times(re.sub(r"\d", lambda digit: str(int(digit[0])), fold(text)))
    tokens = _canonical(_tokens(text), language)
    stated = {token for token in tokens if re.match(r"\d|(?:month|weekday) ", token)}
    # m² states the 2 that "m2" does.
    stated |= {power if power[0].isdigit() else re.sub(r"\D", "", power) for power in powers} - {""}
    measures = set()
    for first, second in pairwise(tokens):
        if first[0].isdigit() and (second.removesuffix("s") in UNIT_WORDS or second.startswith("month ")):
            measures.add((first, second.removesuffix("s")))
        elif first.startswith("month ") and second[0].isdigit():
            measures.add((second, first))
    implied = {VAGUE_NUMBERS[token] for token in tokens if token in VAGUE_NUMBERS}
    for year in (int(token) for token in stated if re.fullmatch(r"[12]\d{3}", token)):
        implied.add(str(year - _BUDDHIST_ERA if language == "th" else year + _BUDDHIST_ERA))
    return Quantities(frozenset(stated | times), frozenset(implied), frozenset(measures))


@cache
def quantity_stems(language: str) -> frozenset[str]:
    """The keywords that are numbers, dates or a part of one."""
    return frozenset(keywords(" ".join([*_names(language), *NUMBER_PART_WORDS])))


def in_24_hours(text: str) -> str:
    """With "17:00" for "5 pm"."""

    def clock(hour: str, minute: str | None, half: str) -> str:
        return f"{int(hour) % 12 + 12 * (half.lower() == 'p')}:{minute or '00'}"

    def start_of_range(match: re.Match[str]) -> str:
        # "2 to 4 pm" starts in the afternoon, "10 to 1 pm" in the morning.
        return clock(match[1], match[2], match[4] if int(match[1]) % 12 <= int(match[3]) % 12 else "a")

    return _HALF_DAY.sub(lambda match: clock(*match.groups()), _HALF_DAY_RANGE.sub(start_of_range, text))


def _without_times(text: str) -> tuple[str, set[str]]:
    times = set()

    def take(match: re.Match[str]) -> str:
        times.add(f"{int(match[1])}:{match[2] or match[3] or '00'}")
        return " time "

    return _CLOCK.sub(take, in_24_hours(text)), times


def _tokens(text: str) -> list[str]:
    text = _ISO_DATE.sub(lambda m: f"{m[3]} {_formatted('en', 'MMMM', int(m[2]), 1)} {m[1]}", text)
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b(?: of\b)?|[\u00ad\u200b]", "", text)
    text = re.sub(r"%|\bper cent\b", " percent ", text)
    return words(re.sub(r"(?<=\d)(?=[^\d.,])|(?<=[^\d.,])(?=\d)|_", " ", text))


def _canonical(tokens: list[str], language: str) -> list[str]:
    names = _names(language)
    found: list[str] = []
    position = 0
    while position < len(tokens):
        length = next((n for n in (4, 3, 2) if " ".join(tokens[position : position + n]) in names), 1)
        token = " ".join(tokens[position : position + length])
        beside = tokens[max(position - 1, 0) : position + 2]
        position += length
        if token in names and (token not in AMBIGUOUS_DATE_WORDS or _is_a_date(beside)):
            found.append(names[token])
        elif token in SCALE_WORDS and found and re.fullmatch(r"\d+(\.\d+)?|one|a", found[-1]):
            amount = found[-1] if found[-1][0].isdigit() else "1"
            found[-1] = f"{Decimal(amount).scaleb(SCALE_WORDS[token]):f}"
        else:
            found.append(_number(token, language) if token[0].isdigit() else token)
    return found


def _is_a_date(beside: list[str]) -> bool:
    """Of "24 May", "in May" and "May 24", but not "homework 3 may be late"."""
    verb_follows = beside[-1] in AFTER_MODAL_WORDS
    return not verb_follows and (beside[0] == "in" or any(token[0].isdigit() for token in beside))


def _number(token: str, language: str) -> str:
    if language in ("es", "de", "pt", "it", "nl") and re.fullmatch(r"\d{1,3}(\.\d{3})+(,\d+)?", token):
        token = token.replace(".", "")
    token = token.replace(",", "" if _THOUSANDS.fullmatch(token) else ".")
    # "5.00" is 5, but version 3.10 is not 3.1.
    return re.sub(r"^0+(?=\d)|^(\d+)\.0+$", r"\1", token)


@cache
def _names(language: str) -> dict[str, str]:
    """The language's words for numbers, months and weekdays, and the English ones."""
    names = {"sept": "month 9"} if language == "en" else dict(_names("en"))
    spelling = MessageFormat("{n, spellout}", language)
    spelled = {spelling.format({"n": n}): str(n) for n in range(2, 100)}
    for style in ("MMMM", "LLLL", "MMM"):
        spelled |= {_formatted(language, style, month, 1): f"month {month}" for month in range(1, 13)}
    for style in ("EEEE", "EEE") if language == "en" else ("EEEE",):
        spelled |= {_formatted(language, style, 1, day): f"weekday {day}" for day in range(1, 8)}
    for name, meaning in spelled.items():
        key = " ".join(_tokens(fold(name)))
        if not key.isdigit():
            names[key] = meaning
            if meaning.startswith("weekday") and key.endswith(("day", "di", "tag")):
                names[f"{key}s"] = meaning
    return names


def _formatted(language: str, style: str, month: int, day: int) -> str:
    # 2024 began on a Monday. Local noon, since ICU formats in the local zone.
    moment = datetime(2024, month, day, 12).astimezone()
    return fold(MessageFormat(f"{{d, date, {style}}}", language).format({"d": moment}))
