"""The interfaces of the calendar and the weather service. Asking either may use the network."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Protocol
from zoneinfo import ZoneInfo

WEATHER_CREDIT = "Weather by Open-Meteo.com (CC BY 4.0)"


@dataclass(frozen=True)
class SourceFailure:
    at: datetime
    # A clause such as "calendar 1 is a login page". It holds no address and no text from outside.
    problem: str


@dataclass(frozen=True)
class Event:
    # In the owner's zone. An all-day event has dates, and its `end` is the day after its last.
    start: datetime | date
    end: datetime | date
    summary: str
    location: str | None
    all_day: bool
    # Stays the same for one occurrence for as long as it is not moved or renamed, and reveals nothing.
    key: str


@dataclass(frozen=True)
class Agenda:
    # Those that touch the days asked for, earliest first.
    events: Sequence[Event]
    unreadable: int = 0
    # When the oldest copy in use was fetched, if a feed is down.
    stale_since: datetime | None = None
    # A clause for each feed that could not be read, such as "calendar 1 is a login page".
    problems: Sequence[str] = ()
    # Clauses such as "calendar 1 has 2 events with an unknown time zone".
    unreadable_reasons: Sequence[str] = ()
    # No feed could be read and none has a copy, so the lack of events means nothing.
    unknown: bool = False


class Calendar(Protocol):
    def agenda(self, first: date, days: int, zone: ZoneInfo, now: datetime) -> Agenda:
        """The events of `days` days from `first`. It never raises: a feed that fails is listed in `problems`."""

    def failures(self) -> Sequence[SourceFailure]:
        """One for each feed whose latest reading failed. It never waits or uses the network."""


@dataclass(frozen=True)
class Conditions:
    """Degrees Celsius, millimetres and kilometres an hour. Whatever the service left out is None."""

    at: datetime
    # A WMO weather code, and the same in words, such as "light rain".
    code: int | None
    words: str | None
    temperature: float | None
    precipitation: float | None
    wind: float | None


@dataclass(frozen=True)
class DayForecast:
    day: date
    code: int | None
    words: str | None
    low: float | None
    high: float | None
    precipitation: float | None
    precipitation_chance: int | None


@dataclass(frozen=True)
class Forecast:
    place: str
    # Whether people there use Fahrenheit.
    fahrenheit: bool
    current: Conditions
    # From today on, by the owner's zone.
    days: Sequence[DayForecast]


class Weather(Protocol):
    def forecast(self, location: str, zone: ZoneInfo, now: datetime) -> Forecast:
        """Raises `Invalid` for a place that is unknown, and `Unavailable` if the service fails."""

    def failures(self) -> Sequence[SourceFailure]:
        """The latest attempt, if it failed. It never waits or uses the network."""


@dataclass(frozen=True)
class Sources:
    """The calendar and the weather service. One that is not configured is None."""

    calendar: Calendar | None = None
    weather: Weather | None = None
