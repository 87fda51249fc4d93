"""A worker process that splits a book into pages.

Its standard input is the file itself. It writes lines of JSON: each page, and last `BookDetails` or a refusal.
"""

import json
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import IO

from bellpull.assistant.books.epub import read_epub
from bellpull.assistant.books.pagination import BookDetails, BookText, label, pages_of
from bellpull.assistant.books.plain_text import read_plain_text
from bellpull.core.errors import Invalid, TooLarge

_OTHER_FORMATS = {
    "a PDF": rb"%PDF-",
    "a Kindle book": rb"(?s).{60}BOOKMOBI",
    "an RTF document": rb"\{\\rtf",
    "a web page": rb"(?i)(?:\xef\xbb\xbf)?\s{0,200}<(?:!doctype html|html)",
}


def main() -> None:
    try:
        with _read_book(sys.stdin.buffer) as book:
            _write(paginate(book, _write)._asdict())
    except (Invalid, TooLarge) as error:
        _write({"refusal": [error.message, error.hint], "too_large": isinstance(error, TooLarge)})


def _write(value: object) -> None:
    sys.stdout.buffer.write(f"{json.dumps(value, ensure_ascii=False)}\n".encode())


def _read_book(file: IO[bytes]) -> AbstractContextManager[BookText]:
    head = file.read(256)
    for name, start in _OTHER_FORMATS.items():
        if re.match(start, head):
            raise Invalid(f"The file is {name}, which cannot be imported.", "Convert it to EPUB or plain text.")
    return read_epub(file) if head.startswith(b"PK\x03\x04") else nullcontext(read_plain_text(file))


def paginate(book: BookText, keep: Callable[[str], object]) -> BookDetails:
    """Give each page to `keep`."""
    pages, opening = 0, None
    chapters: list[tuple[str, int]] = []
    for chapter in book.chapters:
        if heading := label(chapter.title):
            chapters.append((heading, pages + 1))
        for text in pages_of(chapter.text):
            opening = opening if pages else label(text.partition("\n")[0])
            pages += 1
            keep(text)
    if not pages:
        raise Invalid("The book has no text.", "A book of scanned pictures cannot be read here.")
    chapters = [each for each in chapters if each[1] <= pages]
    return BookDetails(label(book.title), label(book.author), opening, chapters, pages)


if __name__ == "__main__":
    main()
