"""Stores books. A large one is written and deleted in batches, so that no other call waits long for the lock."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from sqlalchemy import Row, delete, insert, select, update

from bellpull.assistant.books.pagination import BookDetails
from bellpull.assistant.books.schemas import BookView
from bellpull.assistant.books.tables import BookState, books, pages
from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Database, Tx
from bellpull.core.errors import Unavailable

BATCH = 200
# The write lock is not fair, so whoever waits for it needs a moment to take it.
PAUSE_SECONDS = 0.005
# An import that has not finished by then was interrupted.
ABANDONED = timedelta(hours=1)

READY = select(books).where(books.c.state == BookState.READY).order_by(books.c.opened_at.desc(), books.c.seq.desc())


def view_of(book: Row[Any]) -> BookView:
    shared = {name: getattr(book, name) for name in ("title", "author", "page", "pages")}
    return BookView(id=f"b{book.seq}", chapter=chapter_at(book, book.page), **shared)


def chapter_at(book: Row[Any], page: int) -> str | None:
    return next((title for title, first in reversed(book.chapters) if first <= page), None)


def being_read(tx: Tx) -> BookView | None:
    book = tx.execute(READY.limit(1)).first()
    return view_of(book) if book else None


def stage(database: Database, details: BookDetails, texts: Iterable[str], now: datetime) -> int:
    """Store a book in the state `arriving`, which is not shown, and return its number. A failure removes it."""
    names = {name: getattr(details, name) for name in ("title", "author", "chapters", "pages")}
    with database.write() as tx:
        row = names | {"state": BookState.ARRIVING, "page": 1, "opened_at": now}
        seq: int = tx.execute(insert(books).returning(books.c.seq), row).scalar_one()
    rows = ({"book_seq": seq, "number": number, "text": text} for number, text in enumerate(texts, 1))
    try:
        while batch := list(islice(rows, BATCH)):
            with database.write() as tx:
                tx.execute_each(insert(pages), batch)
            time.sleep(PAUSE_SECONDS)
    except Exception:
        with suppress(Unavailable):  # Then it is removed as abandoned.
            discard(database, seq, now)
        raise
    return seq


def discard(database: Database, seq: int, now: datetime) -> None:
    with database.write() as tx:
        tx.execute(update(books).where(books.c.seq == seq), {"state": BookState.DELETED})
    purge(database, now)


def find_twin(database: Database, seq: int) -> int | None:
    """The number of a book on the shelf whose pages are the same as this one's."""
    size, theirs = select(books.c.pages).where(books.c.seq == seq).scalar_subquery(), pages.alias()
    paired = pages.join(theirs, theirs.c.number == pages.c.number)
    differing = select(paired).where(pages.c.book_seq == seq, theirs.c.text != pages.c.text)
    with database.read() as tx:
        for book in tx.execute(READY.where(books.c.pages == size)).all():
            if tx.execute(differing.where(theirs.c.book_seq == book.seq).limit(1)).first() is None:
                return int(book.seq)
    return None


def purge(database: Database, now: datetime) -> None:
    while True:
        with database.write() as tx:
            if delete_leftovers(tx, now, BATCH) < BATCH:
                return
        time.sleep(PAUSE_SECONDS)


def delete_leftovers(tx: Tx, now: datetime, batch: int) -> int:
    """Delete up to `batch` pages of deleted books and interrupted imports. With the last go the books' own rows."""
    abandoned = (books.c.state == BookState.ARRIVING) & (books.c.opened_at < now - ABANDONED)
    gone = (books.c.state == BookState.DELETED) | abandoned
    deleted = delete_batch(tx, pages.c.number, batch, pages.c.book_seq.in_(select(books.c.seq).where(gone)))
    if deleted < batch:
        tx.execute(delete(books).where(gone))
    return deleted
