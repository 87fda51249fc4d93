"""The sessions' table."""

from sqlalchemy import Boolean, Column, Index, Table, Text, literal_column

from bellpull.core.db.tables import Instant, Serial, StoredEnum, metadata, sparse_index
from bellpull.integrations.sessions.models import SessionState

sessions = Table(
    "runtime_sessions",
    metadata,
    Column("seq", Serial, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("source", "session", "runtime", "project")),
    Column("process", Text),
    Column("state", StoredEnum(SessionState), nullable=False),
    Column("since", Instant, nullable=False),
    Column("detail", Text),
    Column("seen_at", Instant, nullable=False),
    Column("lost", Boolean, nullable=False),
    Column("needs_you", Text),
    Index("runtime_sessions_by_label", "source", "session", unique=True),
    Index("runtime_sessions_by_age", "seen_at"),
    sparse_index("runtime_sessions_unended", "seen_at", where="state != 'ended'"),
    sqlite_autoincrement=True,
)

IS_UNENDED = sessions.c.state != literal_column("'ended'")
IS_LIVE = IS_UNENDED & ~sessions.c.lost
