"""Questions that ask two things: "When is homework 3 due, and how big is a team?"."""

from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest

from core.answering.compose.markers import renumbered
from core.answering.interface import Answer, Answerer, Evidence, Inquiry
from core.language.question_shape import split_question
from core.schemas import Citation
from core.store.conversations import Turn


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
