"""The tables of the heartbeat's checklist and marks."""

from typing import Any

from sqlalchemy import Column, ColumnElement, Table, Text, func

from bellpull.core.db.tables import Instant, Serial, metadata

checklist = Table(
    "checklist",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("text", Text, nullable=False),
    Column("schedule", Text, nullable=False),
    # It is due at the first occurrence after this: when it was added, or last judged.
    Column("since", Instant, nullable=False),
    sqlite_autoincrement=True,
)

# Holds about two days' worth, since old marks are deleted as new ones are made.
marks = Table(
    "heartbeat_marks",
    metadata,
    Column("key", Text, primary_key=True),
    Column("until", Instant, nullable=False),
)


def unindexed(column: ColumnElement[Any]) -> ColumnElement[Any]:
    """Stop SQLite from using this column's index, which spans all history, so that it uses a time range's."""
    return func.coalesce(column, column)
