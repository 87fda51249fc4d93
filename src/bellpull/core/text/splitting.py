"""Splits a long text into pieces that fit a service's limit, at natural breaks."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from itertools import accumulate

# How much of a service's limit one character takes.
Cost = Callable[[str], int]

_BREAKS = (("\n\n",), ("\n",), (". ", "。", "！", "？"), (" ", "，"))
_JOINER = "\u200d"
_LONGEST_CLUSTER = 16


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def slices_of(text: str, limit: int, cost: Cost) -> list[slice]:
    """Slices that cover `text` in order, each costing at most `limit`.

    A slice of nothing but white space is left out, since services refuse a blank message.
    """
    spent = [0, *accumulate(map(cache(cost), text))]
    pieces = []
    start = 0
    while start < len(text):
        end = max(bisect_right(spent, spent[start] + limit) - 1, start + 1)
        if end < len(text):
            end = _best_end(text, start, end)
        if not text[start:end].isspace():
            pieces.append(slice(start, end))
        start = end
    return pieces


def _best_end(text: str, start: int, end: int) -> int:
    # Only in the second half: a better break earlier on is not worth another message.
    middle = (start + end) // 2
    for marks in _BREAKS:
        if found := [at + len(mark) for mark in marks if (at := text.rfind(mark, middle, end)) >= 0]:
            return max(found)
    near = range(end, max(start, end - _LONGEST_CLUSTER), -1)
    return next((at for at in near if not _inside_cluster(text, start, at)), end)


def _inside_cluster(text: str, start: int, at: int) -> bool:
    """Whether a cut before `at` would part an accent, a skin tone, a joined emoji or a flag."""
    character = text[at]
    if _JOINER in (character, text[at - 1]) or unicodedata.category(character) in ("Mn", "Mc", "Me"):
        return True
    if "\U0001f3fb" <= character <= "\U0001f3ff" or "\U000e0020" <= character <= "\U000e007f":
        return True
    first = at
    while first >= start and "\U0001f1e6" <= text[first] <= "\U0001f1ff":
        first -= 1
    return first < at and (at - first) % 2 == 0  # Flags are pairs of these letters.
