"""Edits one key in TOML text, and leaves every other line as it is."""

import re
import tomllib
from typing import Any

from bellpull.connect.config_files.files import Syntax
from bellpull.connect.config_files.json_text import Keys


def load(text: str) -> Any:
    """Raises `ValueError`, whose text quotes nothing from the file."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise ValueError("it is not valid TOML" + (f" at line {line[1]}" if line else "")) from None


def show(value: Any) -> str:
    import tomlkit  # Late, here and below, since every hook imports this module.

    return tomlkit.dumps(value)


def put(text: str, keys: Keys, value: Any, newline: str) -> str:
    """Set a key. Its parent exists. A new table goes last, where it parts no comment or key from its own table."""
    from tomlkit.items import InlineTable

    document, parent = _find_parent(text, keys)
    if isinstance(value, dict) and keys[-1] not in parent and not isinstance(parent, InlineTable):
        for key in reversed(keys):
            value = {key: value}
        edited = text + ("" if not text else "\n" if text.endswith("\n") else "\n\n") + show(value)
    else:
        parent[keys[-1]] = value
        edited = document.as_string()
    return re.sub(r"\r?\n", newline, edited)


def drop(text: str, keys: Keys) -> str:
    """tomlkit counts the comments after a table as part of it, so a table is cut as text, up to its last key."""
    header = re.escape(".".join(map(str, keys)))
    table = rf"(?:^\r?\n)?^\[{header}(?:\..*)?\].*\n?(?:(?:[ \t]*(?:#.*|\r)?\n)*[ \t]*[^\s#\[].*\n?)*"
    cut, count = re.subn(table, "", text, flags=re.MULTILINE)
    if count:
        return cut
    document, parent = _find_parent(text, keys)
    del parent[keys[-1]]
    return str(document.as_string())


TOML = Syntax(load, put, drop, show)


def _find_parent(text: str, keys: Keys) -> tuple[Any, Any]:
    import tomlkit

    parent: Any
    document = parent = tomlkit.parse(text)
    for key in keys[:-1]:
        parent = parent[key]
    return document, parent
