"""The tables for books."""

from enum import StrEnum

from sqlalchemy import JSON, Column, ForeignKey, Integer, Table, Text

from bellpull.core.db.tables import Instant, Serial, StoredEnum, metadata


class BookState(StrEnum):
    """A book's pages are written and deleted in many short transactions. Only a `ready` one is shown."""

    ARRIVING = "arriving"
    READY = "ready"
    DELETED = "deleted"


books = Table(
    "books",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("state", StoredEnum(BookState), nullable=False),
    Column("title", Text, nullable=False),
    Column("author", Text),
    # Each a title and its first page.
    Column("chapters", JSON, nullable=False),
    *(Column(name, Integer, nullable=False) for name in ("pages", "page")),
    # When it was imported or its place was last moved. The latest is the one being read.
    Column("opened_at", Instant, nullable=False),
    sqlite_autoincrement=True,
)
pages = Table(
    "book_pages",
    metadata,
    Column("book_seq", Serial, ForeignKey("books.seq"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("text", Text, nullable=False),
)
