"""The page's sign-in links and sessions, and the record of snoozes and seasons."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, Text

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "sign_ins",
        Column("digest", Text, primary_key=True),
        Column("is_link", Boolean, nullable=False),
        Column("created_at", BigInteger, nullable=False),
    )
    op.create_table(
        "rests",
        Column("seq", BigInteger().with_variant(Integer(), "sqlite"), primary_key=True),
        Column("kind", Text, nullable=False),
        Column("began", BigInteger, nullable=False),
        Column("ended", BigInteger),
    )
    op.create_index("rests_by_end", "rests", ["ended"])
