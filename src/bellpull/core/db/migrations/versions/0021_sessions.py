"""Coding agents' sessions, what the owner has allowed them, and when the owner was at the desk."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, Text, text

revision = "0021"
down_revision = "0020"

SERIAL = BigInteger().with_variant(Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "runtime_sessions",
        Column("seq", SERIAL, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("source", "session", "runtime", "project", "state")),
        *(Column(name, Text) for name in ("process", "detail", "needs_you")),
        *(Column(name, BigInteger, nullable=False) for name in ("since", "seen_at")),
        Column("lost", Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("runtime_sessions_by_label", "runtime_sessions", ["source", "session"], unique=True)
    op.create_index("runtime_sessions_by_age", "runtime_sessions", ["seen_at"])
    unended = text("state != 'ended'")
    op.create_index(
        "runtime_sessions_unended", "runtime_sessions", ["seen_at"], sqlite_where=unended, postgresql_where=unended
    )
    op.create_table(
        "allowances",
        Column("decision_seq", SERIAL, ForeignKey("decisions.seq", ondelete="CASCADE"), primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("source", "session", "fingerprint")),
    )
    op.create_index("allowances_by_session", "allowances", ["source", "session", "fingerprint"])
    op.create_table(
        "desk_periods",
        Column("seq", SERIAL, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("source", "session")),
        *(Column(name, BigInteger, nullable=False) for name in ("began", "ended")),
    )
    op.create_index("desk_periods_by_session", "desk_periods", ["source", "session", "ended"])
    op.create_index("desk_periods_by_end", "desk_periods", ["ended"])
