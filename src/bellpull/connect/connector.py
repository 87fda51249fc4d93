"""Connects and disconnects one runtime: its files and its token change together, or not at all."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from bellpull.connect.config_files.edits import FileEdits
from bellpull.connect.config_files.files import ConfigFile
from bellpull.connect.links import Link, link_path, sessions_path
from bellpull.connect.presence.records import WatchFolder
from bellpull.connect.runtimes.base import Runtime
from bellpull.core.atomic_write import atomic_write
from bellpull.core.errors import Conflict, Invalid
from bellpull.core.home import Home

# Calls an operation as the owner.
Invoke = Callable[[str, dict[str, Any]], Any]


@dataclass(frozen=True)
class FileChange:
    file: FileEdits
    after: ConfigFile


class Connector:
    """Only `connect` and `disconnect` change anything. `url` is None for this home's own server."""

    def __init__(self, runtime: Runtime, home: Home, url: str | None, name: str | None, file: Path | None) -> None:
        self.runtime, self._home, self._url = runtime, home, url
        self.files = runtime.config_edits(file.expanduser().absolute() if file else runtime.config_path())
        config = self.files[0].current
        present = runtime.server_entry.link_in(config)
        self.name = name or (present.stem if present else runtime.name)
        if not re.fullmatch(r"[^\W_][\w .-]*", self.name):
            raise Invalid("That cannot be a token's name.", "Use letters, digits, spaces and . _ -")
        self.path = link_path(home, self.name)
        self.link = Link.read(self.path)
        if present and present.exists() and present.resolve() != self.path.resolve():
            raise Conflict(
                f"{config.path} is connected as {present.stem!r} to the bellpull in {present.parent.parent}.",
                "Disconnect it first, with that BELLPULL_HOME and without --name.",
            )
        if self.link and Path(other := next(iter(self.link.originals))).resolve() != config.path.resolve():
            raise Conflict(
                f"The name {self.name!r} belongs to the connection in {other}.",
                "Give that as --file, or choose another --name for this one.",
            )
        if self.link and self.link.url != url:
            raise Conflict(
                f"{runtime.title} is connected to {'another' if self.link.url else 'the local'} server.",
                "Run this with BELLPULL_URL and BELLPULL_TOKEN as they were when you connected it.",
            )

    def additions(self) -> list[FileChange]:
        changes = [FileChange(file, file.add(file.current, self.path)) for file in self.files]
        return [change for change in changes if change.after != change.file.current]

    def removals(self) -> list[FileChange]:
        """A file that nobody else has changed since connecting gets its exact original bytes back."""
        changes = []
        for file in self.files:
            original = self._original(file.current)
            after = file.remove(file.current, original)
            if after != file.current:
                unedited = file.add(original, self.path) == file.current and file.remove(original, original) == original
                changes.append(FileChange(file, original if unedited else after))
        return changes

    def connect(self, role: str, invoke: Invoke) -> list[str]:
        """Returns a sentence for each thing done, and none if the runtime was already connected."""
        existing = self._token(invoke)
        if existing and not self._is_ours(existing):
            raise Conflict(
                f"There is already a token named {existing['name']!r}, which this connection did not make.",
                f"Choose another with --name, or end it with `bellpull token revoke {existing['name']}`.",
            )
        changes = self.additions()
        with _undo_on_failure() as undo:
            backups = self._apply(changes, undo)
            done = [_saved(path, backup, "Made") for path, backup in backups.items()]
            originals = dict.fromkeys(str(file.current.path) for file in self.files) | backups
            originals |= self.link.originals if self.link else {}
            self._home.create()
            if self.link and existing and existing["role"] == role:
                link = replace(self.link, originals=originals)
            else:
                if existing:
                    invoke("revoke_token", {"name": self.name})
                token = invoke("create_token", {"name": self.name, "role": role})["token"]
                undo.callback(invoke, "revoke_token", {"name": self.name})
                made = self._token(invoke)["created_at"]
                link = Link(self.name, role, token, made, self._url, originals)
                done.append(f"Made the {role} token {self.name!r}{', and revoked the old one' if existing else ''}.")
            if link != self.link:
                link.write(self.path)
        return done

    def disconnect(self, invoke: Invoke) -> list[str]:
        changes = self.removals()
        existing = self.link and self._token(invoke)
        with _undo_on_failure() as undo:
            done = [_saved(path, backup, "Removed") for path, backup in self._apply(changes, undo).items()]
            if existing and self._is_ours(existing):
                invoke("revoke_token", {"name": self.name})
                done.append(f"Revoked the token {self.name!r}.")
        self.path.unlink(missing_ok=True)
        for folder in (sessions_path(self.path), WatchFolder(self.path).path):
            shutil.rmtree(folder, ignore_errors=True)
        return done

    def _token(self, invoke: Invoke) -> Any:
        tokens = invoke("list_tokens", {})["tokens"]
        return next((token for token in tokens if token["name"].lower() == self.name.lower()), None)

    def _is_ours(self, token: dict[str, Any]) -> bool:
        # Compared as instants, since the offset in the text follows the owner's time zone.
        read = datetime.fromisoformat
        return self.link is not None and read(token["created_at"]) == read(self.link.created_at)

    def _original(self, file: ConfigFile) -> ConfigFile:
        backup = self.link and self.link.originals.get(str(file.path))
        if self.link and not backup:
            return replace(file, content=None)
        return replace(file, content=(backup and ConfigFile.read(Path(backup), file.syntax).content) or b"{}")

    def _apply(self, changes: list[FileChange], undo: ExitStack) -> dict[str, str | None]:
        """Save the changes. Returns each file with its backup, or None if it was created or deleted."""
        backups: dict[str, str | None] = {}
        for change in changes:
            before, after = change.file.current, change.after
            path, backup = before.path, None
            if before.content is not None:
                if not os.access(path, os.W_OK):
                    raise Invalid(f"{path} is read-only.", "Nothing was changed. Make it writable.")
                if after.content is not None:
                    backup = self._back_up(path, before.content)
                    undo.callback(backup.unlink)
            after.save_over(before)
            undo.callback(before.save_over, after)
            backups[str(path)] = str(backup) if backup else None
        return backups

    def _back_up(self, path: Path, content: bytes) -> Path:
        folder = path.parent
        # The backup holds the file's secrets, so keep it out of a repository, where nothing would ignore it.
        if any((each / ".git").exists() for each in (folder.resolve(), *folder.resolve().parents)):
            self._home.create()
            folder = self.path.parent
            folder.mkdir(exist_ok=True)
        names = (folder / f"{path.name}.bellpull-{number}.bak" for number in count(1))
        backup = next(name for name in names if not name.exists())
        with atomic_write(backup) as file:
            file.write(content)
        return backup


@contextmanager
def _undo_on_failure() -> Iterator[ExitStack]:
    """Yields a stack whose callbacks run only if the block fails."""
    try:
        with ExitStack() as undo:
            yield undo
            undo.pop_all()
    except OSError as error:
        folder = f" in {Path(error.filename).parent}" if error.filename else ""
        raise Invalid(f"Cannot write{folder}: {error.strerror}.", "Correct that, and run this again.") from None


def _saved(path: str, backup: str | None, otherwise: str) -> str:
    return f"Changed {path}. Its backup is {backup}." if backup else f"{otherwise} {path}."
