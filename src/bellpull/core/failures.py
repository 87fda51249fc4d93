"""Counts the failures that were caught and handled, so that the metrics can report them."""

import threading
from collections import Counter

_lock = threading.Lock()
_counts: Counter[str] = Counter()


def record(part: str) -> None:
    """Count one failure. `part` is a fixed word such as `calendar`, never text from outside."""
    with _lock:
        _counts[part] += 1


def totals() -> dict[str, int]:
    """The failures of each part since this process started."""
    with _lock:
        return dict(_counts)
