"""Which rows at the top of a table are its titles and its header, and what that calls each column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from kb.readers.tables.cell_kinds import BLANK, CALENDAR, FIGURES, TEXT, column, kind, usual_kind
from kb.readers.tables.field_names import is_field_name, names_a_field
from kb.readers.tables.rows import SAMPLE_ROWS, Row

# A longer cell is content, and would crowd out the rows if each repeated it.
_MAX_HEADER_CHARS = 200
_MAX_HEADER_ROWS = 5
_UNIT = re.compile(
    r"\(\D{1,20}\)|\[\D{1,20}\]|[%$€£¥฿]|°[CF]?|USD|EUR|GBP|THB|(?:in )?(?:thousands|millions)"
    r"|(?:[kcmµnMG]?(?:[gmsLlVAWJNB]|Wh|Hz|Pa|mol)|h|hrs?|min|t|lbs?|oz|ft|mph|rpm|bar|pcs|ppm|days|hours|years)"
    r"[²³23]?(?:/\w{1,5})?"
)
# In the corner, these say what each column is of. "Feature" and "Item" say what each row is.
_RECORD_NAME = re.compile(
    r"(?:\w+ )?name|id|title|plan|tier|product|model|course|class|module|room|team|branch|site|venue|project"
    r"|event|company|supplier|vendor|employee|student|person|city|country",
    re.IGNORECASE,
)
_JOB = re.compile("Manager|Tutor|Teacher|Lecturer|Instructor|Supervisor|Volunteer|Student|Member|Guest|Staff")
_TITLED_PERSON = re.compile(r"(?:Dr|Prof(?:essor)?|Mrs?|Ms)\.? [A-Z]")
_IDENTIFIER = re.compile(r"[a-z]+(?:[A-Z][a-z]+)+|[A-Za-z]+(?:_[A-Za-z]+)+")
_DIGITS = re.compile(r"\d+")
_STRONG, _WEAK = 2, 1


@dataclass(frozen=True, slots=True)
class Table:
    titles: Sequence[Row]
    header: Sequence[Row]
    labels: list[str]
    body: Sequence[Row]


def divided(rows: Sequence[Row], *, has_header: bool = True) -> Table:
    if not has_header:
        return Table([], [], [], rows)
    start = _title_count(rows)
    titles, rest = rows[:start], rows[start:]
    count = _header_count(rest)
    if count == 0:
        # With no header to stand over, a row of one cell may be the first of several section rows.
        start -= bool(titles and titles[-1].is_lone and any(row.is_lone for row in rest))
        return Table(rows[:start], [], [], rows[start:])
    labels = _labels(rest[:count])
    if len(rest) > count + 1 and _is_units(rest[count], records(rest, count + 1)):
        labels = _with_units(labels, rest[count])
        count += 1
    return Table(titles, rest[:count], labels, rest[count:])


def records(rows: Sequence[Row], start: int) -> list[Row]:
    """A sample from there on, without section rows and notes."""
    sample = rows[start : start + SAMPLE_ROWS]
    return [row for row in sample if not row.is_lone] or list(sample)


def evidence(row: Row, below: Sequence[Row]) -> tuple[int, int]:
    """How much says that the row names the columns under it, and how much that it is one more record."""
    below = [other for other in below if other.cells != row.cells]
    is_series = _is_series(row, below)
    # After a name, "Manager" is as likely to be that person's job as the name of a column.
    places = [n for n in row.starts if n not in row.down and not (n and _JOB.fullmatch(row.cells[n]))]
    votes = [_vote(row.cells[n], column(below, n), is_series) for n in places]
    # Over a column of row names, a header often has an empty corner, and a record doesn't.
    if not row.cells[0] and len(column(below, 0)) == len(below) > 1:
        votes.append(_STRONG)
    return sum(vote for vote in votes if vote > 0), -sum(vote for vote in votes if vote < 0)


def stands_out(row: Row, below: Sequence[Row]) -> bool:
    return row.is_bold and not all(other.is_bold for other in below)


def labels_run_down(rows: Sequence[Row]) -> bool:
    """Whether the first column names the fields, so that each other column is a record."""
    top, sample = rows[0], rows[:SAMPLE_ROWS]
    if len(sample) < 2 or len(top.cells) < 2 or top.across or not all(row.at(0) for row in sample):
        return False
    names = column(sample, 0)
    if all(len(row.cells) <= 2 for row in sample) and _is_filled_in(*top.cells):
        return True
    if all(name.endswith(":") for name in names):
        return not any(cell.endswith(":") for row in sample for cell in row.cells[1:])
    if names[0].lower() == usual_kind(top.cells[1:]) in CALENDAR:  # "Year" beside 2024 and 2025
        return usual_kind(names[1:]) == TEXT
    if not _RECORD_NAME.fullmatch(names[0]) or any(map(names_a_field, top.cells[1:])):
        return False
    if top.marked or top.is_bold:
        kinds = {usual_kind(row.cells[1:]) for row in sample[1:]}
        if None in kinds or len(kinds) < 2 or len(top.cells) < 3:
            return False
    return sum(map(names_a_field, names[1:])) * 3 >= len(names[1:]) * 2


def _is_filled_in(label: str, value: str) -> bool:
    """As "Instructor: | Dr. Lee" is, where "Name: | Age" and "Day | Dr. Lee" over his hours are headers."""
    if label.endswith(":"):
        return not value.endswith(":") and not names_a_field(value)
    return bool(_JOB.fullmatch(label) and _TITLED_PERSON.match(value))


def _title_count(rows: Sequence[Row]) -> int:
    """Titles and notes above a table fill far fewer cells than its header does."""
    sample = rows[:SAMPLE_ROWS]
    widest = max(len(row.starts) for row in sample)
    for index, row in enumerate(sample):
        texts = row.texts
        if _has_subheader(rows, index):
            return index
        if row.is_lone:
            # The corner above a column of row names is often left empty.
            if widest == 1 or (row.starts[0] > 0 and (row.marked or widest == len(row.cells) == 2)):
                return index
        elif row.marked:
            return index
        elif sum(map(bool, row.cells)) > widest / 2:
            if not (len(texts) == 2 < widest and (texts[0].endswith(":") or ": " in texts[0])):
                return index
        elif len(texts) > 2 and sum(map(names_a_field, texts)) * 2 > len(texts):
            return index
    return 0


def _header_count(rows: Sequence[Row]) -> int:
    if len(rows) < 2:
        return 0
    count = next((index for index, row in enumerate(rows) if not row.marked), 0)
    if not count:
        if not (_has_subheader(rows, 0) or _is_header(rows[0], records(rows, 1))):
            return 0
        count = 1
    while count < _MAX_HEADER_ROWS and _has_subheader(rows, count - 1):
        count += 1
    # Word and HTML may mark the first section row along with the header.
    return count - (count > 1 and rows[count - 1].starts == [0] and not rows[0].is_lone)


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    if any(len(cell) > _MAX_HEADER_CHARS for cell in row.cells):
        return False
    if all(other.cells[0].endswith(":") for other in (row, *below[:2])):
        return False  # a form, whose labels run down the side
    if stands_out(row, below):
        return True
    support, doubt = evidence(row, below)
    if len(row.cells) == 2 and row.cells[0] and not names_a_field(row.cells[1]):
        label, value = row.cells
        # The names of two columns are written alike, and a column holds one kind of value.
        doubt += _STRONG * (label[:2].istitle() and value.islower())
        doubt += _STRONG * (usual_kind(column(below, 1)) is None and len(column(below, 1)) > 1)
        doubt += _STRONG * all(names_a_field(other.cells[0]) for other in (row, *below[:3]))
        doubt += _STRONG * (kind(value) == "code" and usual_kind(column(below, 1)) not in FIGURES)
    return support > doubt and (len(row.cells) > 1 or support >= _STRONG)


def _vote(cell: str, under: list[str], is_series: bool) -> int:
    """Above zero if the cell looks like the name of its column, below if like one of its values."""
    own, usual = kind(cell), usual_kind(under)
    if own in FIGURES:
        if is_series:
            return _STRONG
        return 0 if own == "year" and usual != own else -_STRONG
    if own == "address" or (own == usual and own not in (TEXT, "code")):
        return -_STRONG
    if own == BLANK:
        return -_WEAK
    if cell in under or sum(_is_sibling(cell, other) for other in under) * 2 > len(under):
        return -_WEAK if is_field_name(cell) else -_STRONG
    if own == usual == "code":
        return _WEAK if is_series else -_WEAK
    if usual not in (TEXT, None) or is_field_name(cell):
        return _STRONG
    if names_a_field(cell) or (is_series and own != TEXT):
        return _WEAK
    if not under:
        return 0
    if all(map(_is_person, (cell, *under))):
        return -_STRONG if len(under) > 1 else -_WEAK
    if all(text.endswith((".", "?")) for text in (cell, *under)):
        return -_WEAK
    is_styled = any(style(cell) and not any(map(style, under)) for style in (str.isupper, str.islower))
    is_styled |= cell[0].isupper() and all(map(str.islower, under))
    is_styled |= bool(_IDENTIFIER.fullmatch(cell)) and not any(map(_IDENTIFIER.fullmatch, under))
    is_terse = " " not in cell and all(" " in other for other in under)
    is_outsider = len(under) > 3 and len(set(under)) * 2 <= len(under)
    return _WEAK * (is_styled or is_terse or is_outsider)


def _is_sibling(cell: str, other: str) -> bool:
    """As "Room A" is to "Room B", and "Dr Lee" to "Dr Wu"."""
    ours, theirs = cell.split(), other.split()
    if len(ours) != len(theirs) or len(ours) < 2 or names_a_field(cell):
        return False
    return ours[0] == theirs[0] or ours[-1] == theirs[-1]


def _is_person(cell: str) -> bool:
    return (
        cell.istitle() and 0 < cell.count(" ") < 3 and all(word.strip(".").isalpha() for word in cell.split())
    )


def _is_series(row: Row, below: Sequence[Row]) -> bool:
    """Years, times and sizes name columns when they are in order and unlike what is under them."""
    places = [n for n in row.starts if kind(row.cells[n]) in (*FIGURES, *CALENDAR, "code")]
    cells = [row.cells[n] for n in places]
    if len(cells) < 2 or len(set(map(kind, cells))) > 1:
        return False
    own = kind(cells[0])
    is_unlike = all(usual_kind(column(below, n)) != own for n in places)
    if own == "code":  # "Week 1" and "Week 2" over "Room 4" and "Room 5"
        stems = {_DIGITS.sub("", cell) for cell in cells}
        under = {_DIGITS.sub("", cell) for n in places for cell in column(below, n)}
        return is_unlike or (len(stems) == 1 and stems.isdisjoint(under))
    if own in CALENDAR:
        return is_unlike or row.cells[0].lower() == usual_kind(column(below, 0))
    numbers = [float(re.sub(r"\D", "", cell)) for cell in cells]
    steps = {after - before for before, after in pairwise(numbers)}
    counts_up = steps == {1} and numbers[0] <= 1 and len(numbers) > 2
    has_corner = not row.cells[0] and len(column(below, 0)) == len(below)
    is_named = len(numbers) > 2 and is_field_name(row.cells[0])
    return min(steps) > 0 and (is_unlike or counts_up or has_corner or is_named)


def _groups(upper: Row, lower: Row) -> list[range]:
    """The columns that each cell of the upper row stands over: merged, repeated, or followed by blanks."""
    starts = [n for n in upper.starts if n == 0 or upper.cells[n] != upper.cells[n - 1]]
    groups: list[range] = []
    for start, limit in pairwise([*starts, max(len(lower.cells), len(upper.cells))]):
        end = start + 1
        while end < limit and upper.at(end) == upper.cells[start]:
            end += 1
        if end == start + 1 and not upper.across and lower.at(start):
            # Nothing shows where the last group ends, but that it is like the others.
            if start == starts[-1] and (widest := max(map(len, groups), default=0)) > 1:
                limit = min(limit, start + widest)
            end = limit
        groups.append(range(start, end))
    return groups


def _has_subheader(rows: Sequence[Row], index: int) -> bool:
    """Whether the row names groups of columns, and the next names the columns in each."""
    if index + 2 >= len(rows):
        return False
    upper, lower = rows[index], rows[index + 1]
    if lower.is_lone or lower.after_gap or any(": " in f"{text} " for text in upper.texts):
        return False
    if any(len(cell) > _MAX_HEADER_CHARS for cell in (*upper.cells, *lower.cells)):
        return False
    if upper.is_lone and not (upper.across and upper.starts[0] > 0):
        return False
    groups = _groups(upper, lower)
    names = [tuple(filter(None, lower.cells[group.start : group.stop])) for group in groups]
    parted = [each for each in names if len(set(each)) > 1]
    if not parted:
        return False
    below = records(rows, index + 2)
    support, doubt = evidence(lower, below)
    if doubt > support or any(kind(text) in FIGURES - CALENDAR for text in upper.texts):
        return False
    has_corner = (not lower.cells[0] or 0 in lower.down) and bool(upper.cells[0]) and bool(column(below, 0))
    is_repeated = len({each[0] for each in names if each}) < sum(map(bool, names))
    if upper.across and (has_corner or stands_out(lower, below) or (support and not doubt)):
        return True
    is_named = sum(map(names_a_field, lower.texts)) * 2 > len(lower.texts)
    if is_named and not doubt and any(usual_kind(column(below, n)) in FIGURES for n in lower.starts):
        return True
    # With nothing merged, a header that has an empty cell looks much the same as one with groups.
    singles = [group.start for group in groups if len(group) == 1]
    is_clear_under = all(lower.at(n) in ("", upper.cells[n]) for n in singles)
    return is_clear_under and (is_repeated or (has_corner and support > doubt))


def _labels(header: Sequence[Row]) -> list[str]:
    parts: list[list[str]] = [[] for _ in range(max(len(row.cells) for row in header))]
    edges: set[int] = set()
    for upper, lower in pairwise(header):
        for group in _groups(upper, header[-1] if lower.is_lone else lower):
            for index in group:
                if index > group.start and index in edges and not upper.at(index):
                    break
                parts[index].append(upper.cells[group.start])
            edges.update((group.start, group.stop))
    for names, cell in zip(parts, header[-1].cells, strict=False):
        names.append(cell)
    return [" ".join(dict.fromkeys(filter(None, names))) for names in parts]


def _is_units(row: Row, below: Sequence[Row]) -> bool:
    places = [n for n in row.starts if n not in row.down and kind(row.cells[n]) != BLANK]
    if re.fullmatch(r"(?i)units?:?", row.cells[0]):
        places = places[1:]
    return bool(places) and all(
        _UNIT.fullmatch(row.cells[n]) and usual_kind(column(below, n)) in FIGURES for n in places
    )


def _with_units(labels: list[str], row: Row) -> list[str]:
    return [
        f"{label} ({row.at(n).strip('()[]')})".strip() if _UNIT.fullmatch(row.at(n)) else label
        for n, label in enumerate([*labels, *[""] * (len(row.cells) - len(labels))])
    ]
