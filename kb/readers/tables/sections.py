"""Rows of one cell inside a table: the name of the rows under it, a note, or a record with gaps."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from kb.readers.tables.cell_kinds import TEXT, column, kind, usual_kind
from kb.readers.tables.rows import SAMPLE_ROWS, Row

# Each row repeats its section's name.
_MAX_NAME_CHARS = 80
# In a timetable these lie between the rows, and say nothing of those that follow.
_INTERLUDE = re.compile(r"\b(?:break|recess|holiday|no class(?:es)?)\b", re.IGNORECASE)
_TOTAL = re.compile(r"(?:grand |sub-?)?total\b|รวม", re.IGNORECASE)


def is_name(text: str) -> bool:
    return len(text) <= _MAX_NAME_CHARS and not (text.endswith(".") and text.count(" ") > 3)


def in_sections(body: Sequence[Row]) -> Iterator[tuple[list[str], Row | str]]:
    """Each record with the names of its sections, and each note as its text."""
    records = [row for row in body if not row.is_lone]
    if not records or len(records) == len(body):
        yield from (([], row.texts[0] if row.across and row.is_lone else row) for row in body)
        return
    apart = _set_apart(body, records)
    names = _section_names(body, apart)
    totals = [row for row in records if _TOTAL.match(row.cells[0])]
    path: list[str] = []
    for is_section, group in groupby(range(len(body)), key=names.__contains__):
        indexes = list(group)
        if is_section:
            texts = [body[index].texts[0] for index in indexes]
            # Two in a row are a section and its first subsection. One alone replaces only the inner.
            kept = texts[-(len(path) or 2) :]
            path = path[: -len(kept)] + kept
            yield from (([], text) for text in texts[: -len(kept)])
            continue
        for index in indexes:
            row = body[index]
            is_grand_total = (
                row is records[-1]
                and index - 1 not in names
                and totals[-1:] == [row]
                and (len(totals) == 1 or totals[-2] is records[-2])
            )
            yield ([], row.texts[0]) if index in apart else ([] if is_grand_total else path, row)


def _set_apart(body: Sequence[Row], records: list[Row]) -> set[int]:
    """The rows of one cell that are not records."""
    sample = records[:SAMPLE_ROWS]
    keys = column(sample, 0)
    usual, longest = usual_kind(keys), max(map(len, keys), default=0)
    keys_are_bold = all(0 in row.bold for row in sample)
    keys_are_upper = any(map(str.isupper, keys))

    def looks_different(row: Row) -> bool:
        text = row.cells[0]
        return (
            (row.is_bold and not keys_are_bold)
            or (text.isupper() and len(text) > 3 and not keys_are_upper)
            or (usual != TEXT and kind(text) != usual and (usual is not None or not keys))
            or (text.endswith(":") and not all(key.endswith(":") for key in keys))
            or ((": " in text or text.endswith(".")) and len(text) > longest)
        )

    merged = {index for index, row in enumerate(body) if row.is_lone and row.across and row.cells[0]}
    lone = [index for index, row in enumerate(body) if len(row.cells) == 1 and not row.down]
    apart = merged | {index for index in lone if looks_different(body[index])}
    # Plain ones show only by their pattern: the first is at the top, and each has its rows under it.
    plain = [index for index in lone if index not in apart]
    if plain and usual in (TEXT, "code", None) and len(lone) > 1 and lone[0] == 0:
        sizes = [after - before - 1 for before, after in zip(lone, [*lone[1:], len(body)], strict=True)]
        is_spaced = all(body[index].after_gap for index in lone[1:])
        if (min(sizes) > 1 and usual != "code") or (
            min(sizes) > 0 and (is_spaced or _keys_recur(body, set(lone)))
        ):
            apart.update(plain)
    return apart


def _section_names(body: Sequence[Row], apart: set[int]) -> set[int]:
    last = max(index for index in range(len(body)) if index not in apart)
    texts = {index: body[index].texts[0] for index in apart if index < last}
    names = {index for index, text in texts.items() if is_name(text) and not _INTERLUDE.search(text)}
    first_record = next(index for index in range(len(body)) if index not in apart)
    if not names or (min(names) > first_record and not _keys_recur(body, names)):
        return set()
    # Between "Day 1" and "Day 2", "Lunch" starts no section.
    kinds = Counter(kind(texts[index]) for index in names)
    leading = kind(texts[min(names)])
    if leading != TEXT and kinds[leading] > 1 and min(names) + 1 not in names:
        return {index for index in names if kind(texts[index]) == leading}
    return names


def _keys_recur(body: Sequence[Row], breaks: set[int]) -> bool:
    """Whether the row names start again after a break, as the days of the week do for each branch."""
    seen: set[str] = set()
    for index, row in enumerate(body):
        if index not in breaks and row.cells[0]:
            if index - 1 in breaks and row.cells[0] in seen and row.cells[0] != body[index - 2].cells[0]:
                return True
            seen.add(row.cells[0])
    return False
