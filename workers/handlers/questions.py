"""The work of the jobs in a conversation."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

from core import clock
from core.answering.agenda.commands import due_question, is_about_days, names_days, no_such_days
from core.answering.overview.requests import asks_for_thread_summary, summary_request
from core.answering.pipeline import Draft, Pipeline
from core.errors import FootnoteError, GuidanceError, UnavailableError
from core.jobs import Job, Question, Say
from core.outcomes import Notice, Outcome
from core.places import Place
from core.questions import checked_question, points_at_files
from core.schemas import QueryRequest
from core.scope import knowledge_base_for
from core.settings import Settings
from core.store import activity, conversations, failures
from core.store.conversations import Asker
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from core.study import Choices
from workers.attempt import Attempt
from workers.handlers.attached import AttachedFiles, may_do_without_files
from workers.handlers.studying import Studying, sum_up_thread

log = logging.getLogger(__name__)

# A wrong answer that nobody asked for costs more than silence.
UNPROMPTED_CONFIDENCE = 0.8
# By then the asker has moved on, and an answer would only puzzle the thread.
TOO_OLD = timedelta(hours=1)
MODEL_FAILED = "A service that I need for answering is failing; please try again later."


class Answering:
    def __init__(
        self, database: Database, pipeline: Pipeline, studying: Studying, settings: Settings
    ) -> None:
        self._studying = studying
        self._database = database
        self._pipeline = pipeline
        self._settings = settings
        self._files = AttachedFiles(settings.worker_threads, settings.limits.selected_text_chars)

    def answer(self, attempt: Attempt) -> Outcome | None:
        try:
            return self._answer(attempt)
        except GuidanceError as error:
            return None if attempt.job.is_unprompted else attempt.conclude(Notice(lines=(str(error),)))

    def _answer(self, attempt: Attempt) -> Outcome | None:
        question = attempt.job.request
        assert isinstance(question, Question)
        if clock.now() - attempt.job.asked_at > TOO_OLD:
            raise FootnoteError(
                "Sorry, I was away when you asked; please ask again if you still need an answer."
            )
        self._check_rate(attempt.job)
        kb = knowledge_base_for(self._database, attempt.job.place, self._settings)
        text = checked_question(question.text, self._settings.limits)
        if attempt.job.place.route == "command" and not attempt.job.place.thread_id:
            attempt.begin(Notice())

        if question.wish and question.wish.kind == "due":
            text = due_question(question.wish.topic)
        elif question.wish:
            with in_plain_words(attempt.job):
                return self._studying.grant(attempt, kb, question.wish)
        if asks_for_thread_summary(text) or self._means_the_thread(attempt.job.place, kb, question):
            return sum_up_thread(attempt)
        if question.attachments and _means_the_files(text) and not question.unprompted:
            return self._files.sum_up(attempt, question)

        asker = _asker(attempt.job.place, question)
        request = QueryRequest(
            knowledge_base_id=kb.id,
            question=text,
            selected_text=question.selected_text,
            session_id=attempt.job.place.session_id,
        )
        draft = (self._draft_with_files if question.attachments else self._draft)(attempt, question, request)
        if question.wish and not names_days(text) and draft.response.status != "answered":
            raise no_such_days(question.wish.topic)
        if question.unprompted and not _is_confident(draft):
            return None
        # One transaction, so that a repeated job never adds a second exchange to the conversation.
        with self._database.write() as connection:
            is_private = asker.private or asker.in_private_channel
            reply = self._pipeline.store(connection, draft).model_copy(update={"is_private": is_private})
            return attempt.conclude(reply, connection)

    def say(self, attempt: Attempt) -> Outcome:
        place, say = attempt.job.place, attempt.job.request
        assert isinstance(say, Say)
        if say.reset:
            kb = knowledge_base_for(self._database, place, self._settings)
            with self._database.write() as connection:
                conversations.end(connection, kb.id, place.session_id)
        choices = Choices(choices=say.choices) if say.choices else None
        return attempt.conclude(Notice(lines=tuple(say.text.split("\n")), study=choices))

    def _means_the_thread(self, place: Place, kb: StoredKb, question: Question) -> bool:
        """A bare "tl;dr" is about the bot's last answer, or else about what people have said."""
        asked = summary_request(question.text)
        is_bare = (
            asked
            and asked.is_explicit
            and not (asked.subject or question.selected_text or question.attachments)
        )
        if not (is_bare and place.thread_id and place.route == "thread" and not place.token):
            return False
        with self._database.read() as connection:
            return conversations.latest(connection, kb.id, place.session_id) is None

    def _draft(self, attempt: Attempt, question: Question, request: QueryRequest) -> Draft:
        asker = _asker(attempt.job.place, question)
        try:
            with in_plain_words(attempt.job):
                return self._pipeline.draft(request, asker)
        except Exception as error:
            # A job that waits for a service is tried again, and has not failed yet.
            if not (isinstance(error, UnavailableError | GuidanceError) or question.unprompted):
                failures.record(self._database, request, asker, self._settings.limits)
            raise

    def _draft_with_files(self, attempt: Attempt, question: Question, request: QueryRequest) -> Draft:
        """A GIF or a meme must not cost a whole question its answer."""

        def by_words_alone() -> Draft | None:
            draft = (
                self._draft(attempt, question, request) if may_do_without_files(request.question) else None
            )
            return replace(draft, hints=(*draft.hints, "unread")) if draft and _is_confident(draft) else None

        if is_about_days(request.question) and (draft := by_words_alone()):
            return draft
        try:
            attached = self._files.read(attempt, question)
        except GuidanceError:
            if draft := by_words_alone():
                return draft
            raise
        about = "\n".join(filter(None, (question.selected_text, attached.text)))
        draft = self._draft(attempt, question, request.model_copy(update={"selected_text": about}))
        if draft.response.status != "answered" and (plain := by_words_alone()):
            return plain
        return replace(draft, hints=(*draft.hints, "partial")) if attached.is_partial else draft

    def _check_rate(self, job: Job) -> None:
        with self._database.read() as connection:
            by_user, by_workspace = activity.minute_before(connection, job)
        if by_user > self._settings.limits.user_requests_per_minute:
            raise FootnoteError("You're asking faster than I can keep up with; please try again in a minute.")
        if by_workspace > self._settings.limits.workspace_requests_per_minute:
            raise FootnoteError("I'm getting a great many questions here; please try again in a minute.")


@contextmanager
def in_plain_words(job: Job) -> Iterator[None]:
    """Why a model failed is for the operator, who can mend it and whose variables and hosts it names."""
    try:
        yield
    except (UnavailableError, GuidanceError):
        raise
    except FootnoteError as error:
        log.error("Job %s failed: %s", job.id, error)
        raise FootnoteError(MODEL_FAILED) from error


def _is_confident(draft: Draft) -> bool:
    return draft.response.status == "answered" and draft.response.confidence_score >= UNPROMPTED_CONFIDENCE


def _means_the_files(text: str) -> bool:
    asked = summary_request(text)
    return bool(asked and asked.is_explicit and (not asked.subject or points_at_files(asked.subject)))


def _asker(place: Place, question: Question) -> Asker:
    is_command = place.token is not None
    # A command has no message, but a public one's thread starts at the bot's echo of it.
    own_id = place.message_id if not is_command else place.thread_id if place.route == "thread" else None
    return Asker(
        place.user,
        place.workspace,
        place.is_private or place.direct or place.private_thread,
        place.channel_id,
        place.reply_thread_id,
        place.private_channel,
        tuple(filter(None, (own_id, question.source_id))),
    )
