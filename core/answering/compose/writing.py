"""Answering with a chat model, which is checked and not believed."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.answering.compose import prompt as prompts
from core.answering.compose.assembly import compose
from core.answering.compose.prompt import Prompt
from core.answering.compose.quoting import as_of
from core.answering.inquiry import Inquiry, Meter
from core.answering.verify import CheckedClaim, attempts_an_answer, verify
from core.answering.verify.claims import read_reply
from core.answering.verify.replies import whole_objects
from core.answers import Answer
from core.errors import UnavailableError
from core.excerpts import best_excerpt
from core.language.days import relative_day
from core.language.text import clean, one_line, shorten
from core.models.chat import ChatModel, Completion, ContextError
from core.models.pool import ModelPool
from core.passages import Hit
from core.store import chunks
from core.store.database import Database

log = logging.getLogger(__name__)

# How often a prompt is halved for a server whose window is smaller than the setting says.
SHRINKS = 3
WORDING_CHARS = 300


@dataclass(frozen=True, slots=True)
class Writing:
    answer: Answer | None = None  # the claims that passed
    declined: bool = False  # the model says that the passages don't tell
    is_doubtful: bool = False  # it did so in free words, which may also be those of a fault
    pointer: tuple[Hit, int] | None = None  # where its first true quote is, when no claim passed
    faults: tuple[str, ...] = ()  # why each of the other claims was dropped


class Writer:
    """Its methods raise UnavailableError when the model fails."""

    def __init__(self, chat: ChatModel, models: ModelPool, database: Database) -> None:
        self._chat = chat
        self._models = models
        self._database = database

    def reword(self, inquiry: Inquiry) -> str | None:
        """The question as a document would put it, and standing alone. It is used for search only."""
        prompt = prompts.for_rewording(inquiry, self._chat.context_tokens)
        try:
            completion = self._chat.complete(prompt.messages, prompts.WORDING_SCHEMA, prompt.reply_tokens)
        except ContextError:
            return None
        _count(inquiry.meter, prompt, completion)
        found = [fields.get("question") for fields in whole_objects(completion.text)]
        wording = next((each for each in reversed(found) if isinstance(each, str)), "")
        return shorten(one_line(clean(wording)), WORDING_CHARS) or None

    def write(
        self, inquiry: Inquiry, wording: str, hits: Sequence[Hit], *, parts: int = 1, reworks: bool = False
    ) -> Writing:
        """`wording` is the question made to stand alone, and the first `parts` hits are always shown."""
        prompt, completion = self._call(inquiry, hits, parts, reworks)
        _count(inquiry.meter, prompt, completion)
        sources = "\n".join(hit.chunk.passage.content for hit in prompt.hits)
        reading = read_reply(completion.text, sources, cut_off=completion.cut_off)
        if completion.refused or reading.declined:
            return Writing(declined=True)
        if not reading.claims:
            raise UnavailableError(
                "The chat model's reply was cut off; raise FOOTNOTE_CHAT_CONTEXT_TOKENS or lower"
                " FOOTNOTE_CHAT_REASONING."
                if completion.cut_off
                else "The chat model's reply was empty or unreadable; check FOOTNOTE_CHAT_MODEL."
            )
        question = wording if reworks else f"{inquiry.question}\n{wording}"
        checked = verify(self._models, inquiry.kb, reading.claims, prompt.hits, question)
        if checked[0].declines and (parts == 1 or all(claim.declines for claim in checked)):
            return Writing(declined=True, is_doubtful=not any(claim.passages for claim in reading.claims))
        if not any(claim.passages or claim.quote for claim in reading.claims):
            attempted = any(attempts_an_answer(claim, prompt.hits, wording) for claim in checked)
            return Writing(declined=not attempted, is_doubtful=True)
        faults = tuple(claim.fault for claim in checked if claim.fault)
        for fault in faults:
            log.info("A claim of the chat model was dropped: %s.", fault)
        if answer := compose(checked, prompt.hits):
            return Writing(_dated(self._in_the_glossarys_words(inquiry, answer), prompt.hits), faults=faults)
        return Writing(pointer=_pointer(checked, prompt.hits), faults=faults)

    def claims(self, inquiry: Inquiry, hits: Sequence[Hit]) -> list[CheckedClaim]:
        """What the model says when shown all of the hits, for a caller that sets the claims out itself."""
        prompt, completion = self._call(inquiry, hits, len(hits), reworks=False)
        _count(inquiry.meter, prompt, completion)
        sources = "\n".join(hit.chunk.passage.content for hit in hits)
        reading = read_reply(completion.text, sources, cut_off=completion.cut_off)
        return verify(self._models, inquiry.kb, reading.claims, hits, inquiry.question)

    def _call(
        self, inquiry: Inquiry, hits: Sequence[Hit], parts: int, reworks: bool
    ) -> tuple[Prompt, Completion]:
        window = self._chat.context_tokens
        for _ in range(SHRINKS + 1):
            prompt = prompts.for_answering(inquiry, hits, window, parts, reworks=reworks)
            try:
                return prompt, self._chat.complete(prompt.messages, prompts.REPLY_SCHEMA, prompt.reply_tokens)
            except ContextError:
                window = (prompt.tokens + prompt.reply_tokens) // 2
        raise ContextError("The chat model's window is too small; lower FOOTNOTE_CHAT_CONTEXT_TOKENS.")

    def _in_the_glossarys_words(self, inquiry: Inquiry, answer: Answer) -> Answer:
        """A chat model reads an entry as Markdown, but an excerpt is a part of the stored chunk."""
        if not (entries := [hit.chunk.id for hit in inquiry.glossary.entries]):
            return answer
        with self._database.read() as connection:
            stored = chunks.live(connection, inquiry.kb.id, entries)
        citations = list(answer.citations)
        for position, citation in enumerate(citations):
            chunk = stored.get(citation.chunk_id)
            if chunk and citation.excerpt not in chunk.passage.content:
                part = Hit(chunk, 0).citation(best_excerpt(chunk.passage.content, citation.excerpt))
                citations[position] = citation.model_copy(update={"excerpt": part.excerpt})
        return replace(answer, citations=citations)


def _count(meter: Meter, prompt: Prompt, completion: Completion) -> None:
    meter.prompt_tokens += completion.prompt_tokens or prompt.tokens
    meter.completion_tokens += completion.completion_tokens or len(completion.text) // 4
    meter.status = "degraded" if completion.cut_off else "healthy"


def _dated(answer: Answer, hits: Sequence[Hit]) -> Answer:
    by_id = {hit.chunk.id: hit.chunk for hit in hits}
    for citation in answer.citations:
        if words := relative_day(citation.excerpt):
            return replace(answer, text=f"{answer.text}\n\n{as_of(by_id[citation.chunk_id], words)}")
    return answer


def _pointer(checked: Sequence[CheckedClaim], hits: Sequence[Hit]) -> tuple[Hit, int] | None:
    found = (
        claim.support[0] for claim in checked if claim.claim.quote and claim.support and not claim.declines
    )
    return next(((hits[sentence.passage - 1], sentence.start) for sentence in found), None)
