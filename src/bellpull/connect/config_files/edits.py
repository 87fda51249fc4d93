"""What bellpull adds to a runtime's files, and how it recognises its additions to remove them."""

import shlex
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bellpull.connect.config_files.files import ConfigFile, Syntax
from bellpull.connect.config_files.json_text import Keys

# Without -P, a json.py in the project at hand would be imported.
_HOOK = ["-P", "-m", "bellpull", "hook"]


class ConfigEdit(ABC):
    @abstractmethod
    def add(self, file: ConfigFile, link: Path) -> ConfigFile: ...

    @abstractmethod
    def remove(self, file: ConfigFile, original: ConfigFile) -> ConfigFile:
        """Take out what `add` put in. `original` is the file from before that."""

    @abstractmethod
    def describe(self, file: ConfigFile, link: Path) -> str:
        """Show what `add` puts in. Never quote the file, which may hold secrets."""


class FileEdits:
    """All that bellpull adds to one file. Making one reads the file."""

    def __init__(self, path: Path, syntax: Syntax, edits: Sequence[ConfigEdit]) -> None:
        self.current = ConfigFile.read(path, syntax)
        self.edits = edits

    def add(self, file: ConfigFile, link: Path) -> ConfigFile:
        for edit in self.edits:
            file = edit.add(file, link)
        return file

    def remove(self, file: ConfigFile, original: ConfigFile) -> ConfigFile:
        for edit in self.edits:
            file = edit.remove(file, original)
        return file


class ServerEntry(ConfigEdit):
    """bellpull as an MCP server on standard input and output."""

    def __init__(self, *tables: Keys) -> None:
        """`tables` are the spellings that the runtime accepts for its table of servers, the usual one first."""
        self.tables = tables

    def link_in(self, file: ConfigFile) -> Path | None:
        match file.get(self._keys(file), dict):
            case {"args": [*_, "bellpull", "hook", "mcp", str(link)]}:
                return Path(link)
        return None

    def add(self, file: ConfigFile, link: Path) -> ConfigFile:
        keys = self._keys(file)
        if self.link_in(file) is None:
            return file.put(keys, _launch(link))
        for key, value in _launch(link).items():  # The owner's own keys beside these stay.
            file = file.put((*keys, key), value)
        return file

    def remove(self, file: ConfigFile, original: ConfigFile) -> ConfigFile:
        if self.link_in(file) is None:
            return file
        keys = self._keys(file)
        if (earlier := original.get(keys)) and self.link_in(original) is None:
            return file.put(keys, earlier)
        return _drop(file, keys, original)

    def describe(self, file: ConfigFile, link: Path) -> str:
        keys = self._keys(file)
        shown: Any = _launch(link)
        for key in reversed(keys):
            shown = {key: shown}
        replaces = file.get(keys) and self.link_in(file) is None
        note = "\nIt takes the place of your own `bellpull` entry until you disconnect." if replaces else ""
        return file.syntax.show(shown).rstrip() + note

    def _keys(self, file: ConfigFile) -> Keys:
        used = (table for table in self.tables if file.get(table, dict) is not None)
        return (*next(used, self.tables[0]), "bellpull")


class HookEntries(ConfigEdit):
    """Hooks in the shape `hooks.EVENT[].hooks[]`, each in a group of its own beside the owner's."""

    def __init__(self, runtime: str, events: Mapping[str, Mapping[str, Any]]) -> None:
        """`events` has the runtime's name for each event, with the hook's options."""
        self._runtime, self._events = runtime, events

    def add(self, file: ConfigFile, link: Path) -> ConfigFile:
        command = self._command(link)
        for event, options in self._events.items():
            if ours := self._our_hooks(file, event):
                file = file.put((*ours[0], "command"), command)
            else:
                group = {"hooks": [{"type": "command", "command": command, **options}]}
                file = file.put(("hooks", event, len(file.get(("hooks", event)) or [])), group)
        return file

    def remove(self, file: ConfigFile, original: ConfigFile) -> ConfigFile:
        for event in self._events:
            for keys in reversed(self._our_hooks(file, event)):
                alone = len(file.get(keys[:-1])) == 1
                file = _drop(file, keys[:-2], original) if alone else file.drop(keys)
        return file

    def describe(self, file: ConfigFile, link: Path) -> str:
        return f"A hook beside your own, on {', '.join(self._events)}:\n{self._command(link)}"

    def _command(self, link: Path) -> str:
        return shlex.join([Path(sys.executable).as_posix(), *_HOOK, self._runtime, link.as_posix()])

    def _our_hooks(self, file: ConfigFile, event: str) -> list[Keys]:
        return [
            ("hooks", event, group, "hooks", place)
            for group in range(len(file.get(("hooks", event), list) or []))
            for place, hook in enumerate(file.get(("hooks", event, group, "hooks"), list) or [])
            if isinstance(hook, dict) and f"-m bellpull hook {self._runtime} " in str(hook.get("command"))
        ]


def _launch(link: Path) -> dict[str, Any]:
    return {"command": sys.executable, "args": [*_HOOK, "mcp", str(link)]}


def _drop(file: ConfigFile, keys: Keys, original: ConfigFile) -> ConfigFile:
    """Drop a value, with the tables that were made only to hold it."""
    while len(keys) > 1 and len(file.get(keys[:-1])) == 1 and not _has(original, keys[:-1]):
        keys = keys[:-1]
    return file.drop(keys)


def _has(file: ConfigFile, keys: Keys) -> bool:
    return keys[-1] in (file.get(keys[:-1]) or {})
