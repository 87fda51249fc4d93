"""Messages that are claimed together, and sent one after another."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0027"
down_revision = "0026"


def upgrade() -> None:
    op.add_column("messages", Column("stage", Text))
