"""Paragraphs and tables as any word processor has them, and the blocks that they become."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import TypeAlias

from core.language.text import one_line, words
from kb.readers.blocks import Block, with_margins
from kb.readers.limits import check_cell_count
from kb.readers.office.symbols import SQUARE, UNTICKED, with_crosses_as_ticks
from kb.readers.tables import table_blocks, unmarked_header_rows
from kb.readers.tables.rows import MergedCell

LARGE_PICTURE = 12 * 72**2  # in square points: four inches by three
PAGE_NUMBER = "\ufdd0"  # stands for one in a header or a footer

_PAGING = re.compile(
    rf"(?:\b(?:page|p\.|seite|página|หน้า) ?)?(?:[-–] )?{PAGE_NUMBER}(?: ?\S{{0,3}} ?{PAGE_NUMBER})?",
    re.IGNORECASE,
)
_MAX_HEADING_CHARS = 80
_NO_FILL = frozenset({"", "auto", "transparent", "ffffff"})
_CODE_STYLES = ("code", "source code", "html preformatted", "preformatted text")


@dataclass(slots=True)
class Paragraph:
    text: str
    label: str = ""  # its number or bullet
    level: int = 0  # of a heading
    is_code: bool = False
    bold: bool = False
    size: float = 0
    lost_text: bool = False
    attached: list["Item"] = field(default_factory=list)
    depth: int = 0  # in a list on a slide

    @property
    def shown(self) -> str:
        return (
            f"{self.label.replace(SQUARE, UNTICKED)} {self.text}" if self.label and self.text else self.text
        )

    @property
    def could_be_heading(self) -> bool:
        is_bulleted = bool(self.label) and not any(map(str.isalnum, self.label))
        is_short = 0 < len(self.text) <= _MAX_HEADING_CHARS
        return is_short and self.text[-1] not in ".,;!" and self.text[0] not in "☐☑☒" and not is_bulleted


@dataclass(slots=True)
class Cell:
    column: int
    items: list["Item"]
    width: int = 1
    height: int = 1


@dataclass(slots=True)
class Table:
    rows: list[list[Cell]]  # a merged cell is listed once, at its top left corner
    header_rows: int = 0  # as the file marks them
    has_styled_top: bool = False  # the first row is set off by its colour or by the table's style


Item: TypeAlias = Paragraph | Table


def heading_level(style_name: str) -> int:
    """The title stands above Heading 1."""
    kind, _, number = style_name.lower().partition(" ")
    if kind == "heading" and len(number) == 1 and number.isdecimal():
        return min(int(number) + 1, 6)
    return 1 if style_name.lower() == "title" else 0


def is_code_style(style_name: str) -> bool:
    return style_name.lower() in _CODE_STYLES


def is_top_shaded(fills: list[set[str]]) -> bool:
    """By the colours of the cells in the first three rows. Stripes would repeat the first in the third."""
    top, *below = [{fill.lower().removeprefix("#") for fill in row} for row in fills] or [set()]
    return bool(top) and top.isdisjoint(_NO_FILL.union(*below))


def margin_lines(items: Iterable[Item]) -> list[str]:
    """What headers and footers say besides the page's number, each line once."""
    lines = (one_line(_PAGING.sub("", block.text)).strip(" |·•-–—,") for block in item_blocks(items))
    # A word or two alone, such as "Draft" or a firm's name, answers nothing.
    return [line for line in dict.fromkeys(lines) if len(words(line)) > 2 or "@" in line or ": " in line]


def document_blocks(items: list[Item], margins: Iterable[Item]) -> list[Block]:
    """`margins` are the headers and footers."""
    outer = [item for item in items if isinstance(item, Paragraph)]
    if not any(paragraph.level > 1 and paragraph.text for paragraph in outer):
        # Many people make a heading by pressing Bold.
        for paragraph in outer:
            is_plain = not paragraph.level and not paragraph.is_code and ": " not in paragraph.text
            if is_plain and paragraph.bold and paragraph.could_be_heading:
                paragraph.level = min(2 + paragraph.label.rstrip(".").count("."), 6)
    lines = [Block("text", line) for line in margin_lines(margins)]
    return with_crosses_as_ticks(with_margins(list(item_blocks(items)), lines))


def item_blocks(items: Iterable[Item], page: int | None = None) -> Iterator[Block]:
    for is_code, group in groupby(items, key=lambda item: isinstance(item, Paragraph) and item.is_code):
        run = list(group)
        if is_code and (code := "\n".join(p.text for p in run if isinstance(p, Paragraph)).strip("\n")):
            yield Block("code", code.rstrip(), page)
        for item in run:
            if isinstance(item, Table):
                yield from _table_blocks(item, page)
                continue
            if item.text and item.level:
                yield Block("heading", one_line(item.shown), page, item.level)
            elif item.text and not is_code:
                yield Block("text", item.shown, page)
            elif item.level and item.label and not item.lost_text:
                yield Block("heading", item.label, page, item.level)  # "Article 2" on a line of its own
            yield from item_blocks(item.attached, page)


def paragraphs(items: Iterable[Item]) -> Iterator[Paragraph]:
    """With those in tables, but without what is attached to them."""
    for item in items:
        if isinstance(item, Paragraph):
            yield item
        else:
            yield from paragraphs(inner for row in item.rows for cell in row for inner in cell.items)


def _table_blocks(table: Table, page: int | None) -> Iterator[Block]:
    if _is_layout(table):
        yield from item_blocks((item for row in table.rows for cell in row for item in cell.items), page)
        return
    kept = [index for index, row in enumerate(table.rows) if not _is_withdrawn(row)]
    grid, spans = _grid(table, kept)
    bold_rows = [top for top, index in enumerate(kept) if _is_bold(table.rows[index])]
    if table.has_styled_top and kept[:1] == [0]:
        bold_rows = sorted({0, *bold_rows})
    header_rows: int | None = sum(index < table.header_rows for index in kept)
    if not header_rows or header_rows == len(kept):
        if 0 in bold_rows:
            header_rows = None
        else:
            labels_run_down = all(len(row) == 2 and _is_bold(row[:1]) for row in table.rows)
            header_rows = 0 if labels_run_down else unmarked_header_rows(grid)
    yield from table_blocks(grid, page, header_rows, bold_rows=bold_rows, spans=spans)
    yield from item_blocks((item for p in paragraphs([table]) for item in p.attached), page)


def _is_layout(table: Table) -> bool:
    """Whether the table only arranges a page, so that its cells are to be read as ordinary content."""
    if len(table.rows) < 2 or all(len(row) < 2 for row in table.rows):
        return True
    if table.header_rows:
        return False
    # A heading style in the first row is only a way to make the names of the columns stand out.
    return any(
        isinstance(item, Table) or (0 < item.level <= 3 and (top > 0 or len(cell.items) > 1))
        for top, row in enumerate(table.rows)
        for cell in row
        for item in cell.items
    )


def _is_withdrawn(row: list[Cell]) -> bool:
    found = [paragraph for cell in row for paragraph in paragraphs(cell.items)]
    return any(p.lost_text for p in found) and not any(p.text for p in found)


def _is_bold(row: list[Cell]) -> bool:
    weights = {paragraph.bold for cell in row for paragraph in paragraphs(cell.items) if paragraph.text}
    return weights == {True}


def _grid(table: Table, kept: list[int]) -> tuple[list[list[str]], list[MergedCell]]:
    """A merged cell is repeated in each place that it covers."""
    width = max((cell.column + cell.width for row in table.rows for cell in row), default=0)
    check_cell_count(width * len(table.rows))
    check_cell_count(sum(cell.width * min(cell.height, len(kept)) for row in table.rows for cell in row))
    tops = {index: top for top, index in enumerate(kept)}
    grid = [[""] * width for _ in kept]
    spans = []
    for index, row in enumerate(table.rows):
        for cell in row:
            covered = [tops[i] for i in range(index, min(index + cell.height, len(table.rows))) if i in tops]
            text = " ".join(filter(None, map(_cell_text, paragraphs(cell.items))))
            for top in covered:
                grid[top][cell.column : cell.column + cell.width] = [text] * cell.width
            if len(covered) * cell.width > 1:
                spans.append(MergedCell(covered[0], cell.column, len(covered), cell.width))
    return grid, spans


def _cell_text(paragraph: Paragraph) -> str:
    # A column of row numbers is a list whose items have no text.
    is_bare_label = not paragraph.text and not paragraph.lost_text and paragraph.label != "-"
    return paragraph.label.replace(SQUARE, UNTICKED) if is_bare_label else paragraph.shown
