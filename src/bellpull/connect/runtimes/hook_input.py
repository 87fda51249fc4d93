"""Reads what a runtime gives a hook: its event, and the files that it keeps. Any of them may have another shape."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from bellpull.core.errors import Invalid
from bellpull.core.json_input import read_object
from bellpull.core.json_size import count_values

_HINT = "This version of the runtime may need a newer bellpull."
_KINDS: dict[type, str] = {str: "text", dict: "an object", list: "a list"}
_MOST_LEVELS = 200
_MOST_BYTES = 512 * 1024


def read_event(raw: bytes | str) -> dict[str, Any]:
    data = read_object(raw, "The hook's input")
    count_values(data, "The hook's input", _MOST_LEVELS)
    return data


def required(data: dict[str, Any], key: str, kind: type = str) -> Any:
    """A field without which the event cannot be handled, or a card would not show all that is asked."""
    if not isinstance(value := data.get(key), kind):
        raise Invalid(f"In the hook's input, `{key}` is missing or is not {_KINDS[kind]}.", _HINT)
    return value


def required_list(data: dict[str, Any], key: str, kind: type) -> list[Any]:
    return [required({f"{key}[]": each}, f"{key}[]", kind) for each in required(data, key, list)]


def optional(data: dict[str, Any], key: str, kind: type = str) -> Any:
    """Empty if the field is missing or of another type, so that the owner still hears of the event."""
    return value if isinstance(value := data.get(key), kind) else kind()


def session_id(data: dict[str, Any], key: str = "session_id") -> str:
    return str(required({key: data.get(key) or None}, key))


def read_record(text: bytes | str) -> dict[str, Any]:
    """Empty unless the text is a JSON object. In a transcript, the first may be cut and the last half written."""
    with suppress(Invalid):
        return read_event(text)
    return {}


def read_part(path: str | Path, *, end: bool = False) -> bytes:
    """The start or the end of a file. Empty if it cannot be read, or is a pipe, which might never end."""
    with suppress(OSError, ValueError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                file.seek(max(file.seek(0, 2) - _MOST_BYTES, 0) if end else 0)
                return file.read(_MOST_BYTES)
    return b""


def latest_records(transcript: str) -> Iterator[dict[str, Any]]:
    """The last records of a file of JSON lines, newest first."""
    lines = read_part(transcript, end=True).splitlines()
    return filter(None, (read_record(line) for line in reversed(lines) if b"{" in line))
