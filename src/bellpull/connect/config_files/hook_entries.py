"""The entries that make a runtime run bellpull's hook."""

import json
import shlex
import sys
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from bellpull.connect.config_files.edits import HOOK_ARGUMENTS, ConfigEdit, drop_with_parents
from bellpull.connect.config_files.files import ConfigFile
from bellpull.connect.config_files.json_text import Keys
from bellpull.core.errors import Conflict

AWAIT_REPLY = "--await-reply"


class HookEntry(NamedTuple):
    # The runtime's name for the event, and its options for the hook.
    event: str
    options: Mapping[str, Any]
    # The tools that it is for, if not all.
    matcher: str | None = None
    # It runs in the background, and only waits for the owner's reply.
    awaits_reply: bool = False


class HookEdit(ConfigEdit):
    def __init__(self, runtime: str) -> None:
        self._runtime = runtime

    @abstractmethod
    def is_in(self, file: ConfigFile) -> bool:
        """Whether the file has any hook of bellpull's, even an outdated one."""

    def words(self, link: Path) -> list[str]:
        return [Path(sys.executable).as_posix(), *HOOK_ARGUMENTS, self._runtime, link.as_posix()]


class HookEntries(HookEdit):
    """Hooks in the shape `hooks.EVENT[].hooks[]`, each in a group of its own beside the owner's."""

    def __init__(self, runtime: str, entries: Sequence[HookEntry]) -> None:
        super().__init__(runtime)
        self._entries = entries
        self._events = list(dict.fromkeys(entry.event for entry in entries))

    def is_in(self, file: ConfigFile) -> bool:
        return bool(self.places(file))

    def add(self, file: ConfigFile, link: Path) -> ConfigFile:
        for event in self._events:
            wanted = [entry for entry in self._entries if entry.event == event]
            for entry, keys in zip_longest(wanted, self._our_hooks(file, event)[: len(wanted)]):
                command = self._command([*self.words(link), *[AWAIT_REPLY] * entry.awaits_reply])
                hook = {"command": command, **entry.options}
                if keys is None:
                    file = file.put(("hooks", event, len(file.get(("hooks", event)) or [])), self._item(entry, hook))
                else:
                    for key, value in hook.items():  # The owner's own keys beside these stay.
                        file = file.put((*keys, key), value)
        return file

    def remove(self, file: ConfigFile, original: ConfigFile) -> ConfigFile:
        for keys in reversed(self.places(file)):
            has_company = len(keys) > 3 and len(file.get(keys[:-1])) > 1
            file = file.drop(keys) if has_company else drop_with_parents(file, keys[:3], original)
        return file

    def describe(self, file: ConfigFile, link: Path) -> str:
        return f"A hook beside your own, on {', '.join(self._events)}:\n{shlex.join(self.words(link))}"

    def places(self, file: ConfigFile) -> list[Keys]:
        return [keys for event in self._events for keys in self._our_hooks(file, event)]

    def _command(self, words: list[str]) -> str:
        return shlex.join(words)

    def _our_hooks(self, file: ConfigFile, event: str) -> list[Keys]:
        items = (("hooks", event, place) for place in range(len(file.get(("hooks", event), list) or [])))
        return [
            keys
            for item in items
            for keys in self._hooks_in(file, item)
            if isinstance(hook := file.get(keys), dict)
            and f"-m bellpull hook {self._runtime} " in str(hook.get("command"))
        ]

    def _item(self, entry: HookEntry, hook: dict[str, Any]) -> dict[str, Any]:
        """What goes into the event's list."""
        return ({"matcher": entry.matcher} if entry.matcher else {}) | {"hooks": [{"type": "command", **hook}]}

    def _hooks_in(self, file: ConfigFile, item: Keys) -> list[Keys]:
        return [(*item, "hooks", place) for place in range(len(file.get((*item, "hooks"), list) or []))]


class GuardedHookEntries(HookEntries):
    """For a runtime that takes any exit code above 1 as a refusal. A shell gives 127 once bellpull is uninstalled."""

    def _command(self, words: list[str]) -> str:
        command = super()._command(words)
        return command if sys.platform == "win32" else f"test -x {shlex.quote(words[0])} && exec {command}"


class FlatHookEntries(HookEntries):
    """Hooks in the shape `hooks.EVENT[]`, in a file that has a `version`."""

    def add(self, file: ConfigFile, link: Path) -> ConfigFile:
        return super().add(file.put(("version",), file.get(("version",)) or 1), link)

    def remove(self, file: ConfigFile, original: ConfigFile) -> ConfigFile:
        left = super().remove(file, original)
        is_ours = left != file and left.get(()) == {"version": 1} and original.get(("version",)) is None
        return left.drop(("version",)) if is_ours else left

    def _item(self, entry: HookEntry, hook: dict[str, Any]) -> dict[str, Any]:
        return hook

    def _hooks_in(self, file: ConfigFile, item: Keys) -> list[Keys]:
        return [item]


class PluginFile(HookEdit):
    """A whole file, made from a script in which `HOOK_COMMAND` stands for the hook's words."""

    def __init__(self, runtime: str, script: Path) -> None:
        super().__init__(runtime)
        self._script = script

    def is_in(self, file: ConfigFile) -> bool:
        return f"`bellpull connect {self._runtime}`".encode() in (file.content or b"")

    def add(self, file: ConfigFile, link: Path) -> ConfigFile:
        if file.content is not None and not self.is_in(file):
            raise Conflict(f"{file.path} was not written by bellpull.", "Nothing was changed. Give it another name.")
        script = self._script.read_text(encoding="utf-8").replace("HOOK_COMMAND", json.dumps(self.words(link)))
        return replace(file, content=script.encode())

    def remove(self, file: ConfigFile, original: ConfigFile) -> ConfigFile:
        return replace(file, content=None) if self.is_in(file) else file

    def describe(self, file: ConfigFile, link: Path) -> str:
        return f"A plugin that passes events to this hook:\n{shlex.join(self.words(link))}"
