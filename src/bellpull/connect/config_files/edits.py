"""What bellpull adds to a runtime's files, and how it knows its own additions again."""

import re
import shlex
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bellpull.connect.config_files.files import ConfigFile
from bellpull.connect.config_files.json_text import Keys
from bellpull.connect.hooks.permissions import WAIT_SECONDS

# Without -P, a json.py in the project at hand would be imported.
_HOOK = ["-P", "-m", "bellpull", "hook"]
_OUR_COMMAND = re.compile(r"-m bellpull hook claude-code\b")
_EVENTS: dict[str, dict[str, Any]] = {
    "UserPromptSubmit": {"timeout": 10},
    "PermissionRequest": {"timeout": WAIT_SECONDS + 60},
    "PostToolUse": {"timeout": 10, "async": True},
    "PostToolUseFailure": {"timeout": 10, "async": True},
    "Notification": {"timeout": 10},
    "Stop": {"timeout": 10},
    "SessionEnd": {"timeout": 10},
}


class ConfigEdit(ABC):
    @abstractmethod
    def add(self, document: ConfigFile, link: Path) -> ConfigFile: ...

    @abstractmethod
    def remove(self, document: ConfigFile, original: ConfigFile) -> ConfigFile:
        """Take out what `add` put in. `original` is the file from before that."""

    @abstractmethod
    def describe(self, document: ConfigFile, link: Path) -> str:
        """What `add` puts in, and nothing of the file's own."""


@dataclass(frozen=True)
class ServerEntry(ConfigEdit):
    """MCP over standard input and output."""

    # Each spelling of the table of servers that the runtime reads, the usual one first.
    tables: tuple[Keys, ...]

    def link_in(self, document: ConfigFile) -> Path | None:
        match document.get(self._keys(document), dict):
            case {"args": [*_, "bellpull", "hook", "mcp", str(link)]}:
                return Path(link)
        return None

    def add(self, document: ConfigFile, link: Path) -> ConfigFile:
        keys = self._keys(document)
        if self.link_in(document) is None:
            return document.put(keys, _launch(link))
        for key, value in _launch(link).items():  # The owner's own keys beside these stay.
            document = document.put((*keys, key), value)
        return document

    def remove(self, document: ConfigFile, original: ConfigFile) -> ConfigFile:
        if self.link_in(document) is None:
            return document
        keys = self._keys(document)
        if (earlier := original.get(keys)) and self.link_in(original) is None:
            return document.put(keys, earlier)
        return _drop(document, keys, original)

    def describe(self, document: ConfigFile, link: Path) -> str:
        keys = self._keys(document)
        shown: Any = _launch(link)
        for key in reversed(keys):
            shown = {key: shown}
        replaces = document.get(keys) and self.link_in(document) is None
        note = "\nIt takes the place of your own `bellpull` entry until you disconnect." if replaces else ""
        return document.syntax.show(shown).rstrip() + note

    def _keys(self, document: ConfigFile) -> Keys:
        used = (table for table in self.tables if document.get(table, dict) is not None)
        return (*next(used, self.tables[0]), "bellpull")


class HookEntries(ConfigEdit):
    """Claude Code's hooks, each in a group of its own beside the owner's."""

    def add(self, document: ConfigFile, link: Path) -> ConfigFile:
        for event, options in _EVENTS.items():
            command = _command(link)
            if ours := _our_hooks(document, event):
                document = document.put((*ours[0], "command"), command)
            else:
                group = {"hooks": [{"type": "command", "command": command} | options]}
                document = document.put(("hooks", event, len(document.get(("hooks", event)) or [])), group)
        return document

    def remove(self, document: ConfigFile, original: ConfigFile) -> ConfigFile:
        for event in _EVENTS:
            for keys in reversed(_our_hooks(document, event)):
                alone = len(document.get(keys[:-1])) == 1
                document = _drop(document, keys[:-2], original) if alone else document.drop(keys)
        return document

    def describe(self, document: ConfigFile, link: Path) -> str:
        return f"A hook beside your own, on {', '.join(_EVENTS)}:\n{_command(link)}"


def _launch(link: Path) -> dict[str, Any]:
    return {"command": sys.executable, "args": [*_HOOK, "mcp", str(link)]}


def _command(link: Path) -> str:
    return shlex.join([Path(sys.executable).as_posix(), *_HOOK, "claude-code", link.as_posix()])


def _our_hooks(document: ConfigFile, event: str) -> list[Keys]:
    return [
        ("hooks", event, group, "hooks", place)
        for group in range(len(document.get(("hooks", event), list) or []))
        for place, hook in enumerate(document.get(("hooks", event, group, "hooks"), list) or [])
        if isinstance(hook, dict) and _OUR_COMMAND.search(str(hook.get("command")))
    ]


def _drop(document: ConfigFile, keys: Keys, original: ConfigFile) -> ConfigFile:
    """Drop a value, with the tables that were made only to hold it."""
    while len(keys) > 1 and len(document.get(keys[:-1])) == 1 and not _has(original, keys[:-1]):
        keys = keys[:-1]
    return document.drop(keys)


def _has(document: ConfigFile, keys: Keys) -> bool:
    return keys[-1] in (document.get(keys[:-1]) or {})
