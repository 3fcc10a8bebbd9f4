"""Misses: the questions that were unknown, or whose answer was voted down."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Connection,
    Subquery,
    case,
    desc,
    false,
    func,
    select,
    union_all,
)

from core.store.privacy import Viewer, asked_in, is_readable
from core.store.tables import (
    gap_entries,
    interactions,
    messages,
    votes,
)

# Bounds the work of a report. It is the latest questions that count.
MOST_QUESTIONS = 5000
_entry = gap_entries.c
# An answer counts as voted down when at least half of its votes are.
_VOTED_DOWN = (
    select(votes.c.interaction_id)
    .group_by(votes.c.interaction_id)
    .having(func.sum(case((votes.c.helpful, 1), else_=-1)) <= 0)
)


@dataclass(frozen=True, slots=True)
class Miss:
    """A question that is unknown, or whose answer was voted down."""

    interaction_id: UUID
    question: str
    status: str
    asked_at: datetime
    gap_id: UUID | None  # None until it is grouped
    checked_revision: int
    is_readable: bool


def misses_in(
    connection: Connection, kb_id: UUID, viewer: Viewer, *conditions: ColumnElement[bool]
) -> list[Miss]:
    asked = interactions.c
    checked = func.coalesce(_entry.checked_revision, asked.revision).label("checked")
    columns = [asked.id, asked.standalone, asked.status, checked, is_readable(viewer).label("is_readable")]
    miss = latest_misses(columns, asked_in(kb_id, viewer), *conditions).c
    rows = connection.execute(
        select(
            miss.id,
            question_of(miss.id, miss.standalone),
            miss.status,
            miss.created_at,
            miss.gap_id,
            miss.checked,
            miss.is_readable,
        ).order_by(miss.created_at)
    )
    return [Miss(*row) for row in rows]


def by_gap(misses: Iterable[Miss]) -> dict[UUID, list[Miss]]:
    groups = defaultdict(list)
    for miss in misses:
        if miss.gap_id:
            groups[miss.gap_id].append(miss)
    return groups


def latest_misses(
    columns: Sequence[ColumnElement[Any]], scope: ColumnElement[bool], *conditions: ColumnElement[bool]
) -> Subquery:
    """With `created_at` and `gap_id` besides."""
    asked = interactions.c
    found = (
        select(asked.created_at, _entry.gap_id, *columns)
        .outerjoin_from(interactions, gap_entries, _entry.interaction_id == asked.id)
        .where(*conditions)
    )
    # Inside a function, or SQLite would go through the many answers instead of the few that were voted down.
    is_answer = func.coalesce(scope & (asked.status == "answered"), false())
    # Apart, each kind is found by an index. With OR, every interaction would be read.
    both = union_all(
        found.where(scope, asked.status == "unknown"), found.where(asked.id.in_(_VOTED_DOWN), is_answer)
    )
    return both.order_by(desc("created_at")).limit(MOST_QUESTIONS).subquery()


def question_of(interaction_id: ColumnElement[UUID], standalone: ColumnElement[str]) -> ColumnElement[str]:
    typed = select(messages.c.content).where(
        messages.c.interaction_id == interaction_id, messages.c.role == "user"
    )
    return func.coalesce(standalone, typed.scalar_subquery()).label("question")


def is_a_miss() -> ColumnElement[bool]:
    asked = interactions.c
    return (asked.status == "unknown") | ((asked.status == "answered") & asked.id.in_(_VOTED_DOWN))


def is_unsettled() -> ColumnElement[bool]:
    return _entry.state.is_(None) | (_entry.state == "open")
