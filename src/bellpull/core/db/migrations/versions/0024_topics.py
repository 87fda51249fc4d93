"""Finds the notice that began a topic's message, for edits that show progress."""

from alembic import op
from sqlalchemy import text

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    where = text("topic IS NOT NULL AND shape != 'update'")
    op.create_index(
        "notices_by_topic", "notices", ["source", "topic", "seq"], sqlite_where=where, postgresql_where=where
    )
