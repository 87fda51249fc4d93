"""Edits one key in YAML text, and leaves every other line as it is."""

import json
import re
import sys
import textwrap
from typing import Any

import yaml

from bellpull.connect.config_files.files import Syntax
from bellpull.connect.config_files.json_text import Keys


def load(text: str) -> Any:
    """Raises `ValueError`, whose text quotes nothing from the file."""
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        tab = ", where a tab stands and YAML allows only spaces" if r"'\t'" in str(error.problem) else ""
        raise ValueError(f"it is not valid YAML{place}{tab}") from None
    except (yaml.YAMLError, ValueError):
        raise ValueError("it holds a character or a date that YAML does not allow") from None


def show(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=sys.maxsize)


def put(text: str, keys: Keys, value: Any, newline: str) -> str:
    """Set a key. Its parent exists, or is the whole of an empty file."""
    if old := _pair(text, keys):
        in_flow = _parent(text, keys)[1].flow_style
        if old[1].tag.endswith(":null") and not in_flow and isinstance(value, dict) and len(value) == 1:
            [(inner, held)] = value.items()  # Fill the empty key in place, to keep its comments.
            return put(text, (*keys, inner), held, newline)
        text = drop(text, keys)
    key, parent = _parent(text, keys)
    filled = isinstance(parent, yaml.MappingNode) and parent.value
    if filled and parent.flow_style:
        at = parent.value[0][0].start_mark.index
        return f"{text[:at]}{keys[-1]}: {json.dumps(value, ensure_ascii=False)}, {text[at:]}"
    if parent and not filled:
        text = text[: parent.start_mark.index].rstrip(" ") + text[parent.end_mark.index :]
    if key:
        at, column = _line_end(text, key.end_mark.index), key.start_mark.column + 2
    else:
        at, column = parent.end_mark.index if filled else len(text), 0
    block = textwrap.indent(show({keys[-1]: value}), " " * (parent.value[0][0].start_mark.column if filled else column))
    opening = newline if text[:at].rpartition("\n")[2] else ""
    return text[:at] + opening + block.replace("\n", newline) + text[at:]


def drop(text: str, keys: Keys) -> str:
    found = _pair(text, keys)
    if found is None:  # It comes from a merge.
        return text
    key, last = found
    above, parent = _parent(text, keys)
    if parent.flow_style:
        return text[: key.start_mark.index] + re.sub(r"^\s*, ?", "", text[last.end_mark.index :])
    # A block's own end mark lies past the comments that follow it.
    while isinstance(last, yaml.CollectionNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    text = text[: key.start_mark.index - key.start_mark.column] + text[_line_end(text, last.end_mark.index - 1) :]
    if above and len(parent.value) == 1:
        colon = text.index(":", above.end_mark.index) + 1
        return f"{text[:colon]} {{}}{text[colon:]}"
    return text


YAML = Syntax(load, put, drop, show)


def _parent(text: str, keys: Keys) -> tuple[Any, Any]:
    """The key node and value node of the last key's parent. The top level has no key node."""
    return _pair(text, keys[:-1]) or (None, yaml.compose(text, yaml.SafeLoader))


def _pair(text: str, keys: Keys) -> tuple[Any, Any] | None:
    found, node = None, yaml.compose(text, yaml.SafeLoader)
    for key in keys:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        if (found := next((pair for pair in reversed(pairs) if pair[0].value == key), None)) is None:
            return None
        node = found[1]
    return found


def _line_end(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)
