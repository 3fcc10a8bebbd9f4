"""Time zones."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("knowledge_bases", sa.Column("time_zone", sa.Text()))
