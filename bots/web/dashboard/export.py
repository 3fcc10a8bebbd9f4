"""Interactions as a CSV file that a spreadsheet shows as it is and never runs."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from io import StringIO

from bots.replies.sources import whereabouts
from core.schemas import Interaction
from core.store import history
from core.store.database import Database

ROWS_AT_ONCE = 4000
# Without it, Excel takes UTF-8 for the system's code page.
BYTE_ORDER_MARK = "\ufeff"
# Where the list separator is a semicolon, Excel misses the quotes: it starts a cell after each one, and a row
# after each line break.
_FORMULA_START = re.compile(r'(^|[;\r\n])(?=(?:"|[^\S\r\n])*[-=+@－＝＋＠])')

_COLUMNS: dict[str, Callable[[Interaction], object]] = {
    "id": lambda row: row.id,
    "created_at": lambda row: f"{row.created_at:%Y-%m-%dT%H:%M:%SZ}",
    "status": lambda row: row.status,
    "question": lambda row: row.question,
    "answer": lambda row: row.answer or "",
    "citations": lambda row: "\n".join(c.source_document + whereabouts(c) for c in row.citations),
    "helpful_count": lambda row: row.helpful_count,
    "not_helpful_count": lambda row: row.not_helpful_count,
    "response_time_ms": lambda row: row.response_time_ms,
    "origin": lambda row: row.origin,
    "private": lambda row: str(row.private).lower(),
    "asker": lambda row: row.asker or "",
}


def as_csv(database: Database, wanted: history.Filter) -> Iterator[str]:
    yield BYTE_ORDER_MARK + _lines([_COLUMNS])
    for batch in _batches(database, wanted):
        yield _lines(
            [_FORMULA_START.sub(r"\1'", str(cell(row))) for cell in _COLUMNS.values()] for row in batch
        )


def _batches(database: Database, wanted: history.Filter) -> Iterator[list[Interaction]]:
    """Each goes on from the last one's time, so questions that come meanwhile shift nothing."""
    seen_at_that_time = 0
    while True:
        with database.read() as connection:
            batch = history.list_interactions(connection, wanted, ROWS_AT_ONCE, seen_at_that_time).items
        if not batch:
            return
        yield batch
        until = batch[-1].created_at + datetime.resolution
        tied = sum(row.created_at == batch[-1].created_at for row in batch)
        seen_at_that_time = tied + (seen_at_that_time if until == wanted.until else 0)
        wanted = replace(wanted, until=until)


def _lines(rows: Iterable[Iterable[str]]) -> str:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
