"""The work of the jobs in a conversation."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from core import clock
from core.answering.pipeline import Pipeline
from core.errors import FootnoteError, UnavailableError
from core.jobs import Job, Notice, Outcome, Place, Question, Say
from core.questions import checked_question
from core.schemas import QueryRequest
from core.scope import knowledge_base_for
from core.settings import Settings
from core.store import activity, conversations, failures
from core.store.conversations import Asker
from core.store.database import Database
from workers.attempt import Attempt

log = logging.getLogger(__name__)

# A wrong answer that nobody asked for costs more than silence.
UNPROMPTED_CONFIDENCE = 0.8
# By then the asker has moved on, and an answer would only puzzle the thread.
TOO_OLD = timedelta(hours=1)
MODEL_FAILED = "A service that I need for answering is failing; please try again later."


class Answering:
    def __init__(self, database: Database, pipeline: Pipeline, settings: Settings) -> None:
        self._database = database
        self._pipeline = pipeline
        self._settings = settings

    def answer(self, attempt: Attempt) -> Outcome | None:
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

        place = attempt.job.place
        asker = _asker(place, question)
        request = QueryRequest(
            knowledge_base_id=kb.id,
            question=text,
            selected_text=question.selected_text,
            session_id=place.session_id,
        )
        try:
            with in_plain_words(attempt.job):
                draft = self._pipeline.draft(request, asker)
        except Exception as error:
            # A job that waits for a service is tried again, and has not failed yet.
            if not (isinstance(error, UnavailableError) or question.unprompted):
                failures.record(self._database, request, asker, self._settings.limits)
            raise
        confident = (
            draft.response.status == "answered" and draft.response.confidence_score >= UNPROMPTED_CONFIDENCE
        )
        if question.unprompted and not confident:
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
        return attempt.conclude(Notice(lines=tuple(say.text.split("\n"))))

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
    except UnavailableError:
        raise
    except FootnoteError as error:
        log.error("Job %s failed: %s", job.id, error)
        raise FootnoteError(MODEL_FAILED) from error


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
