"""Reads an EPUB into chapters of plain text, in reading order."""

import io
import posixpath
import re
import zlib
from collections.abc import Iterator, Mapping
from html.parser import HTMLParser
from itertools import pairwise
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from bellpull.assistant.books.pagination import BookText, Chapter, text_of
from bellpull.core import limits
from bellpull.core.errors import Invalid, TooLarge

# A package file or a table of contents becomes a tree, which takes many times its size.
INDEX_BYTES = 5 * 1024 * 1024
_CONTAINER, _ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {"p", "div", "li", "tr", "dt", "dd", "hr", "pre", "blockquote", "section", "figcaption", "aside"}
_HIDDEN = {"title", "script", "style", "template", "desc", "rp", "rt"}
_SPACES = re.compile(r"[ \t\r\n\f]+")
_RETRY_HINT = "Download or export the book again."


def read_epub(data: bytes) -> BookText:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            return _read(_Archive(archive))
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
        raise Invalid("The EPUB is damaged or cut short.", _RETRY_HINT) from None


class _Archive:
    """Reads the zip's members into memory, and refuses to unpack more than the size limit for a book in all."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._left = limits.BOOK_BYTES
        # In books made on Windows or macOS, links often differ from file names in letter case.
        self.members = {member.filename.lower(): member for member in archive.infolist()}

    def read(self, path: str, most: int = limits.BOOK_BYTES) -> bytes:
        member = self._archive.NameToInfo.get(path) or self.members.get(path.lower())
        if member is None:
            raise Invalid(f"The EPUB lacks its part {path[:80]!r}.", _RETRY_HINT)
        if member.flag_bits & 1:
            raise Invalid("The EPUB is locked with a password.", "Import a copy that is not locked.")
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile
        if member.file_size > min(most, self._left):
            raise TooLarge(
                f"The EPUB unpacks to more than {most // 2**20} MB at {path[:80]!r}, as a zip bomb does.",
                "If it is a real book, import it in volumes.",
            )
        self._left -= member.file_size
        with self._archive.open(member) as part:
            return part.read(member.file_size)  # The size may be a lie, so it also bounds the unpacking.

    def tree(self, path: str) -> ElementTree.Element:
        data = self.read(path, INDEX_BYTES).lstrip()
        if b"<!ENTITY" in data.replace(b"\x00", b""):
            raise Invalid(f"The EPUB's part {path[:80]!r} declares XML entities, which are not read.", _RETRY_HINT)
        try:
            return ElementTree.fromstring(data)
        except (ElementTree.ParseError, LookupError) as error:
            raise Invalid(f"The EPUB's part {path[:80]!r} is not valid XML: {error}.", _RETRY_HINT) from None


def _read(archive: _Archive) -> BookText:
    if _CONTAINER.lower() not in archive.members:
        raise Invalid("The file is a zip archive, but not an EPUB.", "Give an EPUB, or the book as a text file.")
    root = archive.tree(_CONTAINER).find(".//{*}rootfile")
    package_path = "" if root is None else root.get("full-path", "")
    package = archive.tree(package_path)
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    spine = [items.get(each.get("idref")) for each in package.iterfind(".//{*}itemref")]
    paths = dict.fromkeys(
        _resolve(package_path, item.get("href", ""))
        for item in spine
        if item is not None and not item.get("media-type", "").startswith("image/")
    )
    if any(item is None for item in spine):
        raise Invalid("The EPUB's spine names a part that it does not have.", _RETRY_HINT)
    if not _encrypted(archive).isdisjoint(paths):
        raise Invalid("The EPUB is protected by DRM, so its text cannot be read.", "Import a copy without DRM.")
    titles, chapters = _chapter_titles(archive, package_path, list(items.values())), list[Chapter]()
    for path in paths:
        document = _Document(archive.read(path), path)
        chapters += document.chapters(titles.get(path, {}) if titles else {"": document.heading})
    return BookText(chapters, package.findtext(".//{*}title"), package.findtext(".//{*}creator"))


def _encrypted(archive: _Archive) -> set[str]:
    """The paths of the encrypted parts. A book without DRM may list its fonts here."""
    if _ENCRYPTION.lower() not in archive.members:
        return set()
    return {_resolve("", each.get("URI", "")) for each in archive.tree(_ENCRYPTION).iterfind(".//{*}CipherReference")}


def _chapter_titles(
    archive: _Archive, package_path: str, items: list[ElementTree.Element]
) -> dict[str, dict[str, str]]:
    """The chapter titles by document path and anchor, from EPUB 3's `nav` document or EPUB 2's NCX."""
    listed = {_resolve(package_path, item.get("href", "")): item for item in items}
    listed = {path: item for path, item in listed.items() if path.lower() in archive.members}
    links: list[tuple[str, str]] = []
    if path := next((path for path, item in listed.items() if "nav" in item.get("properties", "").split()), None):
        links = _Document(archive.read(path, INDEX_BYTES), path).links
    elif path := next((path for path, item in listed.items() if "dtbncx" in item.get("media-type", "")), None):
        links = [
            (content.get("src", ""), point.findtext("{*}navLabel/{*}text", ""))
            for point in archive.tree(path).iterfind(".//{*}navPoint")
            for content in point.iterfind("{*}content")
        ]
    titles: dict[str, dict[str, str]] = {}
    for href, title in links:
        titles.setdefault(_resolve(path or "", href), {}).setdefault(unquote(href.partition("#")[2]), title)
    return titles


def _resolve(path: str, href: str) -> str:
    """The archive path of a link, relative to the file that holds it."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(href.partition("#")[0]))).lstrip("/")


class _Document(HTMLParser):
    """Extracts a document's visible text. It is parsed as HTML, since many books are not well-formed XML."""

    def __init__(self, data: bytes, path: str) -> None:
        super().__init__()
        self.heading: str | None = None
        # The links and labels of the first `nav`. Later ones list landmarks and page numbers.
        self.links: list[tuple[str, str]] = []
        self._pieces: list[str] = []
        # For each anchor, the index in `_pieces` at which its block begins.
        self._anchors: dict[str | None, int] = {}
        self._block_start = 0
        self._hidden_by: str | None = None
        self._in_pre = self._past_contents = False
        self._href, self._link_start, self._heading_start = "", 0, 0
        try:
            self.feed(text_of(data, f"The EPUB's part {path[:80]!r}"))
            self.close()
        except AssertionError:  # What the parser raises for a malformed declaration.
            raise Invalid(f"The EPUB's part {path[:80]!r} is not valid XHTML.", _RETRY_HINT) from None

    def chapters(self, titles: Mapping[str, str | None]) -> Iterator[Chapter]:
        """Split the text at the anchors in `titles`. An anchor that is missing means the document's start."""
        starts = {0: None} | {self._anchors.get(anchor, 0): title for anchor, title in reversed([*titles.items()])}
        for start, end in pairwise([*sorted(starts), len(self._pieces)]):
            lines = (" ".join(line.split()) for line in "".join(self._pieces[start:end]).split("\n"))
            text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
            if text or starts[start]:
                yield Chapter(starts[start], text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _BLOCKS or tag == "br":
            self._block_start = len(self._pieces)
        self._anchors |= {value: self._block_start for name, value in attrs if value and name in ("id", "name")}
        if tag in _HIDDEN:
            self._hidden_by = self._hidden_by or tag
        elif tag == "a":
            self._href, self._link_start = dict(attrs).get("href") or "", len(self._pieces)
        elif tag in _HEADINGS:
            self._heading_start = len(self._pieces)
        self._in_pre |= tag == "pre"
        self._pieces.append("\n\n" if tag in _BLOCKS else {"br": "\n", "td": " ", "th": " "}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if tag == self._hidden_by or tag == "ruby":  # Its `rt` need not be closed.
            self._hidden_by = None
        elif tag == "a" and self._href and not self._past_contents:
            self.links.append((self._href, "".join(self._pieces[self._link_start :])))
            self._href = ""
        elif tag in _HEADINGS and self.heading is None:
            self.heading = "".join(self._pieces[self._heading_start :]).strip()
        self._past_contents |= tag == "nav"
        self._in_pre &= tag != "pre"
        if tag in _BLOCKS:
            self._block_start = len(self._pieces)
        self._pieces.append("\n\n" if tag in _BLOCKS else "")

    def handle_data(self, data: str) -> None:
        if not self._hidden_by:
            self._pieces.append(data if self._in_pre else _SPACES.sub(" ", data))
