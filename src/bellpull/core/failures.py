"""Counts the failures that code caught and went on from, so that none passes unseen."""

import threading
from collections import Counter

_lock = threading.Lock()
_counts: Counter[str] = Counter()


def note(part: str) -> None:
    """`part` is a fixed word such as `calendar`, never text from outside."""
    with _lock:
        _counts[part] += 1


def counted() -> dict[str, int]:
    """Since this process started."""
    with _lock:
        return dict(_counts)
