"""CSV and TSV, with whichever separator they use."""

import csv
import re
from collections import Counter
from io import StringIO
from itertools import islice

from kb.readers.blocks import Reading
from kb.readers.limits import MAX_TEXT_CHARS, check_cell_count
from kb.readers.tables import sheet_blocks

# When two fit equally, the one that is rarer inside values wins: "1,5;2,5" has decimal commas.
_DELIMITERS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# As copied out of a chat.
_FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)
_SAMPLE_CHARS = 50_000
_SAMPLE_ROWS = 200

# The default fails on a cell of more than 128 KB.
csv.field_size_limit(MAX_TEXT_CHARS)


def read_delimited(text: str) -> Reading:
    if fenced := _FENCED.fullmatch(text.strip()):
        text = fenced[1]
    if hint := _EXCEL_HINT.match(text):
        delimiter, text = hint[1], text[hint.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(text, candidate))
        if _fit(text, delimiter)[0] < 0.3:
            delimiter = "\0"  # a single column, in which a comma is only a comma
    check_cell_count(text.count(delimiter))
    return Reading(sheet_blocks(_rows(text, delimiter)))


def evident_delimiter(text: str) -> str | None:
    """The separator of a table that does not call itself one. Prose and indented lists have none."""
    for delimiter in "\t;,":
        share, width = _fit(text, delimiter)
        rows = _sample(text, delimiter)
        if share == 1 and len(rows) > 2 and all(0 < len(cell) < 40 for cell in rows[0]):
            is_prose = delimiter != "\t" and f"{delimiter} " in text.strip().partition("\n")[0]
            is_list = not any(map(str.isalpha, rows[0][0]))
            if not is_prose and not is_list and not (width == 2 and rows[0][0].endswith(":")):
                return delimiter
    return None


def _sample(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(StringIO(text[:_SAMPLE_CHARS]), delimiter=delimiter, skipinitialspace=True)
    rows = [row for row in islice(reader, _SAMPLE_ROWS) if any(row)]
    return rows[:-1] if len(text) > _SAMPLE_CHARS and len(rows) > 1 else rows


def _fit(text: str, delimiter: str) -> tuple[float, int]:
    """The share of rows that split into the usual number of cells, and that number.

    csv.Sniffer is thrown by title rows and by rows of uneven length, which are both common.
    """
    widths = [len(row) for row in _sample(text, delimiter)]
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0, 1
    width, count = split.most_common(1)[0]
    # Rows that leave out their last, empty cells still speak for the separator.
    return (count + (split.total() - count) / 2) / len(widths), 2 if width == 2 else 3


def _rows(text: str, delimiter: str) -> list[list[str]]:
    try:
        return list(csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        # A quotation mark that is never closed would swallow every row after it.
        lines = text.split("\n")
        return [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in lines]
