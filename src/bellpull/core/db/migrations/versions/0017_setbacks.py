"""The notices on which a channel has failed."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, Text

revision = "0017"
down_revision = "0016"

SERIAL = BigInteger().with_variant(Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "setbacks",
        Column("notice_seq", SERIAL, ForeignKey("notices.seq", ondelete="CASCADE"), primary_key=True),
        Column("channel", Text, primary_key=True),
        *(Column(name, Integer, nullable=False) for name in ("failures", "batch")),
        *(Column(name, BigInteger, nullable=False) for name in ("first_at", "narrowed_at")),
        *(Column(name, Boolean, nullable=False) for name in ("in_doubt", "overtaken", "aside")),
    )
