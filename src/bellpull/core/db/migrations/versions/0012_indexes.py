"""Indexes that keep start-up and the owner's lists from reading all of history."""

from alembic import op
from sqlalchemy import text

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_index("notices_by_origin", "notices", ["source", "seq"])
    op.create_index("amendments_by_age", "amendments", ["at"])
    op.create_index("telegram_prompts_by_age", "telegram_prompts", ["created_at"])
    for name, table, columns, condition in (
        ("triggers_unscheduled", "triggers", ["ended_at", "kind", "due_at"], text("schedule IS NULL")),
        ("turns_to_list", "turns", ["seq"], text("asked_at IS NOT NULL OR state != 'done'")),
    ):
        op.create_index(name, table, columns, sqlite_where=condition, postgresql_where=condition)
    op.create_index(
        "triggers_in_series",
        "triggers",
        ["last_due", "created_at"],
        sqlite_where=text("recurring = 1"),
        postgresql_where=text("recurring"),
    )
