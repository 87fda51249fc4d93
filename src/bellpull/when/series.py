"""The occurrences of a recurring schedule. Instants are whole seconds since 1970, which have no repeated hour."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache

from bellpull.core.text.times import wall_instant
from bellpull.when.days import Days, is_skipped

DAY = 86400
EVERY_DAY = Days()


@dataclass(frozen=True, slots=True)
class Series:
    """Either `times` on the wall clock or a `step` of elapsed seconds from `start`, on each of `days`.

    `start` and `until` are both included. With a step they are instants; otherwise they are naive wall times.
    """

    days: Days = EVERY_DAY
    times: tuple[int, ...] = ()
    """Seconds after midnight, sorted. A night that runs into the next day goes past 86400."""
    step: int = 0
    start: datetime | None = None
    until: datetime | None = None
    count: int = 0
    """Only for the description: `until` already holds the last occurrence."""
    skips: tuple[str, ...] = ()

    def after(self, instant: int, zone: tzinfo) -> int | None:
        """The first occurrence later than the instant."""
        if self.start:
            instant = max(instant, epoch_seconds(self.start, zone) - 1)
        best = None
        for day in self._days(datetime.fromtimestamp(instant, zone).date() - timedelta(days=2), 1, zone):
            base, offsets = self._times_on(day, zone)
            index = bisect_right(offsets, instant - base)
            if index < len(offsets):
                found = base + offsets[index]
                best = found if best is None else min(best, found)
                # A skipped hour can push one day's last time beyond the next day's first.
                if base or best < found:
                    break
        return None if best is None or (self.until and best > epoch_seconds(self.until, zone)) else best

    def several_after(self, instant: int, count: int, zone: tzinfo) -> list[int]:
        """Some of the next `count` occurrences after an instant that is not before the start. Call again for more."""
        found: set[int] = set()
        for day in self._days(datetime.fromtimestamp(instant, zone).date() - timedelta(days=2), 1, zone):
            base, offsets = self._times_on(day, zone)
            found.update(base + offset for offset in offsets[bisect_right(offsets, instant - base) :])
            if base and len(found) >= count:
                break
        ordered = sorted(found)[:count]
        return ordered[: bisect_right(ordered, epoch_seconds(self.until, zone))] if self.until else ordered

    def at_or_before(self, instant: int, zone: tzinfo) -> int | None:
        if self.until:
            instant = min(instant, epoch_seconds(self.until, zone))
        best = None
        for day in self._days(datetime.fromtimestamp(instant, zone).date() + timedelta(days=1), -1, zone):
            base, offsets = self._times_on(day, zone)
            if index := bisect_right(offsets, instant - base):
                found = base + offsets[index - 1]
                best = found if best is None else max(best, found)
                if base or best > found:
                    break
        return None if best is None or (self.start and best < epoch_seconds(self.start, zone)) else best

    def _days(self, origin: date, direction: int, zone: tzinfo) -> Iterator[date]:
        first, last = _date(self.start, zone) or date.min, _date(self.until, zone) or date.max
        anchor = first
        if self.start and self.start.time() != time() and self.times and self.times[-1] >= DAY:
            first -= timedelta(days=1)  # The night before may run on past the start.
        for day in self.days.walk(origin, anchor, direction):
            if day > last if direction > 0 else day < first:
                return
            if day >= first and not (self.skips and is_skipped(day, self.skips)):
                yield day

    def _times_on(self, day: date, zone: tzinfo) -> tuple[int, Sequence[int]]:
        """A day's occurrences, as a base and offsets from it. The base is 0 when the clocks change nearby."""
        midnight = datetime.combine(day, time(), zone)
        base = int(midnight.timestamp())
        if self.step and self.start:
            length = int((midnight + timedelta(days=1)).timestamp()) - base
            return base, range((int(self.start.timestamp()) - base) % self.step, length, self.step)
        if (midnight - timedelta(days=1)).utcoffset() == (midnight + timedelta(days=2)).utcoffset():
            return base, self.times
        return 0, _near_clock_change(day, self.times, zone)


def wall_time(day: date, seconds: int) -> datetime:
    return datetime.combine(day, time()) + timedelta(seconds=seconds)


@lru_cache(maxsize=256)
def _near_clock_change(day: date, times: tuple[int, ...], zone: tzinfo) -> list[int]:
    return sorted({epoch_seconds(wall_time(day, seconds), zone) for seconds in times})


def epoch_seconds(moment: datetime, zone: tzinfo) -> int:
    return int((moment if moment.tzinfo else wall_instant(moment.date(), moment.time(), zone)).timestamp())


def _date(moment: datetime | None, zone: tzinfo) -> date | None:
    return None if moment is None else (moment.astimezone(zone) if moment.tzinfo else moment).date()
