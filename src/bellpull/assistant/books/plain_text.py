"""Reads a book from a text file. Hard-wrapped lines are joined, and other line breaks stay."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import IO
from unicodedata import east_asian_width

from bellpull.assistant.books.pagination import BookText, Chapter, text_of

# Shorter lines are verse or a list, and longer ones are whole paragraphs.
WRAPPED_WIDTHS = range(36, 133)
# A line counts as full if the next word would have taken it this close to the margin.
FULL = 0.85
_SAMPLE_LINES = 5_000
# Only this much of a line's beginning decides whether it was wrapped.
_START = 200
# A longer line is read in parts, and a longer run of spaces is cut to this.
LONG_LINE = 2**16
_STOPS = '.!?"”。！？」'
_ITEM = re.compile(r"(?:[-*•]|\d+[.)]) ")


def read_plain_text(file: IO[bytes]) -> BookText:
    """Reads the file three times: to count its lines, to sample them for the margin, and to join them."""
    # Project Gutenberg's files have names such as pg1342.txt, and open with these fields.
    opening = [line for line in islice(_lines(file), 40) if line.startswith(("Title: ", "Author: "))]
    named = dict(line.split(": ", 1) for line in reversed(opening))
    step = sum(1 for _ in _lines(file)) // _SAMPLE_LINES + 1
    margin = _margin(islice(pairwise(_lines(file)), 0, None, step))
    return BookText([Chapter(None, _joined(_parts(file), margin))], named.get("Title"), named.get("Author"))


def _parts(file: IO[bytes]) -> Iterator[tuple[str, bool]]:
    """Each line or part of a long one, with tabs expanded and no trailing spaces, and whether it begins a line."""
    file.seek(0)
    last, begins = "", True
    for text in text_of(file, "The book"):
        *lines, last = (last + text).splitlines(keepends=True) or [""]
        for line in lines:
            yield line.rstrip().expandtabs(4), begins
            begins = True
        if len(last) > 2 * LONG_LINE:
            last = last.expandtabs(4)
            # It is cut at a tab stop, and before its last word ends, since the spaces after that may be trailing.
            end = len(last.rstrip())
            if end > LONG_LINE:
                cut = (end - 1) // 4 * 4
                yield last[:cut], begins
                last, begins = last[cut:], False
            else:
                last = last[: end + LONG_LINE - 1] + last[-1]
    if last:
        yield last.rstrip().expandtabs(4), begins


def _lines(file: IO[bytes]) -> Iterator[str]:
    """Of a long line, only the first part."""
    return (part for part, begins in _parts(file) if begins)


def _joined(parts: Iterable[tuple[str, bool]], margin: int | None) -> Iterator[str]:
    line, blank = "", False
    for part, begins in parts:
        if not part:
            blank = True
        elif not begins:
            line = line[:LONG_LINE] + part[-1]
            yield part
        else:
            if not line:
                yield part
            elif blank or not (margin and _is_wrapped(line, part, margin)):
                yield ("\n\n" if blank else "\n") + part
            else:
                words = part.lstrip()
                yield words if _wide(line[-1]) and _wide(words[0]) else f" {words}"
            line, blank = part, False


def _margin(sample: Iterable[tuple[str, str]]) -> int | None:
    """The width at which the text was wrapped, or None. A few longer lines, such as URLs, are ignored."""
    pairs = [(line[:_START], _beginning(following)) for line, following in sample if line and following]
    widths = sorted(_width(line) for line, _ in pairs)
    margin = widths[len(widths) * 95 // 100] if widths else 0
    if margin not in WRAPPED_WIDTHS:
        return None
    # Verse and short paragraphs can fill lines too, but do not keep breaking in the middle of a sentence.
    full = [pair for pair in pairs if _is_wrapped(*pair, margin)]
    broken = sum(line[-1] not in _STOPS and not following.lstrip()[0].isupper() for line, following in full)
    return margin if 2 * broken >= len(full) and 4 * broken >= len(pairs) else None


def _beginning(line: str) -> str:
    return line[: min(_indent(line), 2 * _START)] + line.lstrip()[:_START]


def _is_wrapped(line: str, following: str, margin: int) -> bool:
    """Whether the break between these lines comes from wrapping at `margin`."""
    if not following.strip() or _indent(following) > _indent(line) or _ITEM.match(following.lstrip()):
        return False
    word = following.split(maxsplit=1)[0]
    return _width(line[:_START]) + 1 + (2 if _wide(word[0]) else len(word)) > FULL * margin


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + sum(map(_wide, line))


def _wide(character: str) -> bool:
    """Whether it belongs to a script without spaces between words. Hangul is wide too, but has spaces."""
    return east_asian_width(character) in "WF" and not "가" <= character <= "힣"
