"""Decisions and their history."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, Table, Text, false, select

from bellpull.core.callers import Role
from bellpull.core.db.tables import Instant, Serial, StoredEnum, metadata, sparse_index
from bellpull.decisions.models import Decision, DecisionState, Risk

decisions = Table(
    "decisions",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("state", StoredEnum(DecisionState), nullable=False),
    Column("role", StoredEnum(Role), nullable=False),
    Column("risk", StoredEnum(Risk), nullable=False),
    *(Column(name, Text, nullable=False) for name in ("kind", "source", "summary", "marker")),
    *(Column(name, Text) for name in ("target", "session", "rationale", "choice", "note", "replaced_by")),
    *(Column(name, JSON, nullable=False) for name in ("options", "payload", "context", "remarks")),
    *(Column(name, JSON(none_as_null=True)) for name in ("drafted", "result")),
    *(Column(name, Boolean, nullable=False) for name in ("ages", "automatic", "carded")),
    Column("failure_waits", Boolean, nullable=False, server_default=false()),
    Column("would_pass", Boolean),
    Column("failures", Integer, nullable=False),
    *(Column(name, Instant, nullable=False) for name in ("created_at", "expires_at")),
    *(Column(name, Instant) for name in ("due_at", "decided_at", "attempted_at", "verify_until", "ended_at")),
    Index("decisions_by_state", "state", "expires_at"),
    Index("decisions_by_source", "source", "seq"),
    Index("decisions_by_age", "created_at"),
    sparse_index("decisions_by_target", "target"),
    sparse_index("decisions_by_due", "due_at"),
    sparse_index("decisions_by_attempt", "attempted_at"),
    sqlite_autoincrement=True,
)

transitions = Table(
    "transitions",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("decision_seq", Serial, ForeignKey("decisions.seq", ondelete="CASCADE"), nullable=False),
    Column("at", Instant, nullable=False),
    Column("state", StoredEnum(DecisionState), nullable=False),
    Column("sentence", Text, nullable=False),
    # How the owner reads it, if that differs.
    Column("owner_sentence", Text),
    Index("transitions_by_decision", "decision_seq"),
)

DECISION_ROWS = select(*(decisions.c[name] for name in Decision._fields))
