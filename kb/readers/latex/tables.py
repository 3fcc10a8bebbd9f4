"""A tabular as an HTML table."""

import re
from collections import Counter
from collections.abc import Callable

from kb.readers.latex.commands import Node, arguments, name_of, source_of, split


def table_html(nodes: list[Node], html_of: Callable[[list[Node]], str]) -> str:
    rows, header_rows = _rows(nodes)
    covered: Counter[int] = Counter()  # by column: how many more rows a \multirow takes
    written = []
    for index, row in enumerate(rows):
        column, tag, cells = 0, "th" if index < header_rows else "td", []
        for cell in split(row, "&"):
            text, across, down = html_of(cell), _span(cell, "multicolumn", 0), _span(cell, "multirow", 1)
            # The rows below a \multirow each have an empty cell in its place.
            if covered[column] > 0 and not text.strip():
                covered[column] -= 1
            else:
                covered[column] = down - 1
                cells.append(f"<{tag} colspan={across} rowspan={down}>{text}")
            column += across
        written.append(f"<tr>{''.join(cells)}")
    return f"<table>{''.join(written)}</table>"


def _rows(nodes: list[Node]) -> tuple[list[list[Node]], int]:
    """With how many of them the rules mark as the header."""
    # A long table gives its later pages' head and foot before its body.
    *margins, body = split(nodes, "endfirsthead", "endhead", "endfoot", "endlastfoot")
    has_head = any(name_of(node) in ("endfirsthead", "endhead") for node in nodes)
    head = _filled(margins[0]) if has_head else []
    rows = _filled(body)
    if head:
        return head + rows, len(head)
    ruled = [n for n, row in enumerate(rows) if n and {"midrule", "hline"} & set(map(name_of, row))]
    # Rules between all the rows say nothing about the first.
    return rows, ruled[0] if ruled and ruled[0] <= min(3, len(rows) // 2) and ruled[0] + 1 not in ruled else 0


def _filled(nodes: list[Node]) -> list[list[Node]]:
    rules = ("hline", "toprule", "midrule", "bottomrule", "cline")
    return [
        row
        for row in split(nodes, "\\", "tabularnewline")
        if any(name_of(node) not in rules and node.latex_verbatim().strip() for node in row)
    ]


def _span(cell: list[Node], command: str, position: int) -> int:
    counts = (source_of(arguments(node)[position]) for node in cell if name_of(node) == command)
    return next((int(count) for count in counts if re.fullmatch("[1-9][0-9]{0,2}", count)), 1)
