"""Extracts the visible text of an EPUB's document. It is parsed as HTML, since many books are not well-formed XML."""

import codecs
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from html.parser import HTMLParser
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from bellpull.assistant.books.pagination import CHUNK, Chapter, text_of
from bellpull.core.errors import Invalid

RETRY_HINT = "Download or export the book again."
# Of a longer tag, comment or script, such as an image's `data:` address, only the two ends are parsed.
LONG_MARKUP = 2**20
_MARKUP_END = 2**12
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {"p", "div", "li", "tr", "dt", "dd", "hr", "pre", "blockquote", "section", "figcaption", "aside"}
_HIDDEN = {"title", "script", "style", "template", "desc", "rp", "rt"}
_SPACES = re.compile(r"[ \t\r\n\f]+")
_LABEL_BYTES = 2**16


def chapters_of(part: IO[bytes], path: str, titles: Mapping[str, str] | None) -> Iterator[Chapter]:
    """Split the text at the anchors in `titles`. With None, it is one chapter, named by its first heading."""
    with SpooledTemporaryFile(16 * CHUNK) as text:
        document = _Document(text, titles or (), wants_links=False)
        document.parse(part, path)
        named = {"": document.heading} if titles is None else titles
        # An anchor that is missing means the document's start.
        starts = {_START: None} | {document.anchors.get(each, _START): named[each] for each in reversed([*named])}
        for start, end in pairwise([*sorted(starts), document.place]):
            yield Chapter(starts[start], _tidied(document.between(start.offset, end.offset)))


def links_of(part: IO[bytes], path: str) -> list[tuple[str, str]]:
    """The addresses and labels of the links in the first `nav`. Later ones list landmarks and page numbers."""
    with SpooledTemporaryFile(16 * CHUNK) as text:
        document = _Document(text, (), wants_links=True)
        document.parse(part, path)
        return document.links


def _tidied(pieces: Iterable[str]) -> Iterator[str]:
    """Each run of spaces becomes one space, line break or blank line, and those at the ends go."""
    gap, begun = "", False
    for piece in pieces:
        # The marks keep the spaces at the ends, which the pieces on either side may continue.
        lines = (" ".join(line.split()) for line in f"|{gap}{piece}|".split("\n"))
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines))[1:-1]
        words = text.rstrip()
        yield words if begun else words.lstrip()
        gap, begun = text[len(words) :], begun or bool(words)


class _Place(NamedTuple):
    offset: int
    # Tells apart places with only tags between them.
    writes: int


_START = _Place(0, 0)


class _Document(HTMLParser):
    """Writes the text to a file, since where its chapters begin is known only at its end."""

    def __init__(self, text: IO[bytes], wanted_anchors: Container[str], *, wants_links: bool) -> None:
        super().__init__()
        self.heading: str | None = None
        self.links: list[tuple[str, str]] = []
        # For each anchor, where its block begins.
        self.anchors: dict[str, _Place] = {}
        self._text, self._wanted_anchors, self._wants_links = text, wanted_anchors, wants_links
        self._offset = self._writes = 0
        self._block_start = _START
        self._hidden_by: str | None = None
        self._in_pre = False
        self._href, self._link_start, self._heading_start = "", 0, 0

    @property
    def place(self) -> _Place:
        return _Place(self._offset, self._writes)

    def parse(self, part: IO[bytes], path: str) -> None:
        what, shortened = f"The EPUB's part {path[:80]!r}", None
        malformed = Invalid(f"{what} is not valid XHTML.", RETRY_HINT)
        try:
            for piece in text_of(part, what):
                self.feed(piece)
                if len(self.rawdata) > LONG_MARKUP:
                    self.rawdata, shortened = self.rawdata[:_MARKUP_END] + self.rawdata[-_MARKUP_END:], self.getpos()
                    if not (self.rawdata.startswith("<") or self._hidden_by):
                        raise malformed
            # Markup that never ends would be taken for text, of which the middle is gone.
            if shortened == self.getpos() and not self._hidden_by:
                raise malformed
            self.close()
        except AssertionError:  # What the parser raises for a malformed declaration.
            raise malformed from None

    def between(self, start: int, end: int) -> Iterator[str]:
        self._text.seek(start)
        return codecs.iterdecode((self._text.read(min(CHUNK, end - at)) for at in range(start, end, CHUNK)), "utf-8")

    def _since(self, start: int) -> str:
        self._text.seek(start)
        data = self._text.read(_LABEL_BYTES)
        self._text.seek(self._offset)
        return data.decode(errors="ignore")

    def _write(self, text: str) -> None:
        self._writes += 1
        if text:
            self._offset += self._text.write(text.encode())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _BLOCKS or tag == "br":
            self._block_start = self.place
        for name, value in attrs:
            if name in ("id", "name") and value and value in self._wanted_anchors:
                self.anchors[value] = self._block_start
        if tag in _HIDDEN:
            self._hidden_by = self._hidden_by or tag
        elif tag == "a":
            self._href, self._link_start = dict(attrs).get("href") or "", self._offset
        elif tag in _HEADINGS:
            self._heading_start = self._offset
        self._in_pre |= tag == "pre"
        self._write("\n\n" if tag in _BLOCKS else {"br": "\n", "td": " ", "th": " "}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if tag == self._hidden_by or tag == "ruby":  # Its `rt` need not be closed.
            self._hidden_by = None
        elif tag == "a" and self._href and self._wants_links:
            self.links.append((self._href, self._since(self._link_start)))
            self._href = ""
        elif tag in _HEADINGS and self.heading is None:
            self.heading = self._since(self._heading_start).strip()
        self._wants_links &= tag != "nav"
        self._in_pre &= tag != "pre"
        if tag in _BLOCKS:
            self._block_start = self.place
        self._write("\n\n" if tag in _BLOCKS else "")

    def handle_data(self, data: str) -> None:
        if not self._hidden_by:
            self._write(data if self._in_pre else _SPACES.sub(" ", data))
