"""Reads an EPUB into chapters of plain text, in reading order."""

import errno
import posixpath
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from bellpull.assistant.books.pagination import BookText, Chapter
from bellpull.assistant.books.xhtml import RETRY_HINT, chapters_of, links_of
from bellpull.core import limits
from bellpull.core.errors import Invalid, TooLarge

# A package file or a table of contents becomes a tree, which takes many times its size.
INDEX_BYTES = 5 * 1024 * 1024
_CONTAINER, _ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"


@contextmanager
def read_epub(file: IO[bytes]) -> Iterator[BookText]:
    """The chapters are read as they are taken, within the block."""
    try:
        with ZipFile(file) as archive:
            yield _read(_Archive(archive))
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
        if isinstance(error, OSError) and error.errno != errno.EINVAL:  # That is an offset before the file's start.
            raise
        raise Invalid("The EPUB is damaged or cut short.", RETRY_HINT) from None


class _Archive:
    """Opens the zip's members, and refuses to unpack more than the size limit for a book in all."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._left = limits.BOOK_BYTES
        # In books made on Windows or macOS, links often differ from file names in letter case.
        self.members = {member.filename.lower(): member for member in archive.infolist()}

    def open(self, path: str, most: int = limits.BOOK_BYTES) -> IO[bytes]:
        member = self._archive.NameToInfo.get(path) or self.members.get(path.lower())
        if member is None:
            raise Invalid(f"The EPUB lacks its part {path[:80]!r}.", RETRY_HINT)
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
        return self._archive.open(member)

    def tree(self, path: str) -> ElementTree.Element:
        with self.open(path, INDEX_BYTES) as part:
            data = part.read(INDEX_BYTES).lstrip()  # The stated size may be a lie, so this bounds the unpacking.
        if b"<!ENTITY" in data.replace(b"\x00", b""):
            raise Invalid(f"The EPUB's part {path[:80]!r} declares XML entities, which are not read.", RETRY_HINT)
        try:
            return ElementTree.fromstring(data)
        except (ElementTree.ParseError, LookupError) as error:
            raise Invalid(f"The EPUB's part {path[:80]!r} is not valid XML: {error}.", RETRY_HINT) from None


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
        raise Invalid("The EPUB's spine names a part that it does not have.", RETRY_HINT)
    if not _encrypted(archive).isdisjoint(paths):
        raise Invalid("The EPUB is protected by DRM, so its text cannot be read.", "Import a copy without DRM.")
    chapters = _chapters(archive, paths, _chapter_titles(archive, package_path, list(items.values())))
    return BookText(chapters, package.findtext(".//{*}title"), package.findtext(".//{*}creator"))


def _chapters(archive: _Archive, paths: Iterable[str], titles: dict[str, dict[str, str]]) -> Iterator[Chapter]:
    for path in paths:
        with archive.open(path) as part:
            yield from chapters_of(part, path, titles.get(path, {}) if titles else None)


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
        with archive.open(path, INDEX_BYTES) as part:
            links = links_of(part, path)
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
