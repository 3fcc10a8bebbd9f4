"""Turns paragraphs into blocks, mending those that a column or page break cut in two."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from core.language.text import sentences
from kb.readers.blocks import Block
from kb.readers.pdf.layout import Line, Paragraph, Style, Table, same_size
from kb.readers.pdf.spelling import Joiner, repaired
from kb.readers.tables import table_blocks, unmarked_header_rows
from kb.readers.wrapping import BULLET, LABELLED, NUMBERED, SENTENCE_END, joint, with_plain_bullet

# Text that goes on for longer without ending a sentence stays on its own page.
_MAX_MOVED_CHARS = 500


def flow_blocks(items: list[Paragraph | Table], body: Style, joiner: Joiner) -> list[Block]:
    blocks: list[Block] = []
    for item in _with_headers_carried(_mended(items, body)):
        if isinstance(item, Table):
            grid = [[joiner.join(cell.split("\n")) for cell in row] for row in item.rows]
            header_rows = None if item.bold_header else unmarked_header_rows(grid)
            blocks += table_blocks(grid, item.page, header_rows, bold_rows=item.bold_rows)
        elif item.heading_level:
            title = joiner.join([line.text for line in item.lines])
            blocks.append(Block("heading", title, item.lines[0].page, item.heading_level))
        elif _is_code(item, body):
            blocks.append(Block("code", _code(item.lines), item.lines[0].page))
        else:
            blocks += _text_by_page(item.lines, joiner)
    # A mended paragraph may have run past the footnotes of the page it began on.
    return sorted(blocks, key=lambda block: block.page or 0)


def _with_headers_carried(items: list[Paragraph | Table]) -> Iterator[Paragraph | Table]:
    """A table that runs over a page break keeps the header that it began with."""
    last = None
    for item in items:
        if isinstance(item, Table) and isinstance(last, Table) and _is_rest_of(last, item):
            bold_rows = (last.bold_rows & {0}) | {row + 1 for row in item.bold_rows}
            item = replace(item, rows=[last.rows[0], *item.rows], bold_rows=bold_rows)
        last = item
        yield item


def _is_rest_of(table: Table, rest: Table) -> bool:
    is_alike = len(rest.rows[0]) == len(table.rows[0]) and abs(rest.left - table.left) < 10
    has_header = table.bold_header or unmarked_header_rows(table.rows) is None
    return rest.page == table.page + 1 and is_alike and has_header and not rest.bold_header


def _mended(items: list[Paragraph | Table], body: Style) -> list[Paragraph | Table]:
    result: list[Paragraph | Table] = []
    last = None  # where the latest paragraph is; footnotes, captions and tables may come before its end
    for item in items:
        before = result[last] if last is not None else None
        if isinstance(item, Table):
            result.append(item)
        elif last is not None and isinstance(before, Paragraph) and _runs_on(before, item, body):
            before.lines.extend(item.lines)
            result[last] = Paragraph(before.lines, item.fills_last_line)
        else:
            is_aside = item.lines[0].sideways or item.style.size < 0.94 * body.size
            if item.heading_level or not is_aside:
                last = len(result)
            result.append(item)
    return result


def _runs_on(before: Paragraph, after: Paragraph, body: Style) -> bool:
    end, start = before.lines[-1], after.lines[0]
    if before.heading_level or after.heading_level or _is_code(before, body) or _is_code(after, body):
        return False
    is_break = start.page == end.page + 1 or (start.page == end.page and start.baseline < end.baseline)
    if not is_break or start.sideways or not same_size(before.style, after.style):
        return False
    if SENTENCE_END.search(end.text[-6:]) or BULLET.match(start.text) or NUMBERED.match(start.text):
        return False
    if start.text[0].islower():
        return True
    if len(after.lines) > 1 and start.left - after.lines[1].left > 0.6 * start.style.size:
        return False
    return before.fills_last_line and not LABELLED.match(start.text) and not BULLET.match(end.text)


def _is_code(paragraph: Paragraph, body: Style) -> bool:
    return not body.monospaced and all(line.style.monospaced for line in paragraph.lines)


def _code(lines: list[Line]) -> str:
    margin = min(line.left for line in lines)
    # A monospaced character is about 0.6 of its size wide.
    indents = (min(round((line.left - margin) / (0.6 * line.style.size)), 80) for line in lines)
    return "\n".join(" " * indent + repaired(line.text) for indent, line in zip(indents, lines, strict=True))


def _text_by_page(lines: list[Line], joiner: Joiner) -> Iterator[Block]:
    """A sentence that crosses a page break goes to the page that holds most of it."""
    pages = [(page, [line.text for line in run]) for page, run in groupby(lines, key=lambda line: line.page)]
    page, text = pages[0][0], with_plain_bullet(joiner.join(pages[0][1]))
    for next_page, next_lines in pages[1:]:
        whole = joiner.join([text, joiner.join(next_lines)]) if text else joiner.join(next_lines)
        has_sentences = joint(text, next_lines[0]) == " "
        cut = _nearest_sentence_end(whole, len(text)) if has_sentences else _next_space(whole, len(text))
        yield Block("text", whole[:cut].strip(), page)
        page, text = next_page, whole[cut:].strip()
    yield Block("text", text, page)


def _nearest_sentence_end(text: str, position: int) -> int:
    ends = [0]
    for sentence in sentences(text):
        ends.append(ends[-1] + len(sentence))
    nearest = min(ends, key=lambda end: abs(end - position))
    if abs(nearest - position) <= _MAX_MOVED_CHARS:
        return nearest
    return _next_space(text, position)


def _next_space(text: str, position: int) -> int:
    space = text.find(" ", max(position - 1, 0), position + _MAX_MOVED_CHARS)
    return space if space >= 0 else position
