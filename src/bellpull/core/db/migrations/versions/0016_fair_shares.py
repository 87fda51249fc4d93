"""What routing needs to give each source a fair share."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Text, false, text

revision = "0016"
down_revision = "0015"

_ITS_DECISION = "FROM decisions WHERE decisions.seq = CAST(substr(notices.subject, 2) AS BIGINT)"
_SETTLE_CARDS = f"""
    UPDATE notices SET
        answered = EXISTS (SELECT 1 {_ITS_DECISION} AND choice IS NOT NULL),
        settled_at = CASE WHEN NOT EXISTS (SELECT 1 {_ITS_DECISION} AND state = 'open')
            THEN coalesce((SELECT coalesce(decided_at, ended_at) {_ITS_DECISION}), created_at) END
    WHERE kind = 'decision' AND notice_class = 30
"""


def upgrade() -> None:
    op.add_column("notices", Column("key", Text))
    for name in ("deferred_at", "settled_at"):
        op.add_column("notices", Column(name, BigInteger))
    for name in ("answered", "by_agent", "passed_cap", "only_counted"):
        op.add_column("notices", Column(name, Boolean, nullable=False, server_default=false()))
    op.execute(_SETTLE_CARDS)
    for name, columns, condition in (
        ("notices_by_queued_source", ["status", "notice_class", "source", "seq"], "status = 'queued'"),
        ("notices_by_sending", ["sent_at", "notice_class"], "sent_at IS NOT NULL AND notice_class IN (30, 50)"),
        ("notices_by_share", ["source", "notice_class", "sent_at"], "sent_at IS NOT NULL"),
        ("notices_by_urgency", ["source", "created_at"], "asked_class = 50"),
        ("notices_by_open_card", ["sent_at"], "notice_class = 30 AND kind = 'decision' AND settled_at IS NULL"),
    ):
        op.create_index(name, "notices", columns, sqlite_where=text(condition), postgresql_where=text(condition))
