"""What every reader returns, whatever the file's format."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, a paragraph or list item, a table row with its headers, or a piece of code."""

    kind: Literal["heading", "text", "row", "code"]
    text: str
    page: int | None = None  # 1-based page or slide
    level: int = 0  # of a heading; 1 is the outermost
    anchor: str | None = None  # of a heading: the URL fragment that leads to it


@dataclass(frozen=True, slots=True)
class Reading:
    blocks: list[Block]
    chapter_id: str | None = None  # the front matter's id
    page_count: int | None = None
    warnings: tuple[str, ...] = ()  # what the uploader should know, a sentence each
    published_on: str | None = None  # by a web page's metadata
    saved_on: str | None = None  # by an Office file's


def with_margins(blocks: list[Block], margins: list[Block]) -> list[Block]:
    """Headers and footers follow the title, where they are in no section. Alone they make no document."""
    if not blocks:
        return []
    said = {block.text for block in blocks}
    start = int(blocks[0].level == 1)
    return [*blocks[:start], *(block for block in margins if block.text not in said), *blocks[start:]]
