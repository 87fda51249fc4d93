"""Edits one value in JSON or JSON5 text, and leaves every other character as it is."""

import json
import re
from collections.abc import Iterator
from typing import Any

Keys = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""//[^\r\n]*|/\*.*?\*/|(?P<token>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[{}\[\],:]|[^\s{}\[\],:/]+)""", re.DOTALL
)


class _Value:
    """Where a value lies in the text."""

    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end
        # Where its key starts, or the value itself in a list.
        self.lead, self.key = 0, ""
        self.comma: int | None = None
        self.children: list[_Value] = []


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
    import json5  # Late, since every hook imports this module.

    try:
        return json5.loads(text) if any(_tokens(text)) else None
    except ValueError as error:
        line = re.search(r":(\d+)", str(error))
        raise ValueError("it is not valid JSON5" + (f" at line {line[1]}" if line else "")) from None


def put(text: str, keys: Keys, value: Any, newline: str) -> str:
    """Set a member or an item, or add it last. Its parent exists."""
    if not any(_tokens(text)):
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


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (found for found in _TOKEN.finditer(text) if found["token"])


def _margin(text: str, position: int) -> str:
    line = text[:position].rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _find(text: str, keys: Keys) -> _Value:
    tokens = _tokens(text)
    value = _read(next(tokens), tokens)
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


def _read(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Value:
    """Read the value that begins with `first`. The text is known to be valid."""
    value = _Value(first.start(), first.end())
    if first[0] not in ("{", "["):
        return value
    while (token := next(tokens))[0] not in ("}", "]"):
        if token[0] == ",":
            value.children[-1].comma = token.start()
            continue
        if first[0] == "{":
            next(tokens)
        child = _read(next(tokens) if first[0] == "{" else token, tokens)
        child.lead, child.key = token.start(), token[0]
        value.children.append(child)
    value.end = token.end()
    return value
