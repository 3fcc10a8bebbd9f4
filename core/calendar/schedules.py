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
    r"topic|title|event|name|what|subject|activity|task|item|assess|assign|homework|descr|holiday",
    re.IGNORECASE,
)
_KIND_COLUMN = re.compile(r"type|kind|category", re.IGNORECASE)
# A number under one of these is not the row's own.
_SIDE_COLUMN = re.compile(
    r"#|no\.?|nr\.?|week|wk|day|unit|module|session|class|points|pts|marks|weight|room", re.IGNORECASE
)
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
_ASIDE = re.compile(r" ?\([^()]*\)")
_COVERS = re.compile(r"(?<=\d),? (?:which )?(?:covers|covering|will cover) .*")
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
    dates, others = _parted(row, is_schedule)
    hours = next((value for column, value in others if _TIME_COLUMN.fullmatch(column)), "")
    owed = [name for column, value in others for name in _owed(column, value)]
    naming = [
        (column, value)
        for column, value in others
        if not (_TIME_COLUMN.fullmatch(column) or DUE.search(column) or _owed(column, value))
        and all(each.is_bare for each in mentions(value))  # Anything else is on a day of its own.
    ]
    name, is_owed = _row_name(naming)
    is_titled = not owed or any(_NAME_COLUMN.search(column) for column, _ in naming)
    for column, mention, rest in dates:
        if hours and not mention.hours and (timed := mentions(f"1 Jan {hours}")):
            mention = replace(mention, at=timed[0].at, hours=timed[0].hours)
        if DUE.search(column):
            yield _Found(mention, _joined(name or heading, rest), True)
        elif column and not _PLAIN_COLUMN.fullmatch(column):
            # Of "Released" and "Exam date", only the second is to be met.
            label = re.sub(r"(?i) ?\bdates?\b", "", column).strip()
            is_due = is_deadline(label) or (is_owed and len(dates) == 1)
            yield _Found(mention, f"{_joined(name or heading, rest)} ({label})", is_due)
        elif len(dates) > 1 and rest:  # a week's days side by side
            yield _Found(mention, rest, is_deadline(rest))
        else:
            if rest or (name and is_titled):
                is_due = is_owed or is_deadline(rest) or bool(DUE.search(heading))
                yield _Found(mention, _joined(name, rest), is_due)
            if not any(DUE.search(other) for other, _, _ in dates):
                yield from (_Found(mention, each, True) for each in owed)
    for _, value in others:
        for clause in value.split("; "):
            yield from _in_sentence(clause, name, is_schedule, starts_line=is_schedule and bool(dates))


def _parted(row: str, is_schedule: bool) -> tuple[list[tuple[str, Mention, str]], list[tuple[str, str]]]:
    """The cells that start with a date, each with its column and the words after that, and the others."""
    dates, others = [], []
    for column, value in (_cell(c) for c in row.split(CELL_SEPARATOR) if not _LINK.match(c) or _is_named(c)):
        found = mentions(value)
        first = found[0] if found else None
        lead = value[: first.start].strip("*( ").casefold() if first else ""
        is_dated = (
            is_schedule or _PLAIN_COLUMN.fullmatch(column) or DUE.search(column) or "date" in column.lower()
        )
        if first is None or lead not in ("", "by", "week of") or (first.is_bare and not is_dated):
            others += [(column, value)] if value else []
        elif not _RECORD.search(column):
            if re.fullmatch(WEEKDAY, column, re.IGNORECASE) and first.weekday is None:
                first = replace(first, weekday=weekday_named(column))
            rest = value[first.end :].strip(_EDGES)
            # A sheet's date is followed by the same in words.
            if value[found[-1].start : found[-1].end] == rest:
                rest = ""
            dates.append((column, replace(first, is_week="week of" in (lead, column.lower())), rest))
    return dates, others


def _owed(column: str, value: str) -> list[str]:
    """What a cell says is due on its row's day: "Due: HW 2", or "Notes: HW 2 due; HW 3 out"."""
    if DUE.search(column):
        is_blank = re.fullmatch(r"(?i)\W*(?:none|nothing|n/?a|tb[ad])?\W*", value)
        return [] if is_blank else [value if DUE.search(value) else f"{value} due"]
    if _KIND_COLUMN.fullmatch(column):
        return []
    clauses = value.split("; ")
    return [each for each in clauses if DUE.search(each) and not (mentions(each) or _DOUBT.search(each))]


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
    kinds = [value for column, value in worded if _KIND_COLUMN.fullmatch(column) and is_deadline(value)]
    parts = list(dict.fromkeys([*numbered, *kinds, *title, *assessed]))
    return ": ".join(parts), any(map(is_deadline, parts))


def _in_sentence(sentence: str, heading: str, is_schedule: bool, *, starts_line: bool) -> list[_Found]:
    mark = ITEM_MARK.match(sentence)
    text = _ADDRESS.sub("", sentence)
    if mark and mentions(text[mark.end() :]):  # "14. Oktober" is no item's number
        text = text[mark.end() :]
    text = text.removeprefix("☐ ")
    if len(text) > STATEMENT_CHARS:
        return []
    # "Exam 1 covers cells (2/6-3/10), due 3/20": a date in brackets is an aside, if another is left.
    found = mentions(text)
    if found[1:]:
        found = mentions(text := _ASIDE.sub("", text))
    if len(found) != 1:
        return []
    [mention] = found
    before, after = text[: mention.start], text[mention.end :]
    if _DOUBT.search(before) or after.rstrip().endswith("?"):
        return []
    stated = _IS_DUE.fullmatch(before) or _TAKES_PLACE.fullmatch(before)
    if stated and not (mention.is_bare and re.match(" of | the ", after)):
        name = _named((stated.groupdict().get("of") and stated["of"][5:]) or stated["name"], heading)
        is_due = stated.re is _IS_DUE or is_deadline(name)
        most = 2 * LABEL_CHARS if stated.re is _IS_DUE else LABEL_CHARS
        return [_Found(mention, name, is_due, is_listed=False)] if 0 < len(name) <= most else []
    if not starts_line or (mention.is_bare and not is_schedule) or _RECORD.search(before):
        return []
    is_week = re.fullmatch(r"(?i)(?:week|wk|session|day) \d+\W+|\W*", before)
    if is_week and (re.match(r"[*)]* ?[:–—-] ?\D", after) or (is_schedule and re.match(r"\)? [A-Z]", after))):
        name = after.strip(_EDGES)  # "4 Nov: Exam 2"
    elif (
        re.search(r"(?::|[ ][–—-]) $|\($" + "|, $" * bool(mark), before)
        and not after.strip(_EDGES)
        and len(before) <= LABEL_CHARS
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
    name = _COVERS.sub("", name)
    return heading if _NO_NAME.fullmatch(name) else name[:1].upper() + name[1:]


def _joined(*parts: str) -> str:
    return one_line(": ".join(filter(None, parts)))
