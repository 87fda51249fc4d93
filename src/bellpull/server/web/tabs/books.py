"""The Books tab: the list of books, and a reader that shows the current page."""

from typing import Any

from bellpull.assistant.books.uploads import Upload
from bellpull.core import limits
from bellpull.core.errors import Invalid
from bellpull.core.text.display import cut
from bellpull.server.web.refusals import for_the_form
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Redirect, Tab

TAB = Tab("books", "Books")
_LABELS = {"title": "Title", "content": "The file", "page": "Page"}
# Room for the rest of the form.
_OTHER_FIELDS_BYTES = 2**16


@TAB.panel()
def shelf(request: PageRequest) -> dict[str, Any]:
    return {**request.read("list_books"), "most_bytes": limits.BOOK_BYTES}


@TAB.panel(every=5)
def reader(request: PageRequest) -> dict[str, Any]:
    return dict(request.read("read_book", id=request.query.get("read")))


@TAB.action(_LABELS, most_bytes=limits.BOOK_BYTES + _OTHER_FIELDS_BYTES)
def add(request: PageRequest) -> str:
    if not (upload := request.file("content")):
        raise Invalid("No file was chosen.", "Choose a text or EPUB file.")
    names = {"title": request.optional("title"), "filename": cut(upload.filename or "", limits.LABEL_CHARACTERS)}
    try:
        book = request.call("import_book", content=Upload.of_file(upload.file), **names)
    except Invalid as error:
        raise for_the_form(error, request, _LABELS, otherwise="content") from None
    return f"{book['title']} is on the shelf already." if book["duplicate"] else f"Imported {book['title']}."


@TAB.action()
def take_up(request: PageRequest) -> Redirect:
    return Redirect(f"/books?read={request.call('turn_page', id=request.field('id'))['book']['id']}")


@TAB.action(_LABELS)
def turn(request: PageRequest) -> str | None:
    """Go to a page. A turn `from` a page that is no longer the place only catches up, and does not move it."""
    place = request.read("read_book", id=request.field("id"))["page"]
    if request.field("from") not in ("", str(place)):
        return f"You had gone to page {place} elsewhere, so here it is."
    request.call("turn_page", id=request.field("id"), page=request.field("page"))
    return None


@TAB.action()
def delete(request: PageRequest) -> str:
    return request.submit("delete_book", id=request.field("id"))
