"""Verbs for books."""

from base64 import b64encode
from collections.abc import Iterator
from typing import Any, BinaryIO

from click import Context, File, argument, group, option, pass_context

from bellpull.cli.access import given, invoke
from bellpull.cli.output import json_option, reporting, show, table
from bellpull.core import limits
from bellpull.core.json_input import CARRIES_BOOK, require_small_book

_which = argument("identifier", metavar="[ID]", required=False)


def place(book: Any) -> str:
    chapter = f", {book['chapter']}" if book["chapter"] else ""
    return f"{book['title']}{chapter}, page {book['page']} of {book['pages']}"


@group(invoke_without_command=True)
@json_option
@pass_context
def book(context: Context, as_json: bool) -> None:
    """List, import and read books. Without an ID, a verb acts on the book being read."""
    if context.invoked_subcommand is None:
        with reporting(as_json):
            show(invoke("list_books"), as_json, _listing)


def _listing(result: Any) -> list[str]:
    return [f"{each['id']}  {place(each)}" for each in result["books"]] or [
        "There is no book yet. Add one with `bellpull book import FILE`."
    ]


@book.command("import")
@argument("file", type=File("rb"))
@option("--title", help="In place of the book's own.")
@option("--key", help="Makes it safe to run the command twice.")
@json_option
def import_(file: BinaryIO, title: str | None, key: str | None, as_json: bool) -> None:
    """Import a text or EPUB file of up to 50 MB."""
    with reporting(as_json):
        data = file.read(limits.BOOK_BYTES + 1)
        require_small_book(len(data))
        name = file.name[-limits.LABEL_CHARACTERS :].encode(errors="replace").decode()
        about = given(title=title, key=key, filename=None if name == "<stdin>" else name)
        made = invoke(CARRIES_BOOK, {"content": b64encode(data).decode()} | about)
        show(made, as_json, lambda result: [result["sentence"]])


@book.command()
@_which
@option("--page", type=int, help="Move the reading position here.")
@json_option
def read(identifier: str | None, page: int | None, as_json: bool) -> None:
    """Show the page at the reading position."""
    with reporting(as_json):
        show(invoke("turn_page", given(id=identifier, page=page)), as_json, _page)


@book.command("next")
@_which
@json_option
def next_(identifier: str | None, as_json: bool) -> None:
    """Turn to the next page."""
    with reporting(as_json):
        current = invoke("read_book", given(id=identifier))["book"]
        show(invoke("turn_page", {"id": current["id"], "page": current["page"] + 1}), as_json, _page)


def _page(result: Any) -> Iterator[str]:
    yield from (place(result["book"]), "", result["text"])


@book.command()
@_which
@json_option
def contents(identifier: str | None, as_json: bool) -> None:
    """List the chapters and their pages."""
    with reporting(as_json):
        chapters = invoke("read_book", given(id=identifier))["contents"]
        lines = table([(str(each["page"]), each["title"]) for each in chapters])
        show({"contents": chapters}, as_json, lambda _: lines or ["This book has no table of contents."])


@book.command()
@argument("identifier", metavar="ID")
@json_option
def delete(identifier: str, as_json: bool) -> None:
    """Delete a book."""
    with reporting(as_json):
        show(invoke("delete_book", {"id": identifier}), as_json, lambda result: [result["sentence"]])
