"""Books: the shelf, and a reader that always shows the page at the reading position."""

from base64 import b64encode
from typing import Any

from bellpull.core import limits
from bellpull.core.errors import Invalid
from bellpull.core.text.display import cut
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import GoTo, Tab
from bellpull.server.web.tabs.form_values import labelled

TAB = Tab("books", "Books")
# Room for the rest of the form.
_ENVELOPE_BYTES = 2**16


@TAB.panel()
def shelf(visit: PageRequest) -> dict[str, Any]:
    return {**visit.look("list_books"), "most_bytes": limits.BOOK_BYTES}


@TAB.panel()
def reader(visit: PageRequest) -> dict[str, Any]:
    return dict(visit.look("read_book", id=visit.query.get("read")))


@TAB.action(most_bytes=limits.BOOK_BYTES + _ENVELOPE_BYTES)
def add(visit: PageRequest) -> str:
    if not (upload := visit.file("file")):
        raise Invalid("No file was chosen.", "Choose a text or EPUB file.")
    names = {"title": visit.optional("title"), "filename": cut(upload.filename or "", limits.LABEL_CHARACTERS)}
    content = b64encode(upload.file.read()).decode()
    with labelled({"title": "Title", "content": "The file"}):
        book = visit.act("import_book", content=content, key=visit.optional("key"), **names)
    return f"Imported {book['title']}."


@TAB.action()
def take_up(visit: PageRequest) -> GoTo:
    return GoTo(f"/books?read={visit.act('turn_page', id=visit.field('id'))['book']['id']}")


@TAB.action()
def turn(visit: PageRequest) -> None:
    with labelled({"page": "Page"}):
        visit.act("turn_page", id=visit.field("id"), page=visit.field("page"))


@TAB.action()
def delete(visit: PageRequest) -> str:
    return str(visit.act("delete_book", id=visit.field("id"))["sentence"])
