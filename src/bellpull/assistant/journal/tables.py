"""The table of journal entries."""

from sqlalchemy import Column, Date, Index, Table, Text

from bellpull.core.db.tables import Instant, Serial, metadata

entries = Table(
    "reflections",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("day", Date, nullable=False),
    Column("text", Text, nullable=False),
    *(Column(name, Text) for name in ("reading", "note", "note_failure")),
    Column("created_at", Instant, nullable=False),
    Column("edited_at", Instant),
    Index("reflections_by_day", "day", "seq"),
    sqlite_autoincrement=True,
)
