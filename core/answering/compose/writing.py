"""Answering with a chat model, which is checked and not believed."""

import logging
from dataclasses import replace

from core.answering.compose.assembly import compose
from core.answering.compose.prompt import REPLY_SCHEMA, Prompt, build_prompt
from core.answering.interface import Answer, Answerer, Evidence, Inquiry
from core.answering.understand.parts import answer_parts
from core.answering.verify import attempts_an_answer, verify
from core.answering.verify.claims import read_reply
from core.errors import FootnoteError, UnavailableError
from core.models.chat import ChatModel, Completion, ContextError
from core.models.shelf import Shelf

log = logging.getLogger(__name__)

# How often a prompt is halved for a server whose window is smaller than the setting says.
SHRINKS = 3


class Writer:
    def __init__(self, chat: ChatModel, shelf: Shelf, fallback: Answerer) -> None:
        self._shelf = shelf
        self._chat = chat
        self._fallback = fallback

    def answer(self, inquiry: Inquiry, evidence: Evidence) -> Answer | None:
        if inquiry.quote_only or evidence.taught:
            return self._quote(inquiry, evidence)
        try:
            return self._write(inquiry, evidence)
        except UnavailableError as error:
            log.warning("%s Quoting the sources instead.", error)
            inquiry.meter.status = "degraded" if inquiry.meter.status else "down"
            quoted = self._quote(inquiry, evidence)
            if quoted is None:
                # A failure is never "unknown", and the asker should hear of it now rather than wait.
                raise FootnoteError(str(error)) from error
            return replace(quoted, degraded=True)

    def _write(self, inquiry: Inquiry, evidence: Evidence) -> Answer | None:
        prompt, completion = self._call(inquiry, evidence)
        meter = inquiry.meter
        meter.prompt_tokens += completion.prompt_tokens or prompt.tokens
        meter.completion_tokens += completion.completion_tokens or len(completion.text) // 4
        meter.status = "degraded" if completion.cut_off else "healthy"

        sources = "\n".join(hit.chunk.passage.content for hit in prompt.hits)
        reading = read_reply(completion.text, sources, cut_off=completion.cut_off)
        if completion.refused or reading.declined:
            return None
        if not reading.claims:
            raise UnavailableError(
                "The chat model's reply was cut off; raise FOOTNOTE_CHAT_CONTEXT_TOKENS."
                if completion.cut_off
                else "The chat model's reply was empty or unreadable; check FOOTNOTE_CHAT_MODEL."
            )
        question = evidence.query if evidence.reworks else f"{inquiry.question}\n{evidence.query}"
        checked = verify(self._shelf, inquiry.kb, reading.claims, prompt.hits, question)
        if checked[0].declines and (not evidence.parts or all(claim.declines for claim in checked)):
            return None
        if not any(claim.passages or claim.quote for claim in reading.claims):
            attempted = any(attempts_an_answer(claim, prompt.hits, evidence.query) for claim in checked)
            return self._quote(inquiry, evidence) if attempted else None
        for claim in checked:
            if claim.fault:
                log.info("A claim of the chat model was dropped: %s.", claim.fault)
        return compose(checked, prompt.hits) or self._quote(inquiry, evidence)

    def _call(self, inquiry: Inquiry, evidence: Evidence) -> tuple[Prompt, Completion]:
        window = self._chat.context_tokens
        for _ in range(SHRINKS + 1):
            prompt = build_prompt(inquiry, evidence, window)
            try:
                return prompt, self._chat.complete(prompt.messages, REPLY_SCHEMA, prompt.reply_tokens)
            except ContextError:
                window = (prompt.tokens + prompt.reply_tokens) // 2
        raise ContextError("The chat model's window is too small; lower FOOTNOTE_CHAT_CONTEXT_TOKENS.")

    def _quote(self, inquiry: Inquiry, evidence: Evidence) -> Answer | None:
        if evidence.reworks:
            inquiry = replace(inquiry, question=evidence.query)
        return answer_parts(self._fallback, inquiry, evidence)
