"""Finds a token's monitors by name. The rest of a monitor is stored in its trigger."""

from sqlalchemy import Column, ForeignKey, Index, Table, Text

from bellpull.core.db.tables import Serial, metadata

monitors = Table(
    "monitors",
    metadata,
    Column("trigger_seq", Serial, ForeignKey("triggers.seq", ondelete="CASCADE"), primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("source", "name")),
    Index("monitors_by_name", "source", "name", unique=True),
)
