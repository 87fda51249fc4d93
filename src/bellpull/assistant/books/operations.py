"""Operations for importing, reading and deleting books."""

from datetime import datetime
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

from sqlalchemy import Row, select, update

from bellpull.assistant.books import store
from bellpull.assistant.books.pagination import label
from bellpull.assistant.books.schemas import (
    BookArguments,
    BookList,
    BookPage,
    BookReceipt,
    ChapterView,
    ImportBookArguments,
    ImportedBook,
    ReadBookArguments,
)
from bellpull.assistant.books.tables import BookState, books, pages
from bellpull.core.callers import Role
from bellpull.core.db.database import Database
from bellpull.core.errors import Invalid, NotFound
from bellpull.core.ids import number_of
from bellpull.core.operations import AfterCommit, Call, operation
from bellpull.core.operations.fields import Arguments


class BookOperations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _imported(self, call: Call, public_id: str) -> ImportedBook:
        view = store.view_of(_find(call, public_id))
        return ImportedBook(**dict(view), sentence=f"Imported {view.title} as {view.id}.")

    @operation(Role.OWNER, recall=_imported)
    def import_book(self, call: Call, args: ImportBookArguments) -> ImportedBook:
        """Store a text or EPUB book in pages. It becomes the one being read. The same text again is kept once."""
        seq, twin = call.fetch(partial(self._stage, args, call.now))
        if twin is None:
            _change(call, seq, state=BookState.READY, opened_at=call.now)
            return self._imported(call, f"b{seq}")
        _change(call, twin, opened_at=call.now, **({"title": args.title} if args.title else {}))
        view = store.view_of(_find(call, f"b{twin}"))
        sentence = f"{view.title} is on the shelf already, as {view.id}. Your place in it is kept."
        return ImportedBook(**dict(view), duplicate=True, sentence=sentence)

    @operation(Role.OWNER, read_only=True)
    def list_books(self, call: Call, args: Arguments) -> BookList:
        """List the books, each with its reading position."""
        return BookList(books=[store.view_of(book) for book in call.tx.execute(store.READY)])

    @operation(Role.OWNER, read_only=True)
    def read_book(self, call: Call, args: ReadBookArguments) -> BookPage:
        """Get one page. The reading position stays where it is."""
        return _page(call, _find(call, args.id), args.page)

    @operation(Role.OWNER)
    def turn_page(self, call: Call, args: ReadBookArguments) -> BookPage:
        """Move the reading position to a page, and get that page. The book becomes the one being read."""
        book = _find(call, args.id)
        page = _page(call, book, args.page).page
        _change(call, book.seq, page=page, opened_at=call.now)
        return _page(call, _find(call, f"b{book.seq}"), page)

    @operation(Role.OWNER)
    def delete_book(self, call: Call, args: BookArguments) -> AfterCommit[BookReceipt]:
        """Delete a book. Journal entries that name it stay."""
        book = _find(call, args.id)
        _change(call, book.seq, state=BookState.DELETED)

        def finish() -> BookReceipt:
            store.purge(self._database, call.now)
            return BookReceipt(**dict(store.view_of(book)), sentence=f"Deleted {book.title}.")

        return AfterCommit(finish)

    def _stage(self, args: ImportBookArguments, now: datetime) -> tuple[int, int | None]:
        """Returns the new book's number. If the shelf has its twin, also that one's, and the new one is removed."""
        with args.content.read() as (details, texts):
            store.purge(self._database, now)
            title = args.title or details.title or label(PureWindowsPath(args.filename or "").stem) or details.opening
            seq = store.stage(self._database, details._replace(title=title), texts, now)
        if twin := store.find_twin(self._database, seq):
            store.discard(self._database, seq, now)
        return seq, twin


def _find(call: Call, public_id: str | None) -> Row[Any]:
    named = [books.c.seq == (number_of(public_id, "b") or 0)] if public_id else []
    if book := call.tx.execute(store.READY.where(*named).limit(1)).first():
        return book
    if public_id:
        raise NotFound(f"There is no book {public_id!r}.", "The list of books has their ids, such as b2.")
    raise NotFound("There is no book yet.", "Import one with `bellpull book import FILE`.")


def _change(call: Call, seq: int, **fields: Any) -> None:
    call.tx.execute(update(books).where(books.c.seq == seq), fields)


def _page(call: Call, book: Row[Any], number: int | None) -> BookPage:
    number = number or book.page
    if number > book.pages:
        raise Invalid(f"{book.title} ends at page {book.pages}.", f"Give a page from 1 to {book.pages}.")
    text = call.tx.execute(select(pages.c.text).where(pages.c.book_seq == book.seq, pages.c.number == number))
    return BookPage(
        book=store.view_of(book),
        page=number,
        chapter=store.chapter_at(book, number),
        text=text.scalar_one(),
        contents=[ChapterView(title=title, page=first) for title, first in book.chapters],
    )
