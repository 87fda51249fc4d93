"""Turns, and what reports, jobs and conditions add to notices and triggers."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Integer, Text, false, text

revision = "0003"
down_revision = "0002"

SERIAL = BigInteger().with_variant(Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("notices", Column("passes_quiet", Boolean, nullable=False, server_default=false()))
    op.add_column("notices", Column("refs", JSON))
    op.add_column("triggers", Column("details", JSON))
    op.add_column("occurrences", Column("note", Text))
    op.create_table(
        "turns",
        Column("seq", SERIAL, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("state", "role", "purpose", "source", "text")),
        *(Column(name, Text) for name in ("failure", "subject", "target", "conversation", "holder", "reply")),
        *(Column(name, Text) for name in ("account", "digest", "budget")),
        Column("details", JSON, nullable=False),
        Column("passes_quiet", Boolean, nullable=False),
        *(Column(name, Integer, nullable=False) for name in ("attempt", "starts")),
        *(Column(name, BigInteger, nullable=False) for name in ("created_at", "due_at")),
        *(Column(name, BigInteger) for name in ("expires_at", "deadline", "asked_at", "ended_at")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "turn_effects",
        Column("seq", SERIAL, primary_key=True),
        Column("turn_seq", SERIAL, ForeignKey("turns.seq", ondelete="CASCADE"), nullable=False),
        Column("operation", Text, nullable=False),
        Column("applied", Boolean, nullable=False),
        Column("sentence", Text, nullable=False),
        Column("created_id", Text),
    )
    op.create_index("turns_by_state", "turns", ["state", "purpose", "due_at"])
    op.create_index("effects_by_turn", "turn_effects", ["turn_seq"])
    for name, table, columns, condition in (
        ("notices_by_report", "notices", ["sent_at"], "shape IN ('report', 'output')"),
        ("turns_by_subject", "turns", ["subject", "seq"], ""),
        ("turns_by_conversation", "turns", ["conversation", "seq"], ""),
        ("turns_by_digest", "turns", ["digest"], ""),
        ("turns_by_asking", "turns", ["asked_at"], ""),
        ("turns_by_end", "turns", ["ended_at"], ""),
        ("effects_by_creation", "turn_effects", ["created_id"], ""),
    ):
        where = text(condition or f"{columns[0]} IS NOT NULL")
        op.create_index(name, table, columns, sqlite_where=where, postgresql_where=where)
