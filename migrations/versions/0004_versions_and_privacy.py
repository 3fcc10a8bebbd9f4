"""Restorable versions, readers' warnings, private channels, and the messages that questions came in."""

import re
from collections.abc import Sequence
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
    """A question's job has an id that ends in that of its message, or of its command.

    It is surely a message's if the thread starts from it, and only then can it be looked up later.
    """
    op.execute(
        """
        INSERT INTO question_messages (interaction_id, message_id, read_at)
        SELECT id, message_id, CASE WHEN message_id = thread_id THEN created_at END FROM (
            SELECT i.id, i.thread_id, i.created_at, (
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
    _follow_new_versions()
    op.execute(
        """
        UPDATE citations SET excerpt = '', section_heading = NULL, chapter_id = '', page = NULL, url = NULL
        WHERE NOT EXISTS (SELECT 1 FROM chunks WHERE chunks.id = citations.chunk_id)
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


def _follow_new_versions() -> None:
    """Point a citation of a replaced version at the passage that has its words now."""
    connection = op.get_bind()
    outdated = """
        FROM citations c
        JOIN messages m ON m.id = c.message_id
        JOIN interactions i ON i.id = m.interaction_id
        JOIN documents d ON d.kb_id = i.kb_id AND d.filename = c.source_document AND d.status = 'indexed'
        WHERE c.excerpt != '' AND NOT EXISTS (SELECT 1 FROM chunks WHERE chunks.id = c.chunk_id)
    """
    cited = f"SELECT c.message_id, c.number, c.section_heading, c.excerpt {outdated} AND d.id = :id"
    stored = "SELECT id, page, section_heading, content FROM chunks WHERE document_id = :id ORDER BY position"
    moved = """
        UPDATE citations SET chunk_id = :id, page = :page, section_heading = :section_heading
        WHERE message_id = :message_id AND number = :number
    """
    for document_id in connection.scalars(sa.text(f"SELECT DISTINCT d.id {outdated}")).all():
        rows = connection.execute(sa.text(stored), {"id": document_id})
        passages = [(row._asdict(), _words(row.content)) for row in rows]
        for citation in connection.execute(sa.text(cited), {"id": document_id}).all():
            # If its heading is gone, it was reworded. The same words in another section say something else.
            section = [each for each in passages if each[0]["section_heading"] == citation.section_heading]
            if holder := _holder(section or passages, _words(citation.excerpt)):
                connection.execute(sa.text(moved), citation._asdict() | holder)


def _holder(passages: Sequence[tuple[dict[str, Any], str]], words: str) -> dict[str, Any] | None:
    """The words may now run over two passages."""
    start = "".join(text for _, text in passages).find(words)
    for passage, text in passages if start >= 0 else ():
        if (start := start - len(text)) < 0:
            return passage
    return None


def _words(text: str) -> str:
    return "".join(f" {word} " for word in re.findall(r"\S+", text))
