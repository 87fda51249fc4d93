"""The audio of voice notes that have yet to leave."""

from alembic import op
from sqlalchemy import BigInteger, Column, ForeignKey, Integer, LargeBinary

revision = "0009"
down_revision = "0008"

SERIAL = BigInteger().with_variant(Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "recordings",
        Column("notice_seq", SERIAL, ForeignKey("notices.seq", ondelete="CASCADE"), primary_key=True),
        Column("starts", Integer, nullable=False),
        Column("doubts", Integer, nullable=False),
        Column("seconds", Integer),
        Column("audio", LargeBinary),
    )
