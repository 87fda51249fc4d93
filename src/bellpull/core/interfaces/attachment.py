"""A file that comes with a message, and what a channel can do with one."""

import codecs
import re
from base64 import b64encode
from dataclasses import dataclass, field, replace
from typing import Any

from bellpull.core.text.masking import mask

TEXT, DIFF, BINARY = "text/plain", "text/x-diff", "application/octet-stream"
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a.{0,200}\x00",
    "image/webp": rb"RIFF....WEBPVP8",
    "application/pdf": rb"%PDF-\d",
}
# As for git, a file is text if there is no NUL this near its start.
_PROBE_BYTES = 8000
# Windows PowerShell writes its logs in UTF-16.
_WIDE_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def media_type_of(name: str, content: bytes) -> str:
    """Judged by the content, so that no name makes a file pass for an image. HTML and SVG are plain text."""
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return media_type
    if b"\x00" in content[:_PROBE_BYTES] and content[:2] not in _WIDE_ENCODINGS:
        return BINARY
    return DIFF if name.lower().endswith((".diff", ".patch")) or content.startswith(b"diff --git ") else TEXT


@dataclass(frozen=True)
class Attachment:
    """`name` is one line with no folder in it. An agent chose it, so it must stay text."""

    name: str
    media_type: str
    content: bytes = field(repr=False)

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")

    @property
    def is_text(self) -> bool:
        return self.media_type in (TEXT, DIFF)

    @property
    def text(self) -> str:
        """A text file's content, for showing."""
        return self.content.decode(_WIDE_ENCODINGS.get(self.content[:2], "utf-8"), "replace").removeprefix("\ufeff")

    def masked(self) -> "Attachment":
        """With the secrets masked in its name and, for a text file, its content. All other bytes stay as they are."""
        content = self.content
        if self.is_text:
            wide = _WIDE_ENCODINGS.get(content[:2])
            encoding, errors = (wide, "replace") if wide else ("utf-8", "surrogateescape")
            text = content.decode(encoding, errors)
            content = content if (masked := mask(text)) == text else masked.encode(encoding, errors)
        return replace(self, name=mask(self.name), content=content)

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "media_type": self.media_type, "content": b64encode(self.content).decode()}


@dataclass(frozen=True)
class FileSupport:
    """By default a channel carries no file. The message then says which files stay on the page."""

    # The largest file that it carries.
    most_bytes: int = 0
    # How many files it sends inside a message's first part. Any others go first, one by one, through `send_file`.
    embedded: int = 0
    # A diff that is no longer than this is put into the message's text, and is not sent as a file.
    diff_characters: int = 0
