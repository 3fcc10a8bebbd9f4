"""What the two ways of answering have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from core.passages import Consultation, Hit
from core.schemas import Citation
from core.store.conversations import Turn
from core.store.knowledge_bases import StoredKb


@dataclass(frozen=True, slots=True)
class Inquiry:
    kb: StoredKb
    question: str
    selected_text: str | None
    history: Sequence[Turn]
    glossary: Consultation


@dataclass(frozen=True, slots=True)
class Evidence:
    query: str  # the question, made to stand without its conversation
    hits: Sequence[Hit]  # best first, never empty
    confidence: float  # the chance that the hits answer the question


@dataclass(frozen=True, slots=True)
class Answer:
    text: str  # Markdown, in which [n] refers to the nth citation
    citations: list[Citation]
    degraded: bool = False


class Answerer(Protocol):
    def answer(self, inquiry: Inquiry, evidence: Evidence) -> Answer | None:
        """None if the passages don't answer the question."""
