"""An index from which the overview's counts, response times and gaps are read without the rows."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("interactions", sa.Column("response_time_ms", sa.Integer()))
    op.execute(
        "UPDATE interactions SET response_time_ms ="
        " (SELECT max(response_time_ms) FROM messages WHERE interaction_id = interactions.id)"
    )
    read = ["id", "response_time_ms", "private", "in_private_channel", "released"]
    op.create_index("ix_interactions_overview", "interactions", ["kb_id", "status", "created_at", *read])
