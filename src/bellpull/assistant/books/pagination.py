"""A book's text and details, and the functions that decode the text and split it into pages."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bellpull.core import limits
from bellpull.core.errors import Invalid
from bellpull.core.text.display import excerpt, without_colours

PAGE_CHARACTERS = 2_400
# The best places to end a page come first.
_BREAKS = tuple(map(re.compile, (r"(?s).*\n\n", r"(?s).*\n", r"(?s).*(?:[.!?][\"”’']? |[。！？][”」]?)", r"(?s).* ")))
_INVISIBLE = re.compile("[\x01-\x08\x0e-\x1f\x7f\xad\u200b\ufeff]")


class Chapter(NamedTuple):
    title: str | None
    # Paragraphs with a blank line between them.
    text: str


class BookText(NamedTuple):
    chapters: Sequence[Chapter]
    title: str | None = None
    author: str | None = None


class BookDetails(NamedTuple):
    """A book's metadata after it has been split into pages."""

    title: str | None
    author: str | None
    # Its first line.
    opening: str | None
    # Each a title and its first page.
    chapters: Sequence[tuple[str, int]]
    pages: int


def label(text: str | None) -> str | None:
    return excerpt(text or "", limits.LABEL_CHARACTERS) or None


def text_of(data: bytes, what: str) -> str:
    """Decode UTF-8, or the encoding that a byte-order mark names, and drop invisible characters."""
    try:
        text = data.decode(json.detect_encoding(data))
        text.encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise Invalid(f"{what} is not UTF-8 text (see line {line}).", "Save it again as UTF-8.") from None
    if "\x00" in text:
        raise Invalid(f"{what} holds NUL bytes, so it is not plain text.", "Give a text file in UTF-8, or an EPUB.")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", without_colours(text)))


def pages_of(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + PAGE_CHARACTERS
        if end < len(text):
            places = (each.match(text, start + PAGE_CHARACTERS // 2, end) for each in _BREAKS)
            end = next((place.end() for place in places if place), end)
        if page := text[start:end].lstrip("\n").rstrip():
            yield page
        start = end
