"""Ends a hook early when a tool has run and nothing waited for it, which is so after nearly every tool call.

It imports only what the interpreter has loaded already. Even `json` would take most of the time that it saves.
"""

import io
import os
import sys

# The start of the name of each note that waits for a tool to run.
OPEN = "open-"
_AFTER_TOOL = (b"PostToolUse", b"PostToolUseFailure", b"AfterTool")


def has_nothing_to_do(arguments: list[str]) -> bool:
    """Takes the command line's arguments. If it returns False, standard input can still be read."""
    if len(arguments) != 3 or arguments[0] != "hook" or arguments[1] == "mcp" or sys.stdin is None:
        return False
    raw = sys.stdin.buffer.read()
    sys.stdin = io.TextIOWrapper(io.BytesIO(raw))
    if _value(raw, b"hook_event_name") not in _AFTER_TOOL or not (session := _value(raw, b"session_id")):
        return False
    try:
        notes = os.listdir(session_folder(arguments[2], session))  # noqa: PTH208
    except OSError:
        return True
    return not any(note.startswith(OPEN) for note in notes)


def session_folder(link_file: str, session_id: bytes) -> str:
    return f"{link_file.removesuffix('.json')}.sessions{os.sep}{session_id[-100:].hex()}"


def _value(raw: bytes, key: bytes) -> bytes | None:
    """A plain string in JSON text. None if the key is also used further in, as by a tool's own input."""
    _, *found = raw.split(b'"%s"' % key)
    parts = found[0].split(b'"', 2) if len(found) == 1 else []
    return parts[1] if len(parts) == 3 and parts[0].strip() == b":" and b"\\" not in parts[1] else None
