"""The work of quizzes, flashcards, searches and summaries of threads."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING
from uuid import UUID

from core.answering.overview.requests import summary_request
from core.answering.overview.threads import Post, summarise_thread
from core.errors import FootnoteError, GuidanceError, UnavailableError
from core.jobs import Question, QuizStep
from core.language.text import counted
from core.outcomes import Notice, Outcome
from core.protocols import Retriever
from core.scope import knowledge_base_for
from core.settings import Settings
from core.store import chunks, conversations, jobs, quizzes
from core.store.knowledge_bases import StoredKb
from core.study import (
    USUAL_CARDS,
    Choices,
    Findings,
    QuizOpening,
    QuizQuestion,
    ThreadPost,
    ThreadSummary,
    Wish,
)
from kb.finding import best_sections
from kb.flashcards import Deck
from kb.study.requests import DEFAULT_COUNT
from workers.attempt import Attempt

if TYPE_CHECKING:
    from kb.study.quiz_maker import QuizMaker

LOOK_BACK = 5

_POINTS_BACK = re.compile(
    r"it|them|(?:all (?:of )?)?(?:th(?:is|at|ese|ose)|the (?:above|same))"
    r"(?: (?:one|stuff|topic|subject|section|chapter|lecture|document|doc|file|pdf|notes|summary))?",
    re.IGNORECASE,
)


class Studying:
    def __init__(self, maker: Callable[[], QuizMaker], retriever: Retriever, settings: Settings) -> None:
        self._maker = maker  # called on first use, since many a worker never makes a quiz
        self._retriever = retriever
        self._settings = settings

    def grant(self, attempt: Attempt, kb: StoredKb, wish: Wish) -> Outcome:
        if wish.kind != "search" and _POINTS_BACK.fullmatch(wish.topic):
            wish = wish.model_copy(update={"topic": _spoken_of(attempt, kb)})
        return {"quiz": self._quiz, "cards": self._cards, "search": self._search}[wish.kind](
            attempt, kb, wish
        )

    def _quiz(self, attempt: Attempt, kb: StoredKb, wish: Wish) -> Outcome:
        place, wanted = attempt.job.place, DEFAULT_COUNT if wish.count is None else wish.count
        if place.route == "private" or (place.platform, place.route) == ("slack", "command"):
            raise GuidanceError(
                "A quiz is posted for everyone, in a channel that I am in; to study alone, use /cards TOPIC."
            )
        with attempt.database.read() as connection:
            asked_before = quizzes.recent_questions(connection, kb.id)
        items = self._maker().make(kb, wish.topic, wanted, avoid=asked_before)
        minutes = round(self._settings.limits.conversation_idle.total_seconds() / 60)
        # One transaction, so that a repeated job never starts a second quiz. Its questions wait their turn.
        with attempt.database.write() as connection:
            quiz = quizzes.create(connection, kb.id, attempt.job, items)
            for number in range(1, quiz.count + 1):
                jobs.record(connection, quiz.step(number, attempt.job.asked_at))
            opening = QuizOpening(
                quiz_id=quiz.id, topic=wish.topic, count=quiz.count, wanted=wanted, minutes=minutes
            )
            return attempt.conclude(Notice(study=opening), connection)

    def _cards(self, attempt: Attempt, kb: StoredKb, wish: Wish) -> Outcome:
        deck = Deck(kb, attempt.job.place.user)
        new = deck.new_items(
            attempt.database, self._maker(), wish.topic, USUAL_CARDS if wish.count is None else wish.count
        )
        with attempt.database.write() as connection:
            deck.add_new(connection, new)
            told = (f"I've added {counted(len(new), 'card')} to your deck.",)
            return attempt.conclude(
                Notice(lines=told, study=Choices(choices=(("Review them", "card"),))), connection
            )

    def _search(self, attempt: Attempt, kb: StoredKb, wish: Wish) -> Outcome:
        if not (sections := best_sections(self._retriever, kb, wish.topic)):
            raise GuidanceError("No section has anything on that; try other words, or see /kb list.")
        return attempt.conclude(Notice(study=Findings(sections=tuple(sections))))


def _spoken_of(attempt: Attempt, kb: StoredKb) -> str:
    """What was last summed up in the conversation, or else the document that was last answered from."""
    question = attempt.job.request
    assert isinstance(question, Question)
    if question.attachments:
        raise GuidanceError(
            "I make questions only from the knowledge base; an admin can add this file with /kb upload."
        )
    with attempt.database.read() as connection:
        conversation = conversations.latest(connection, kb.id, attempt.job.place.session_id)
        turns = conversations.recent_turns(connection, conversation.id, LOOK_BACK) if conversation else []
        for turn in reversed(turns):
            cited = chunks.live(connection, kb.id, [chunk_id for chunk_id, _ in turn.sources])
            asked = summary_request(turn.question)
            if cited and asked and asked.subject:
                return asked.subject
            if files := [
                cited[id_].filename for id_, _ in turn.sources if id_ in cited and not cited[id_].taught
            ]:
                return files[0]
    raise GuidanceError("Name a document or a subject, as in “quiz me on lecture 3”.")


def sum_up_thread(attempt: Attempt) -> Outcome:
    place = attempt.job.place
    if not place.thread_id or place.threadless:
        raise GuidanceError("Mention me inside the thread that I should sum up.")
    posts = [Post(post.author, post.text, post.url) for post in attempt.replier.read_thread(place)]
    points = tuple(ThreadPost.model_validate(point) for point in summarise_thread(posts))
    return attempt.conclude(Notice(study=ThreadSummary(points=points)))


def post_quiz_step(attempt: Attempt, settings: Settings) -> Outcome | None:
    """Silent for a question whose source has gone meanwhile."""
    step = attempt.job.request
    assert isinstance(step, QuizStep)
    in_use = _in_use_now(attempt, settings) if step.number is None else []
    with attempt.database.write() as connection:
        if (quiz := quizzes.get(connection, step.quiz_id)) is None:
            return None
        if step.number is None:
            scores = quizzes.end(connection, quiz)
            if quiz.kb_id not in in_use:
                scores = scores.model_copy(update={"to_reread": ()})
            return attempt.conclude(Notice(study=scores), connection)
        if (stored := quizzes.items_of(connection, quiz).get(step.number)) is None:
            return None
        question = QuizQuestion(
            quiz_id=quiz.id,
            number=step.number,
            count=quiz.count,
            question=stored.item.question,
            options=tuple(stored.item.options),
        )
        return attempt.conclude(Notice(study=question), connection)


def _in_use_now(attempt: Attempt, settings: Settings) -> list[UUID]:
    """Since a quiz began, its channel may have been shared or been given another knowledge base."""
    place = attempt.job.place
    try:
        place = place.model_copy(update={"shared": attempt.replier.is_shared(place)})
        return [layer.id for layer in knowledge_base_for(attempt.database, place, settings).layers]
    except UnavailableError:
        raise
    except FootnoteError:
        return []
