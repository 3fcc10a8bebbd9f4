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
from kb.study import lexicon
from kb.study.drafts import OPTION_CHARS, WRONG_OPTIONS, Draft, echo, setting, shuffled, stands_out
from kb.study.statements import Statement, any_of, is_about_an_occasion, is_course_business, standing_alone

Cells = dict[str, str]

# Of a larger table, each quiz asks about other rows, and about its first columns only.
MOST_ROWS = 100
MOST_COLUMNS = 6

_BOOKKEEPING = re.compile(
    r"(?i)#|no\.?|id|(?:.* )?(?:date|due|links?|url|e-?mail|phone|notes?|comments?|room)"
)
_MEANING = re.compile(f"(?i){lexicon.MEANING_COLUMNS}")
_RULE = any_of(f"{lexicon.RULE_WORDS}|{lexicon.RULE_COLUMNS}")
_UNSAID = re.compile(r"(?i)\W*(?:n/?a|tb[adc]|none|same|ditto|varies|other|total)?\W*")
_QUANTITY = re.compile(r"([^\w\s]?)[+-]?\d[\d.,]* ?(\D{0,25})")


def row_drafts(statements: Sequence[Statement], chance: Random) -> Iterator[Draft]:
    rows = [(each, cells) for each in statements if each.kind == "row" and (cells := _cells(each.text))]
    for _, run in groupby(
        rows, lambda row: (row[0].chunk.document_id, row[0].chunk.passage.headings, next(iter(row[1])))
    ):
        table = dict(run)
        asked = chance.sample([*table], min(len(table), MOST_ROWS))
        # A table with days in it is a timetable.
        if 2 * sum(is_about_an_occasion(each.text) for each in asked) < len(asked):
            yield from _of_table(table, asked)


def _cells(row: str) -> Cells:
    """A table with no header has no names to ask by. Its first cell alone may lack one."""
    first, *rest = (
        cell.replace("`", "").partition(": ") for cell in row.split(CELL_SEPARATOR)[:MOST_COLUMNS]
    )
    named = [first if first[1] else ("", "", first[0]), *rest]
    if not all(colon for _, colon, _ in rest):
        return {}
    cells = {name: value for name, _, value in named if not _BOOKKEEPING.fullmatch(name)}
    return cells if len(cells) > 1 else {}


def _of_table(table: dict[Statement, Cells], asked: Sequence[Statement]) -> Iterator[Draft]:
    rows = list(table.values())
    heading = next(iter(rows[0]))
    counts = Counter((column, value.casefold()) for row in rows for column, value in row.items())
    for statement in asked:
        (_, key), *cells = table[statement].items()
        about = setting(statement.chunk)
        if (
            not statement.is_taught
            or len(statement.excerpt) > EXCERPT_CHARS
            or counts[heading, key.casefold()] > 1
        ):
            continue
        if not (_is_option(key) and re.search(r"[^\W\d]", key)) or is_course_business(
            f"{about} {statement.text}"
        ):
            continue
        for column, value in cells:
            if echo(key, value) or _is_a_reading(column, value):
                continue
            if _is_option(value) and not _MEANING.fullmatch(column):
                question = f"{about}: what is the “{column}” for “{key}”?"
                answer, claim, source = value, f"{key} {column}", column
            elif (
                counts[column, value.casefold()] == 1
                and value.count(" ") > 2
                and standing_alone(value) == value
            ):
                question = f"{about}: which {f'“{heading}”' if heading else 'one'} goes with “{value}”?"
                answer, claim, source = key, value, heading
            else:
                continue
            options = partial(_options, question, answer, source, rows)
            yield Draft(question, answer, statement.chunk, statement.excerpt, claim, "row", 0.6, options)


def _is_a_reading(column: str, value: str) -> bool:
    """A bare number is data that nobody learns, unless its column makes it a rule."""
    return bool(re.fullmatch(r"[+-]?[\d.,]+", value)) and not _RULE.search(column)


def _is_option(value: str) -> bool:
    return len(value) <= OPTION_CHARS and not _UNSAID.fullmatch(value) and standing_alone(value) == value


def _options(question: str, answer: str, column: str, rows: Sequence[Cells], chance: Random) -> list[str]:
    values = shuffled([*dict.fromkeys(row[column] for row in rows if column in row)], chance)
    wrong: list[str] = []
    # Of like length first, so that the answer's doesn't tell.
    for value in sorted(values, key=lambda value: abs(len(value) - len(answer)) // 15):
        if len(wrong) == WRONG_OPTIONS:
            break
        is_alike = _shape(value) == _shape(answer) and _is_option(value)
        if is_alike and not any(_overlap(value, each) for each in (answer, *wrong)):
            wrong.append(value)
    return [] if stands_out(answer, wrong, question) else shuffled([answer, *wrong], chance)


def _shape(value: str) -> tuple[str, str] | None:
    """A quantity's currency and unit. Words have none."""
    match = _QUANTITY.fullmatch(value)
    return (match[1].strip("+-"), re.sub(r"(?<=[a-z])s\b|^[KMGT](?=B)", "", match[2])) if match else None


def _overlap(first: str, second: str) -> bool:
    """Whether one says all that the other does. "Python" is true too where "Python, R" is."""
    ours, theirs = ({*re.findall(r"[^\s,;]+", fold(text).rstrip("."))} for text in (first, second))
    return ours <= theirs or theirs <= ours
