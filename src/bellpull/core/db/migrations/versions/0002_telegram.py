"""The replies that a Telegram bot has yet to send, and the sent ones that can be answered."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Integer, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for table, own in (
        ("telegram_outgoing", [Column("uncertain", Boolean, nullable=False)]),
        (
            "telegram_prompts",
            [Column("receipt", Text, nullable=False), Column("subject", Text, nullable=False), Column("shown", Text)],
        ),
    ):
        op.create_table(
            table,
            Column("seq", BigInteger().with_variant(Integer(), "sqlite"), primary_key=True),
            Column("bot", Text, nullable=False),
            Column("created_at", BigInteger, nullable=False),
            Column("content", JSON, nullable=False),
            *own,
            sqlite_autoincrement=True,
        )
    op.create_index("telegram_prompts_by_receipt", "telegram_prompts", ["bot", "receipt"], unique=True)
    op.create_index("telegram_prompts_by_subject", "telegram_prompts", ["subject"])
