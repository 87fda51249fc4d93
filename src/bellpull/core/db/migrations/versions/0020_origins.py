"""Who a message is from, apart from its text. Earlier messages have it at the start of their text."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.add_column("messages", Column("origin", Text))
