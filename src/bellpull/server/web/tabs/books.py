"""The Books tab: the list of books, and a reader that shows the current page."""

from base64 import b64encode
from typing import Any

from bellpull.core import limits
from bellpull.core.errors import Invalid
from bellpull.core.text.display import cut
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Redirect, Tab
from bellpull.server.web.tabs.form_values import labelled

TAB = Tab("books", "Books")
# Room for the rest of the form.
_OTHER_FIELDS_BYTES = 2**16


@TAB.panel()
def shelf(request: PageRequest) -> dict[str, Any]:
    return {**request.read("list_books"), "most_bytes": limits.BOOK_BYTES}


@TAB.panel()
def reader(request: PageRequest) -> dict[str, Any]:
    return dict(request.read("read_book", id=request.query.get("read")))


@TAB.action(most_bytes=limits.BOOK_BYTES + _OTHER_FIELDS_BYTES)
def add(request: PageRequest) -> str:
    if not (upload := request.file("file")):
        raise Invalid("No file was chosen.", "Choose a text or EPUB file.")
    names = {"title": request.optional("title"), "filename": cut(upload.filename or "", limits.LABEL_CHARACTERS)}
    content = b64encode(upload.file.read()).decode()
    with labelled({"title": "Title", "content": "The file"}):
        book = request.call("import_book", content=content, key=request.optional("key"), **names)
    return f"Imported {book['title']}."


@TAB.action()
def take_up(request: PageRequest) -> Redirect:
    return Redirect(f"/books?read={request.call('turn_page', id=request.field('id'))['book']['id']}")


@TAB.action()
def turn(request: PageRequest) -> None:
    with labelled({"page": "Page"}):
        request.call("turn_page", id=request.field("id"), page=request.field("page"))


@TAB.action()
def delete(request: PageRequest) -> str:
    return request.submit("delete_book", id=request.field("id"))
