"""What the two ways of answering have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from core.passages import Consultation, Hit
from core.schemas import Citation, ServiceStatus
from core.store.conversations import Turn
from core.store.knowledge_bases import StoredKb


@dataclass(slots=True)
class Meter:
    """What one question cost at the chat server, and how that server did. A refusal costs tokens too."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    status: ServiceStatus | None = None  # None: it was not called


@dataclass(frozen=True, slots=True)
class Inquiry:
    kb: StoredKb
    question: str
    selected_text: str | None
    history: Sequence[Turn]
    glossary: Consultation
    quote_only: bool = False  # the chat model may not be called
    meter: Meter = field(default_factory=Meter)


@dataclass(frozen=True, slots=True)
class Evidence:
    query: str  # the question, made to stand without its conversation
    hits: Sequence[Hit]  # best first, never empty
    confidence: float  # the chance that the hits answer the question
    parts: tuple["Evidence", ...] = ()  # of a question that asks several things, each one's own
    reworks: bool = False  # the last answer is wanted in another form; `query` is what it answered
    taught: bool = False  # the one hit is a person's answer to this very question, and is given whole


@dataclass(frozen=True, slots=True)
class Answer:
    text: str  # Markdown, in which [n] refers to the nth citation
    citations: list[Citation]
    degraded: bool = False


class Answerer(Protocol):
    def answer(self, inquiry: Inquiry, evidence: Evidence) -> Answer | None:
        """None if the passages don't answer the question."""
