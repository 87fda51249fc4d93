"""The journal and books."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Date, ForeignKey, Integer, Text

revision = "0006"
down_revision = "0005"

SERIAL = BigInteger().with_variant(Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "reflections",
        Column("seq", SERIAL, primary_key=True),
        Column("day", Date, nullable=False),
        Column("text", Text, nullable=False),
        *(Column(name, Text) for name in ("reading", "note", "note_failure")),
        Column("created_at", BigInteger, nullable=False),
        Column("edited_at", BigInteger),
        sqlite_autoincrement=True,
    )
    op.create_index("reflections_by_day", "reflections", ["day", "seq"])
    op.create_table(
        "books",
        Column("seq", SERIAL, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("state", "title")),
        Column("author", Text),
        Column("chapters", JSON, nullable=False),
        *(Column(name, Integer, nullable=False) for name in ("pages", "page")),
        Column("opened_at", BigInteger, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "book_pages",
        Column("book_seq", SERIAL, ForeignKey("books.seq"), primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("text", Text, nullable=False),
    )
