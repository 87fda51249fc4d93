"""A unified diff, with a limit on the work that finding it may take."""

from collections.abc import Iterator
from difflib import Match, SequenceMatcher

# About half a second's work.
_MOST_STEPS = 3_000_000


class _LimitedMatcher(SequenceMatcher[str]):
    """difflib takes minutes if a long file changes in many places. Past the limit, the rest counts as all changed."""

    a: list[str]
    b2j: dict[str, list[int]]
    _steps = 0

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        if self._steps < _MOST_STEPS:
            self._steps += sum(2 + len(self.b2j.get(line, ())) for line in self.a[alo:ahi])
        return super().find_longest_match(alo, ahi, blo, bhi) if self._steps < _MOST_STEPS else Match(alo, blo, 0)


def unified_diff(before: str, after: str, old_name: str, new_name: str) -> str:
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (before, after))
    hunks = "".join(f"{line}\n" for line in _hunks(old, new))
    return hunks and f"--- {old_name}\n+++ {new_name}\n{hunks}"


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    for group in _LimitedMatcher(None, old, new).get_grouped_opcodes():
        yield f"@@ -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@"
        for change, old_start, old_end, new_start, new_end in group:
            yield from ((" " if change == "equal" else "-") + line for line in old[old_start:old_end])
            yield from (f"+{line}" for line in new[new_start:new_end] if change != "equal")


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
