"""A document's own date: "2026-01-31", "2026-01" or "2026".

A wrong date is worse than none, so a date counts only where it can hardly be that of something else.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import PurePosixPath
from typing import NamedTuple

from core.chats import posted_at
from core.language.dates import leading_date
from core.language.text import CELL_SEPARATOR
from core.passages import Passage

HEAD_LINES = 12
# A date with no label must be among these: further down, it belongs to a teaser or an event.
TITLE_LINES = 6
# How far to look for more dates of the same kind, which would make it a schedule or a list of posts.
PASSAGES_READ = 40
# Earlier years in a name are history, or the number of a course or a standard.
FIRST_NAMED_YEAR = 2000

_SHORT_LINE = 60
# What may stand before the date, the most telling first.
_LABELS = {
    "updated": r"(?:last )?(?:updated?|revised|modified|reviewed|edited|amended)|lastmod|.{0,20}revision"
    r"|stand|aktualisiert|mis à jour|actualizado|cập nhật|ปรับปรุง(?:ล่าสุด)?",
    "effective": r"effective|valid|in force|gültig",
    "published": r"publish(?:ed)?|pub|posted|issued|written|adopted|approved|dated|created|sent",
    "date": r"date|datum|fecha|ngày|วันที่",
    "term": r"spring|summer|fall|autumn|winter",
    "bare": "",
}
_JOINT = r"(?: ?(?:date|on|at|as of|from|since|semester|term|am|ab|le|ngày|เมื่อ)\b)*[:, ]*"
_LEADS = {
    kind: re.compile(rf"(?:date )?(?:{label}){_JOINT}" if label else "", re.IGNORECASE)
    for kind, label in _LABELS.items()
}
_CLAUSE_BREAK = re.compile(rf"{re.escape(CELL_SEPARATOR)}|[·•;()]|(?<=\d{{4}})\. | [-–—] ")
# After the date: its time of day, or the author. "Effective 1 May 2024, fees rise" dates only the fees.
_TAIL = re.compile(r"[. ]*|(?:T|,? (?:at )?)\d\d?:\d\d.{0,20}|,? by \D{1,40}", re.IGNORECASE)
_EVENT = re.compile(r"\b(?:time|room|location|venue|place|where):", re.IGNORECASE)
_DEADLINE = re.compile(r"\b(?:due|deadline|expir\w+)\b", re.IGNORECASE)
# "The eclipse of 8 April 2024" is about that day, and was not written on it.
_ABOUT = re.compile(r"\b(?:of|in|on|by|to|until|since|before|after|from|and)\W*$|\d\W*$", re.IGNORECASE)
_EDITION = re.compile(
    r"\b(?:handbook|policy|report|syllabus|guide|manual|catalog(?:ue)?|minutes|edition|rules)$", re.IGNORECASE
)
_TERM = re.compile(rf"\b(?:{_LABELS['term']}) $", re.IGNORECASE)
_DATED_FOLDER = re.compile(r"(?:^|/)(20\d\d)[/-](\d\d)[/-](\d\d)\b")


class _Line(NamedTuple):
    text: str
    in_head: bool


def own_date(
    filename: str,
    passages: Sequence[Passage],
    uploaded: date,
    published_on: str | None = None,
    saved_on: str | None = None,
) -> str | None:
    """`published_on` and `saved_on` are from the file's metadata."""
    if posted := posted_at(filename):
        return posted.partition(" ")[0]
    lines = list(_lines(passages[:PASSAGES_READ]))
    stated = _stated(lines)
    title = next((passage.headings[0] for passage in passages[:2] if passage.headings), "")
    stem = re.sub(r"(?<!\d)[-_]|[-_](?!\d\d?(?!\d))", " ", PurePosixPath(filename).stem).replace("_", "-")
    folder = _DATED_FOLDER.search(filename)
    named = [_in_name(name, title, lines) for name in (stem, title)]
    # What takes effect next year, or is next year's edition, may be handed out now. Nothing else is.
    today, next_year = uploaded.isoformat(), f"{uploaded.year + 1}-12-31"
    candidates = [
        (stated.get("updated"), today),
        (stated.get("effective"), next_year),
        (published_on, today),
        *((stated.get(kind), today) for kind in ("published", "date", "bare")),
        (folder and "-".join(folder.groups()), today),
        *((found, today) for found in named if found and "-" in found),
        *((found, next_year) for found in (stated.get("term"), *named) if found and "-" not in found),
        (saved_on, today),
    ]
    return next(
        (
            found
            for found, latest in candidates
            if found and found <= latest and leading_date(found) == (found, "")
        ),
        None,
    )


def _lines(passages: Sequence[Passage]) -> Iterator[_Line]:
    """Headings and text in order, without code. The head ends where a section starts."""
    above: tuple[str, ...] = ()
    count = headings = 0
    for passage in passages:
        # On a first page, every line in large type is a heading.
        is_front = passage.page in (None, 1)
        for depth, heading in enumerate(passage.headings, start=1):
            if passage.headings[:depth] != above[:depth]:
                count, headings = count + 1, headings + 1
                yield _Line(
                    heading, is_front and count <= HEAD_LINES and (headings <= 2 or bool(passage.page))
                )
        above = passage.headings
        in_code = False
        for text in passage.content.split("\n"):
            in_code ^= text.startswith("```")
            count += 1
            if not in_code:
                yield _Line(text, is_front and count <= HEAD_LINES and (headings <= 1 or bool(passage.page)))


def _stated(lines: Sequence[_Line]) -> dict[str, str]:
    """For each kind of label, the date that the head gives, unless the document gives others of that kind."""
    everywhere: dict[str, set[str]] = defaultdict(set)
    in_head: dict[str, str] = {}
    for number, line in enumerate(lines):
        before = lines[number - 1].text if number else ""
        # A label may have a line to itself.
        text = f"{before} {line.text}" if _LEADS["updated"].fullmatch(before) else line.text
        for kind, found in _labelled(text, is_title=number == 0):
            everywhere[kind].add(found)
            # Without a telling label, a date is that of whatever stands beside it.
            is_claimed = before.endswith(":") or _DEADLINE.search(f"{before[-60:]} {text}")
            if kind in ("date", "bare") and (is_claimed or CELL_SEPARATOR in text):
                continue
            if line.in_head and (kind != "bare" or number < TITLE_LINES):
                in_head[kind] = found
    if any(line.in_head and _EVENT.search(line.text) for line in lines):
        in_head.pop("date", None)
        in_head.pop("bare", None)
    return {kind: found for kind, found in in_head.items() if len(everywhere[kind]) == 1}


def _labelled(line: str, *, is_title: bool) -> Iterator[tuple[str, str]]:
    # In brackets after other words, as in "Parking (updated 2 May 2024)", it dates only those.
    if not is_title:
        line = re.sub(r"(?<=\w )\([^()]*\)", "", line)
    # Front matter has "last_modified_at".
    for position, clause in enumerate(map(str.strip, _CLAUSE_BREAK.split(line.replace("_", " ")))):
        for kind, lead in _LEADS.items():
            if not (label := lead.match(clause)) or not (read := leading_date(clause[label.end() :])):
                continue
            found, rest = read
            stands_alone = position == 0 and len(line) <= _SHORT_LINE and "-" in found
            if _TAIL.fullmatch(rest) and (stands_alone or kind != "bare"):
                yield kind, found
                break


def _in_name(name: str, title: str, lines: Sequence[_Line]) -> str | None:
    """The date at the start or the end of a file's name or a title."""
    if _DEADLINE.search(name):
        return None
    for start in re.finditer(r"(?<![\w.])\w", name):
        if not (read := leading_date(name[start.start() :])):
            continue
        (found, after), before = read, name[: start.start()]
        if int(found[:4]) < FIRST_NAMED_YEAR or _ABOUT.search(before):
            return None
        is_last = not re.search(r"\w", re.sub(r"\b(?:v\d+|final|draft)\b|\(\d\)", "", after))
        if "-" in found:
            in_figures = not any(map(str.isalpha, name[len(before) : len(name) - len(after)]))
            return found if in_figures or is_last or re.match(r" ?[-–—:]", after) else None
        if _TERM.search(before) or _EDITION.search(before.rstrip(" ,:(-–") or after):
            return found
        if is_last and _is_edition(before, found, title, lines):
            return found
    return None


def _is_edition(before: str, year: str, title: str, lines: Sequence[_Line]) -> bool:
    """Whether a year at the end of a name is no part of what is named, as it is in "Office 2019"."""
    word = "".join(re.findall(r"\w+", before)[-1:])
    if len(word) <= 3 or word.isupper() or f"{word.upper()} {year}" in title:
        return False  # a course or a standard
    whole = f"{word} {year}".casefold()
    return not any(
        whole in line.text.casefold() and not (line.text == title and title.endswith(year)) for line in lines
    )
