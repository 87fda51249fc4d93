"""Reads a book from a text file. Hard-wrapped lines are joined, and other line breaks stay."""

import re
from collections.abc import Sequence
from itertools import pairwise
from unicodedata import east_asian_width

from bellpull.assistant.books.pagination import BookText, Chapter, text_of

# Shorter lines are verse or a list, and longer ones are whole paragraphs.
WRAPPED_WIDTHS = range(36, 133)
# A line counts as full if the next word would have taken it this close to the margin.
FULL = 0.85
_SAMPLE_LINES = 5_000
_STOPS = '.!?"”。！？」'
_ITEM = re.compile(r"(?:[-*•]|\d+[.)]) ")


def read_plain_text(data: bytes) -> BookText:
    lines = [line.rstrip().expandtabs(4) for line in text_of(data, "The book").splitlines()]
    margin = _margin(lines)
    pieces = lines[:1]
    for line, following in pairwise(lines):
        if margin and _is_wrapped(line, following, margin):
            following = following.lstrip()
            pieces.append("" if _wide(line[-1]) and _wide(following[0]) else " ")
        else:
            pieces.append("\n")
        pieces.append(following)
    # Project Gutenberg's files have names such as pg1342.txt, and open with these fields.
    named = dict(line.split(": ", 1) for line in reversed(lines[:40]) if line.startswith(("Title: ", "Author: ")))
    del lines
    text = re.sub(r"\n\n\n+", "\n\n", "".join(pieces)).strip("\n")
    return BookText([Chapter(None, text)], named.get("Title"), named.get("Author"))


def _margin(lines: Sequence[str]) -> int | None:
    """The width at which the text was wrapped, or None. A few longer lines, such as URLs, are ignored."""
    sample = [lines[start : start + 2] for start in range(0, len(lines) - 1, len(lines) // _SAMPLE_LINES + 1)]
    pairs = [(line[:200], following) for line, following in sample if line and following]
    widths = sorted(_width(line) for line, _ in pairs)
    margin = widths[len(widths) * 95 // 100] if widths else 0
    if margin not in WRAPPED_WIDTHS:
        return None
    # Verse and short paragraphs can fill lines too, but do not keep breaking in the middle of a sentence.
    full = [pair for pair in pairs if _is_wrapped(*pair, margin)]
    broken = sum(line[-1] not in _STOPS and not following.lstrip()[0].isupper() for line, following in full)
    return margin if 2 * broken >= len(full) and 4 * broken >= len(pairs) else None


def _is_wrapped(line: str, following: str, margin: int) -> bool:
    """Whether the break between these lines comes from wrapping at `margin`."""
    if not (line and following) or _indent(following) > _indent(line) or _ITEM.match(following.lstrip()):
        return False
    word = following.split(maxsplit=1)[0]
    return _width(line) + 1 + (2 if _wide(word[0]) else len(word)) > FULL * margin


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + sum(map(_wide, line))


def _wide(character: str) -> bool:
    """Whether it belongs to a script without spaces between words. Hangul is wide too, but has spaces."""
    return east_asian_width(character) in "WF" and not "가" <= character <= "힣"
