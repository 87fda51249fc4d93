"""The buttons that have had their effect."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, Text

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.create_table(
        "used_buttons",
        Column("seq", BigInteger().with_variant(Integer(), "sqlite"), primary_key=True),
        Column("bot", Text, nullable=False),
        Column("receipt", Text, nullable=False),
        Column("button", Text, nullable=False),
        Column("created_at", BigInteger, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("used_buttons_by_receipt", "used_buttons", ["bot", "receipt", "button"], unique=True)
    op.create_index("used_buttons_by_age", "used_buttons", ["created_at"])
