"""Truncates text and escapes control characters."""

import json
import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def excerpt(text: str, most: int) -> str:
    """The beginning of the text, on one line."""
    return cut(" ".join(text.split()), most)


def counted(count: int, noun: str) -> str:
    """Such as `1 card` or `1,200 cards`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def file_size(size: int) -> str:
    """Such as `12 bytes`, `340 kB` or `2.5 MB`."""
    if size < 1024:
        return counted(size, "byte")
    return f"{size / 1024:.0f} kB" if size < 1000 * 1024 else f"{size / 2**20:.1f} MB"


def without_colours(text: str) -> str:
    return _COLOURS.sub("", text)


def readable_json(value: object) -> str:
    """Indented JSON, in which characters that draw nothing are spelled out."""
    text = json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False)
    return "".join(each if each.isprintable() or each == "\n" else json.dumps(each)[1:-1] for each in text)


def printable(text: str) -> str:
    """Drop colour codes and spell out other control characters, so that text cannot drive a terminal."""
    plain = without_colours(text.replace("\r\n", "\n"))
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), plain)
