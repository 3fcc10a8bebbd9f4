"""Quizzes, flashcards, time zones, weekly posts, helpers' offers, and whom a direct message asks."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("knowledge_bases", sa.Column("time_zone", sa.Text()))
    _create(
        "study_items",
        {
            "id": sa.Uuid(),
            "kb_id": sa.Uuid(),
            "question": sa.Text(),
            "options": sa.JSON(),
            "answer": sa.Text(),
            "chunk_id": sa.Uuid(),
            "source_document": sa.Text(),
            "excerpt": sa.Text(),
            "created_at": _TIME,
        },
        key=["id"],
        owners={"kb_id": "knowledge_bases"},
        indexed=["kb_id", "source_document"],
    )
    _create(
        "quizzes",
        {
            "id": sa.Uuid(),
            "kb_id": sa.Uuid(),
            "place": sa.Text(),
            "session_id": sa.Text(),
            "starter": sa.Text(),
            "count": sa.Integer(),
            "is_open": sa.Boolean(),
            "active_at": _TIME,
        },
        key=["id"],
        owners={"kb_id": "knowledge_bases"},
        indexed=["session_id", "active_at"],
    )
    _create(
        "quiz_items",
        {"quiz_id": sa.Uuid(), "number": sa.Integer(), "item_id": sa.Uuid()},
        key=["quiz_id", "number"],
        owners={"quiz_id": "quizzes", "item_id": "study_items"},
        indexed=["item_id"],
    )
    _create(
        "quiz_answers",
        {
            "quiz_id": sa.Uuid(),
            "number": sa.Integer(),
            "person": sa.Text(),
            "name": sa.Text(),
            "choice": sa.Integer(),
            "is_right": sa.Boolean(),
        },
        key=["quiz_id", "number", "person"],
        owners={"quiz_id": "quizzes"},
        indexed=["person"],
    )
    _create(
        "cards",
        {
            "person": sa.Text(),
            "item_id": sa.Uuid(),
            "schedule": sa.Text(),
            "reviews": sa.Integer(),
            "due_at": _TIME,
        },
        key=["person", "item_id"],
        owners={"item_id": "study_items"},
        indexed=["item_id"],
    )
    _create(
        "weekly_posts",
        {"workspace": sa.Text(), "channel_id": sa.Text(), "person": sa.Text()},
        key=["workspace", "channel_id", "person"],
    )
    _create(
        "offers",
        {
            "id": sa.Uuid(),
            "kb_id": sa.Uuid(),
            "workspace": sa.Text(),
            "private_channel": sa.Text(),
            "helper": sa.Text(),
            "human_answer": sa.Text(),
            "created_at": _TIME,
        },
        key=["id"],
        owners={"kb_id": "knowledge_bases"},
        indexed=["kb_id"],
    )
    _create(
        "direct_choices",
        {"person": sa.Text(), "channel_id": sa.Text()},
        key=["person"],
    )


def _create(
    table: str,
    columns: dict[str, Any],
    key: list[str],
    owners: dict[str, str] | None = None,
    indexed: list[str] | None = None,
) -> None:
    op.create_table(
        table,
        *(sa.Column(name, kind, nullable=False, autoincrement=False) for name, kind in columns.items()),
        *(
            sa.ForeignKeyConstraint([name], [f"{owner}.id"], name=f"fk_{table}_{name}", ondelete="CASCADE")
            for name, owner in (owners or {}).items()
        ),
        sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"),
    )
    for name in indexed or ():
        op.create_index(f"ix_{table}_{name}", table, [name])
