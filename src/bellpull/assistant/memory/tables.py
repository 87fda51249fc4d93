"""The tables of memories, and of the changes that Hindsight has not received yet."""

from sqlalchemy import JSON, Boolean, Column, Index, Table, Text

from bellpull.core.db.tables import Instant, Serial, metadata, sparse_index

# The full-text index over `memories.terms`. It differs between the databases, so only the migration declares it.
# The database keeps it in step with every write.
SEARCH_INDEX = "memory_search"

memories = Table(
    "memories",
    metadata,
    Column("seq", Serial, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("text", "terms", "source")),
    Column("tags", JSON, nullable=False),
    Column("created_at", Instant, nullable=False),
    # What it is a copy of, such as a journal entry.
    Column("origin", Text),
    # Its name in Hindsight, where a bank may be shared, and whether it may have arrived there.
    Column("document", Text, nullable=False),
    Column("offered", Boolean, nullable=False),
    sparse_index("memories_by_origin", "origin"),
    Index("memories_by_document", "document", unique=True),
    sqlite_autoincrement=True,
)

backlog = Table(
    "memory_backlog",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("document", Text, nullable=False),
    Index("backlog_by_document", "document", unique=True),
    sqlite_autoincrement=True,
)
