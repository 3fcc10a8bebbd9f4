"""The rows and merged cells of a table in a Word file."""

from collections.abc import Callable, Iterator

from kb.readers.office.flow import Cell, Item, Table, is_top_shaded
from kb.readers.office.lines import DELETED
from kb.readers.office.package import Element, attributes, children, whole_number
from kb.readers.office.word_styles import OFF, Styles, W, is_on, paper_of, value
from kb.readers.omissions import Omissions

_WRAPPERS = {f"{W}sdt", f"{W}sdtContent", f"{W}customXml", f"{W}ins", f"{W}moveTo"}


def read_table(
    element: Element,
    styles: Styles,
    omissions: Omissions,
    paper: str,
    content: Callable[[Element, str], list[Item]],
) -> Table:
    """`content` reads a cell, given the colour behind its text."""
    whole = element.find(f"{W}tblPr")
    paper = "" if styles.style(value(whole, "tblStyle")).has_shading else paper_of(whole, paper)
    table = Table([])
    above: dict[int, Cell] = {}
    fills = []
    for row in _inside(element, f"{W}tr"):
        settings = row.find(f"{W}trPr")
        if value(settings, "del") or is_on(settings, "hidden"):
            omissions.add(DELETED if value(settings, "del") else "hidden row")
            if row.find(f"{W}tc/{W}tcPr/{W}vMerge[@{W}val='restart']") is not None:
                above.clear()  # or the rest of its merged cell would be joined to the one before
            continue
        if is_on(settings, "tblHeader") and table.header_rows == len(table.rows):
            table.header_rows += 1
        cells: list[Cell] = []
        column = max(whole_number(value(settings, "gridBefore")), 0)
        for source in _inside(row, f"{W}tc"):
            properties = source.find(f"{W}tcPr")
            width = max(whole_number(value(properties, "gridSpan")), 1)
            if _continues(properties, "vMerge") and column in above:
                above[column].height += 1
            elif _continues(properties, "hMerge") and cells:
                cells[-1].width += width
            else:
                behind = paper_of(properties, paper_of(row.find(f"{W}tblPrEx"), paper))
                above[column] = Cell(column, content(source, behind), width)
                cells.append(above[column])
            column += width
        table.rows.append(cells)
        if len(table.rows) <= 3:
            fills.append(set(map(_fill, _inside(row, f"{W}tc"))))
    table.has_styled_top = is_top_shaded(fills) or _style_sets_off_top(whole, styles)
    return table


def _inside(parent: Element, tag: str) -> Iterator[Element]:
    for child in children(parent):
        if child.tag == tag:
            yield child
        elif child.tag in _WRAPPERS:
            yield from _inside(child, tag)


def _continues(properties: Element, merge: str) -> bool:
    return value(properties, merge) not in (None, "restart")


def _fill(cell: Element) -> str:
    return attributes(cell.find(f"{W}tcPr/{W}shd")).get("fill", "")


def _style_sets_off_top(properties: Element, styles: Styles) -> bool:
    if not styles.style(value(properties, "tblStyle")).sets_off_first_row:
        return False
    options = properties.find(f"{W}tblLook")
    return options is None or options.get(f"{W}firstRow", "1") not in OFF
