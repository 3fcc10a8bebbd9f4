"""Turns paragraphs into blocks, mending those that a column or page break cut in two."""

from collections.abc import Iterator
from itertools import groupby

from core.text import sentences
from kb.readers.blocks import Block
from kb.readers.pdf.layout import Line, Paragraph, Style, Table, same_size
from kb.readers.pdf.spelling import Joiner, repaired
from kb.readers.tables import table_blocks
from kb.readers.wrapping import BULLET, LABELLED, NUMBERED, SENTENCE_END, with_plain_bullet

# Text without sentence marks, such as Thai, stays on its own page rather than move in bulk.
_MAX_MOVED_CHARS = 500


def flow_blocks(items: list[Paragraph | Table], body: Style, joiner: Joiner) -> list[Block]:
    blocks: list[Block] = []
    for item in _mended(items, body):
        if isinstance(item, Table):
            blocks += table_blocks(
                [[joiner.join(cell.split("\n")) for cell in row] for row in item.rows], item.page
            )
        elif item.heading_level:
            title = joiner.join([line.text for line in item.lines])
            blocks.append(Block("heading", title, item.lines[0].page, item.heading_level))
        elif _is_code(item, body):
            blocks.append(Block("code", _code(item.lines), item.lines[0].page))
        else:
            blocks += _text_by_page(item.lines, joiner)
    # A mended paragraph may have run past the footnotes of the page it began on.
    return sorted(blocks, key=lambda block: block.page or 0)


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
        cut = _nearest_sentence_end(whole, len(text))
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
    space = text.find(" ", position - 1, position + _MAX_MOVED_CHARS)
    return space if space >= 0 else position
