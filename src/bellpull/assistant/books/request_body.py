"""Reads the arguments of `import_book` from a file of JSON, and leaves the long `content` in that file."""

import codecs
import json
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from bellpull.assistant.books.pagination import CHUNK
from bellpull.assistant.books.uploads import Upload
from bellpull.core import limits
from bellpull.core.errors import Invalid
from bellpull.core.json_input import read_object, require_small

_WHAT = "The request"
_BEFORE_CONTENT = re.compile(r'(?s)(?:[^"]++|"(?>(?:[^"\\]++|\\.)*)")*?"content"\s*:\s*"')
# Stops before a closing quotation mark, and before an escape that is cut short.
_IN_STRING = re.compile(r'(?s)(?>(?:[^"\\]++|\\u.{4}|\\[^u])*)')


def read_arguments(body: IO[bytes]) -> dict[str, Any]:
    """`body` must stay open for as long as the arguments are used."""
    if (size := body.seek(0, 2)) <= limits.REQUEST_BYTES:
        body.seek(0)
        raw = body.read()
        return read_object(raw, _WHAT) if raw.strip() else {}
    around: list[str] = []
    try:
        upload = Upload(partial(_content, body, size, around))
    except ValueError:
        raise Invalid(
            f"{_WHAT} is not valid JSON in UTF-8.", "Send one JSON object, with `content` in Base64."
        ) from None
    arguments = read_object("".join(around), _WHAT)
    return arguments | {"content": upload} if arguments.get("content") == "" else arguments


def _content(body: IO[bytes], size: int, around: list[str]) -> Iterator[str]:
    """The pieces of `content`. Once they are all taken, `around` holds the JSON with an empty string in its place."""
    body.seek(0)
    encoding = json.detect_encoding(body.read(4))
    body.seek(0)
    chunks, text = codecs.iterdecode(iter(partial(body.read, CHUNK), b""), encoding), ""
    while not (before := _BEFORE_CONTENT.match(text)):
        if len(text) > limits.REQUEST_BYTES or not (chunk := next(chunks, "")):
            require_small(size)
        text += chunk
    text = text[before.end() :]
    while True:
        inside = _IN_STRING.match(text)[0]  # type: ignore[index]  # It also matches nothing.
        yield json.loads(f'"{inside}"')
        text = text[len(inside) :]
        if text.startswith('"') or not (chunk := next(chunks, "")):
            break
        text += chunk
    for chunk in chunks:
        text += chunk
        require_small(len(text))
    around[:] = [before[0], text]
