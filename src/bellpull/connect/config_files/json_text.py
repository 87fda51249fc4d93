"""Edits one value in JSON or JSON5 text, and leaves every other character as it is."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import json5

Keys = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""//[^\r\n]*|/\*.*?\*/|(?P<word>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[{}\[\],:]|[^\s{}\[\],:/]+)""", re.DOTALL
)


@dataclass
class _Value:
    start: int
    end: int
    # Where its key starts, or the value itself in a list.
    lead: int = 0
    key: str = ""
    comma: int | None = None
    children: list["_Value"] = field(default_factory=list)


def load(text: str) -> Any:
    """Raises `ValueError`, whose text quotes nothing from the file."""
    try:
        return json.loads(text) if text.strip() else None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
    try:
        load_json5(text)
    except ValueError:
        raise ValueError(f"it is not valid JSON at {place}") from None
    raise ValueError(f"plain JSON allows no comment, trailing comma or unquoted key, and there is one near {place}")


def load_json5(text: str) -> Any:
    try:
        return json5.loads(text) if any(_words(text)) else None
    except ValueError as error:
        line = re.search(r":(\d+)", str(error))
        raise ValueError("it is not valid JSON5" + (f" at line {line[1]}" if line else "")) from None


def put(text: str, keys: Keys, value: Any, newline: str) -> str:
    """Set a member or an item, or add it last. Its parent exists."""
    if not any(_words(text)):
        text += (newline if text.rpartition("\n")[2] else "") + "{}" + newline
    parent = _find(text, keys[:-1])
    indented = re.search(r"^([ \t]+)[^\s*]", text, re.MULTILINE)
    step = indented[1] if indented else "  "
    outer = _margin(text, parent.start)
    last = parent.children[-1] if parent.children else None
    margin = _margin(text, last.lead) if last else outer + step
    inline = last is not None and "\n" not in text[parent.start : parent.end]
    written = json.dumps(value, indent=None if inline else step).replace("\n", newline + margin)
    if old := _child(parent, keys[-1]):
        return text[: old.start] + written + text[old.end :]
    member = written if isinstance(keys[-1], int) else f"{json.dumps(keys[-1])}: {written}"
    end = len(text[: parent.end - 1].rstrip())
    added = (" " if inline else newline + margin) + member
    if last is None:
        return text[:end] + added + newline + outer + text[parent.end - 1 :]
    if last.comma is not None:
        return f"{text[:end]}{added},{text[end:]}"
    return f"{text[: last.end]},{text[last.end : end]}{added}{text[end:]}"


def drop(text: str, keys: Keys) -> str:
    parent, old = _find(text, keys[:-1]), _find(text, keys)
    start, end = len(text[: old.lead].rstrip()), old.end if old.comma is None else old.comma + 1
    if "\n" in text[start : old.lead] and not text[end:].lstrip(" \t").startswith(("\r", "\n")):
        start = old.lead  # The line before may end in a comment, which would swallow what follows.
    if old.comma is None and len(parent.children) > 1 and (comma := parent.children[-2].comma):
        return text[:comma] + text[comma + 1 : start] + text[end:]
    return text[:start] + text[end:]


def _words(text: str) -> Iterator[re.Match[str]]:
    return (found for found in _TOKEN.finditer(text) if found["word"])


def _margin(text: str, position: int) -> str:
    line = text[:position].rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _find(text: str, keys: Keys) -> _Value:
    words = _words(text)
    value = _read(next(words), words)
    for key in keys:
        child = _child(value, key)
        assert child is not None
        value = child
    return value


def _child(parent: _Value, key: str | int) -> _Value | None:
    if isinstance(key, int):
        return parent.children[key] if key < len(parent.children) else None
    # Of two equal keys, parsers keep the last.
    return next((child for child in reversed(parent.children) if child.key.strip("\"'") == key), None)


def _read(first: re.Match[str], words: Iterator[re.Match[str]]) -> _Value:
    """The text is known to be valid."""
    value = _Value(first.start(), first.end())
    if first[0] not in ("{", "["):
        return value
    while (word := next(words))[0] not in ("}", "]"):
        if word[0] == ",":
            value.children[-1].comma = word.start()
            continue
        if first[0] == "{":
            next(words)
        child = _read(next(words) if first[0] == "{" else word, words)
        child.lead, child.key = word.start(), word[0]
        value.children.append(child)
    value.end = word.end()
    return value
