"""The table of reminders' present occurrences."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table

from bellpull.core.db.tables import Instant, Serial, metadata, sparse_index

# One for each reminder that has rung since it was last snoozed. It is done once its latest notice is acknowledged.
rings = Table(
    "rings",
    metadata,
    Column("trigger_seq", Serial, ForeignKey("triggers.seq", ondelete="CASCADE"), primary_key=True),
    # The first and the latest notice of this occurrence.
    Column("first_seq", Serial, nullable=False),
    Column("notice_seq", Serial, nullable=False),
    Column("rang_at", Instant, nullable=False),
    Column("until_done", Boolean, nullable=False),
    # How often it has rung again, and when it next does.
    Column("repeats", Integer, nullable=False),
    Column("again_at", Instant),
    Index("rings_by_age", "until_done", "rang_at"),
    sparse_index("rings_by_due", "again_at"),
)
