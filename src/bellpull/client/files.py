"""Turns `attachments` given as paths or bytes, and a book given as an open file, into what the server takes."""

import json
import os
from base64 import b64encode
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from bellpull.core import limits
from bellpull.core.attachment_limits import require_few_and_small
from bellpull.core.errors import Invalid
from bellpull.core.json_input import require_small_book


def with_encoded_files(arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    """Each attachment may be a `Path`, or have bytes as its `content`. The server judges anything else."""
    given = arguments.get("attachments")
    if not isinstance(given, list | tuple):
        return arguments
    files = [_read(Path(each)) if isinstance(each, os.PathLike) else each for each in given]
    require_few_and_small([_size(file) for file in files])
    encoded = [file | {"content": b64encode(file["content"]).decode()} if _has_bytes(file) else file for file in files]
    return {**arguments, "attachments": encoded}


def streamed_book(file: IO[bytes], others: Mapping[str, Any]) -> Iterator[bytes]:
    """The JSON of a call whose `content` is this file, in pieces, so that the file is never held whole."""
    opening, size = json.dumps({**others, "content": ""}).removesuffix('"}'), 0
    yield opening.encode()
    try:
        while data := file.read(3 * 2**16):
            require_small_book(size := size + len(data))
            yield b64encode(data)
    except OSError as error:
        raise Invalid(f"Cannot read the book: {error.strerror}.", "Give the path of a file.") from None
    yield b'"}'


def _size(file: object) -> int:
    content = file.get("content") if isinstance(file, dict) else None
    if isinstance(content, str):
        return (len(content.rstrip("=\r\n")) - content.count("\n") - content.count("\r")) * 3 // 4
    return len(content) if isinstance(content, bytes) else 0


def _has_bytes(file: object) -> bool:
    return isinstance(file, dict) and isinstance(file.get("content"), bytes)


def _read(path: Path) -> dict[str, Any]:
    """Reads only enough of a file to know that it is too large."""
    try:
        with path.open("rb") as file:
            content = file.read(limits.ATTACHMENT_BYTES + 1)
    except OSError as error:
        raise Invalid(f"Cannot attach {path}: {error.strerror}.", "Give the path of a file.") from None
    return {"name": os.fsencode(path.name).decode(errors="replace")[-limits.LABEL_CHARACTERS :], "content": content}
