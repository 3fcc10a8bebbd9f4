"""Questions on a table's rows, whose wrong options are from the same column."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from random import Random

from core.language.keywords import fold
from core.language.text import CELL_SEPARATOR
from core.schemas import EXCERPT_CHARS
from kb.study.drafts import OPTION_CHARS, WRONG_OPTIONS, Draft, setting, shuffled
from kb.study.statements import (
    Statement,
    is_about_an_occasion,
    is_course_business,
    standing_alone,
    stems,
)

Cells = dict[str, str]

_BOOKKEEPING = re.compile(
    r"(?i)#|no\.?|id|(?:.* )?(?:date|due|links?|url|e-?mail|phone|notes?|comments?|room)"
)
_UNSAID = re.compile(r"(?i)\W*(?:n/?a|tb[adc]|none|same|ditto|varies|other|total)?\W*")


def row_drafts(statements: Sequence[Statement]) -> Iterator[Draft]:
    rows = [(each, cells) for each in statements if each.kind == "row" and (cells := _cells(each.text))]
    for _, run in groupby(
        rows, lambda row: (row[0].chunk.document_id, row[0].chunk.passage.headings, next(iter(row[1])))
    ):
        table = dict(run)
        # A table with days in it is a timetable.
        if 2 * sum(is_about_an_occasion(each.text) for each in table) < len(table):
            yield from _of_table(table)


def _cells(row: str) -> Cells:
    """A table with no header has no names to ask by. Its first cell alone may lack one."""
    first, *rest = (cell.replace("`", "").partition(": ") for cell in row.split(CELL_SEPARATOR))
    named = [first if first[1] else ("", "", first[0]), *rest]
    if not all(colon for _, colon, _ in rest):
        return {}
    cells = {name: value for name, _, value in named if not _BOOKKEEPING.fullmatch(name)}
    return cells if len(cells) > 1 else {}


def _of_table(table: dict[Statement, Cells]) -> Iterator[Draft]:
    rows = list(table.values())
    heading = next(iter(rows[0]))
    counts = Counter((column, fold(value)) for row in rows for column, value in row.items())
    for statement, cells in table.items():
        key, about = cells[heading], setting(statement.chunk)
        if (
            not statement.is_taught
            or len(statement.excerpt) > EXCERPT_CHARS
            or counts[heading, fold(key)] > 1
        ):
            continue
        if not (_is_option(key) and re.search(r"[^\W\d]", key)):
            continue
        if is_course_business(f"{about} {statement.text}"):
            continue
        for column, value in [*cells.items()][1:]:
            if stems(key) & stems(value):
                continue
            if _is_option(value):
                question = f"{about}: what is the “{column}” for “{key}”?"
                answer, claim, source = value, f"{key} {column}", column
            elif (
                counts[column, fold(value)] == 1
                and standing_alone(value) == value
                and len(value) > OPTION_CHARS
            ):
                question = f"{about}: which {f'“{heading}”' if heading else 'one'} goes with “{value}”?"
                answer, claim, source = key, value, heading
            else:
                continue
            if not (stems(answer) and stems(answer) <= stems(about)):
                options = partial(_options, answer, source, rows)
                yield Draft(question, answer, statement.chunk, statement.excerpt, claim, "row", 0.6, options)


def _is_option(value: str) -> bool:
    return len(value) <= OPTION_CHARS and not (
        _UNSAID.fullmatch(value) or is_about_an_occasion(value) or re.search(r"https?:|\w@\w|\\", value)
    )


def _options(answer: str, column: str, rows: Sequence[Cells], chance: Random) -> list[str]:
    values = shuffled([*dict.fromkeys(row[column] for row in rows if column in row)], chance)
    chosen = [answer]
    # Of like length first, so that the answer's doesn't tell.
    for value in sorted(values, key=lambda value: abs(len(value) - len(answer)) // 15):
        if len(chosen) > WRONG_OPTIONS:
            break
        if _is_option(value) and not any(_overlap(value, each) for each in chosen):
            chosen.append(value)
    return shuffled(chosen, chance)


def _overlap(first: str, second: str) -> bool:
    """Whether one says all that the other does. "Python" is true too where "Python, R" is."""
    ours, theirs = ({*re.split(r", | and |; | or ", fold(text).strip(". "))} for text in (first, second))
    return ours <= theirs or theirs <= ours
