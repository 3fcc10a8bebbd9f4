"""The version that a source gave each of its documents, who added a source, and its encrypted address.

A migration has no key, so the addresses are encrypted afterwards, by `seal_stored`.
"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("documents", sa.Column("source_version", sa.Text()))
    op.create_table(
        "source_notes",
        sa.Column("source_id", sa.Uuid(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("note", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name="fk_source_notes_source_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("source_id", "subject", name="pk_source_notes"),
    )
    op.add_column("sources", sa.Column("sealed", sa.Text()))
    op.add_column("sources", sa.Column("added_in", sa.Text()))
    op.execute("UPDATE sources SET added_in = 'operator' WHERE trusted")
