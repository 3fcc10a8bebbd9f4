"""A passage of a document, before and after it is stored."""

from dataclasses import dataclass
from uuid import UUID


@dataclass(frozen=True, slots=True)
class Passage:
    """What chunking makes.

    `content` is plain text: a paragraph, list item or table row to a line. Code alone is marked,
    by a fence of backticks on the lines before and after it.
    """

    content: str
    chapter_id: str
    headings: tuple[str, ...]  # outermost first
    page: int | None
    paragraph_index: int
    anchor: str | None = None

    @property
    def section_heading(self) -> str | None:
        return self.headings[-1] if self.headings else None


@dataclass(frozen=True, slots=True)
class Chunk:
    """A stored passage, with the document it came from."""

    id: UUID
    filename: str
    url: str | None
    passage: Passage


@dataclass(frozen=True, slots=True)
class Hit:
    """A chunk that search found. `relevance` runs from 0 to 1."""

    chunk: Chunk
    relevance: float
