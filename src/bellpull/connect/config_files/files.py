"""Another program's configuration file: read, edited in memory, and replaced in one step."""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from bellpull.connect.config_files import json_text
from bellpull.connect.config_files.json_text import Keys
from bellpull.core.atomic_write import atomic_write
from bellpull.core.errors import Conflict, Invalid

_BOM = "\ufeff"
_UNTOUCHED = "Nothing was changed. Correct the file, and run this again."


class Syntax(NamedTuple):
    """How one file format is parsed, edited as text, and shown."""

    load: Callable[[str], Any]
    put: Callable[[str, Keys, Any, str], str]
    drop: Callable[[str, Keys], str]
    show: Callable[[Any], str]


JSON = Syntax(json_text.load, json_text.put, json_text.drop, partial(json.dumps, indent=2, ensure_ascii=False))
JSON5 = JSON._replace(load=json_text.load_json5)


@dataclass(frozen=True)
class ConfigFile:
    path: Path
    syntax: Syntax
    # None for a file that does not exist.
    content: bytes | None

    @classmethod
    def read(cls, path: Path, syntax: Syntax) -> "ConfigFile":
        try:
            return cls(path, syntax, path.read_bytes())
        except FileNotFoundError:
            return cls(path, syntax, None)
        except OSError as error:
            raise Invalid(f"Cannot read {path}: {error.strerror}.", _UNTOUCHED) from None

    @cached_property
    def _text(self) -> str:
        try:
            return (self.content or b"").decode("utf-8-sig")
        except UnicodeDecodeError:
            raise Invalid(f"{self.path} is not UTF-8 text.", "Nothing was changed. Save it again as UTF-8.") from None

    @cached_property
    def _data(self) -> Any:
        try:
            return self.syntax.load(self._text)
        except (ValueError, RecursionError) as error:
            cause = error if isinstance(error, ValueError) else "it is nested too deeply"
            raise Invalid(f"Cannot read {self.path}: {cause}.", _UNTOUCHED) from None

    def get(self, keys: Keys, shape: type = object) -> Any:
        """None if it is missing or null. Raises `Invalid` if it, or what holds it, has another shape."""
        value = self._data
        if keys:
            key = keys[-1]
            parent = self.get(keys[:-1], list if isinstance(key, int) else dict) or {}
            value = (dict(enumerate(parent)) if isinstance(parent, list) else parent).get(key)
        if value is not None and not isinstance(value, shape):
            what = f"`{'.'.join(map(str, keys))}`" if keys else "the top level"
            wanted = "a list" if shape is list else "a set of keys and values"
            raise Invalid(f"In {self.path}, {what} is not {wanted}.", _UNTOUCHED)
        return value

    def put(self, keys: Keys, value: Any) -> "ConfigFile":
        """Set a value, creating its parents. An index just past a list's end appends."""
        if self.get(keys) == value:
            return self
        if len(keys) > 1 and self.get(keys[:-1]) is None:
            return self.put(keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value})
        newline = "\r\n" if "\r\n" in self._text else "\n"
        return self._checked(self.syntax.put(self._text, keys, value, newline), keys, value)

    def drop(self, keys: Keys) -> "ConfigFile":
        return self._checked(self.syntax.drop(self._text, keys), keys, None)

    def _checked(self, text: str, keys: Keys, value: Any) -> "ConfigFile":
        """Accept edited text only if parsing it shows the intended change and no other."""
        bom = _BOM if (self.content or b"").startswith(_BOM.encode()) else ""
        edited = replace(self, content=(bom + text).encode())
        try:
            if (edited._data or {}) == _changed(self._data, keys, value):
                return edited
        except Invalid:
            pass
        raise Invalid(
            f"Editing `{'.'.join(map(str, keys))}` in {self.path} would change more than that.",
            "Nothing was changed. Look for a key that is there twice, a YAML anchor, or a last line that has no end.",
        )

    def save_over(self, before: "ConfigFile") -> None:
        """Write the file if it still holds `before`, keeping its mode, owner and any link to it. Raises `OSError`."""
        target = self.path.resolve()
        if self.content is None:
            target.unlink(missing_ok=True)
            return

        def check_and_copy_mode(draft: Path) -> None:
            if ConfigFile.read(self.path, self.syntax).content != before.content:
                raise Conflict(f"Another program has just changed {self.path}.", "Run this again.")
            if before.content is not None:
                old, new = target.stat(), draft.stat()
                if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
                    os.chown(draft, old.st_uid, old.st_gid)
                shutil.copymode(target, draft)

        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic_write(target, before_replace=check_and_copy_mode) as file:
            file.write(self.content)


def _changed(data: Any, keys: Keys, value: Any) -> Any:
    """A copy with one value set, or for None, removed."""
    if not keys:
        return value
    members = dict(enumerate(data)) if isinstance(data, list) else dict(data or {})
    members[keys[0]] = _changed(members.get(keys[0]), keys[1:], value)
    if members[keys[0]] is None:
        del members[keys[0]]
    return list(members.values()) if isinstance(data, list) else members
