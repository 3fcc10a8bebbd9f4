"""A passage of a document, before and after it is stored."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from uuid import UUID

from core.language.text import cut_point
from core.schemas import EXCERPT_CHARS, Citation, ServiceName

# Between the cells of a row: "Homework: 3 | Topic: Recursion".
CELL_SEPARATOR = " | "

_ADDRESS = re.compile(r" \(https?://\S+\)")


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
    taught: bool = False  # a person's answer; its one heading is the question
    document_id: UUID | None = None
    position: int = 0  # among its document's chunks
    written_on: str | None = None  # its document's own date: "2026-01-31", "2026-01" or "2026"
    uploaded_at: datetime | None = None
    language: str | None = None  # such as "de", where that is known

    @property
    def titled_content(self) -> str:
        return f"{title(self.filename, self.passage)}\n{self.passage.content}"


@dataclass(frozen=True, slots=True)
class Hit:
    """A chunk that search found."""

    chunk: Chunk
    score: float  # the reranker's log-odds
    similarity: float | None = None  # the cosine of its vector and the query's
    span: str = ""  # the words in it that answer the query, where the span reader found some

    @property
    def relevance(self) -> float:
        return 1 / (1 + math.exp(-self.score))

    def citation(self, excerpt: str | None = None) -> Citation:
        """`excerpt` is a part of the chunk; the default is its start."""
        chunk, passage = self.chunk, self.chunk.passage
        text = excerpt or passage.content
        return Citation(
            source_document=chunk.filename,
            page=passage.page,
            chunk_id=chunk.id,
            relevance_score=round(self.relevance, 4),
            chapter_id=passage.chapter_id,
            section_heading=passage.section_heading,
            excerpt=text if len(text) <= EXCERPT_CHARS else text[: cut_point(text, EXCERPT_CHARS)],
            url=f"{chunk.url}#{passage.anchor}" if chunk.url and passage.anchor else chunk.url,
        )


@dataclass(frozen=True, slots=True)
class Results:
    """What one search found."""

    hits: Sequence[Hit]  # best first
    query: str  # what they were scored against: the search, with its typos mended
    reranker: str  # the model that scored them
    missed: frozenset[ServiceName] = frozenset()  # what the search had to do without


@dataclass(frozen=True, slots=True)
class Consultation:
    """What a knowledge base's glossary has on a question.

    Each entry is a hit on the term's own chunk, with the entry in the asker's language as its content.
    """

    entries: tuple[Hit, ...] = ()
    defined: tuple[Hit, ...] = ()  # set when the question asks for no more than what these terms mean
    rewordings: tuple[str, ...] = ()  # the question with an acronym or a translated name in its other form


def title(filename: str, passage: Passage) -> str:
    """Where a passage stands. "Due on Friday" means little without "Homework 3" above it."""
    stem = re.sub(r"[-_\s]+", " ", PurePosixPath(filename).stem)
    known = " ".join(passage.headings).casefold()
    says_more = any(word not in known for word in stem.casefold().split())
    return " > ".join([stem, *passage.headings] if says_more else passage.headings)


def for_models(filename: str, passage: Passage, text: str | None = None) -> str:
    """A passage, or a part of it, as the models read it. Addresses would only use up their window."""
    return f"{title(filename, passage)}: {_ADDRESS.sub('', passage.content if text is None else text)}"
