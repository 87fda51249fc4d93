"""Books of about 50 MB, each awkward in its own way, for `limits.py`."""

import random
import textwrap
from base64 import b64encode
from collections.abc import Callable, Sequence
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from bellpull.core import limits

_PROSE = "It was a long book, and this was one of its sentences, much like the one before it. " * 6
_CHINESE = "渡口的绳子在水流里轻轻地响，她从来不问过河的人要到哪里去。" * 10
_PARAGRAPH = f"<p>{_PROSE}<em>🔔</em></p>\n"
# Leaves room for the package and the table of contents.
_EPUB_BYTES = limits.BOOK_BYTES - 2**20


def _repeated(text: str, size: int = limits.BOOK_BYTES, encoding: str = "utf-8") -> bytes:
    unit = text.encode(encoding)
    return unit * (size // len(unit))


def _epub(documents: Sequence[bytes], picture: bytes = b"") -> bytes:
    numbers, packed = range(len(documents)), BytesIO()
    items = "".join(f'<item id="c{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("META-INF/container.xml", '<container><rootfile full-path="book.opf"/></container>')
        archive.writestr("book.opf", f'<package><item href="nav.xhtml" properties="nav"/>{items}{spine}</package>')
        archive.writestr("nav.xhtml", "".join(f'<a href="{n}.xhtml">Chapter {n} 🔔</a>' for n in numbers))
        archive.writestr("cover.jpg", picture, compresslevel=0)
        for number, document in enumerate(documents):
            archive.writestr(f"{number}.xhtml", document)
    return packed.getvalue()


def _noise(size: int) -> bytes:
    return random.Random(1).randbytes(size)


BOOKS: dict[str, Callable[[], bytes]] = {
    "prose": lambda: _repeated(f"{textwrap.fill(_PROSE, 72)}\n\n"),
    "one line of emoji": lambda: _repeated("The bell 🔔 rang and rang. "),
    "Chinese in UTF-16": lambda: b"\xff\xfe" + _repeated(f"{_CHINESE}\r\n", limits.BOOK_BYTES - 2, "utf-16-le"),
    "EPUB of one chapter": lambda: _epub([_repeated(_PARAGRAPH, _EPUB_BYTES)]),
    "EPUB of 5,000 chapters": lambda: _epub([_repeated(_PARAGRAPH, _EPUB_BYTES // 5000)] * 5000),
    "EPUB of pictures": lambda: _epub([_PARAGRAPH.encode()], _noise(_EPUB_BYTES)),
    "EPUB of one inline picture": lambda: _epub(
        [b'<p>A plate<img src="data:image/png;base64,%b"/></p>' % b64encode(_noise(_EPUB_BYTES * 3 // 4))]
    ),
}
