"""The arguments and results of the books operations."""

from typing import Annotated

from pydantic import Field

from bellpull.assistant.books.uploads import RedactedFile
from bellpull.core.operations.fields import WHOLE, Arguments, Created, Creating, Label, Result


class BookView(Result):
    id: str
    title: str
    author: str | None
    page: int
    """The reading position, from 1."""
    pages: int
    chapter: str | None
    """The chapter at the reading position."""


Page = Annotated[int, Field(ge=1), WHOLE]


class ImportBookArguments(Creating):
    content: RedactedFile
    """A text or EPUB file of up to 50 MB, in Base64."""
    title: Label | None = None
    """In place of the book's own."""
    filename: Label | None = None
    """Gives the title of a book that has none."""


class BookArguments(Arguments):
    id: Label
    """A book's id, such as `b2`."""


class ReadBookArguments(Arguments):
    id: Label | None = None
    """A book's id, such as `b2`. Without it, the one being read."""
    page: Page | None = None
    """Without it, the page at the reading position."""


class BookReceipt(BookView):
    sentence: str


class ImportedBook(Created, BookReceipt):
    pass


class BookList(Result):
    books: list[BookView]
    """The one being read comes first."""


class ChapterView(Result):
    title: str
    page: int


class BookPage(Result):
    book: BookView
    page: int
    chapter: str | None
    text: str
    """Plain text, never markup."""
    contents: list[ChapterView]
