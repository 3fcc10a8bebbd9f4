"""Each document's own date and its language, and links from gaps to sections."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("documents", sa.Column("written_on", sa.Text()))
    op.add_column("documents", sa.Column("language", sa.Text()))
    op.create_table(
        "links",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("kb_id", sa.Uuid(), nullable=False),
        sa.Column("filename", sa.Text(), nullable=False),
        sa.Column("headings", sa.JSON(), nullable=False),
        sa.Column("landmark", sa.Text(), nullable=False),
        sa.Column("whole_section", sa.Boolean(), nullable=False),
        sa.Column("last_chunk_id", sa.Uuid(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["kb_id"], ["knowledge_bases.id"], name="fk_links_kb_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_links"),
    )
    op.create_index("ix_links_kb_id", "links", ["kb_id"])
    op.create_table(
        "linked_wordings",
        sa.Column("link_id", sa.Uuid(), nullable=False),
        sa.Column("interaction_id", sa.Uuid(), nullable=False),
        sa.Column("kb_id", sa.Uuid(), nullable=False),
        sa.Column("wording", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["link_id"], ["links.id"], name="fk_linked_wordings_link_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("link_id", "interaction_id", name="pk_linked_wordings"),
    )
    op.create_index("ix_linked_wordings_kb_id_wording", "linked_wordings", ["kb_id", "wording"])
