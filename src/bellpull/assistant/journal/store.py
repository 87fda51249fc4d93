"""Reads and writes the journal's entries, and keeps their copies in memory."""

import json
from datetime import date, datetime
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, insert, select, update

from bellpull.assistant.journal.days import format_day
from bellpull.assistant.journal.tables import entries
from bellpull.assistant.memory import store as memory
from bellpull.core.db.database import Tx
from bellpull.core.ids import number_of

TAGS = ("reflections",)
# The sources of the two copies. The second is also that of the turn which writes a note.
OWNER, AGENT = "owner@journal", "agent@journal"


class JournalEntry(NamedTuple):
    seq: int
    day: date
    text: str
    reading: str | None
    created_at: datetime
    edited_at: datetime | None = None
    note: str | None = None
    # Why the last attempt at a note failed, as a clause.
    note_failure: str | None = None

    @property
    def id(self) -> str:
        return f"e{self.seq}"

    @property
    def version(self) -> str:
        """A hash of what the owner wrote. The agent's note does not change it."""
        return sha256(json.dumps([self.day.isoformat(), self.text, self.reading]).encode()).hexdigest()[:8]


_ROWS = select(*(entries.c[name] for name in JournalEntry._fields)).order_by(entries.c.day.desc(), entries.c.seq.desc())


def newest(tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None) -> list[JournalEntry]:
    return [JournalEntry._make(row) for row in tx.execute(_ROWS.where(*conditions).limit(limit))]


def get(tx: Tx, public_id: str) -> JournalEntry | None:
    return next(iter(newest(tx, entries.c.seq == (number_of(public_id, "e") or 0))), None)


def add(tx: Tx, day: date, text: str, reading: str | None, now: datetime) -> JournalEntry:
    row = {"day": day, "text": text, "reading": reading, "created_at": now}
    seq = tx.execute(insert(entries).returning(entries.c.seq), row).scalar_one()
    entry = JournalEntry(seq, day, text, reading, now)
    _copy_to_memory(tx, entry, now)
    return entry


def change(tx: Tx, entry: JournalEntry, now: datetime, **fields: Any) -> JournalEntry:
    tx.execute(update(entries).where(entries.c.seq == entry.seq), fields)
    entry = entry._replace(**fields)
    _copy_to_memory(tx, entry, now)
    return entry


def remove(tx: Tx, entry: JournalEntry, now: datetime) -> None:
    tx.execute(delete(entries).where(entries.c.seq == entry.seq))
    _set_memories(tx, entry, None, None, now)


def _copy_to_memory(tx: Tx, entry: JournalEntry, now: datetime) -> None:
    about = format_day(entry.day) + (f", after reading {entry.reading}" if entry.reading else "")
    note = entry.note and f"The agent's note on the journal of {about}:\n{entry.note}"
    _set_memories(tx, entry, f"The owner's journal, {about}:\n{entry.text}", note, now)


def _set_memories(tx: Tx, entry: JournalEntry, text: str | None, note: str | None, now: datetime) -> None:
    memory.mirror(tx, f"the journal entry {entry.id}", text, TAGS, OWNER, now)
    memory.mirror(tx, f"the note on {entry.id}", note, TAGS, AGENT, now)
