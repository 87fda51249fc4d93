"""The files of notices and decisions, and how their uploads went. A voice note's audio becomes such a file."""

from alembic import op
from sqlalchemy import BigInteger, Column, ForeignKey, Integer, LargeBinary, Text, text

revision = "0019"
down_revision = "0018"

SERIAL = BigInteger().with_variant(Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "attachments",
        Column("id", Text, primary_key=True),
        Column("notice_seq", SERIAL, ForeignKey("notices.seq", ondelete="CASCADE")),
        Column("decision_seq", SERIAL, ForeignKey("decisions.seq", ondelete="CASCADE")),
        Column("recording_seq", SERIAL, ForeignKey("recordings.notice_seq", ondelete="CASCADE")),
        *(Column(name, Integer, nullable=False) for name in ("position", "size")),
        *(Column(name, Text, nullable=False) for name in ("name", "media_type", "digest")),
        Column("content", LargeBinary, nullable=False),
    )
    for parent in ("notice", "decision", "recording"):
        where = text(f"{parent}_seq IS NOT NULL")
        op.create_index(
            f"attachments_by_{parent}", "attachments", [f"{parent}_seq"], sqlite_where=where, postgresql_where=where
        )
    op.create_table(
        "uploads",
        Column("attachment_id", Text, ForeignKey("attachments.id", ondelete="CASCADE"), primary_key=True),
        Column("channel", Text, primary_key=True),
        Column("state", Text, nullable=False),
    )
    op.execute(
        "INSERT INTO attachments (id, recording_seq, position, size, name, media_type, digest, content)"
        " SELECT 'voice ' || notice_seq, notice_seq, 0, length(audio), 'voice.ogg', 'audio/ogg', '', audio"
        " FROM recordings WHERE audio IS NOT NULL"
    )
    op.drop_column("recordings", "audio")
    op.drop_column("recordings", "doubts")
