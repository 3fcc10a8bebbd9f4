"""Votes, helpers, taught answers, gaps, API keys and the dashboard's sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "dashboard_sessions",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("key_hash", sa.Text(), nullable=False),
        sa.Column("expires_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("token_hash", name="pk_dashboard_sessions"),
    )
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key_hash", sa.Text(), nullable=False),
        sa.Column("kb_id", sa.Uuid()),
        sa.Column("ask_only", sa.Boolean(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["kb_id"], ["knowledge_bases.id"], name="fk_api_keys_kb_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("key_hash", name="uq_api_keys_key_hash"),
    )
    op.create_table(
        "helpers",
        sa.Column("kb_id", sa.Uuid(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("platform_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["kb_id"], ["knowledge_bases.id"], name="fk_helpers_kb_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("kb_id", "workspace", "kind", "platform_id", name="pk_helpers"),
    )
    op.create_table(
        "gap_entries",
        sa.Column("interaction_id", sa.Uuid(), nullable=False),
        sa.Column("gap_id", sa.Uuid(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("checked_revision", sa.Integer(), nullable=False),
        sa.Column("closed_by", sa.Text()),
        sa.Column("changed_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["interaction_id"], ["interactions.id"], name="fk_gap_entries_interaction_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("interaction_id", name="pk_gap_entries"),
    )
    op.create_index("ix_gap_entries_closed_by", "gap_entries", ["closed_by"])
    op.create_index("ix_gap_entries_gap_id", "gap_entries", ["gap_id"])
    op.create_table(
        "taught_answers",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("kb_id", sa.Uuid(), nullable=False),
        sa.Column("document_id", sa.Uuid(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("updated_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name="fk_taught_answers_document_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["kb_id"], ["knowledge_bases.id"], name="fk_taught_answers_kb_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_taught_answers"),
        sa.UniqueConstraint("document_id", name="uq_taught_answers_document_id"),
        sa.UniqueConstraint("kb_id", "number", name="uq_taught_answers_kb_id_number"),
    )
    op.create_table(
        "votes",
        sa.Column("interaction_id", sa.Uuid(), nullable=False),
        sa.Column("voter", sa.Text(), nullable=False),
        sa.Column("helpful", sa.Boolean(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["interaction_id"], ["interactions.id"], name="fk_votes_interaction_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("interaction_id", "voter", name="pk_votes"),
    )
    op.create_index("ix_votes_voter", "votes", ["voter"])
    op.add_column("interactions", sa.Column("channel_id", sa.Text()))
    op.add_column("interactions", sa.Column("thread_id", sa.Text()))
    op.add_column("interactions", sa.Column("standalone", sa.Text()))
    op.add_column("interactions", sa.Column("revision", sa.Integer(), server_default="0", nullable=False))
    op.add_column("interactions", sa.Column("handed_off_at", TIME))
    op.add_column("interactions", sa.Column("handed_off_to", sa.Text()))
    op.create_index("ix_interactions_handed_off_to", "interactions", ["handed_off_to"])
