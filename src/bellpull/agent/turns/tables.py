"""The tables of turns and of their effects."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, Table, Text, select

from bellpull.agent.turns.models import Turn, TurnFailure, TurnState
from bellpull.core.callers import Role
from bellpull.core.db.tables import Instant, Serial, StoredEnum, metadata, sparse_index

turns = Table(
    "turns",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("state", StoredEnum(TurnState), nullable=False),
    Column("role", StoredEnum(Role), nullable=False),
    Column("failure", StoredEnum(TurnFailure)),
    *(Column(name, Text, nullable=False) for name in ("purpose", "source", "text")),
    *(Column(name, Text) for name in ("subject", "target", "conversation", "holder", "reply", "account")),
    # The hash of its token, and the budget that it was charged to.
    *(Column(name, Text) for name in ("digest", "budget")),
    Column("details", JSON, nullable=False),
    Column("passes_quiet", Boolean, nullable=False),
    *(Column(name, Integer, nullable=False) for name in ("attempt", "starts")),
    *(Column(name, Instant, nullable=False) for name in ("created_at", "due_at")),
    *(Column(name, Instant) for name in ("expires_at", "deadline", "asked_at", "ended_at")),
    Index("turns_by_state", "state", "purpose", "due_at"),
    sparse_index("turns_by_subject", "subject", "seq"),
    sparse_index("turns_by_conversation", "conversation", "seq"),
    sparse_index("turns_by_digest", "digest"),
    sparse_index("turns_by_asking", "asked_at"),
    sparse_index("turns_by_end", "ended_at"),
    sparse_index("turns_to_list", "seq", where="asked_at IS NOT NULL OR state != 'done'"),
    sqlite_autoincrement=True,
)

effects = Table(
    "turn_effects",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("turn_seq", Serial, ForeignKey("turns.seq", ondelete="CASCADE"), nullable=False),
    Column("operation", Text, nullable=False),
    Column("applied", Boolean, nullable=False),
    Column("sentence", Text, nullable=False),
    Column("created_id", Text),
    Index("effects_by_turn", "turn_seq"),
    sparse_index("effects_by_creation", "created_id"),
)

# The ids of what a turn made after reading strangers' words. A memory or a job outlives the turn's own record.
second_hand = Table("second_hand", metadata, Column("id", Text, primary_key=True))

TURN_ROWS = select(*(turns.c[name] for name in Turn._fields))
