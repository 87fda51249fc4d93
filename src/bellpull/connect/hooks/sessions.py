"""What one session's hooks, each a process of its own, leave for one another."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from bellpull.connect.links import fingerprint
from bellpull.core.clock import SystemClock

_ABANDONED_SECONDS = 7 * 86400


class HookSession:
    """A folder of small notes. Any of them may vanish at any moment."""

    def __init__(self, sessions: Path, session_id: str) -> None:
        self._folder = sessions / fingerprint(session_id)

    def write(self, note: str, text: str = "") -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / note).write_text(text, encoding="utf-8")

    def renew(self, note: str, text: str = "") -> bool:
        """Write to a note, unless it has been taken."""
        try:
            with (self._folder / note).open("r+", encoding="utf-8") as file:
                file.write(text or " ")
        except FileNotFoundError:
            return False
        return True

    def take(self, note: str) -> str | None:
        try:
            text = (self._folder / note).read_text(encoding="utf-8")
            (self._folder / note).unlink()
        except FileNotFoundError:
            return None
        return text.strip()

    def notes(self, pattern: str) -> list[str]:
        return [path.name for path in self._folder.glob(pattern)]

    def within(self, note: str, seconds: float) -> bool:
        return _age(self._folder / note) < seconds

    def end(self) -> None:
        """Clear up, also after sessions that crashed."""
        for folder in self._folder.parent.glob("*"):
            if folder == self._folder or _age(folder) > _ABANDONED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def call_mark(event: dict[str, Any]) -> str:
    """The same for a permission request and for the tool's result, which share no id."""
    return fingerprint(json.dumps([event["tool_name"], event["tool_input"]], sort_keys=True))


def _age(path: Path) -> float:
    with suppress(FileNotFoundError):
        return SystemClock().now().timestamp() - path.stat().st_mtime
    return float("inf")
