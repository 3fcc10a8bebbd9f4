"""What the answer path makes of a question, and what the cache keeps."""

from dataclasses import dataclass

from core.schemas import Citation, ServiceName

# A reply gives each of so many sources its own lines. More would crowd out the answer, so are listed by file.
SOURCES_IN_FULL = 4


@dataclass(frozen=True, slots=True)
class Answer:
    text: str  # Markdown, in which [n] refers to the nth citation
    citations: list[Citation]
    degraded: bool = False
    rows: int = 0  # of a table, that match the question


@dataclass(frozen=True, slots=True)
class AnswerResult:
    answer: Answer | None  # None: unknown
    # The chance that the answer is right or, without one, that a suggestion holds it.
    confidence: float = 0
    suggestions: tuple[Citation, ...] = ()
    reusable: bool = True
    missed: frozenset[ServiceName] = frozenset()  # what search had to do without
    entry: str | None = None  # the hash of the cache entry that it came from
