"""Monitors, and the triggers that could not be fired."""

from alembic import op
from sqlalchemy import BigInteger, Column, ForeignKey, Integer, Text

revision = "0011"
down_revision = "0010"

SERIAL = BigInteger().with_variant(Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "monitors",
        Column("trigger_seq", SERIAL, ForeignKey("triggers.seq", ondelete="CASCADE"), primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("source", "name")),
    )
    op.create_index("monitors_by_name", "monitors", ["source", "name"], unique=True)
    op.create_table(
        "trigger_faults",
        Column("trigger_seq", SERIAL, ForeignKey("triggers.seq", ondelete="CASCADE"), primary_key=True),
        *(Column(name, BigInteger, nullable=False) for name in ("since", "retry_at")),
    )
