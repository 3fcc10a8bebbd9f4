"""Plain text: paragraphs, lists, and the headings that are evident without any markup."""

import re
from collections.abc import Iterator
from itertools import groupby

from core.language.text import one_line
from kb.readers.blocks import Block, Reading
from kb.readers.wrapping import BULLET, LABELLED, NUMBERED, unwrap, with_plain_bullet

_RULE = re.compile(r"([=\-~*_#^+])\1{2,}")
_HASHED = re.compile(r"(#{1,6}) +(\S.*)")
_SECTION_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.? +(?=\S)")
_MAX_HEADING_CHARS = 70
_MAX_HEADING_WORDS = 8


def read_plain_text(text: str) -> Reading:
    return Reading(text_blocks(text))


def text_blocks(text: str) -> list[Block]:
    lines = [one_line(line) for line in text.split("\n")]
    paragraphs = [list(run) for filled, run in groupby(lines, key=bool) if filled]
    # Each way of marking a heading is one level, in the order in which they first appear.
    styles: dict[str, int] = {}
    blocks = []
    for paragraph, following in zip(paragraphs, [*paragraphs[1:], []], strict=False):
        for style, part in _parts(paragraph, following):
            if style:
                level = len(style) if set(style) == {"#"} else styles.setdefault(style, len(styles) + 1)
                blocks.append(Block("heading", part[0], level=level))
            else:
                blocks.append(Block("text", "\n".join(map(with_plain_bullet, unwrap(part).split("\n")))))
    return blocks


def _parts(lines: list[str], following: list[str]) -> Iterator[tuple[str | None, list[str]]]:
    """A paragraph's headings, each with its style, and the runs of lines between them."""
    body: list[str] = []
    for index, line in enumerate(lines):
        if _RULE.fullmatch(line):
            continue
        below = lines[index + 1] if index + 1 < len(lines) else ""
        style = None
        if hashed := _HASHED.fullmatch(line):
            style, line = hashed[1], hashed[2].rstrip("# ") or line
        elif not body and _RULE.fullmatch(below) and len(line) <= _MAX_HEADING_CHARS:
            style = f"underlined {below[0]}"
        elif index == 0:
            style = _unmarked_style(line, lines[1:], following)
        if not style:
            body.append(line)
            continue
        if body:
            yield None, body
        yield style, [line]
        body = []
    if body:
        yield None, body


def _unmarked_style(line: str, rest: list[str], following: list[str]) -> str | None:
    body = rest or following
    if not body or len(line) > _MAX_HEADING_CHARS or len(line.split()) > _MAX_HEADING_WORDS:
        return None
    if line[-1] in ".,;!。" or BULLET.match(line) or LABELLED.match(line):
        return None
    number = _SECTION_NUMBER.match(line)
    if line.isupper() and sum(map(str.isalpha, line)) > 2 and not (rest and rest[0].isupper()):
        return f"capitals {number[1].count('.') if number else 0}"
    if rest or line.endswith(":") or line[0].islower() or not any(map(str.isalpha, line)):
        return None
    leads_to_prose = sum(map(len, body)) > _MAX_HEADING_CHARS or body[-1].endswith(".")
    if number:
        return f"numbered {number[1].count('.')}" if leads_to_prose and not NUMBERED.match(body[0]) else None
    return "alone" if leads_to_prose or len(body) > 1 else None
