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
    """Set a key. Its parent exists."""
    document, parent = _find_parent(text, keys)
    parent[keys[-1]] = value
    return re.sub(r"\r?\n", newline, document.as_string()) if newline != "\n" else str(document.as_string())


def drop(text: str, keys: Keys) -> str:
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
