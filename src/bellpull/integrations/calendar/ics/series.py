"""Lists the occurrences of events that fall within a range of days."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import chain, islice, takewhile

from bellpull.core import failures
from bellpull.core.clock import monotonic
from bellpull.integrations.calendar.ics.entries import BAD_VALUE, CalendarContents, CalendarEntry, read_time
from bellpull.integrations.calendar.ics.rules import read_event_rule, repeats

EXPAND_SECONDS = 15.0
MOST_OF_ONE_SERIES = 1_000
MOST_OCCURRENCES = 5_000
_MOST_RULES = 4
_DAY = timedelta(days=1)
# No two wall clocks differ by more.
_SLACK = 2 * _DAY
# Every zone can show a time between these.
_EARLIEST, _LATEST = datetime(1, 1, 3, tzinfo=UTC), datetime(9999, 12, 29, tzinfo=UTC)
_NO_ROOM = "no time or room left for it"


@dataclass(frozen=True)
class Occurrence:
    uid: str
    # Dates for an all-day event, and otherwise UTC.
    start: date
    end: date
    summary: str
    location: str | None
    # The start that it was moved from, which tells apart two that were moved to the same time.
    replaces: date | None


@dataclass(frozen=True)
class Window:
    """From the start of `first` to the start of `after`, on the owner's wall clock."""

    first: date
    after: date
    zone: tzinfo

    def instant(self, moment: date) -> datetime:
        return moment if isinstance(moment, datetime) else datetime.combine(moment, time(), self.zone).astimezone(UTC)

    def touches(self, occurrence: Occurrence) -> bool:
        start, end, opening = map(self.instant, (occurrence.start, occurrence.end, self.first))
        return start < self.instant(self.after) and (end > opening or start >= opening)


def occurrences(contents: CalendarContents, window: Window) -> tuple[list[Occurrence], Counter[str]]:
    """The occurrences in the window, and a count of the events that were left out, by reason."""
    found: list[Occurrence] = []
    unreadable, deadline = contents.unreadable.copy(), monotonic() + EXPAND_SECONDS
    for group in contents.groups:
        changes = {entry.replaces: entry for entry in sorted(group, key=lambda entry: entry.sequence) if entry.replaces}
        # A higher SEQUENCE is a newer version. Equal ones are distinct events from a program that reuses a UID.
        latest = max((entry.sequence for entry in group if not entry.replaces), default=0)
        heads = [entry for entry in group if not entry.replaces and entry.sequence == latest]
        families = [(head, list(changes.values())) for head in heads] or [(each, []) for each in changes.values()]
        for head, own_changes in families:
            if len(found) >= MOST_OCCURRENCES or monotonic() > deadline:
                unreadable[_NO_ROOM] += 1
                continue
            try:
                some = list(islice(_Series(head, window, deadline).expand(own_changes), MOST_OF_ONE_SERIES + 1))
                if len(some) > MOST_OF_ONE_SERIES:
                    raise ValueError("the series repeats too often")
                found += some
            except TimeoutError:
                unreadable[_NO_ROOM] += 1
            except BAD_VALUE:
                unreadable["a rule that is broken or repeats too often"] += 1
    if unreadable:
        failures.record("calendar event")
    return found, unreadable


class _Series:
    """A lone event is a series of one. A slot is a start on the series' own wall clock, with no zone."""

    def __init__(self, head: CalendarEntry, window: Window, deadline: float) -> None:
        self._deadline = deadline
        self._head = head
        self._window = window
        self._home = head.home or window.zone
        own = head.start.tzinfo if isinstance(head.start, datetime) else None
        # Google writes times in UTC that keep to the wall clock of X-WR-TIMEZONE.
        self._zone = (head.home or UTC) if own is UTC else own or self._home

    def expand(self, changes: Sequence[CalendarEntry]) -> Iterator[Occurrence]:
        head = self._head
        if head.cancelled:
            return
        changed = {self._slot(change.replaces): change for change in changes if change.replaces}
        removed = {self._slot(each) if isinstance(each, datetime) else each for each in head.removed}
        # From each of these slots on, an entry gives the text and the length, and moves the start by so much.
        first = self._slot(head.start)
        splits = sorted(slot for slot, change in changed.items() if change.replaces_later_ones)
        segments = [
            (entry, self._slot(entry.start) - slot, self._length(entry.start, entry.end))
            for slot, entry in [(first, head), *((slot, changed[slot]) for slot in splits)]
        ]
        horizon = _wall(self._window.after) + _SLACK - min(shift for _, shift, _ in segments)
        opening = _wall(self._window.first) - _SLACK
        slots = self._slots(first, horizon)
        for slot, change in changed.items():
            # Some programs leave an old change behind, with the old rule in it, when a series is cut short.
            leftover = change.rules and change.sequence < head.sequence and slot <= horizon and slot not in slots
            if not leftover and removed.isdisjoint((slot, slot.date())):
                yield from _Series(change, self._window, self._deadline)._placed(change, change.start, change.end)
        for slot, own_length in slots.items():
            entry, shift, length = segments[bisect_left(splits, slot)]
            if opening - slot > shift + (own_length or length):
                continue
            if slot in changed or not removed.isdisjoint((slot, slot.date())):
                continue
            if slot == first and entry is head and not own_length:
                yield from self._placed(head, head.start, head.end)
            else:
                start = slot + shift if isinstance(entry.start, datetime) else (slot + shift).date()
                yield from self._placed(entry, start, own_length or length)

    def _slots(self, first: datetime, horizon: datetime) -> dict[datetime, timedelta | None]:
        """Every start up to `horizon`, each with its own length if it has one."""
        rules, removing = ((), ()) if self._head.replaces else (self._head.rules, self._head.removing_rules)
        if max(len(rules), len(removing)) > _MOST_RULES:
            raise ValueError("there are too many rules")
        slots: dict[datetime, timedelta | None] = {} if rules else {first: None}
        for rule in (read_event_rule(text, first) for text in rules):
            slots |= dict.fromkeys(self._within(rule, horizon, chain([first], repeats(rule, first))))
        for start, end in self._head.added:
            slots[self._slot(start)] = None if end is None else self._length(start, end)
        for rule in (read_event_rule(text, first) for text in removing):
            for slot in self._within(rule, horizon, repeats(rule, first)):
                slots.pop(slot, None)
        return slots

    def _within(self, rule: dict[str, str], horizon: datetime, slots: Iterator[datetime]) -> Iterator[datetime]:
        last = min(horizon, self._until(rule["UNTIL"])) if "UNTIL" in rule else horizon
        return takewhile(last.__ge__, slots)

    def _until(self, text: str) -> datetime:
        until = read_time(text)
        if isinstance(until, timedelta):
            raise TypeError("UNTIL needs a date")
        if until.year > self._window.after.year + 100:
            return datetime.combine(date.max, time())
        return self._slot(until) if isinstance(until, datetime) else datetime.combine(until, time.max)

    def _slot(self, moment: date) -> datetime:
        if monotonic() > self._deadline:  # One series may have a million exceptions.
            raise TimeoutError
        start = self._head.start
        if not isinstance(moment, datetime):
            return datetime.combine(moment, self._slot(start).time() if isinstance(start, datetime) else time())
        if isinstance(start, datetime):
            return _wall(moment.astimezone(self._zone) if moment.tzinfo else moment)
        # An all-day series' days may be written as the UTC of the first or the last second of the local day.
        if moment.tzinfo is UTC and (local := moment.astimezone(self._home)).time() in (time(), time(23, 59, 59)):
            return _wall(local.date())
        return _wall(moment.date())

    def _length(self, start: date, end: date | timedelta) -> timedelta:
        """An event's length by the wall clock."""
        if isinstance(end, timedelta):
            return abs(end)
        return abs(self._slot(end) - self._slot(start))

    def _placed(self, entry: CalendarEntry, start: date, end: date | timedelta) -> Iterator[Occurrence]:
        """Yield the occurrence, unless it is cancelled, declined or outside the window."""
        rough = sorted((_wall(start), _wall(start + end if isinstance(end, timedelta) else end)))
        window = self._window
        if entry.cancelled or entry.declined:
            return
        if rough[0] > _wall(window.after) + _SLACK or rough[1] < _wall(window.first) - _SLACK:
            return
        if isinstance(start, datetime):
            start = start if start.tzinfo else start.replace(tzinfo=self._zone)
            if isinstance(end, timedelta):
                # Days follow the wall clock, and hours are elapsed time.
                end = (start + end.days * _DAY).astimezone(UTC) + end % _DAY
            elif not (isinstance(end, datetime) and end.tzinfo):
                end = _wall(end).replace(tzinfo=self._zone)
            start, end = sorted(min(max(at.astimezone(UTC), _EARLIEST), _LATEST) for at in (start, end))
        else:
            start, end = rough[0].date(), (max(rough[0], rough[1] - timedelta.resolution) + _DAY).date()
        occurrence = Occurrence(entry.uid, start, end, entry.summary, entry.location, entry.replaces)
        if window.touches(occurrence):
            yield occurrence


def _wall(moment: date) -> datetime:
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else datetime.combine(moment, time())
