"""Tokens, keys, the audit trail, leases, settings, the ledger, the outbox, triggers and decisions."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Integer, Text, text

revision = "0001"
down_revision = None

Instant = BigInteger
Serial = BigInteger().with_variant(Integer(), "sqlite")


def _required(kind: Any, names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names.split()]


def _optional(kind: Any, names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names.split()]


def _key(kind: Any, names: str) -> list[Column[Any]]:
    return [Column(name, kind, primary_key=True) for name in names.split()]


def _sparse_index(name: str, table: str, columns: list[str], where: str = "") -> None:
    condition = text(where or f"{columns[0]} IS NOT NULL")
    op.create_index(name, table, columns, sqlite_where=condition, postgresql_where=condition)


def upgrade() -> None:
    _core()
    _notices()
    _triggers()
    _decisions()


def _core() -> None:
    op.create_table("tokens", *_key(Text, "name"), *_required(Text, "role digest"), *_required(Instant, "created_at"))
    op.create_index("tokens_by_digest", "tokens", ["digest"], unique=True)
    op.create_table(
        "keys",
        *_key(Text, "source operation key"),
        *_required(Text, "digest created_id"),
        *_required(Instant, "created_at"),
    )
    op.create_index("keys_by_age", "keys", ["created_at"])
    op.create_table(
        "audit",
        *_key(Serial, "seq"),
        *_required(Instant, "at"),
        *_required(Text, "source role surface operation outcome"),
        *_optional(Text, "arguments created_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("audit_by_age", "audit", ["at"])
    op.create_index("audit_by_source", "audit", ["source", "seq"])
    op.create_table("leases", *_key(Text, "name"), *_required(Text, "holder"), *_required(Instant, "until"))
    op.create_table("documents", *_key(Text, "name"), *_required(Text, "value"))


def _notices() -> None:
    op.create_table(
        "notices",
        *_key(Serial, "seq"),
        *_required(Instant, "created_at"),
        *_required(Integer, "asked_class notice_class"),
        *_required(Boolean, "passes_season gathered"),
        *_required(Text, "source kind fingerprint shape status"),
        *_optional(Instant, "expires_at meant_for passes_snooze until due_at sent_at"),
        *_optional(Text, "session task topic subject reason message_id channel title"),
        *_optional(JSON, "buttons"),
        *_required(Text, "text"),
        sqlite_autoincrement=True,
    )
    _sparse_index("notices_by_turn", "notices", ["status", "notice_class", "seq"], "status = 'queued'")
    _sparse_index("notices_by_source", "notices", ["source", "topic"], "status IN ('queued', 'held')")
    op.create_index("notices_by_fingerprint", "notices", ["fingerprint", "created_at"])
    op.create_index("notices_by_age", "notices", ["created_at", "seq"])
    op.create_index("notices_by_status", "notices", ["status", "seq"])
    op.create_index("notices_by_kind", "notices", ["kind", "seq"])
    _sparse_index("notices_by_session", "notices", ["session", "seq"])
    _sparse_index("notices_by_subject", "notices", ["subject"])
    _sparse_index("notices_by_due", "notices", ["due_at"])
    _sparse_index("notices_by_merge", "notices", ["session", "source", "sent_at"])
    _sparse_index("notices_by_message", "notices", ["message_id"])
    op.create_table(
        "events",
        *_key(Serial, "seq"),
        Column("notice_seq", Serial, ForeignKey("notices.seq", ondelete="CASCADE"), nullable=False),
        *_required(Instant, "at"),
        *_required(Text, "status"),
        *_optional(Instant, "until"),
        *_optional(Text, "reason detail"),
    )
    op.create_index("events_by_notice", "events", ["notice_seq"])
    op.create_table(
        "skips",
        Column("notice_seq", Serial, ForeignKey("notices.seq", ondelete="CASCADE"), primary_key=True),
        *_key(Text, "channel"),
        *_required(Text, "why"),
    )
    op.create_table(
        "messages",
        *_key(Text, "id"),
        *_required(Integer, "notice_class parts_sent"),
        *_required(Boolean, "uncertain preview"),
        *_required(Instant, "tried_at"),
        *_optional(Instant, "closed_at"),
        *_optional(Text, "channel holder title"),
        *_required(Text, "text"),
    )
    op.create_index("messages_by_close", "messages", ["closed_at"])
    op.create_table(
        "deliveries",
        *_key(Text, "channel receipt"),
        Column("message_id", Text, ForeignKey("messages.id", ondelete="CASCADE"), nullable=False),
        *_required(Integer, "part"),
        *_optional(Text, "subject"),
        *_optional(Instant, "amend_at"),
    )
    op.create_index("deliveries_by_message", "deliveries", ["message_id"])
    _sparse_index("deliveries_by_subject", "deliveries", ["subject"])
    _sparse_index("deliveries_to_amend", "deliveries", ["amend_at"])
    op.create_table("amendments", *_key(Text, "subject"), *_required(Text, "text"), *_required(Instant, "at"))


def _triggers() -> None:
    op.create_table(
        "triggers",
        *_key(Serial, "seq"),
        *_required(Integer, "version"),
        *_required(Boolean, "by_agent recurring"),
        *_required(Instant, "created_at"),
        *_optional(Instant, "next_at extra_at due_at last_due ended_at passes_snooze extra_passes_snooze"),
        *_required(Text, "kind state source"),
        *_optional(Text, "schedule"),
        *_required(Text, "text"),
        sqlite_autoincrement=True,
    )
    _sparse_index("triggers_by_due", "triggers", ["due_at", "seq"])
    op.create_index("triggers_by_end", "triggers", ["ended_at", "seq"])
    op.create_index("triggers_by_agent", "triggers", ["by_agent", "ended_at"])
    op.create_table(
        "occurrences",
        Column("trigger_seq", Serial, ForeignKey("triggers.seq", ondelete="CASCADE"), primary_key=True),
        *_key(Instant, "due_at"),
        *_key(Integer, "version"),
        *_required(Instant, "recorded_at"),
        *_optional(Text, "skipped"),
        *_optional(Serial, "notice_seq"),
    )
    op.create_index("occurrences_by_age", "occurrences", ["recorded_at"])
    op.create_table(
        "revisions",
        Column("trigger_seq", Serial, ForeignKey("triggers.seq", ondelete="CASCADE"), primary_key=True),
        *_key(Integer, "version"),
        *_required(Instant, "at"),
        *_required(Text, "state sentence"),
    )
    op.create_table(
        "rules",
        Column("seq", Serial, primary_key=True, autoincrement=False),
        *_optional(Text, "source session kind"),
        *_required(Text, "attention"),
        *_required(Boolean, "in_force"),
    )


def _decisions() -> None:
    op.create_table(
        "decisions",
        *_key(Serial, "seq"),
        *_required(Boolean, "ages automatic carded"),
        *_required(Integer, "failures"),
        *_required(Instant, "created_at expires_at"),
        *_optional(Instant, "due_at decided_at attempted_at verify_until ended_at"),
        *_optional(Boolean, "would_pass"),
        *_required(Text, "kind state source role risk marker summary"),
        *_optional(Text, "target rationale choice note replaced_by"),
        *_required(JSON, "options payload context remarks"),
        *_optional(JSON, "drafted result"),
        sqlite_autoincrement=True,
    )
    op.create_index("decisions_by_state", "decisions", ["state", "expires_at"])
    op.create_index("decisions_by_source", "decisions", ["source", "seq"])
    op.create_index("decisions_by_age", "decisions", ["created_at"])
    _sparse_index("decisions_by_target", "decisions", ["target"])
    _sparse_index("decisions_by_due", "decisions", ["due_at"])
    _sparse_index("decisions_by_attempt", "decisions", ["attempted_at"])
    op.create_table(
        "transitions",
        *_key(Serial, "seq"),
        Column("decision_seq", Serial, ForeignKey("decisions.seq", ondelete="CASCADE"), nullable=False),
        *_required(Instant, "at"),
        *_required(Text, "state sentence"),
    )
    op.create_index("transitions_by_decision", "transitions", ["decision_seq"])
