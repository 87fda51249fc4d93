"""Limits how much one source can make bellpull store. Bytes are estimated as they arrive, and counted by day."""

from collections.abc import Callable
from datetime import UTC, datetime

from sqlalchemy import BigInteger, Column, Index, Table, Text, bindparam, delete, func, insert, select, update

from bellpull.core import limits
from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.db.tables import Instant, metadata
from bellpull.core.errors import RateLimited

# A card's text is stored with the decision, with its notice and with the message that carried it.
# Rows of that size also leave much of their pages empty.
COPIES = 5
# The rows and index entries around a text: its record, story, key and message.
RECORD_BYTES = 1500

# Tells the owner that something is wrong.
Alarm = Callable[[Tx, str, datetime], object]

usage = Table(
    "usage",
    metadata,
    Column("source", Text, primary_key=True),
    # Midnight in UTC.
    Column("day", Instant, primary_key=True),
    Column("bytes", BigInteger, nullable=False),
    Index("usage_by_day", "day"),
)

_OF_SOURCE = usage.c.source == bindparam("whose")
_USED = select(func.sum(usage.c.bytes)).where(_OF_SOURCE)
_ADD = update(usage).where(_OF_SOURCE, usage.c.day == bindparam("on")).values(bytes=usage.c.bytes + bindparam("size"))


def cost(text: str) -> int:
    """About the most bytes that a notice, card, reminder or memory with this text takes."""
    return RECORD_BYTES + COPIES * len(text.encode())


def used(tx: Tx, source: str) -> int:
    return int(tx.execute(_USED, {"whose": source}).scalar() or 0)


def refusal() -> RateLimited:
    return RateLimited(
        f"This token has stored {_allowance()}, which is the limit.",
        "The owner has been told, and can allow more. Room also comes back as old records are deleted.",
    )


def charge(tx: Tx, source: str, size: int, now: datetime, alarm: Alarm, before: int) -> None:
    """Add `size` bytes to the `before` that the source had used, and raise the alarm if they fill its allowance."""
    day = now.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    if not tx.execute(_ADD, {"whose": source, "on": day, "size": size}).rowcount:
        tx.execute(insert(usage), {"source": source, "day": day, "bytes": size})
    if before < limits.STORED_BYTES <= before + size:
        text = (
            f"`{source}` has used its {_allowance()} of storage, so whatever it sends is refused. "
            f"If it is stuck in a loop, stop it. To let it go on, run `bellpull token allow '{source}'`."
        )
        alarm(tx, text, now)


def reset(tx: Tx, source: str) -> bool:
    """Start this source's count again. Returns whether it had one."""
    return bool(tx.execute(delete(usage).where(func.lower(usage.c.source) == func.lower(source))).rowcount)


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    return delete_batch(tx, usage.c.day, batch, usage.c.day < before)


def _allowance() -> str:
    return f"{limits.STORED_BYTES / 2**20:,.0f} MB"
