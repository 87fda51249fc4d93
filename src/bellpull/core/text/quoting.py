"""Escapes someone else's words for use in a line of Markdown."""

import re

from bellpull.core.text.markdown import render_plain

_MARKUP = re.compile(r"[*`~\[\]]|(?<![^\W_])_|_(?![^\W_])|^[#>]")
# No escape for these is read alike by every renderer.
_UNESCAPABLE = re.compile(r"\\|<[A-Za-z/!?]")


def as_text(words: str) -> str:
    """Markdown that shows exactly these words, on one line."""
    line = " ".join(words.split())
    escaped = _MARKUP.sub(r"\\\g<0>", line)
    if not _UNESCAPABLE.search(line) and render_plain(escaped) == line:
        return escaped
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"
