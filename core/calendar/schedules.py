"""The dated rows, list items and plain statements of a document."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, time

from core.calendar.deadlines import DUE, is_deadline
from core.calendar.mentions import WEEKDAY, Mention, may_have_date, mentions, weekday_named
from core.calendar.years import Written, days_of
from core.language.pieces import ITEM_MARK, lines_of
from core.language.text import CELL_SEPARATOR, one_line
from core.passages import Chunk, with_row_names

# A longer sentence says more than that something is on a day.
STATEMENT_CHARS = 300
LABEL_CHARS = 80

_ADDRESS = re.compile(r" ?\(?https?://\S+")
_LINK = re.compile(r"^.{0,30} \(https?://\S+\)$")
_SCHEDULE = re.compile(r"\b(?:schedule|calendar|timetable|agenda|outline|dates|deadlines|weeks?)\b", re.I)
_PLAIN_COLUMN = re.compile(
    rf"(?:dates?|days?|when|week of|datum|fecha|วันที่|{WEEKDAY})(?:\W+(?:and )?time)?\W*", re.I
)
_TIME_COLUMN = re.compile(r"(?:start |due )?times?|hours", re.IGNORECASE)
_NAME_COLUMN = re.compile(
    r"topic|title|event|name|what|subject|activity|task|item|assess|descr|holiday", re.I
)
_SIDE_COLUMN = re.compile(r"#|no\.?|nr\.?|week|wk|day|unit|module|session|class", re.IGNORECASE)
# These date a record or a text, and nothing that is going to happen.
_RECORD = re.compile(
    r"\b(?:updated?|modified|created|revised|revision|edited|published|posted|written|added|accessed|retrieved"
    r"|born|birth|dob|hired|joined|as of|version|sent|effective|timestamp)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:not|was|were|originally|previously|no longer|if|unless|would|example|e\.g|suppose)\b"
    r"|n['’]t\b|\?",
    re.IGNORECASE,
)
_CALLED_OFF = re.compile(r"\b(?:cancell?ed|postponed)\b|☑|☒", re.IGNORECASE)
_IS_DUE = re.compile(
    r"(?P<name>.*?)[\s(,:–—-]*\b(?:(?:is|are|will be) )?(?:now )?(?:due(?: date)?|deadline)"
    r"(?P<of> for .{1,60}?(?= is\b|:))?(?: is)?:?(?: (?:on|by|before|at|this|next|coming|the end of"
    r"|class|noon|midnight|\d\d?(?::\d\d)? ?[ap]\.?m\.?|\d\d?:\d\d),?)* ",
    re.IGNORECASE,
)
_TAKES_PLACE = re.compile(
    r"(?P<name>.+?) (?:(?:is|are|will be)(?: held| scheduled)?|(?:takes|will take) place) (?:on|for) ", re.I
)
_NO_NAME = re.compile(r"(?:it|this|that|they|these|which|dates?|when|time|and|but)?", re.IGNORECASE)
_EDGES = " \t:;,.–—-*()/"


@dataclass(frozen=True, slots=True)
class Dated:
    name: str
    is_deadline: bool
    chunk: Chunk
    text: str  # the row or the sentence
    first: date = date.min
    last: date = date.min
    at: time | None = None
    hours: str = ""


@dataclass(frozen=True, slots=True)
class _Found:
    mention: Mention
    name: str
    is_deadline: bool
    is_listed: bool = True


def dated_lines(chunks: Sequence[Chunk]) -> tuple[list[Dated], list[Dated]]:
    """Of one document: those whose day can be told, and those whose day can't."""
    lines = [(found, chunk, text) for chunk in chunks for found, text in _in_chunk(chunk)]
    if not lines:
        return [], []
    written = [Written(found.mention, chunk.passage.headings, found.is_listed) for found, chunk, _ in lines]
    told, untold = [], []
    for (found, chunk, text), days in zip(lines, days_of(written, chunks), strict=True):
        line = Dated(
            found.name, found.is_deadline, chunk, text, at=found.mention.at, hours=found.mention.hours
        )
        if days:
            told.append(replace(line, first=days[0], last=days[1]))
        else:
            untold.append(line)
    return told, untold


def _in_chunk(chunk: Chunk) -> Iterator[tuple[_Found, str]]:
    passage = chunk.passage
    if not may_have_date(passage.content):
        return
    heading = passage.section_heading or ""
    is_schedule = bool(_SCHEDULE.search(" ".join([chunk.filename, *passage.headings])))
    for line in lines_of(passage.content):
        if line.kind == "code":
            continue
        for position, piece in enumerate(line.pieces):
            # "Sep. 10" ends a sentence as far as the splitter can tell, so a short line is taken whole.
            whole = passage.content[piece.start : line.pieces[-1].end]
            text = whole if re.search(r"\b[A-Z][a-z]{2,4}\.$", piece.text) else piece.text
            if may_have_date(text) and not _CALLED_OFF.search(text):
                if line.kind == "row":
                    found = list(_in_row(with_row_names(passage, text), heading, is_schedule))
                else:
                    found = _in_sentence(text, heading, is_schedule, starts_line=position == 0)
                yield from ((each, text) for each in found)
            if text != piece.text:
                break


def _in_row(row: str, heading: str, is_schedule: bool) -> Iterator[_Found]:
    cells = [_cell(cell) for cell in row.split(CELL_SEPARATOR) if not _LINK.match(cell) or _is_named(cell)]
    dates: list[tuple[str, Mention, str]] = []
    others: list[tuple[str, str]] = []
    for column, value in cells:
        first = next(iter(mentions(value)), None)
        is_dated = _PLAIN_COLUMN.fullmatch(column) or DUE.search(column) or re.search(r"(?i)\bdate\b", column)
        if first and not value[: first.start].strip("*( ") and (is_dated or is_schedule or not first.is_bare):
            if re.fullmatch(WEEKDAY, column, re.IGNORECASE) and first.weekday is None:
                first = replace(first, weekday=weekday_named(column))
            dates.append((column, first, value[first.end :].strip(_EDGES)))
        elif value:
            others.append((column, value))
    hours = next((value for column, value in others if _TIME_COLUMN.fullmatch(column)), "")
    # Each cell is something that happens on the row's day: "Topic: Recursion | Due: HW 2".
    owed = [
        value if DUE.search(value) else f"{value} due"
        for column, value in others
        if (DUE.search(column) and not re.fullmatch(r"(?i)\W*(?:none|nothing|n/?a|tb[ad])?\W*", value))
        or (DUE.search(value) and not mentions(value) and not _DOUBT.search(value))
    ]
    naming = [
        (column, value)
        for column, value in others
        if not (_TIME_COLUMN.fullmatch(column) or DUE.search(column) or value in owed)
        and not any(not each.is_bare for each in mentions(value))  # That is on a day of its own.
    ]
    name, is_owed = _row_name(naming)
    for column, mention, rest in dates:
        if _RECORD.search(column):
            continue
        if hours and not mention.hours and (timed := mentions(f"1 Jan {hours}")):
            mention = replace(mention, at=timed[0].at, hours=timed[0].hours)
        is_plain = not column or bool(_PLAIN_COLUMN.fullmatch(column))
        if DUE.search(column):
            yield _Found(mention, _joined(name or heading, rest), True)
        elif not is_plain:
            label = re.sub(r"(?i) ?\bdates?\b", "", column)
            is_start = not is_deadline(label) and len(dates) > 1
            yield _Found(
                mention,
                f"{_joined(name or heading, rest)} ({label})",
                not is_start and (is_owed or is_deadline(label)),
            )
        elif len(dates) > 1 and rest:
            yield _Found(mention, rest, is_deadline(rest))
        else:
            if rest or (name and (not owed or any(_NAME_COLUMN.search(each) for each, _ in naming))):
                is_due = is_owed or is_deadline(rest) or bool(DUE.search(heading))
                yield _Found(mention, _joined(name, rest), is_due)
            # A row that has a column of deadlines dates them there.
            yield from (
                _Found(mention, each, True) for each in owed if not any(DUE.search(c) for c, *_ in dates)
            )
    for _, value in others:
        for clause in value.split("; "):
            yield from _in_sentence(clause, name, is_schedule, starts_line=is_schedule and bool(dates))


def _cell(cell: str) -> tuple[str, str]:
    column, colon, value = _ADDRESS.sub("", cell).partition(": ")
    return (
        (column.strip(), value.strip())
        if colon and not mentions(column)
        else ("", f"{column}{colon}{value}".strip())
    )


def _is_named(cell: str) -> bool:
    """Of a cell that is one link: "Assignment: Essay", but not "Slides: pdf"."""
    column, value = _cell(cell)
    return bool(
        _NAME_COLUMN.search(column) or DUE.search(column) or is_deadline(column) or is_deadline(value)
    )


def _row_name(cells: Sequence[tuple[str, str]]) -> tuple[str, bool]:
    """Its number and its title, and whether they name something to hand in or sit."""
    cells = [
        (column, value)
        for column, value in cells
        if not re.fullmatch(rf"(?i){WEEKDAY}\.?|\w\w?(?<!\d)", value)
    ]
    numbered = [
        f"{column} {value}" if column else value.partition(", ")[0]
        for column, value in cells[:2]
        if (value.isdecimal() and len(value) < 3 and column and not _SIDE_COLUMN.fullmatch(column))
        or (not column and re.fullmatch(r"[^\W\d]+ \d+(?:, [^\W\d]+ \d+)?", value))
    ][:1]
    worded = [
        (column, value)
        for column, value in cells
        if re.search(r"[^\W\d]{2}", value) and value.partition(", ")[0] not in numbered
    ]
    titles = [value for column, value in worded if _NAME_COLUMN.search(column)]
    # Beside a number, any other column is a detail, such as "Associated lectures".
    title = (titles or ([] if numbered else [value for _, value in worded]))[:1]
    assessed = [value for column, value in worded if is_deadline(value) and _NAME_COLUMN.search(column)]
    parts = list(dict.fromkeys([*numbered, *title, *assessed]))
    return ": ".join(parts), any(map(is_deadline, parts))


def _in_sentence(sentence: str, heading: str, is_schedule: bool, *, starts_line: bool) -> list[_Found]:
    mark = ITEM_MARK.match(sentence)
    text = _ADDRESS.sub("", sentence)
    if mark and not any(found.start == 0 for found in mentions(text)):  # "14. Oktober" is no item's number
        text = text[mark.end() :]
    text = text.removeprefix("☐ ")
    if len(text) > STATEMENT_CHARS or len(found := mentions(text)) != 1:
        return []
    [mention] = found
    before, after = text[: mention.start], text[mention.end :]
    if _DOUBT.search(before) or after.rstrip().endswith("?"):
        return []
    stated = _IS_DUE.fullmatch(before) or _TAKES_PLACE.fullmatch(before)
    if stated and not (mention.is_bare and re.match(" of | the ", after)):
        name = _named((stated.groupdict().get("of") and stated["of"][5:]) or stated["name"], heading)
        is_due = stated.re is _IS_DUE or is_deadline(name)
        return [_Found(mention, name, is_due, is_listed=False)] if 0 < len(name) <= LABEL_CHARS else []
    if not starts_line or (mention.is_bare and not is_schedule) or _RECORD.search(before):
        return []
    is_week = re.fullmatch(r"(?i)(?:week|wk|session|day) \d+\W+|\W*", before)
    if is_week and (re.match(r"[*)]* ?[:–—-] ?\D", after) or (is_schedule and re.match(r"\)? [A-Z]", after))):
        name = after.strip(_EDGES)  # "4 Nov: Exam 2"
    elif (
        re.search(r"(?::|[ ][–—-]) $|\($", before) and not after.strip(_EDGES) and len(before) <= LABEL_CHARS
    ):
        name = before.strip(_EDGES)  # "Exam 2: 4 Nov"
        if _NO_NAME.fullmatch(name):
            name = heading if is_deadline(heading) else ""
        elif not (mark or is_schedule or is_deadline(name)):
            name = ""
    else:
        return []
    return [_Found(mention, name, is_deadline(name) or bool(DUE.search(heading)))] if name else []


def _named(subject: str, heading: str) -> str:
    name = re.sub(r"(?i)^(?:(?:reminder|note)\W+)?(?:(?:in )?(?:the|your|our) )?", "", subject.strip(_EDGES))
    return heading if _NO_NAME.fullmatch(name) else name[:1].upper() + name[1:]


def _joined(*parts: str) -> str:
    return one_line(": ".join(filter(None, parts)))
