"""The heartbeat's checklist and marks."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, Text

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "checklist",
        Column("seq", BigInteger().with_variant(Integer(), "sqlite"), primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("text", "schedule")),
        Column("since", BigInteger, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "heartbeat_marks", Column("key", Text, primary_key=True), Column("until", BigInteger, nullable=False)
    )
