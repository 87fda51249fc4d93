"""Normalises and compares the names of channels and sources, however they are typed."""

import re
import unicodedata
from typing import Literal

_PLAIN = re.compile(r"\w[\w .-]*")


def read_name(typed: str) -> str:
    """The name that a channel goes by. Raises `ValueError` if it cannot be one."""
    # The database refers to a channel by its name, so one that needs no tidying must stay exactly as it is.
    if _PLAIN.fullmatch(typed):
        return typed
    name = _tidied(typed, "NFC")
    # Scripts such as Hindi and Thai write vowels as marks, which `\w` leaves out.
    letters = "".join(each for each in name if not unicodedata.category(each).startswith("M"))
    if not _PLAIN.fullmatch(letters):
        raise ValueError("a name has letters, digits, spaces and . _ -, and starts with a letter or digit")
    return name


def folded(word: str) -> str:
    """A form that is equal for words that differ only in case, spacing or how their accents are stored."""
    return _tidied(word, "NFKC").casefold()


def letters_of(name: str) -> str:
    """Like `folded`, without spaces or punctuation."""
    return "".join(each for each in folded(name) if each not in " ._-")


def _tidied(text: str, form: Literal["NFC", "NFKC"]) -> str:
    return " ".join(unicodedata.normalize(form, text).split())
