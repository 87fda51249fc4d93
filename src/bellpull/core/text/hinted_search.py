"""Runs a slow pattern only where a quick search finds a hint of it, which in a long log is in few places."""

import re
import string
from collections.abc import Iterator

_NAME_BYTES = (string.ascii_lowercase + string.digits + "_.-").encode()
_SPACE_BETWEEN_NAMES = bytes(each if each in _NAME_BYTES else ord(" ") for each in range(256))


class HintedSearch:
    """Hints are patterns in small ASCII letters, with spaces between them. Each match must hold one, in any case."""

    def __init__(self, text: str) -> None:
        self._text = text
        # Every character keeps its place. A command goes on after a backslash, or with a line of options.
        self._lines = text.encode("ascii", "replace").lower().replace(b"\\\n", b"\\ ").replace(b"\n-", b" -")

    def in_lines(self, pattern: re.Pattern[str], hints: str) -> Iterator[re.Match[str]]:
        """Like `finditer`, for a pattern that keeps to one line or one command."""
        for start, end in _around(hints, self._lines, b"\n"):
            yield from pattern.finditer(self._text, start, end)

    def at_names(self, pattern: re.Pattern[str], hints: str) -> Iterator[re.Match[str]]:
        """The matches that begin with a name which holds a hint. A name has letters, digits and any of `_.-`."""
        places = _around(hints, self._lines.translate(_SPACE_BETWEEN_NAMES), b" ")
        return filter(None, (pattern.match(self._text, start) for start, _ in places))


def _around(hints: str, text: bytes, edge: bytes) -> list[tuple[int, int]]:
    """Each stretch from one edge to the next that holds a hint, in order."""
    found = (each for hint in hints.encode().split() for each in re.finditer(b"%s[^%s]*" % (hint, edge), text))
    return sorted({(text.rfind(edge, 0, each.start()) + 1, each.end()) for each in found})
