"""Quizzes that are played in a chat, and what each person answered."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median_high
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from core import clock
from core.jobs import Job, QuizStep
from core.places import Place
from core.schemas import QuizItem
from core.store import study_items
from core.store.database import upsert
from core.store.study_items import StoredItem
from core.store.tables import quiz_answers, quiz_items, quizzes
from core.store.tables import study_items as items
from core.study import Missed, QuizScores

# Of all the questions, so that one lucky press names nobody.
DID_WELL = 0.7
# A question that fewer than this share got right is worth rereading.
WELL_KNOWN = 0.7
MOST_NAMED = 10
MOST_TO_REREAD = 4
REMEMBERED_QUESTIONS = 200

_answer = quiz_answers.c


@dataclass(frozen=True, slots=True)
class Quiz:
    id: UUID
    kb_id: UUID
    place: Place
    session_id: str
    starter: str
    count: int
    is_open: bool

    def step(self, number: int | None, at: datetime) -> Job:
        """The job that posts this question or, for None, the scores. A repeat is the same job."""
        place = self.place.model_copy(update={"message_id": f"quiz:{self.id}:{number or 'end'}"})
        request = QuizStep(quiz_id=self.id, session_id=self.session_id, number=number)
        return Job(place=place, asked_at=at + timedelta(microseconds=number or 0), request=request)


def create(connection: Connection, kb_id: UUID, asked: Job, made: Sequence[QuizItem]) -> Quiz:
    there = {"thread_id": asked.place.reply_thread_id, "token": None, "status_id": None, "note_id": None}
    place = asked.place.model_copy(update=there | {"user_name": ""})
    quiz = Quiz(uuid4(), kb_id, place, asked.thread, place.user, len(made), is_open=True)
    row = {name: getattr(quiz, name) for name in Quiz.__slots__} | {"place": place.model_dump_json()}
    connection.execute(insert(quizzes).values(**row, active_at=clock.now()))
    for number, item in enumerate(made, 1):
        item_id = study_items.add(connection, kb_id, item)
        connection.execute(insert(quiz_items).values(quiz_id=quiz.id, number=number, item_id=item_id))
    return quiz


def get(connection: Connection, quiz_id: UUID) -> Quiz | None:
    row = connection.execute(select(quizzes).filter_by(id=quiz_id)).first()
    return _quiz(row) if row else None


def open_ones(connection: Connection) -> list[tuple[Quiz, datetime]]:
    """Each with the time of its latest answer."""
    return [
        (_quiz(row), row.active_at) for row in connection.execute(select(quizzes).filter_by(is_open=True))
    ]


def any_open_in(connection: Connection, session_id: str) -> bool:
    return bool(
        connection.scalar(select(quizzes.c.id).filter_by(session_id=session_id, is_open=True).limit(1))
    )


def items_of(connection: Connection, quiz: Quiz) -> dict[int, StoredItem]:
    """By number. One whose source has changed is no longer there."""
    rows = connection.execute(select(quiz_items).filter_by(quiz_id=quiz.id)).all()
    live = study_items.live(connection, quiz.kb_id, [row.item_id for row in rows])
    return {row.number: live[row.item_id] for row in rows if row.item_id in live}


def recent_questions(connection: Connection, kb_id: UUID) -> list[str]:
    asked = select(items.c.question).join(quiz_items).where(items.c.kb_id == kb_id)
    return list(connection.scalars(asked.order_by(items.c.created_at.desc()).limit(REMEMBERED_QUESTIONS)))


def answer(
    connection: Connection, quiz: Quiz, number: int, person: str, name: str, choice: int, *, is_right: bool
) -> int | None:
    """Record a person's first choice. If they have made one already, return that."""
    key = {"quiz_id": quiz.id, "number": number, "person": person}
    row = upsert(connection, quiz_answers).values(**key, name=name, choice=choice, is_right=is_right)
    if connection.scalar(row.on_conflict_do_nothing().returning(_answer.choice)) is None:
        earlier: int | None = connection.scalar(select(_answer.choice).filter_by(**key))
        return earlier
    connection.execute(update(quizzes).filter_by(id=quiz.id).values(active_at=clock.now()))
    return None


def tally_of(connection: Connection, quiz: Quiz, person: str) -> tuple[int, int]:
    """How many of their answers are right, and how many they have given."""
    counts = select(func.count().filter(_answer.is_right), func.count()).select_from(quiz_answers)
    right, answered = connection.execute(counts.filter_by(quiz_id=quiz.id, person=person)).one()
    return right, answered


def end(connection: Connection, quiz: Quiz) -> QuizScores:
    connection.execute(update(quizzes).filter_by(id=quiz.id).values(is_open=False))
    rows = connection.execute(select(quiz_answers).filter_by(quiz_id=quiz.id)).all()
    names = {row.person: row.name for row in rows}
    scores = Counter(row.person for row in rows if row.is_right)
    answered, right = Counter(row.number for row in rows), Counter(row.number for row in rows if row.is_right)
    hardest = sorted(answered, key=lambda number: (right[number] / answered[number], number))
    live = items_of(connection, quiz)
    missed = [
        Missed(
            number=number, right=right[number], answered=answered[number], citation=live[number].item.citation
        )
        for number in hardest
        if number in live and right[number] < WELL_KNOWN * answered[number]
    ]
    honours = [
        (names[person], score) for person, score in scores.most_common() if score >= DID_WELL * quiz.count
    ]
    named = tuple(honours[:MOST_NAMED])
    # From the counts, the score of the only one who is not named could be worked out.
    if len(names) - len(named) == 1 and not quiz.place.direct:
        hardest_two = (each.model_copy(update={"right": 0, "answered": 0}) for each in missed[:2])
        return QuizScores(
            count=quiz.count,
            people=len(names),
            honours=named,
            middle=median_high(scores[person] for person in names) if len(named) > 1 else None,
            to_reread=tuple(sorted(hardest_two, key=lambda each: each.number)),
        )
    return QuizScores(
        count=quiz.count,
        people=len(names),
        honours=named,
        right=right.total(),
        answered=answered.total(),
        to_reread=tuple(sorted(missed[:MOST_TO_REREAD], key=lambda each: each.number)),
    )


def delete_before(connection: Connection, time: datetime) -> None:
    connection.execute(delete(quizzes).where(quizzes.c.active_at < time))
    study_items.delete_unused(connection)


def forget(connection: Connection, person: str) -> bool:
    """Their answers go, and the quizzes that they started go on without their name."""
    started = connection.execute(select(quizzes).filter_by(starter=person)).all()
    for quiz in map(_quiz, started):
        nobodys = {"place": quiz.place.model_copy(update={"user_id": ""}).model_dump_json(), "starter": ""}
        connection.execute(update(quizzes).filter_by(id=quiz.id).values(nobodys))
    return connection.execute(delete(quiz_answers).filter_by(person=person)).rowcount > 0 or bool(started)


def _quiz(row: Row[*tuple[Any, ...]]) -> Quiz:
    place = Place.model_validate_json(row.place)
    return Quiz(row.id, row.kb_id, place, row.session_id, row.starter, row._mapping["count"], row.is_open)
