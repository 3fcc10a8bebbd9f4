"""Blocks from an HTML tree. Every format that a library can render as HTML comes through here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from selectolax.lexbor import LexborHTMLParser, LexborNode

from core.language.text import one_line
from kb.readers.blocks import Block
from kb.readers.limits import check_cell_count
from kb.readers.tables import table_blocks, unmarked_header_rows

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_UNSEEN = {"script", "style", "template", "head", "title", "svg", "iframe", "noscript", "select", "rp", "rt"}
_BREAKING = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "main"),
    *("nav", "ol", "p", "section", "summary", "table", "td", "th", "tr", "ul", "li", "pre", *HEADING_LEVELS),
}
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_PERMALINK_MARKS = "#¶§🔗\u200b\uf0c1 \n"


def fragment_blocks(html: str) -> list[Block]:
    body = LexborHTMLParser(html).body
    return node_blocks(body) if body else []


def node_blocks(root: LexborNode) -> list[Block]:
    writer = _Writer()
    writer.write_children(root)
    writer.end_paragraph()
    return writer.blocks


@dataclass
class _Writer:
    blocks: list[Block] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)
    list_marker: str = ""

    def end_paragraph(self) -> None:
        lines = [line for raw in "".join(self.pending).split("\n") if (line := one_line(raw))]
        self.pending.clear()
        if lines:
            self.blocks.append(Block("text", self.list_marker + "\n".join(lines)))
            self.list_marker = ""

    def write_children(self, parent: LexborNode) -> None:
        start = parent.attrs.get("start") or "" if parent.tag == "ol" else ""
        numbers = count(_number(start, default=1))
        for node in parent.iter(include_text=True):
            if node.tag == "li":
                self.end_paragraph()
                self.list_marker = f"{next(numbers)}. " if parent.tag == "ol" else "- "
                self.write(node)
                self.list_marker = ""
            else:
                self.write(node)

    def write(self, node: LexborNode) -> None:
        if node.is_text_node:
            self.pending.append((node.text_content or "").replace("\n", " ").replace("\xad", ""))
        elif not node.is_element_node or node.tag in _UNSEEN:
            return
        elif node.tag in _BREAKING:
            self.end_paragraph()
            self._write_block(node)
            self.end_paragraph()
        else:
            self._write_inline(node)

    def _write_block(self, node: LexborNode) -> None:
        if node.tag in HEADING_LEVELS:
            if text := _flat_text(node, links=False):
                self.blocks.append(Block("heading", text, None, HEADING_LEVELS[node.tag], _anchor(node)))
        elif node.tag == "pre":
            for line_break in node.css("br"):
                line_break.replace_with("\n")
            self.blocks.append(Block("code", node.text().rstrip().lstrip("\n")))
        elif node.tag == "table" and not _is_layout(node):
            self.blocks.extend(_table(node))
        else:
            self.write_children(node)

    def _write_inline(self, node: LexborNode) -> None:
        if node.tag == "br":
            self.pending.append("\n")
        elif node.tag == "img":
            if description := one_line(node.attrs.get("alt") or ""):
                self.pending.append(f" {description} ")
        elif _is_inline_code(node):
            if code := one_line(node.text()):
                self.pending.append(f"`{code}`")
        elif node.tag in ("button", "label", "annotation"):
            self.pending.append(" ")
            self.write_children(node)
            self.pending.append(" ")
        elif node.tag == "a":
            self._write_link(node)
        elif node.tag == "sup" and node.text()[:1].isdigit():
            # Run together, 10 to the 6th would read as 106.
            self.pending.append("^")
            self.write_children(node)
        else:
            self.write_children(node)

    def _write_link(self, node: LexborNode) -> None:
        target, label = (node.attrs.get("href") or "").strip(), node.text().strip()
        if "#" in target and label and not label.strip(_PERMALINK_MARKS):
            return
        self.write_children(node)
        if label and _WEB_ADDRESS.match(target) and label.rstrip("/") != target.rstrip("/"):
            self.pending.append(f" ({target})")


def _is_inline_code(node: LexborNode) -> bool:
    is_literal = node.tag == "span" and node.attrs.get("class") == "docutils literal"
    return is_literal or (node.tag in ("code", "tt") and not node.css_first("pre"))


def _flat_text(node: LexborNode, *, links: bool = True) -> str:
    if not links:
        for link in node.css("a[href^=http]"):
            link.attrs["href"] = "#"
    return one_line(" ".join(block.text for block in node_blocks(node)))


def _anchor(heading: LexborNode) -> str | None:
    """Sites put the id on the heading, inside it, on an empty element before it, or on its section."""
    candidates = [heading, *heading.css("a[name], a[id], span[id]")]
    before = heading.prev
    while before is not None and not before.is_element_node and not (before.text_content or "").strip():
        before = before.prev
    if before is None or (before.is_element_node and not before.text().strip()):
        if before is not None and before.tag == "a":
            candidates.append(before)
        if heading.parent is not None and heading.parent.tag in ("section", "div", "article"):
            candidates.append(heading.parent)
    return next(
        (name for node in candidates if (name := node.attrs.get("id") or node.attrs.get("name"))), None
    )


def _is_layout(table: LexborNode) -> bool:
    """Whether the table only arranges a page, so that its cells are to be read as ordinary content."""
    if table.attrs.get("role") == "presentation":
        return True
    rows = list(_rows(table))
    if any(cell.tag == "th" for row in rows[:1] for cell in _cells(row)):
        return False
    holds_a_page = table.css_first("td table, td h1, td h2, td h3") is not None
    return holds_a_page or len(rows) < 2 or all(len(_cells(row)) < 2 for row in rows)


def _rows(table: LexborNode) -> Iterator[LexborNode]:
    for group in table.iter():
        yield from (row for row in group.iter() if row.tag == "tr")


def _cells(row: LexborNode) -> list[LexborNode]:
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _table(table: LexborNode) -> list[Block]:
    captions = [Block("text", _flat_text(node)) for node in table.iter() if node.tag == "caption"]
    rows = [cells for row in _rows(table) if (cells := _cells(row))]
    grid = _grid(rows)
    marked = 0
    while marked < len(rows) and all(_is_header(cell) for cell in rows[marked]):
        marked += 1
    if marked == 0:
        labels_run_down = all(cells[0].tag == "th" for cells in rows)
        if labels_run_down:
            return captions + table_blocks(grid, header_rows=0)
        is_bold = all(map(_is_bold, rows[0]))
        return captions + table_blocks(grid, header_rows=None if is_bold else unmarked_header_rows(grid))
    # A header cell across the whole table is its title.
    titles = next((index for index in range(marked) if len(rows[index]) > 1 or len(grid[index]) == 1), marked)
    captions += [Block("text", row[0]) for row in grid[:titles]]
    header_rows = sum(any(row) for row in grid[titles:marked])
    return captions + table_blocks(grid[titles:], header_rows=header_rows if titles < marked else None)


def _is_header(cell: LexborNode) -> bool:
    group = cell.parent.parent if cell.parent else None
    return cell.tag == "th" or (group is not None and group.tag == "thead") or not cell.text().strip()


def _is_bold(cell: LexborNode) -> bool:
    return cell.text(strip=True) == "".join(part.text(strip=True) for part in cell.css("b, strong"))


def _grid(rows: list[list[LexborNode]]) -> list[list[str]]:
    """A merged cell is repeated in each place that it covers."""
    places: list[dict[int, str]] = [{} for _ in rows]
    size = 0
    for index, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in places[index]:
                column += 1
            across = max(1, min(_number(cell.attrs.get("colspan"), default=1), 1000))
            covered = places[index : index + max(1, _number(cell.attrs.get("rowspan"), default=1))]
            size += across * len(covered)
            check_cell_count(size)
            text = _flat_text(cell)
            for row in covered:
                row.update(dict.fromkeys(range(column, column + across), text))
    return [[row.get(column, "") for column in range(max(row) + 1)] for row in places]


def _number(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and attribute.isdecimal() and len(attribute) < 10 else default
