"""What bellpull adds to a runtime's files, and how it recognises its additions to remove them."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bellpull.connect.config_files.files import ConfigFile, Syntax
from bellpull.connect.config_files.json_text import Keys

# Without -P, a json.py in the project at hand would be imported.
HOOK_ARGUMENTS = ["-P", "-m", "bellpull", "hook"]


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

    def __init__(self, *tables: Keys, options: Mapping[str, Any] | None = None) -> None:
        """`tables` are the spellings that the runtime accepts for its table of servers, the usual one first.

        `options` are further keys of the entry, which the owner may change afterwards.
        """
        self.tables, self._options = tables, dict(options or {})

    def command_in(self, file: ConfigFile) -> list[str]:
        """The words that the entry runs."""
        match file.get(self._keys(file), dict):
            case {"command": list(words)}:
                return words
            case {"args": list(arguments)} as entry:
                return [entry.get("command"), *arguments]
        return []

    def link_in(self, file: ConfigFile) -> Path | None:
        match self.command_in(file):
            case [*_, "bellpull", "hook", "mcp", str(link)]:
                return Path(link)
        return None

    def is_switched_off(self, file: ConfigFile) -> bool:
        return file.get((*self._keys(file), "enabled")) is False

    def add(self, file: ConfigFile, link: Path) -> ConfigFile:
        keys = self._keys(file)
        if self.link_in(file) is None:
            return file.put(keys, self._launch(link) | self._options)
        missing = {key: value for key, value in self._options.items() if file.get((*keys, key)) is None}
        for key, value in (self._launch(link) | missing).items():  # The owner's own keys beside these stay.
            file = file.put((*keys, key), value)
        return file

    def remove(self, file: ConfigFile, original: ConfigFile) -> ConfigFile:
        if self.link_in(file) is None:
            return file
        keys = self._keys(file)
        if (earlier := original.get(keys)) and self.link_in(original) is None:
            return file.put(keys, earlier)
        return drop_with_parents(file, keys, original)

    def describe(self, file: ConfigFile, link: Path) -> str:
        keys = self._keys(file)
        shown: Any = self._launch(link) | self._options
        for key in reversed(keys):
            shown = {key: shown}
        replaces = file.get(keys) and self.link_in(file) is None
        note = "\nIt takes the place of your own `bellpull` entry until you disconnect." if replaces else ""
        return file.syntax.show(shown).rstrip() + note

    def _launch(self, link: Path) -> dict[str, Any]:
        return {"command": sys.executable, "args": [*HOOK_ARGUMENTS, "mcp", str(link)]}

    def _keys(self, file: ConfigFile) -> Keys:
        used = (table for table in self.tables if file.get(table, dict) is not None)
        return (*next(used, self.tables[0]), "bellpull")


class CommandListEntry(ServerEntry):
    """For a runtime that takes the program and its arguments as one list."""

    def _launch(self, link: Path) -> dict[str, Any]:
        return {"command": [sys.executable, *HOOK_ARGUMENTS, "mcp", str(link)]}


class ListItem(ConfigEdit):
    """The item in a list of allowed tools that lets the runtime call bellpull's without asking."""

    def __init__(self, keys: Keys, item: str) -> None:
        self._keys, self._item = keys, item

    def add(self, file: ConfigFile, link: Path) -> ConfigFile:
        items = self._items(file)
        return file if self._item in items else file.put((*self._keys, len(items)), self._item)

    def remove(self, file: ConfigFile, original: ConfigFile) -> ConfigFile:
        if self._item not in (items := self._items(file)) or self._item in self._items(original):
            return file
        return drop_with_parents(file, (*self._keys, items.index(self._item)), original)

    def describe(self, file: ConfigFile, link: Path) -> str:
        return f"`{self._item}` in `{'.'.join(map(str, self._keys))}`, so that bellpull's own tools need no permission."

    def _items(self, file: ConfigFile) -> list[Any]:
        return file.get(self._keys, list) or []


def drop_with_parents(file: ConfigFile, keys: Keys, original: ConfigFile) -> ConfigFile:
    """Drop a value, with the tables that were made only to hold it."""
    while len(keys) > 1 and len(file.get(keys[:-1])) == 1 and not _has(original, keys[:-1]):
        keys = keys[:-1]
    return file.drop(keys)


def _has(file: ConfigFile, keys: Keys) -> bool:
    return keys[-1] in (file.get(keys[:-1]) or {})
