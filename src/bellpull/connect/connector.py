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

from bellpull.connect.config_files.edits import ConfigEdit, HookEntries
from bellpull.connect.config_files.files import ConfigFile, write_new
from bellpull.connect.links import Link, link_path, sessions_path
from bellpull.connect.runtimes.registry import RUNTIMES
from bellpull.core.errors import Conflict, Invalid
from bellpull.core.home import Home

# Calls an operation as the owner.
Manage = Callable[[str, dict[str, Any]], Any]


@dataclass(frozen=True)
class FileChange:
    entry: ConfigEdit
    before: ConfigFile
    after: ConfigFile


class Connector:
    """Making one, and planning with it, only reads. `url` is None for this home's own server."""

    def __init__(self, runtime: str, home: Home, url: str | None, name: str | None, file: Path | None) -> None:
        self.runtime = found = RUNTIMES[runtime]
        self._home, self._url = home, url
        config = ConfigFile.read(file.expanduser().absolute() if file else found.locate(), found.syntax)
        self._files: list[tuple[ConfigEdit, ConfigFile]] = [(found.server, config)]
        if found.locate_hooks:
            self._files.append((HookEntries(), ConfigFile.read(found.locate_hooks(), found.syntax)))
        present = found.server.link_in(config)
        self.name = name or (present.stem if present else runtime)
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
                f"{found.title} is connected to {'another' if self.link.url else 'the local'} server.",
                "Run this with BELLPULL_URL and BELLPULL_TOKEN as they were when you connected it.",
            )

    def additions(self) -> list[FileChange]:
        edits = [FileChange(entry, document, entry.add(document, self.path)) for entry, document in self._files]
        return [edit for edit in edits if edit.after != edit.before]

    def removals(self) -> list[FileChange]:
        edits = []
        for entry, document in self._files:
            original = self._original(document)
            after = entry.remove(document, original)
            if after != document:
                untouched = entry.add(original, self.path) == document and entry.remove(original, original) == original
                edits.append(FileChange(entry, document, original if untouched else after))
        return edits

    def connect(self, role: str, manage: Manage) -> list[str]:
        """What was done, in sentences. There are none if all was in place."""
        held = self._token(manage)
        if held and not self._is_ours(held):
            raise Conflict(
                f"There is already a token named {held['name']!r}, which this connection did not make.",
                f"Choose another with --name, or end it with `bellpull token revoke {held['name']}`.",
            )
        edits = self.additions()
        with _undoing() as undo:
            copies = self._apply(edits, undo)
            done = [_saved(path, copy, "Made") for path, copy in copies.items()]
            originals = dict.fromkeys(str(document.path) for _, document in self._files) | copies
            originals |= self.link.originals if self.link else {}
            self._home.create()
            if self.link and held and held["role"] == role:
                link = replace(self.link, originals=originals)
            else:
                if held:
                    manage("revoke_token", {"name": self.name})
                token = manage("create_token", {"name": self.name, "role": role})["token"]
                undo.callback(manage, "revoke_token", {"name": self.name})
                made = self._token(manage)["created_at"]
                link = Link(self.name, role, token, made, self._url, originals)
                done.append(f"Made the {role} token {self.name!r}{', and revoked the old one' if held else ''}.")
            if link != self.link:
                link.write(self.path)
        return done

    def disconnect(self, manage: Manage) -> list[str]:
        edits = self.removals()
        held = self.link and self._token(manage)
        with _undoing() as undo:
            done = [_saved(path, copy, "Removed") for path, copy in self._apply(edits, undo).items()]
            if held and self._is_ours(held):
                manage("revoke_token", {"name": self.name})
                done.append(f"Revoked the token {self.name!r}.")
        self.path.unlink(missing_ok=True)
        shutil.rmtree(sessions_path(self.path), ignore_errors=True)
        return done

    def _token(self, manage: Manage) -> Any:
        tokens = manage("list_tokens", {})["tokens"]
        return next((token for token in tokens if token["name"].lower() == self.name.lower()), None)

    def _is_ours(self, token: dict[str, Any]) -> bool:
        # As instants, since the offset follows the owner's zone.
        read = datetime.fromisoformat
        return self.link is not None and read(token["created_at"]) == read(self.link.created_at)

    def _original(self, document: ConfigFile) -> ConfigFile:
        copy = self.link and self.link.originals.get(str(document.path))
        if self.link and not copy:
            return replace(document, content=None)
        return replace(document, content=(copy and ConfigFile.read(Path(copy), document.syntax).content) or b"{}")

    def _apply(self, edits: list[FileChange], undo: ExitStack) -> dict[str, str | None]:
        """Each file that changed, with its backup if it had been there and still is."""
        copies: dict[str, str | None] = {}
        for edit in edits:
            path, copy = edit.before.path, None
            if edit.before.content is not None:
                if not os.access(path, os.W_OK):
                    raise Invalid(f"{path} is read-only.", "Nothing was changed. Make it writable.")
                if edit.after.content is not None:
                    copy = self._back_up(path, edit.before.content)
                    undo.callback(copy.unlink)
            edit.after.save_over(edit.before)
            undo.callback(edit.before.save_over, edit.after)
            copies[str(path)] = str(copy) if copy else None
        return copies

    def _back_up(self, path: Path, content: bytes) -> Path:
        folder = path.parent
        # The copy holds the file's secrets, and no ignore rule knows its name.
        if any((each / ".git").exists() for each in (folder.resolve(), *folder.resolve().parents)):
            self._home.create()
            folder = self.path.parent
            folder.mkdir(exist_ok=True)
        names = (folder / f"{path.name}.bellpull-{number}.bak" for number in count(1))
        copy = next(name for name in names if not name.exists())
        write_new(copy, content)
        return copy


@contextmanager
def _undoing() -> Iterator[ExitStack]:
    """Runs what was pushed only if the block fails."""
    try:
        with ExitStack() as undo:
            yield undo
            undo.pop_all()
    except OSError as error:
        folder = f" in {Path(error.filename).parent}" if error.filename else ""
        raise Invalid(f"Cannot write{folder}: {error.strerror}.", "Correct that, and run this again.") from None


def _saved(path: str, copy: str | None, otherwise: str) -> str:
    return f"Changed {path}. Its backup is {copy}." if copy else f"{otherwise} {path}."
