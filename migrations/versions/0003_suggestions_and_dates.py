"""Each document's own date and its language."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("documents", sa.Column("written_on", sa.Text()))
    op.add_column("documents", sa.Column("language", sa.Text()))
