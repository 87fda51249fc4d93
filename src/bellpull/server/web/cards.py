"""The template filters that cards need."""

import hashlib
import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from bellpull.decisions.cards import spelled_out


@lru_cache(maxsize=64)
def difference(old: str, new: str) -> tuple[tuple[str, str], ...]:
    """A word diff, as pairs of old and new text. The two are equal where nothing changed."""
    before, after = (re.findall(r"\S+\s*|\s+", spelled_out(text)) for text in (old, new))
    runs = SequenceMatcher(None, before, after).get_opcodes()
    return tuple(("".join(before[start:end]), "".join(after[first:last])) for _, start, end, first, last in runs)


def fingerprint(card: Any) -> str:
    """A digest of a card's content. An id alone is not enough if an older database is restored while a page is open."""
    content = [card[name] for name in ("kind", "source", "target", "summary", "options")]
    return hashlib.sha256(ascii([*content, card["drafted"] or card["payload"]]).encode()).hexdigest()[:16]
