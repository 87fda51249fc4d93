"""A worker process that splits a book into pages.

It reads the file as Base64, and writes lines of JSON: either a refusal, or `BookDetails` and then each page.
"""

import binascii
import json
import re
import sys
from base64 import b64decode

from bellpull.assistant.books.epub import read_epub
from bellpull.assistant.books.pagination import BookDetails, BookText, label, pages_of
from bellpull.assistant.books.plain_text import read_plain_text
from bellpull.core.errors import Invalid, TooLarge
from bellpull.core.json_input import require_small_book

_OTHER_FORMATS = {
    "a PDF": rb"%PDF-",
    "a Kindle book": rb"(?s).{60}BOOKMOBI",
    "an RTF document": rb"\{\\rtf",
    "a web page": rb"(?i)(?:\xef\xbb\xbf)?\s{0,200}<(?:!doctype html|html)",
}


def main() -> None:
    try:
        details, texts = _paginate(_read_book(_read_input()))
    except (Invalid, TooLarge) as error:
        json.dump({"refusal": [error.message, error.hint], "too_large": isinstance(error, TooLarge)}, sys.stdout)
    else:
        sys.stdout.writelines(f"{json.dumps(each)}\n" for each in (details._asdict(), *texts))


def _read_input() -> bytes:
    try:
        return b64decode(sys.stdin.buffer.read().translate(None, b"\r\n"), validate=True)
    except binascii.Error:
        raise Invalid("`content` is not Base64.", "Encode the file's bytes, or use `bellpull book import`.") from None


def _read_book(data: bytes) -> BookText:
    require_small_book(len(data))
    for name, start in _OTHER_FORMATS.items():
        if re.match(start, data):
            raise Invalid(f"The file is {name}, which cannot be imported.", "Convert it to EPUB or plain text.")
    return read_epub(data) if data.startswith(b"PK\x03\x04") else read_plain_text(data)


def _paginate(book: BookText) -> tuple[BookDetails, list[str]]:
    texts: list[str] = []
    chapters: list[tuple[str, int]] = []
    for chapter in book.chapters:
        if heading := label(chapter.title):
            chapters.append((heading, len(texts) + 1))
        texts += pages_of(chapter.text)
    if not texts:
        raise Invalid("The book has no text.", "A book of scanned pictures cannot be read here.")
    chapters = [each for each in chapters if each[1] <= len(texts)]
    opening = label(texts[0].partition("\n")[0])
    return BookDetails(label(book.title), label(book.author), opening, chapters, len(texts)), texts


if __name__ == "__main__":
    main()
