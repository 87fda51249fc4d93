"""A book's text and details, and the functions that decode the text and split it into pages.

A text is passed on as an iterator of pieces, so that no more than a few chunks of it are ever in memory.
"""

import codecs
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, NamedTuple

from bellpull.core import limits
from bellpull.core.errors import Invalid
from bellpull.core.text.display import excerpt, without_colours

PAGE_CHARACTERS = 2_400
CHUNK = 2**16
# The end of a chunk waits for the next, which may finish a colour code or add accents to a letter.
_HELD_BACK = 200
_OPEN_COLOUR = re.compile(r"\x1b(?:\[[0-9;]*)?\Z")
# The best places to end a page come first.
_BREAKS = tuple(map(re.compile, (r"(?s).*\n\n", r"(?s).*\n", r"(?s).*(?:[.!?][\"”’']? |[。！？][”」]?)", r"(?s).* ")))
_INVISIBLE = re.compile("[\x01-\x08\x0e-\x1f\x7f\xad\u200b\ufeff]")


class Chapter(NamedTuple):
    title: str | None
    # Paragraphs with a blank line between them.
    text: Iterator[str]


class BookText(NamedTuple):
    # Each one's text must be read before the next is taken.
    chapters: Iterable[Chapter]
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


def text_of(file: IO[bytes], what: str) -> Iterator[str]:
    """Decode UTF-8, or the encoding that a byte-order mark names, and drop invisible characters."""
    colour = held = ""
    for decoded in _decode(file, what):
        text = colour + decoded
        found = _OPEN_COLOUR.search(text, max(len(text) - _HELD_BACK, 0))
        text, colour = (text[: found.start()], found[0]) if found else (text, "")
        text = _cleaned(held, text)
        held = text[-_HELD_BACK:]
        yield text[:-_HELD_BACK]
    yield _cleaned(held, colour)


def _cleaned(clean: str, more: str) -> str:
    return unicodedata.normalize("NFC", clean + _INVISIBLE.sub("", without_colours(more)))


def _decode(file: IO[bytes], what: str) -> Iterator[str]:
    data, line, has_nul = file.read(CHUNK), 1, False
    decoder = codecs.getincrementaldecoder(json.detect_encoding(data))()
    while data:
        following = file.read(CHUNK)
        try:
            text = decoder.decode(data, final=not following)
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            raise Invalid(f"{what} is not UTF-8 text (see line {line}).", "Save it again as UTF-8.") from None
        has_nul |= "\x00" in text
        yield text
        data, line = following, line + text.count("\n")
    if has_nul:
        raise Invalid(f"{what} holds NUL bytes, so it is not plain text.", "Give a text file in UTF-8, or an EPUB.")


def pages_of(pieces: Iterable[str]) -> Iterator[str]:
    return filter(None, (page.lstrip("\n").rstrip() for page in _cut(pieces)))


def _cut(pieces: Iterable[str]) -> Iterator[str]:
    text = ""
    for piece in pieces:
        text, start = text + piece, 0
        while (end := start + PAGE_CHARACTERS) < len(text):
            places = (each.match(text, start + PAGE_CHARACTERS // 2, end) for each in _BREAKS)
            end = next((place.end() for place in places if place), end)
            yield text[start:end]
            start = end
        text = text[start:]
    yield text
