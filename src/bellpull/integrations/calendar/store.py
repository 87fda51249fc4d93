"""The last good copy of each calendar, which outlives a restart."""

import hashlib
from collections.abc import Collection
from datetime import datetime

from sqlalchemy import delete, insert, select

from bellpull.core.db.database import Tx
from bellpull.integrations.calendar.tables import calendar_copies


def _digest(address: str) -> str:
    return hashlib.sha256(address.encode(errors="surrogateescape")).hexdigest()


def save(tx: Tx, address: str, content: bytes, now: datetime) -> None:
    feed = _digest(address)
    tx.execute(delete(calendar_copies).where(calendar_copies.c.feed == feed))
    tx.execute(insert(calendar_copies), {"feed": feed, "fetched_at": now, "content": content})


def load(tx: Tx, address: str) -> tuple[bytes, datetime] | None:
    row = tx.execute(select(calendar_copies).where(calendar_copies.c.feed == _digest(address))).first()
    return (row.content, row.fetched_at) if row else None


def delete_unused(addresses: Collection[str], tx: Tx, before: datetime, _batch: int) -> int:
    """The copy of a calendar that is still configured is kept however old it is."""
    feeds = [_digest(address) for address in addresses]
    unused = calendar_copies.c.feed.not_in(feeds) & (calendar_copies.c.fetched_at < before)
    return tx.execute(delete(calendar_copies).where(unused)).rowcount
