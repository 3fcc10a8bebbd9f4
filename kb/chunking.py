"""Cuts a document's blocks into passages that are small enough to embed and to cite."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from pathlib import PurePosixPath

from core.language.text import CELL_SEPARATOR, cut_point, one_line, sentences, shorten
from core.passages import Passage
from kb.readers.blocks import Block, Reading

# About 250 tokens of English, which is what small embedding models read.
MAX_CHARS = 1000
# Headings are repeated with every passage under them. A longer one is also kept whole, as content.
MAX_HEADING_CHARS = 200
# A sentence that can't fit is broken into fragments this short, so that its pieces come out even.
_FRAGMENT_CHARS = 100

_FENCE_LIKE = re.compile(r"^ *(`{3,20})", re.MULTILINE)
_AFTER_CELL = re.compile(f"(?<={re.escape(CELL_SEPARATOR)})")


def chunk_reading(reading: Reading, filename: str) -> list[Passage]:
    """Passages in reading order. None crosses a heading or a page, and none overlaps another."""
    stem = PurePosixPath(filename).stem
    passages = []
    paragraphs_before = 0
    for path, body in _sections(reading.blocks):
        headings = tuple(shorten(one_line(heading.text), MAX_HEADING_CHARS) for heading in path)
        chapter_id = reading.chapter_id or (headings[0] if headings else stem)
        anchor = next((heading.anchor for heading in reversed(path) if heading.anchor), None)
        for page, on_page in groupby(body, key=lambda block: block.page):
            pieces: list[tuple[int, str]] = []
            for block in on_page:
                pieces.extend((paragraphs_before, piece) for piece in _pieces(block))
                paragraphs_before += block.kind != "heading"
            for index, content in _pack(pieces):
                passages.append(Passage(content, chapter_id, headings, page, index, anchor))
    return passages


def _sections(blocks: list[Block]) -> Iterator[tuple[list[Block], list[Block]]]:
    """Each path of headings with the blocks under it. A heading that leads to nothing is its own body."""
    blocks = [block for block in blocks if block.text.strip()]
    path: list[Block] = []
    body: list[Block] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind != "heading":
            body.append(block)
            continue
        yield path, body
        path = [*(outer for outer in path if outer.level < block.level), block]
        body = [block] if len(block.text) > MAX_HEADING_CHARS or _stands_alone(block, following) else []
    yield path, body


def _stands_alone(heading: Block, following: Block | None) -> bool:
    if following is None:
        return True
    return following.kind == "heading" and (
        following.level <= heading.level or following.page != heading.page
    )


def _pack(pieces: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Fill each passage in turn, so that adding to a document's end leaves earlier passages as they were."""
    first, content = 0, ""
    for index, piece in pieces:
        if content and len(content) + 1 + len(piece) <= MAX_CHARS:
            content += "\n" + piece
            continue
        if content:
            yield first, content
        first, content = index, piece
    if content:
        yield first, content


def _pieces(block: Block) -> list[str]:
    if block.kind == "code":
        return _code_pieces(block.text.strip("\n"))
    text = block.text.strip()
    if len(text) <= MAX_CHARS:
        return [text]
    units: list[str] = []
    for part in _AFTER_CELL.split(text) if block.kind == "row" else [text]:
        units.extend([part] if len(part) <= MAX_CHARS else sentences(part))
    return [piece.strip() for piece in _join_evenly(units, MAX_CHARS) if piece.strip()]


def _code_pieces(code: str) -> list[str]:
    # Code that shows a fence of its own needs a longer one around it.
    fence = "`" * (1 + max(map(len, _FENCE_LIKE.findall(code)), default=2))
    room = MAX_CHARS - 2 * len(fence + "\n")
    # The last line end of each piece is dropped, which leaves room for one more character.
    pieces = _join_evenly([line + "\n" for line in code.split("\n")], room + 1)
    kept = (piece.strip("\n") for piece in pieces if piece.strip())
    return [f"{fence}\n{part}\n{fence}" for piece in kept for part in _join_evenly([piece], room)]


def _join_evenly(units: list[str], limit: int) -> Iterator[str]:
    """Join units into the fewest pieces within the limit, as alike in size as the units allow."""
    units = [part for unit in units for part in ([unit] if len(unit) <= limit else _fragments(unit))]
    offsets = [0, *accumulate(map(len, units))]
    # Filling from the end gives the number of pieces, and the earliest place where each may end.
    earliest_ends = []
    end = len(units)
    while end > 0:
        earliest_ends.append(end)
        end = bisect_left(offsets, offsets[end] - limit)
    start = 0
    while earliest_ends:
        ideal = offsets[start] + (offsets[-1] - offsets[start]) / len(earliest_ends)
        end = bisect_left(offsets, ideal)
        if ideal - offsets[end - 1] < offsets[end] - ideal:
            end -= 1
        latest_end = bisect_right(offsets, offsets[start] + limit) - 1
        end = min(max(end, earliest_ends.pop(), start + 1), latest_end)
        yield "".join(units[start:end])
        start = end


def _fragments(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _FRAGMENT_CHARS:
        end = start + cut_point(text[start : start + 2 * _FRAGMENT_CHARS], _FRAGMENT_CHARS)
        yield text[start:end]
        start = end
    yield text[start:]
