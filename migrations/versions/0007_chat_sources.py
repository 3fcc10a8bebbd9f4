"""The channels and messages that are followed, and whose words their documents hold."""

import sqlalchemy as sa
from alembic import op

from core.store.columns import UtcTime

revision = "0007"
down_revision = "0006"


def _of_source(table: str) -> list[sa.schema.SchemaItem]:
    return [
        sa.Column("source_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name=f"fk_{table}_source_id", ondelete="CASCADE"
        ),
    ]


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text(), nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "followed_chats",
        *_of_source("followed_chats"),
        *_texts("workspace", "channel_id", "what", "message_id", "thread_id"),
        sa.Column("is_private", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("source_id", name="pk_followed_chats"),
    )
    op.create_index("ix_followed_chats_workspace_channel_id", "followed_chats", ["workspace", "channel_id"])
    op.create_table(
        "chat_posts",
        *_of_source("chat_posts"),
        *_texts("id", "part", "name", "url", "author", "asker"),
        sa.Column("version", sa.Text()),
        sa.PrimaryKeyConstraint("source_id", "id", name="pk_chat_posts"),
    )
    op.create_table(
        "forgotten_authors",
        *_texts("person_hash"),
        sa.Column("forgotten_at", UtcTime(), nullable=False),
        sa.PrimaryKeyConstraint("person_hash", name="pk_forgotten_authors"),
    )
