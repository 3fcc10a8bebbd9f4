"""Following the edits and deletions of the chat messages that questions came in."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, func, select, update

from core import clock
from core.jobs import Question, Repeat
from core.language.keywords import keyword, keywords
from core.places import Place
from core.store.tables import (
    chunks,
    citations,
    conversations,
    gap_entries,
    interactions,
    jobs,
    messages,
    question_messages,
    response_cache,
)

_WORD = re.compile(r"(?<![\[\w])\w+")  # but not a citation's marker

_asked, _origin = interactions.c, question_messages.c


def session_of(connection: Connection, place: Place, *, is_thread: bool = False) -> str | None:
    """The conversation that holds the words of the place's message, or is about to. Mostly none."""
    if found := _questions(connection, place, is_thread=is_thread):
        return str(found[0].session_id)
    waiting = select(jobs.c.thread).filter_by(id=place.job_id, kind="question")
    session_id: str | None = connection.scalar(waiting.where(jobs.c.request.is_not(None)))
    return session_id


def messages_of(connection: Connection, interaction_id: UUID) -> dict[str, datetime | None]:
    rows = connection.execute(select(question_messages).filter_by(interaction_id=interaction_id))
    return {row.message_id: row.read_at for row in rows}


def withdraw(
    connection: Connection, place: Place, now_asks: Question | None, *, is_thread: bool = False
) -> list[Repeat]:
    """Erase the words that the place's message had, and return where the bot may have repeated them.

    A question that was only reworded keeps its place, in its new words.
    """
    found = _questions(connection, place, is_thread=is_thread)
    if now_asks and any((row.content, row.selected_text) == _words_of(now_asks) for row in found):
        return []
    repeats = []
    for number, row in enumerate(found):
        is_reworded = now_asks and number == 0 and row.message_count == 1 and _is_still_asked(row, now_asks)
        # Discord lets a thread be renamed only twice in ten minutes.
        new_name = now_asks.text if now_asks and is_reworded and row.read_at == row.created_at else None
        repeats += _repeats(row, new_name)
        _erase_traces(connection, row)
        if now_asks and is_reworded:
            _reword(connection, row, now_asks)
        else:
            _erase(connection, row)
    return list(dict.fromkeys(repeats))


def _questions(connection: Connection, place: Place, *, is_thread: bool) -> Sequence[Row[*tuple[Any, ...]]]:
    """The first to be asked comes first. The later ones are the copies that late answers keep."""
    theirs: ColumnElement[bool] = _asked.id.in_(
        select(_origin.interaction_id).filter_by(message_id=place.message_id)
    )
    if is_thread:
        # By the session, since a private thread's questions don't say where they were asked.
        theirs = conversations.c.session_id == f"{place.platform}:{place.channel_id}:{place.message_id}"
    elif place.platform == "slack":  # Its ids are times, which another channel may have too.
        theirs &= conversations.c.session_id.startswith(f"slack:{place.channel_id}:")
    own = _origin.interaction_id == _asked.id
    return connection.execute(
        select(
            interactions,
            conversations.c.session_id,
            *messages.c["content", "selected_text"],
            select(func.count()).where(own).scalar_subquery().label("message_count"),
            select(_origin.read_at).where(own).limit(1).scalar_subquery().label("read_at"),
        )
        .join_from(interactions, conversations)
        .join(messages, (messages.c.interaction_id == _asked.id) & (messages.c.role == "user"))
        # A direct message in Discord comes from no server, and its id is enough.
        .where(_asked.workspace == place.workspace if place.workspace_id else _asked.private, theirs)
        .order_by(_asked.created_at)
    ).all()


def _words_of(question: Question) -> tuple[str, str | None]:
    return question.text.strip(), question.selected_text or None


def _is_still_asked(row: Row[*tuple[Any, ...]], question: Question) -> bool:
    """People also take a question back by writing "never mind" over it."""
    return "?" in question.text or not set(keywords(question.text)).isdisjoint(keywords(row.content))


def _repeats(row: Row[*tuple[Any, ...]], new_name: str | None) -> list[Repeat]:
    threads = [(row.channel_id, row.thread_id)] if row.thread_id else []
    if row.handed_off_to:
        threads.append(tuple(row.handed_off_to.split(":")[1:3]))
    wordings = tuple(filter(None, (row.content, row.standalone)))
    return [
        Repeat(channel_id=channel_id, thread_id=thread_id, wordings=wordings, new_name=new_name)
        for channel_id, thread_id in threads
    ]


def _erase_traces(connection: Connection, row: Row[*tuple[Any, ...]]) -> None:
    connection.execute(delete(response_cache).filter_by(kb_id=row.kb_id, question=row.content))
    # A follow-up was made to stand alone with this question's words.
    later = update(interactions).filter_by(conversation_id=row.conversation_id)
    connection.execute(later.where(_asked.created_at >= row.created_at).values(standalone=None))


def _reword(connection: Connection, row: Row[*tuple[Any, ...]], question: Question) -> None:
    text, selected = _words_of(question)
    own = update(messages).filter_by(interaction_id=row.id, role="user")
    connection.execute(own.values(content=text, selected_text=selected))
    _take_out_of_answer(connection, row, f"{text} {selected or ''}")
    connection.execute(update(question_messages).filter_by(interaction_id=row.id).values(read_at=clock.now()))
    # Its asker agreed to other words, and it is grouped and checked afresh.
    connection.execute(update(interactions).filter_by(id=row.id).values(released=False, revision=0))
    connection.execute(delete(gap_entries).filter_by(interaction_id=row.id))


def _take_out_of_answer(connection: Connection, row: Row[*tuple[Any, ...]], kept: str) -> None:
    """A chat model's answer may repeat a name that only the question had."""
    its = (messages.c.interaction_id == row.id, messages.c.role == "assistant")
    answer = connection.scalar(select(messages.c.content).where(*its))
    cited = select(chunks.c.content).join(citations, citations.c.chunk_id == chunks.c.id).join(messages)
    sources = " ".join(connection.scalars(cited.where(*its)))
    dropped = set(keywords(row.content)) - set(keywords(f"{kept} {sources}"))
    # A quotation is all the documents' words.
    if row.status == "answered" and answer and not answer.startswith(">") and dropped:
        left = _WORD.sub(lambda word: "…" if keyword(word[0]) in dropped else word[0], answer)
        connection.execute(update(messages).where(*its).values(content=left))


def _erase(connection: Connection, row: Row[*tuple[Any, ...]]) -> None:
    connection.execute(delete(interactions).filter_by(id=row.id))
    this = conversations.c.id == row.conversation_id
    is_empty = ~exists().where(_asked.conversation_id == conversations.c.id)
    connection.execute(delete(conversations).where(this, is_empty))
    connection.execute(
        update(conversations).where(this).values(message_count=conversations.c.message_count - 2)
    )
