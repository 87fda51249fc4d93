"""Commands for books."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from click import File, argument, option

from bellpull.cli.access import given, invoke
from bellpull.cli.options import group_with_default, id_argument, key_option
from bellpull.cli.output import sentence, show, table
from bellpull.core import limits
from bellpull.core.json_input import CARRIES_BOOK

_optional_id = argument("identifier", metavar="[ID]", required=False)


def reading_position(book: Any) -> str:
    chapter = f", {book['chapter']}" if book["chapter"] else ""
    return f"{book['title']}{chapter}, page {book['page']} of {book['pages']}"


@group_with_default
def book() -> None:
    """List, import and read books.

    Without an ID, a command acts on the book that you are reading.
    """
    show(invoke("list_books"), _listing)


def _listing(result: Any) -> list[str]:
    return [f"{each['id']}  {reading_position(each)}" for each in result["books"]] or [
        "There is no book yet. Add one with `bellpull book import FILE`."
    ]


@book.command("import")
@argument("file", type=File("rb"))
@option("--title", help="In place of the book's own.")
@key_option
def import_(file: BinaryIO, title: str | None, key: str | None) -> None:
    """Import a text or EPUB file of up to 50 MB."""
    name = file.name[-limits.LABEL_CHARACTERS :].encode(errors="replace").decode()
    about = given(title=title, key=key, filename=None if name == "<stdin>" else name)
    made = invoke(CARRIES_BOOK, {"content": file} | about)
    show(made, sentence)


@book.command()
@_optional_id
@option("--page", type=int, help="Move the reading position here.")
def read(identifier: str | None, page: int | None) -> None:
    """Show the page at the reading position."""
    show(invoke("turn_page", given(id=identifier, page=page)), _page)


@book.command("next")
@_optional_id
def next_(identifier: str | None) -> None:
    """Turn to the next page."""
    current = invoke("read_book", given(id=identifier))["book"]
    show(invoke("turn_page", {"id": current["id"], "page": current["page"] + 1}), _page)


def _page(result: Any) -> Iterator[str]:
    yield from (reading_position(result["book"]), "", result["text"])


@book.command()
@_optional_id
def contents(identifier: str | None) -> None:
    """List the chapters and their pages."""
    chapters = invoke("read_book", given(id=identifier))["contents"]
    lines = table([(str(each["page"]), each["title"]) for each in chapters])
    show({"contents": chapters}, lambda _: lines or ["This book has no table of contents."])


@book.command()
@id_argument
def delete(identifier: str) -> None:
    """Delete a book."""
    show(invoke("delete_book", {"id": identifier}), sentence)
