"""Merges the owner's calendar feeds into one agenda."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from bellpull.core.db.database import Database
from bellpull.core.interfaces.calendar_and_weather import Agenda, Event, SourceFailure
from bellpull.integrations.calendar.feeds import Feed
from bellpull.integrations.calendar.ics.series import Occurrence, Window


class Calendars:
    """Feeds are named by their position in the list, since their addresses are secrets."""

    def __init__(self, addresses: Sequence[str], folder: Path, database: Database) -> None:
        self._feeds = [Feed(f"calendar {n}", address, folder, database) for n, address in enumerate(addresses, 1)]

    def failures(self) -> Sequence[SourceFailure]:
        return [failure for feed in self._feeds if (failure := feed.failure)]

    def agenda(self, first: date, days: int, zone: ZoneInfo, now: datetime) -> Agenda:
        window = Window(first, first + timedelta(days=days), zone)
        with ThreadPoolExecutor(len(self._feeds)) as pool:
            results = list(pool.map(lambda feed: feed.read(window, now), self._feeds))
        stale = [each.fetched_at.astimezone(zone) for each in results if each.failure and each.fetched_at]
        # An invitation may be in two calendars.
        merged: Counter[Occurrence] = Counter()
        for result in results:
            merged |= Counter(replace(found, replaces=None) for found in dict.fromkeys(result.occurrences))
        return Agenda(
            events=list(_events(list(merged.elements()), window)),
            unreadable=sum(each.unreadable.total() for each in results),
            stale_since=min(stale, default=None),
            problems=[each.failure.problem for each in results if each.failure],
            unreadable_reasons=[
                f"{feed.name} has {count} {'event' if count == 1 else 'events'} with {why}"
                for feed, each in zip(self._feeds, results, strict=True)
                for why, count in each.unreadable.items()
            ],
            unknown=not any(each.fetched_at for each in results),
        )


def _events(found: list[Occurrence], window: Window) -> Iterator[Event]:
    seen: Counter[str] = Counter()
    for each in sorted(
        found, key=lambda each: (window.instant(each.start), type(each.start) is datetime, each.summary)
    ):
        # Not from the UID, which some feeds make anew for every request.
        seen[identity := f"{each.start} {each.summary}"] += 1
        key = hashlib.sha256(f"{seen[identity]} {identity}".encode()).hexdigest()[:16]
        start, end = (at.astimezone(window.zone) if isinstance(at, datetime) else at for at in (each.start, each.end))
        yield Event(start, end, each.summary, each.location, not isinstance(start, datetime), key)
