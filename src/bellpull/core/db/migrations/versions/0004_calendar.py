"""The last good copy of each calendar."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "calendar_copies",
        Column("feed", Text, primary_key=True),
        Column("fetched_at", BigInteger, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
