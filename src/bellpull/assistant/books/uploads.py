"""An uploaded book file. A worker process parses it, so that the memory which parsing takes is freed afterwards."""

import binascii
import hashlib
import json
import subprocess
import sys
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Annotated, Self

from pydantic import GetPydanticSchema, PlainSerializer
from pydantic_core.core_schema import no_info_wrap_validator_function

from bellpull.assistant.books.pagination import CHUNK, BookDetails
from bellpull.core.errors import Invalid, TooLarge, Unavailable
from bellpull.core.json_input import require_small_book

READ_SECONDS = 300


class Upload:
    """The file as Base64, which is never held whole. It is hashed on arrival, before the write lock is taken."""

    def __init__(self, pieces: Callable[[], Iterable[str]]) -> None:
        """`pieces` gives the Base64 from its beginning each time."""
        self._pieces = pieces
        digest = hashlib.sha256()
        for piece in pieces():
            digest.update(piece.encode(errors="replace"))
        self.digest = f"sha256:{digest.hexdigest()}"

    @classmethod
    def of_text(cls, content: str) -> Self:
        return cls(lambda: (content[start : start + CHUNK] for start in range(0, len(content), CHUNK)))

    @classmethod
    def of_file(cls, file: IO[bytes]) -> Self:
        def pieces() -> Iterator[str]:
            file.seek(0)
            return (b64encode(data).decode() for data in iter(partial(file.read, 3 * CHUNK), b""))

        return cls(pieces)

    @contextmanager
    def read(self) -> Iterator[tuple[BookDetails, Iterator[str]]]:
        """Run the worker, and yield the book's details and an iterator over its pages."""
        with TemporaryFile() as lines:
            try:
                self._paginate(lines)
            except (OSError, subprocess.SubprocessError):
                raise Unavailable(
                    "Reading the book failed, perhaps for lack of memory, disk space or time.",
                    "See the server's log, or import it in volumes.",
                ) from None
            lines.seek(0)
            last = json.loads(deque(lines, maxlen=1)[0])
            if "refusal" in last:
                raise (TooLarge if last["too_large"] else Invalid)(*last["refusal"])
            lines.seek(0)
            yield BookDetails(**last), map(json.loads, islice(lines, last["pages"]))

    def _paginate(self, lines: IO[bytes]) -> None:
        command = [sys.executable, "-P", "-m", "bellpull.assistant.books.paginate_worker"]
        with TemporaryFile() as book:
            book.writelines(_decoded(self._pieces()))
            require_small_book(book.tell())
            book.seek(0)
            subprocess.run(command, stdin=book, stdout=lines, timeout=READ_SECONDS, check=True)


def _decoded(pieces: Iterable[str]) -> Iterator[bytes]:
    rest = b""
    try:
        for piece in pieces:
            data = rest + piece.encode(errors="replace").translate(None, b"\r\n")
            # The last whole group waits, so that padding is always seen with whatever follows it.
            cut = max(len(data.rstrip(b"=")) // 4 - 1, 0) * 4
            rest = data[cut : cut + 16]
            if b"=" in data[:cut]:
                raise binascii.Error
            yield b64decode(data[:cut], validate=True)
        yield b64decode(rest, validate=True)
    except binascii.Error:
        raise Invalid("`content` is not Base64.", "Encode the file's bytes, or use `bellpull book import`.") from None


def _validate(given: object, as_text: Callable[[object], str]) -> Upload:
    return given if isinstance(given, Upload) else Upload.of_text(as_text(given))


# Callers give a string, which a surface may have turned into an `Upload`. The audit trail and a `key` see its digest.
RedactedFile = Annotated[
    Upload,
    GetPydanticSchema(lambda _, schema_of: no_info_wrap_validator_function(_validate, schema_of(str))),
    PlainSerializer(lambda upload: upload.digest, return_type=str),
]
