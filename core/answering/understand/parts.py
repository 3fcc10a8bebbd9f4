"""Questions that ask two things: "When is homework 3 due, and how big is a team?"."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest

from core.answering.compose.markers import renumbered
from core.answering.interface import Answer, Answerer, Evidence, Inquiry
from core.language.keywords import keywords
from core.language.text import words
from core.schemas import Citation
from core.store.conversations import Turn

MOST_PARTS = 3
# "When and where is the exam?" is one question: its first half has too few words to be another.
FEWEST_WORDS = 3

_ASKS = r"(?:what|when|where|who|whom|whose|which|why|how)\b"
_AUXILIARY = r"(?:is|are|can|may|do|does|should|must|will)\b"
_JOINT = re.compile(
    rf"(?<=\?)\s+(?:(?:and|also),?\s+)*(?=\w)|[,;]?\s+and(?: also)?,?\s+(?={_ASKS})"
    rf"|[,;]\s+and\s+(?={_AUXILIARY})|\s+and\s+(?={_AUXILIARY} (?:i|we|there|it)\b)",
    re.IGNORECASE,
)
_THAI_ASKS = re.compile("อะไร|ใคร|ไหน|เมื่อไ|เมื่อใด|เท่าไ|เท่าใด|กี่|อย่างไร|ยังไง|ทำไม|ไหม")


def split_question(question: str) -> list[str]:
    halves = question.split("และ")
    parts = halves if all(map(_THAI_ASKS.search, halves)) else _JOINT.split(question)
    if 1 < len(parts) <= MOST_PARTS and all(len(words(p)) >= FEWEST_WORDS and keywords(p) for p in parts):
        return [f"{part.strip('? ')}?" for part in parts]
    return [question]


def gather_parts(gather: Callable[[Inquiry], Evidence | None], inquiry: Inquiry) -> Evidence | None:
    """Search for each part by itself. None unless there are several, and each finds something."""
    questions = split_question(inquiry.question)
    if len(questions) == 1 or inquiry.selected_text:
        return None
    parts: list[Evidence] = []
    history = list(inquiry.history)
    for question in questions:
        found = gather(_about(inquiry, question, history))
        if found is None:
            return None
        parts.append(found)
        # A later part may lean on this one: "…and how much is it worth?"
        history = [*history, Turn(question, None, found.hits[0].chunk.passage.content)]
    in_turns = (hit for rank in zip_longest(*(part.hits for part in parts)) for hit in rank if hit)
    hits = list({hit.chunk.id: hit for hit in in_turns}.values())
    return Evidence(inquiry.question, hits, min(part.confidence for part in parts), tuple(parts))


def answer_parts(
    answerer: Answerer, inquiry: Inquiry, evidence: Evidence, *, all_or_none: bool = False
) -> Answer | None:
    """Each part's answer in turn, under one numbering."""
    if not evidence.parts:
        return answerer.answer(inquiry, evidence)
    texts: list[str] = []
    citations: list[Citation] = []
    for part in evidence.parts:
        answer = answerer.answer(_about(inquiry, part.query, []), part)
        if answer is None and all_or_none:
            return None
        if answer and not all(_among(citation, citations) for citation in answer.citations):
            texts.append(renumbered(answer.text, len(citations).__add__))
            citations += answer.citations
    return Answer("\n\n".join(texts), citations) if texts else None


def _about(inquiry: Inquiry, question: str, history: list[Turn]) -> Inquiry:
    # These two speak of the whole question.
    glossary = replace(inquiry.glossary, defined=(), rewordings=())
    return replace(inquiry, question=question, history=history, glossary=glossary)


def _among(citation: Citation, cited: list[Citation]) -> bool:
    return any(citation.chunk_id == other.chunk_id and citation.excerpt in other.excerpt for other in cited)
