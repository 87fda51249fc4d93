"""State that one session's hooks share through files, since each hook is a process of its own."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from bellpull.connect.hooks.events import AgentSession
from bellpull.core.clock import SystemClock
from bellpull.core.text.display import printable
from bellpull.core.text.masking import cut_safely

# The note that is written whenever the owner acts at the terminal.
OWNER_SEEN = "seen"
_ABANDONED_SECONDS = 7 * 86400


class HookSession:
    """A session's names, and its folder of small files ("notes"). Another hook may delete any note at any moment."""

    def __init__(self, sessions: Path, session: AgentSession) -> None:
        self.project = shorten(Path(session.folder).name, 100) or session.runtime
        self.name = f"{self.project} {shorten(session.id, 60)}"
        self._folder = sessions / fingerprint(session.id)

    def write(self, note: str, text: str = "") -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / note).write_text(text, encoding="utf-8")

    def renew(self, note: str, text: str = "") -> bool:
        """Write to a note only if it still exists, and return whether it did."""
        try:
            with (self._folder / note).open("r+", encoding="utf-8") as file:
                file.write(text or " ")
        except FileNotFoundError:
            return False
        return True

    def take(self, note: str) -> str | None:
        """Read a note and delete it."""
        try:
            text = (self._folder / note).read_text(encoding="utf-8")
            (self._folder / note).unlink()
        except FileNotFoundError:
            return None
        return text.strip()

    def notes(self, pattern: str) -> list[str]:
        return [path.name for path in self._folder.glob(pattern)]

    def is_recent(self, note: str, seconds: float) -> bool:
        return _age(self._folder / note) < seconds

    def end(self) -> None:
        """Delete this session's folder, and those that crashed sessions left behind."""
        for folder in self._folder.parent.glob("*"):
            if folder == self._folder or _age(folder) > _ABANDONED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def shorten(text: str, most: int) -> str:
    """Make a runtime's text printable, and cut it without uncovering part of a secret."""
    return cut_safely(printable(text).encode(errors="replace").decode().strip(), most)


def _age(path: Path) -> float:
    with suppress(FileNotFoundError):
        return SystemClock().now().timestamp() - path.stat().st_mtime
    return float("inf")
