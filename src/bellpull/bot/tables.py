"""The replies that bots have yet to send, the sent ones that can be answered, and the buttons that were used.

The tables serve every service, though two are named after the first.
"""

from datetime import datetime

from sqlalchemy import JSON, Boolean, Column, Index, Table, Text

from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.db.tables import Instant, Serial, metadata

# Replies and edits, each removed once it has left.
outgoing = Table(
    "telegram_outgoing",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("bot", Text, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("content", JSON, nullable=False),
    # An earlier attempt may have arrived.
    Column("uncertain", Boolean, nullable=False),
    sqlite_autoincrement=True,
)

# Sent replies that are about a decision: a copy of its card, or the request to confirm it.
prompts = Table(
    "telegram_prompts",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("bot", Text, nullable=False),
    Column("receipt", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("content", JSON, nullable=False),
    # The status line that it shows, or an empty one. Null on a part that has no buttons, and so is never edited.
    Column("shown", Text),
    Index("telegram_prompts_by_receipt", "bot", "receipt", unique=True),
    Index("telegram_prompts_by_subject", "subject"),
    Index("telegram_prompts_by_age", "created_at"),
    sqlite_autoincrement=True,
)

# Each button that has had its effect. Some apps go on showing it, and a tap can be sent again.
used_buttons = Table(
    "used_buttons",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("bot", Text, nullable=False),
    Column("receipt", Text, nullable=False),
    Column("button", Text, nullable=False),
    Column("created_at", Instant, nullable=False),
    Index("used_buttons_by_receipt", "bot", "receipt", "button", unique=True),
    Index("used_buttons_by_age", "created_at"),
    sqlite_autoincrement=True,
)


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    tables = outgoing, prompts, used_buttons
    return max(delete_batch(tx, table.c.seq, batch, table.c.created_at < before) for table in tables)
