"""The files through which hooks hand their sessions and cards to the link's watcher."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from bellpull.core.home import write_private


class ExpectedText(NamedTuple):
    """Text that a runtime may add to a file, which so far has `size` bytes."""

    path: str
    text: str
    size: int

    @classmethod
    def from_now(cls, path: str, text: str) -> "ExpectedText | None":
        with suppress(OSError, ValueError):
            return cls(path, text, Path(path).stat().st_size)
        return None

    def has_come(self) -> bool:
        with suppress(OSError), Path(self.path).open("rb") as file:
            file.seek(self.size)
            return self.text.encode() in file.read()
        return False


class SessionRecord(NamedTuple):
    # The arguments of its latest `report_session`.
    report: dict[str, Any]
    surroundings: dict[str, str]
    # The server did not get that report.
    missed: bool = False
    # The shell command that it waits for permission to run, and the runtime's children that ran the same already.
    command: str | None = None
    earlier_children: Sequence[str] = ()
    # The fields of the `ExpectedText` which shows that the owner has cancelled its prompt.
    cancellation: Sequence[Any] | None = None

    @property
    def label(self) -> str:
        return str(self.report["session"])


class WatchFolder:
    def __init__(self, link_file: Path) -> None:
        self.path = link_file.with_suffix(".watched")

    def lock(self) -> FileLock:
        """Held by the watcher for as long as it runs."""
        return FileLock(self.path / "lock", timeout=0)

    def sessions(self) -> list[SessionRecord]:
        """The one that a hook saved last comes first."""
        saved = []
        for path in self.path.glob("*.session"):
            with suppress(FileNotFoundError):
                saved.append((path.stat().st_mtime_ns, path))
        return [record for _, path in sorted(saved, reverse=True) if (record := _read(path))]

    def session(self, label: str) -> SessionRecord | None:
        return _read(self._session_file(label))

    def save(self, record: SessionRecord) -> None:
        self.path.mkdir(mode=0o700, exist_ok=True)
        write_private(self._session_file(record.label), json.dumps(record._asdict()))

    def forget(self, record: SessionRecord) -> None:
        """Delete a record, unless a hook has replaced it."""
        if self.session(record.label) == record:
            self._session_file(record.label).unlink(missing_ok=True)

    def cards(self) -> dict[str, str]:
        """Each card for which a hook waits, with that hook's process."""
        found = {}
        for path in self.path.glob("*.card"):
            with suppress(FileNotFoundError):
                found[path.stem] = path.read_text(encoding="utf-8")
        return found

    def save_card(self, card: str, process: str) -> None:
        self.path.mkdir(mode=0o700, exist_ok=True)
        write_private(self.path / f"{card}.card", process)

    def forget_card(self, card: str) -> None:
        (self.path / f"{card}.card").unlink(missing_ok=True)

    def _session_file(self, label: str) -> Path:
        return self.path / f"{hashlib.sha256(label.encode()).hexdigest()[:16]}.session"


def _read(path: Path) -> SessionRecord | None:
    try:
        return SessionRecord(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
