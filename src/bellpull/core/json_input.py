"""Parses JSON from outside, and refuses what is too large, too deep or cannot be stored."""

import json
import re
from collections.abc import Iterator
from typing import Any

from bellpull.core import limits
from bellpull.core.errors import Invalid, TooLarge

MAX_DEPTH = 20
# The prefix of a key that the command line generated. Such a key does not make two equal notices different.
MADE_UP_KEY = "auto:"
# Holds how many seconds a notice waited in its sender's spool.
LATE_HEADER = "Bellpull-Late"
CARRIES_BOOK = "import_book"
# The operations that take attachments, and the route by which MCP reaches them.
CARRY_FILES = ("notify_user", "ask_user", "request_action", "request_permission", "request_call", "/mcp")
_MOST_VALUES_BESIDE_FILES = 100_000
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def require_small_book(size: int) -> None:
    if size > limits.BOOK_BYTES:
        raise TooLarge(
            f"The book is over the limit of 50 MB ({limits.BOOK_BYTES:,} bytes).", "Use an edition with fewer pictures."
        )


def require_small(size: int, operation: str = "") -> None:
    """Refuse a request of this many bytes if it is too large. A book or files come on top of the rest, as Base64."""
    if operation == CARRIES_BOOK:
        require_small_book((size - limits.REQUEST_BYTES) * 3 // 4)
    elif operation in CARRY_FILES:
        if (size - limits.REQUEST_BYTES) * 3 // 4 > limits.ATTACHMENT_BYTES:
            raise TooLarge("The request is over the limit of 1 MB plus 10 MB of attachments.", "Send less.")
    elif size > limits.REQUEST_BYTES:
        raise TooLarge(
            f"The request is over the limit of 1 MB ({limits.REQUEST_BYTES:,} bytes).",
            f"Send a summary: a text holds at most {limits.TEXT_CHARACTERS:,} characters.",
        )


def require_small_body(body: bytes, operation: str) -> None:
    """Like `require_small`, once the whole request is known. One with no attachments gets no room for them."""
    without_files = operation in CARRY_FILES and b'"attachments"' not in body
    require_small(len(body), "" if without_files else operation)


def read_object(raw: str | bytes, what: str, *, strict: bool = True) -> dict[str, Any]:
    """Parse one JSON object. `what` names it in errors, such as "The request".

    Unless `strict`, a string may hold bare line breaks, as shell scripts write them.
    """
    hint = 'Send one JSON object in UTF-8, such as {"text": "Build is green"}.'
    try:
        found = _parse(raw, strict)
    except UnicodeDecodeError:
        raise Invalid(f"{what} is not UTF-8 text.", hint) from None
    except RecursionError:
        raise Invalid(f"{what} is nested too deeply.", hint) from None
    except ValueError as error:
        raise Invalid(f"{what} is not valid JSON: {error}.", hint) from None
    if not isinstance(found, dict):
        raise Invalid(f"{what} must be a JSON object.", hint)
    return found


def _parse(raw: str | bytes, strict: bool) -> Any:
    if isinstance(raw, str) or len(raw) <= limits.REQUEST_BYTES:
        return json.loads(raw, strict=strict)
    # Only files may be this large, and each is one string. Millions of small values would take gigabytes.
    if raw.count(b",") > _MOST_VALUES_BESIDE_FILES:
        require_small(len(raw))
    from pydantic_core import from_json

    # `json` would first copy it all as text, at four bytes a character if the title has an emoji.
    return from_json(raw) if json.detect_encoding(raw) == "utf-8" else json.loads(raw)


def require_storable(arguments: Any) -> None:
    """Refuse NUL characters and lone surrogates, which JSON can carry and a database's text cannot."""
    for path, text in _strings(arguments, ()):
        if text.isascii() and "\x00" not in text:  # Far quicker than the search, which matters for a file.
            continue
        if found := UNSTORABLE.search(text):
            what = "a NUL character" if found[0] == "\x00" else f"a lone surrogate (U+{ord(found[0]):04X})"
            where = ".".join(path).encode(errors="backslashreplace").decode().replace("\x00", "")[:80]
            raise Invalid(
                f"`{where}` holds {what} at character {found.start() + 1}.",
                "Send valid Unicode text. Cutting an emoji in half, or passing binary data, causes this.",
            )


def _strings(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if len(path) > MAX_DEPTH:
        raise Invalid("The arguments are nested too deeply.", f"Keep to {MAX_DEPTH} levels.")
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, str(key)), str(key)
            yield from _strings(item, (*path, str(key)))
