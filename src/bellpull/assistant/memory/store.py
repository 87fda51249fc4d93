"""Writes memories. Each change joins Hindsight's backlog in the same commit, so a server added later gets them all."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, insert, select, update

from bellpull.assistant.memory import terms
from bellpull.assistant.memory.tables import backlog, memories
from bellpull.core.db.database import Tx

# The hint that the backlog has changed.
MEMORY = "memory"


def find(tx: Tx, condition: ColumnElement[bool]) -> Row[Any] | None:
    return tx.execute(select(memories).where(condition)).first()


def add(tx: Tx, text: str, tags: Sequence[str], source: str, now: datetime, origin: str | None = None) -> int:
    document = f"bellpull-{secrets.token_hex(12)}"
    row = _content(text, tags) | {"source": source, "created_at": now, "origin": origin, "document": document}
    queue_for_sync(tx, document)
    seq: int = tx.execute(insert(memories).returning(memories.c.seq), row | {"offered": False}).scalar_one()
    return seq


def remove(tx: Tx, memory: Row[Any]) -> None:
    tx.execute(delete(memories).where(memories.c.seq == memory.seq))
    if memory.offered:
        queue_for_sync(tx, memory.document)
    else:
        tx.execute(delete(backlog).where(backlog.c.document == memory.document))


def mirror(tx: Tx, origin: str, text: str | None, tags: Sequence[str], source: str, now: datetime) -> None:
    """Create, update or, if `text` is None, remove the memory that is the copy of `origin`."""
    copy = find(tx, memories.c.origin == origin)
    if copy is None:
        if text is not None:
            add(tx, text, tags, source, now, origin)
    elif text is None:
        remove(tx, copy)
    elif text != copy.text:
        tx.execute(update(memories).where(memories.c.seq == copy.seq), _content(text, tags))
        queue_for_sync(tx, copy.document)


def queue_for_sync(tx: Tx, document: str) -> None:
    """Put a document at the end of the backlog. Its new number keeps an attempt in flight from clearing it."""
    tx.execute(delete(backlog).where(backlog.c.document == document))
    tx.execute(insert(backlog), {"document": document})
    tx.hint(MEMORY)


def _content(text: str, tags: Sequence[str]) -> dict[str, Any]:
    return {"text": text, "tags": list(tags), "terms": terms.of_memory(text, tags)}
