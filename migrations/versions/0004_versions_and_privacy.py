"""Restorable versions, readers' warnings, private channels, and the messages that questions came in."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_TIME = sa.DateTime(timezone=True)
_ERASED = "This answer was erased, because its source has since been changed or removed."


def upgrade() -> None:
    _add_columns()
    _create_tables()
    _note_messages()
    _erase_retracted_text()


def _add_columns() -> None:
    added: dict[str, list[sa.Column[Any]]] = {
        "knowledge_bases": [sa.Column("wider_id", sa.Uuid()), sa.Column("private_channel", sa.Text())],
        "audit_log": [sa.Column("private_channel", sa.Text())],
        "documents": [
            sa.Column("warnings", sa.JSON()),
            sa.Column("reader_version", sa.Integer(), nullable=False, server_default="0"),
            sa.Column("given_name", sa.Text()),
            sa.Column("path", sa.Text()),
            sa.Column("folder", sa.Text()),
            sa.Column("undecided", sa.Boolean(), nullable=False, server_default=sa.false()),
            sa.Column("resembles", sa.Text()),
            sa.Column("replaces", sa.Uuid()),
            sa.Column("stands_in_for", sa.Uuid()),
            sa.Column("source_hash", sa.Text()),
            sa.Column("missing_since", _TIME),
        ],
        "interactions": [
            sa.Column("in_private_channel", sa.Boolean()),
            sa.Column("released", sa.Boolean(), nullable=False, server_default=sa.false()),
        ],
        "installation": [
            sa.Column("trusted_time", _TIME),
            sa.Column("last_reading", _TIME),
            sa.Column("doubted_seconds", sa.Integer()),
        ],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)
    op.create_index("ix_documents_kb_id_given_name", "documents", ["kb_id", "given_name"])


def _create_tables() -> None:
    op.create_table(
        "replaced_versions",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("kb_id", sa.Uuid(), nullable=False),
        sa.Column("filename", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("uploaded_at", _TIME, nullable=False),
        sa.Column("replaced_at", _TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["kb_id"], ["knowledge_bases.id"], name="fk_replaced_versions_kb_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_replaced_versions"),
    )
    op.create_index("ix_replaced_versions_replaced_at", "replaced_versions", ["replaced_at"])
    op.create_index("ix_replaced_versions_kb_id_filename", "replaced_versions", ["kb_id", "filename"])
    op.create_table(
        "question_messages",
        sa.Column("interaction_id", sa.Uuid(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("read_at", _TIME),
        sa.ForeignKeyConstraint(
            ["interaction_id"],
            ["interactions.id"],
            name="fk_question_messages_interaction_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("interaction_id", "message_id", name="pk_question_messages"),
    )
    op.create_index("ix_question_messages_message_id", "question_messages", ["message_id"])


def _note_messages() -> None:
    """A question's job has an id that ends in that of its message."""
    op.execute(
        """
        INSERT INTO question_messages (interaction_id, message_id)
        SELECT id, message_id FROM (
            SELECT i.id, (
                SELECT substr(j.id, length(rtrim(j.id, '0123456789.')) + 1) FROM jobs j
                WHERE j.thread = c.session_id AND j.asker = i.asker AND j.kind = 'question'
                    AND j.state != 'ignored' AND j.created_at <= i.created_at
                ORDER BY j.created_at DESC LIMIT 1
            ) AS message_id
            FROM interactions i JOIN conversations c ON c.id = i.conversation_id
            WHERE i.workspace IS NOT NULL
        ) found WHERE message_id != ''
        """
    )


def _erase_retracted_text() -> None:
    """Removing or replacing a document used to leave its words in the answers that quoted it."""
    op.execute(
        """
        UPDATE citations SET excerpt = ''
        WHERE NOT EXISTS (SELECT 1 FROM chunks WHERE chunks.id = citations.chunk_id) AND NOT EXISTS (
            SELECT 1 FROM messages m
            JOIN interactions i ON i.id = m.interaction_id
            JOIN documents d ON d.kb_id = i.kb_id AND d.filename = citations.source_document
            JOIN chunks c ON c.document_id = d.id
            WHERE m.id = citations.message_id AND d.status = 'indexed'
                AND replace(c.content, citations.excerpt, '') != c.content
        )
        """
    )
    op.execute(
        sa.text(
            """
            UPDATE messages SET content = :erased
            WHERE id IN (SELECT message_id FROM citations WHERE excerpt = '')
                AND interaction_id IN (SELECT id FROM interactions WHERE status = 'answered')
            """
        ).bindparams(erased=_ERASED)
    )
