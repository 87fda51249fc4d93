"""Memories, their full-text index, and Hindsight's backlog."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Integer, Text, text

revision = "0005"
down_revision = "0004"

SERIAL = BigInteger().with_variant(Integer(), "sqlite")

# The terms arrive ready made, so each database only splits them at spaces.
_ADD = "INSERT INTO memory_search (rowid, terms) VALUES (new.seq, new.terms);"
_DROP = "INSERT INTO memory_search (memory_search, rowid, terms) VALUES ('delete', old.seq, old.terms);"
_SEARCH = {
    "sqlite": (
        "CREATE VIRTUAL TABLE memory_search USING fts5"
        "(terms, content=memories, content_rowid=seq, tokenize=ascii, detail=none)",
        f"CREATE TRIGGER memory_search_insert AFTER INSERT ON memories BEGIN {_ADD} END",
        f"CREATE TRIGGER memory_search_delete AFTER DELETE ON memories BEGIN {_DROP} END",
        f"CREATE TRIGGER memory_search_update AFTER UPDATE OF terms ON memories BEGIN {_DROP} {_ADD} END",
    ),
    "postgresql": (
        "CREATE INDEX memory_search ON memories USING gin (array_to_tsvector(string_to_array(terms, ' ')))",
    ),
}


def upgrade() -> None:
    op.create_table(
        "memories",
        Column("seq", SERIAL, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("text", "terms", "source", "document")),
        Column("tags", JSON, nullable=False),
        Column("created_at", BigInteger, nullable=False),
        Column("origin", Text),
        Column("offered", Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "memory_backlog",
        Column("seq", SERIAL, primary_key=True),
        Column("document", Text, nullable=False),
        sqlite_autoincrement=True,
    )
    copied = text("origin IS NOT NULL")
    op.create_index("memories_by_origin", "memories", ["origin"], sqlite_where=copied, postgresql_where=copied)
    op.create_index("memories_by_document", "memories", ["document"], unique=True)
    op.create_index("backlog_by_document", "memory_backlog", ["document"], unique=True)
    for statement in _SEARCH[op.get_bind().dialect.name]:
        op.execute(statement)
