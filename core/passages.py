"""A passage of a document, before and after it is stored."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import chain, zip_longest
from pathlib import PurePosixPath
from typing import TypeVar
from uuid import UUID

from core import chats
from core.language.keywords import keyword
from core.language.text import cut_point, words
from core.schemas import EXCERPT_CHARS, Citation, ServiceName

_ROW_NUMBER = re.compile(r"^(?:#|№|No\.?|Nr\.?|Number): (\d{1,3})(?= \| )", re.MULTILINE)
# The models have no token for a tick box.
_BOXES = str.maketrans({"☐": "not done:", "☑": "done:", "☒": "done:"})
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
    def day(self) -> str:
        """Its document's own date, else the day of its upload."""
        return self.written_on or (f"{self.uploaded_at:%Y-%m-%d}" if self.uploaded_at else "")

    @property
    def posted_at(self) -> str | None:
        """Of a message from a chat."""
        return chats.posted_at(self.filename)

    @property
    def titled_content(self) -> str:
        return f"{title(self.filename, self.passage)}\n{with_row_names(self.passage)}"


@dataclass(frozen=True, slots=True)
class Hit:
    """A chunk that search found."""

    chunk: Chunk
    score: float  # the reranker's log-odds
    similarity: float | None = None  # the cosine of its vector and the query's
    is_forecast: bool = False  # the reranker has not read it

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
            url=f"{chunk.url}#{passage.anchor}"
            if chunk.url and passage.anchor and not chunk.posted_at
            else chunk.url,
        )


@dataclass(frozen=True, slots=True)
class Results:
    """What one search found."""

    hits: Sequence[Hit]  # best first
    query: str  # what they were scored against: the search, with its typos mended
    reranker: str  # the model that scored them
    missed: frozenset[ServiceName] = frozenset()  # what the search had to do without


@dataclass(frozen=True, slots=True)
class GlossaryMatches:
    """What a knowledge base's glossary has on a question.

    Each entry is a hit on the term's own chunk, with the entry in the asker's language as its content.
    """

    entries: tuple[Hit, ...] = ()
    defined: tuple[Hit, ...] = ()  # set when the question asks for no more than what these terms mean
    rewordings: tuple[str, ...] = ()  # the question with an acronym or a translated name in its other form


def title(filename: str, passage: Passage) -> str:
    """Where a passage stands. "Due on Friday" means little without "Homework 3" above it."""
    return _title(filename, passage.headings)


@lru_cache(maxsize=256)
def _title(filename: str, headings: tuple[str, ...]) -> str:
    stem = re.sub(r"[-_\s]+", " ", chats.posted_by(filename) or PurePosixPath(filename).stem)
    known = " ".join(headings).casefold()
    says_more = any(word not in known for word in stem.casefold().split())
    return " > ".join([stem, *headings] if says_more else headings)


def with_row_names(passage: Passage, text: str | None = None) -> str:
    """Its content, or a part of that. Under "Homework schedule", the row numbered 4 is "Homework 4"."""
    text = passage.content if text is None else text
    if not (passage.section_heading and _ROW_NUMBER.search(text)):
        return text
    names = [word for word in words(passage.section_heading) if word.isalpha() and keyword(word)]
    names = list(dict.fromkeys(names[:1] + names[-1:]))
    return _ROW_NUMBER.sub(lambda row: ", ".join(f"{name} {row[1]}" for name in names) or row[0], text)


def for_models(filename: str, passage: Passage, text: str | None = None) -> str:
    """A passage, or a part of it, as the models read it. Addresses would only use up their window."""
    return f"{title(filename, passage)}: {_ADDRESS.sub('', with_row_names(passage, text)).translate(_BOXES)}"


_Ranked = TypeVar("_Ranked", Chunk, Hit)


def in_turns(*rankings: Sequence[_Ranked]) -> list[_Ranked]:
    """The best of each, then the second of each, and so on, with no passage twice."""
    merged: dict[UUID, _Ranked] = {}
    for found in filter(None, chain(*zip_longest(*rankings))):
        merged.setdefault(found.chunk.id if isinstance(found, Hit) else found.id, found)
    return list(merged.values())
