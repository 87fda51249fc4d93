"""One session as its hooks see it: what they share through files, and what they tell the server about it."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from bellpull.client.connection import Connection
from bellpull.client.notifying import notify_or_keep
from bellpull.connect.hooks.events import AgentSession
from bellpull.connect.hooks.shortcut import OPEN, session_folder
from bellpull.connect.presence.reporting import report_session
from bellpull.core import failures, limits
from bellpull.core.clock import SystemClock
from bellpull.core.errors import BellpullError
from bellpull.core.text.display import printable
from bellpull.core.text.masking import cut_safely

ANSWER_SECONDS = 3
NOTICE_CHARACTERS = 600
# Notes. The first is written at each prompt of the owner's. The second exists from a turn's end to the next prompt.
PROMPTED, TURN_ENDED = "prompted", "turn-ended"
# Exists while the owner is needed at the terminal. It holds the request's `call`, if that is known.
BLOCKED = f"{OPEN}blocked"
# Names the one hook that may take the owner's reply.
AWAITING_REPLY = "awaiting-reply"
# The id of the last reply that was taken. It outlasts the session, which may be resumed.
LAST_REPLY = "last-reply"
# The project as the first hook saw it. A later event may name another folder, which must not make it another session.
_PROJECT = "project"
_ABANDONED_SECONDS = 7 * 86400


class SessionNotes:
    """A folder of small files, since each hook is a process of its own. Another may delete any note at any moment."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def write(self, note: str, text: str = "") -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / note).write_text(text, encoding="utf-8")

    def claim(self, note: str) -> bool:
        """Make a note, and return whether this hook was the first to."""
        try:
            (self._folder / note).touch(exist_ok=False)
        except (FileExistsError, FileNotFoundError):
            return False
        return True

    def renew(self, note: str, text: str = "") -> bool:
        """Write to a note only if it still exists, and return whether it did."""
        try:
            with (self._folder / note).open("r+", encoding="utf-8") as file:
                file.write(text or " ")
        except FileNotFoundError:
            return False
        return True

    def read(self, note: str) -> str | None:
        with suppress(FileNotFoundError):
            return (self._folder / note).read_text(encoding="utf-8").strip()
        return None

    def take(self, note: str) -> str | None:
        """Read a note and delete it. Of two hooks that try, one gets None."""
        with suppress(FileNotFoundError):
            text = self.read(note)
            (self._folder / note).unlink()
            return text
        return None

    def matching(self, pattern: str) -> list[str]:
        return [path.name for path in self._folder.glob(pattern)]

    def age(self, note: str) -> float:
        """In seconds, and infinite if there is no such note."""
        return _age(self._folder / note)

    def clear(self) -> None:
        """Delete this session's notes, and the folders of sessions that have been silent for a week."""
        for note in set(self.matching("*")) - {LAST_REPLY}:
            self.take(note)
        for folder in self._folder.parent.glob("*/"):
            if _age(folder) > _ABANDONED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


class HookSession:
    def __init__(self, link_file: Path, session: AgentSession) -> None:
        self.link_file, self.runtime = link_file, session.runtime
        self.notes = SessionNotes(Path(session_folder(str(link_file), session.id.encode(errors="replace"))))
        self.project = self.notes.read(_PROJECT) or ""
        if not self.project:
            self.project = one_line(Path(session.folder).name, 100) or session.runtime
            self.notes.write(_PROJECT, self.project)
        self.name = f"{self.project} {one_line(session.id, 60)}"
        self.server = Connection(timeout=ANSWER_SECONDS)
        self._cancel_mark = session.cancel_mark

    def report(self, state: str | None = None, detail: str = "", **fields: Any) -> bool:
        """Tell the server the session's state and the owner's presence. Returns whether that worked."""
        fields |= {"session": self.name, "runtime": self.runtime, "project": self.project}
        line = one_line(detail, limits.LABEL_CHARACTERS)
        try:
            report_session(self.server, self.link_file, state=state, detail=line, **fields)
        except BellpullError:  # The notice that follows must still be sent, or kept.
            failures.record("hook")
            return False
        return True

    def notify(self, kind: str, title: str, text: str) -> None:
        # With one topic for the session, its latest state replaces a notice that is still held.
        self._send(title, text, kind=kind, topic=self.name)

    def report_undelivered_reply(self) -> None:
        # It has no topic, so the session's later states neither replace nor withdraw it.
        text = f"Your reply did not reach {self.runtime}. Type it at the terminal."
        self._send("reply not delivered", text, kind="failed")

    def mention(self, title: str, text: str) -> None:
        """Tell the owner in the next digest."""
        self._send(title, text, priority="low")

    def _send(self, title: str, text: str, **fields: str) -> None:
        notice = {"title": f"{self.project}: {title}", "text": shorten(text, NOTICE_CHARACTERS), "session": self.name}
        receipt = notify_or_keep(self.server, notice | fields)
        if receipt["id"] is None:
            print(printable(f"bellpull: {receipt['sentence']}"), file=sys.stderr)

    def needs_owner(self, text: str, *, call: str = "", command: str | None = None) -> None:
        """Tell the owner that only the terminal can answer. `command` is the shell command that waits, if any."""
        text = shorten(text, NOTICE_CHARACTERS) or f"{self.runtime} is waiting."
        self.notes.write(BLOCKED, call)
        if not self.report("blocked", text, needs_you=text, command=command, cancel_mark=self._cancel_mark):
            self.notify("needs_you", "needs you", text)

    def resume(self) -> None:
        """Report that the agent works, which clears its "needs you"."""
        self.notes.take(BLOCKED)
        self.report("working")


def shorten(text: str, most: int) -> str:
    """Make a runtime's text printable, and cut it without uncovering part of a secret. Empty if it shows nothing."""
    short = cut_safely(storable(text).strip(), most)
    return short if any(each.isprintable() and not each.isspace() for each in short) else ""


def one_line(text: str, most: int) -> str:
    return shorten(" ".join(text.split()), most)


def storable(text: str) -> str:
    return printable(text).encode(errors="replace").decode()


def _age(path: Path) -> float:
    with suppress(FileNotFoundError):
        return SystemClock().now().timestamp() - path.stat().st_mtime
    return float("inf")
