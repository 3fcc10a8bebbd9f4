"""Answering a request for a summary, or for what there is to read."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from core.answering.inquiry import Inquiry
from core.answering.overview import choices, contents, requests
from core.answering.overview.lines import SUMMARY_LEAD
from core.answering.overview.names import FORMS, name_of
from core.answering.overview.requests import SummaryRequest, summary_request
from core.answering.overview.summary import Summariser
from core.answering.overview.targets import Part, Target, documents_in, find, parts_in
from core.answers import AnswerResult
from core.errors import GuidanceError
from core.language.lexicon import AUXILIARIES, QUESTION_WORDS, TAUGHT_KINDS
from core.language.text import shorten
from core.models.pool import ModelPool
from core.store import chunks
from core.store.conversations import Turn
from core.store.database import Database
from core.store.knowledge_bases import StoredKb

if TYPE_CHECKING:
    from core.answering.compose.writing import Writer

_LIKEWISE = re.compile(r"^(?:(?:what|how) about|same for|the same for) ")
_FILE = re.compile(r"\S\.(?:pdf|docx?|pptx?|md|txt|ipynb|xlsx|csv|html?|epub|vtt|srt)$")


class Overviews:
    def __init__(
        self,
        database: Database,
        models: ModelPool,
        writer: Writer | None,
        search: Callable[[Inquiry, str], AnswerResult],
    ) -> None:
        """`search` answers an inquiry from what a search for the given words finds."""
        self._database = database
        self._search = search
        self._has_writer = writer is not None
        self._summariser = Summariser(database, models, writer)

    def answer(self, inquiry: Inquiry) -> AnswerResult | None:
        """None for any other question."""
        question = inquiry.question
        if requests.asks_for_documents(question):
            return self._documents(inquiry.kb)
        if requests.asks_about_the_course(question):
            return self._course(inquiry)
        if target := self._followed_up(inquiry):
            return self._summariser.summarise(inquiry, target)
        if (request := summary_request(question)) is None:
            return None
        if not request.subject:
            return self._of_it(inquiry, request)
        with self._database.read() as connection:
            targets = _meant(connection, inquiry.kb, request)
            if targets[1:]:
                return AnswerResult(choices.ask_which(connection, targets), 1)
        if targets:
            return self._summariser.summarise(inquiry, targets[0])
        if requests.asks_for_thread_summary(question):
            raise GuidanceError("I can summarise a thread when you ask me in it, in Slack or Discord.")
        return self._of_a_topic(inquiry, request.subject) if request.is_explicit else None

    def _documents(self, kb: StoredKb) -> AnswerResult | None:
        with self._database.read() as connection:
            answer = contents.list_documents(connection, kb)
        return AnswerResult(answer, 1) if answer else None

    def _course(self, inquiry: Inquiry) -> AnswerResult | None:
        with self._database.read() as connection:
            if answer := contents.list_lectures(connection, inquiry.kb):
                return AnswerResult(answer, 1)
            described = contents.description(connection, inquiry.kb)
        if described:
            return self._summariser.summarise(inquiry, described)
        found = self._search(inquiry, "What topics does the course cover?")
        return found if found.answer else self._documents(inquiry.kb)

    def _followed_up(self, inquiry: Inquiry) -> Target | None:
        """The reply to "which one?", or "and lecture 4?" after a summary."""
        earlier = _last_request(inquiry.history)
        if earlier is None or not (words := _LIKEWISE.sub("", requests.bare(inquiry.question))):
            return None
        request, was_a_choice = earlier
        name = name_of(words, typed=True)
        with self._database.read() as connection:
            offered = _meant(connection, inquiry.kb, request) if was_a_choice else []
            if offered[1:] and (target := choices.chosen(inquiry.question, offered)):
                return target
            is_a_label = name.labels and name.words <= FORMS and len(words.split()) <= 3
            targets = find(connection, inquiry.kb, words) if is_a_label and not _asks(words) else []
        return targets[0] if len(targets) == 1 else None

    def _of_it(self, inquiry: Inquiry, request: SummaryRequest) -> AnswerResult | None:
        """Of what the last answer came from, or of the only document."""
        if not request.is_explicit or inquiry.selected_text:
            return None
        last = next((turn for turn in reversed(inquiry.history) if turn.sources), None)
        with self._database.read() as connection:
            files, sections = parts_in(connection, inquiry.kb)
            cited = chunks.live(connection, inquiry.kb.id, [last.sources[0][0]]) if last else {}
            numbered = _numbered_in(connection, inquiry.kb, last.question) if last else None
        if not (last and cited):
            if len(files) == 1:
                return self._summariser.summarise(inquiry, Target((files[0],)))
            raise GuidanceError(f"Say what to summarise, {_such_as(files)}.")
        is_summary = (last.answer or "").startswith(SUMMARY_LEAD)
        # A chat model can put the last answer more briefly.
        if self._has_writer and not request.names_a_file and (is_summary or not numbered):
            return None
        [chunk] = cited.values()
        around = [
            part
            for part in files + sections
            if part.document_id == chunk.document_id and part.first <= chunk.position <= part.last
        ]
        # A section of one passage has just been quoted.
        inner = (
            [] if request.names_a_file or is_summary else [part for part in around if part.last > part.first]
        )
        return self._summariser.summarise(inquiry, numbered or Target(tuple(inner[-1:] or around[:1])))

    def _of_a_topic(self, inquiry: Inquiry, subject: str) -> AnswerResult:
        """Nothing has that name, but a passage or a row of a schedule may be about it."""
        with self._database.read() as connection:
            files = documents_in(connection, inquiry.kb)
        name = name_of(subject, typed=True)
        kinds = {kind for kind, _ in name.labels} if name.words <= FORMS else set()
        alike = [part for part in files if kinds & _kinds(part)]
        if not (alike or _FILE.search(subject)):
            found = self._search(inquiry, subject)
            if found.answer and kinds & set(TAUGHT_KINDS):
                said = " ".join(
                    [found.answer.text, *(c.section_heading or "" for c in found.answer.citations)]
                )
                found = found if name.labels & name_of(said).labels else AnswerResult(None)
            if found.answer or (found.suggestions and not kinds):
                return found
        raise GuidanceError(
            f"I have no document or section called “{shorten(subject, 80)}”; name one, "
            f"{_such_as(alike or files)}, or ask “what documents do you have?”"
        )


def _meant(connection: Connection, kb: StoredKb, request: SummaryRequest) -> list[Target]:
    """ "What is the midterm about?" and "what does the stipend cover?" stay questions."""
    name = name_of(request.subject, typed=True)
    if request.is_explicit or (any(kind in TAUGHT_KINDS for kind, _ in name.labels) and name.words <= FORMS):
        return find(connection, kb, request.subject)
    if request.asks_what_is_covered and not _FILE.search(request.subject):
        return []
    targets = find(connection, kb, request.subject)
    return [target for target in targets if target.is_exact and not target.parts[0].headings]


def _last_request(history: Sequence[Turn]) -> tuple[SummaryRequest, bool] | None:
    """If the conversation is about summaries: what was asked, and whether that led to "which one?"."""
    latest = None
    for turn in reversed(history):
        request = summary_request(turn.question)
        if request and (turn.answer or "").startswith(choices.WHICH):
            return request, True
        if not (turn.answer or "").startswith(SUMMARY_LEAD):
            break
        latest = latest or request
    return (latest, False) if latest else None


def _asks(words: str) -> bool:
    return bool(re.match(rf"(?:{QUESTION_WORDS}|{AUXILIARIES})\b", words))


def _numbered_in(connection: Connection, kb: StoredKb, question: str) -> Target | None:
    """The document or lecture that a question calls by its number. A single passage is neither."""
    labels = name_of(question, typed=True).labels
    targets = find(connection, kb, " ".join(min(labels))) if len(labels) == 1 else []
    return targets[0] if len(targets) == 1 and targets[0].parts[0].last > targets[0].parts[0].first else None


def _kinds(part: Part) -> set[str]:
    return {kind for text in (part.filename, part.title) for kind, _ in name_of(text).labels}


def _such_as(files: Sequence[Part]) -> str:
    """A lecture by its number, or else the longest document."""
    labels = (
        label
        for part in files
        for text in (part.filename, part.title)
        for label in sorted(name_of(text).labels)
    )
    lecture = next((" ".join(label) for label in labels if label[0] in TAUGHT_KINDS), None)
    longest = max(files, key=lambda part: part.last, default=None)
    return f"such as “summarise {lecture or (longest.filename if longest else 'notes.pdf')}”"
