"""Replies, unread notices, reminders that are not done, escalation, and rules with an end or a channel."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, Text, text

revision = "0022"
down_revision = "0021"

SERIAL = BigInteger().with_variant(Integer(), "sqlite")
_UNMARKED = (
    "acknowledged_by IS NULL AND shape NOT IN ('ring', 'update') AND NOT (notice_class = 30 AND kind = 'decision') "
    "AND status != 'withdrawn' AND coalesce(reason, '') != 'muted'"
)


def upgrade() -> None:
    # What the owner has been sent so far counts as read.
    op.add_column("notices", Column("acknowledged_by", BigInteger, server_default=text("0")))
    op.execute("UPDATE notices SET acknowledged_by = NULL WHERE status IN ('queued', 'held')")
    op.add_column("notices", Column("wanted_channel", Text))
    op.add_column("messages", Column("escalate_at", BigInteger))
    op.add_column("messages", Column("escalation_tries", Integer, nullable=False, server_default=text("0")))
    with op.batch_alter_table("rules") as rules:
        rules.alter_column("attention", existing_type=Text, nullable=True)
        rules.add_column(Column("channel", Text))
        rules.add_column(Column("since", BigInteger))
        rules.add_column(Column("until", BigInteger))
    op.create_table(
        "acknowledgements",
        Column("seq", SERIAL, primary_key=True),
        Column("at", BigInteger, nullable=False),
        Column("up_to", BigInteger),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "replies",
        Column("seq", SERIAL, primary_key=True),
        *(Column(name, BigInteger, nullable=False) for name in ("notice_seq", "at")),
        *(Column(name, Text, nullable=False) for name in ("source", "text")),
        Column("session", Text),
        *(Column(name, BigInteger) for name in ("turn_seq", "picked_up_at", "check_at")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "rings",
        Column("trigger_seq", SERIAL, ForeignKey("triggers.seq", ondelete="CASCADE"), primary_key=True),
        *(Column(name, SERIAL, nullable=False) for name in ("first_seq", "notice_seq")),
        Column("rang_at", BigInteger, nullable=False),
        Column("until_done", Boolean, nullable=False),
        Column("repeats", Integer, nullable=False),
        Column("again_at", BigInteger),
    )
    op.create_index("notices_by_priority", "notices", ["asked_class", "seq"])
    op.create_index("replies_by_source", "replies", ["source", "seq"])
    op.create_index("acknowledgements_by_age", "acknowledgements", ["at"])
    op.create_index("replies_by_age", "replies", ["at"])
    op.create_index("replies_by_notice", "replies", ["notice_seq"])
    op.create_index("rings_by_age", "rings", ["until_done", "rang_at"])
    for name, table, column, condition in (
        ("notices_unmarked", "notices", "seq", _UNMARKED),
        ("notices_by_acknowledgement", "notices", "acknowledged_by", "acknowledged_by > 0"),
        ("messages_to_escalate", "messages", "escalate_at", "escalate_at IS NOT NULL"),
        ("acknowledgements_of_all", "acknowledgements", "up_to", "up_to IS NOT NULL"),
        ("replies_to_check", "replies", "check_at", "check_at IS NOT NULL"),
        ("rules_by_end", "rules", "until", "until IS NOT NULL"),
        ("rings_by_due", "rings", "again_at", "again_at IS NOT NULL"),
    ):
        op.create_index(name, table, [column], sqlite_where=text(condition), postgresql_where=text(condition))
