"""Triggers, their occurrences and their history."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, Table, Text, false, select, text

from bellpull.core.db.tables import Instant, Serial, StoredEnum, metadata, sparse_index
from bellpull.scheduling.triggers.models import SkipReason, Trigger, TriggerState

triggers = Table(
    "triggers",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("state", StoredEnum(TriggerState), nullable=False),
    Column("source", Text, nullable=False),
    Column("by_agent", Boolean, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("text", Text, nullable=False),
    Column("schedule", Text),
    Column("recurring", Boolean, nullable=False),
    Column("next_at", Instant),
    Column("extra_at", Instant),
    Column("due_at", Instant),
    Column("last_due", Instant),
    Column("ended_at", Instant),
    Column("passes_snooze", Instant),
    Column("extra_passes_snooze", Instant),
    Column("details", JSON(none_as_null=True)),
    sparse_index("triggers_by_due", "due_at", "seq"),
    Index("triggers_by_end", "ended_at", "seq"),
    Index("triggers_by_agent", "by_agent", "ended_at"),
    sparse_index("triggers_unscheduled", "ended_at", "kind", "due_at", where="schedule IS NULL"),
    # Finds the series that were made or fired under a clock that was far ahead.
    Index(
        "triggers_in_series",
        "last_due",
        "created_at",
        sqlite_where=text("recurring = 1"),
        postgresql_where=text("recurring"),
    ),
    sqlite_autoincrement=True,
)

# The primary key stops an occurrence from firing twice.
occurrences = Table(
    "occurrences",
    metadata,
    Column("trigger_seq", Serial, ForeignKey("triggers.seq", ondelete="CASCADE"), primary_key=True),
    Column("due_at", Instant, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("recorded_at", Instant, nullable=False),
    Column("skipped", StoredEnum(SkipReason)),
    Column("notice_seq", Serial),
    Column("note", Text),
    Index("occurrences_by_age", "recorded_at"),
)

revisions = Table(
    "revisions",
    metadata,
    Column("trigger_seq", Serial, ForeignKey("triggers.seq", ondelete="CASCADE"), primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("state", StoredEnum(TriggerState), nullable=False),
    Column("sentence", Text, nullable=False),
    Column("is_snooze", Boolean, nullable=False, server_default=false()),
)

# The triggers that could not be fired, and are set aside for a while.
faults = Table(
    "trigger_faults",
    metadata,
    Column("trigger_seq", Serial, ForeignKey("triggers.seq", ondelete="CASCADE"), primary_key=True),
    *(Column(name, Instant, nullable=False) for name in ("since", "retry_at")),
)

TRIGGER_ROWS = select(*(triggers.c[name] for name in Trigger._fields))
IS_LIVE = triggers.c.ended_at.is_(None)
