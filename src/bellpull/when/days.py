"""Which calendar days a series falls on.

dateutil's rrule walks from a series' start, and on to the year 9999 when nothing matches. So it is only ever
asked to expand one month or year, and the walk between those is done here, from any date and in either direction.
"""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import lru_cache
from typing import Literal

from dateutil import rrule

from bellpull.when.holidays import feast_date, public_holidays

Unit = Literal["day", "week", "month", "year"]
WEEKDAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
WORKWEEK, WEEKEND = (0, 1, 2, 3, 4), (5, 6)
# The rarest day that can be named, February 29 on a given weekday, comes at most 40 years apart.
_HORIZON_YEARS = 41
# An interval so long that a rule stops after its first month or year.
_ONE_PERIOD = 120_000
# Months that start on the same weekday and have the same length expand alike, so one of each kind is cached.
_MONTH_LIKE = {monthrange(year, month): (year, month) for year in range(2000, 2028) for month in (1, 2, 4)}


@dataclass(frozen=True, slots=True)
class Days:
    """The date half of an RFC 5545 rule. Weekdays count from Monday as 0; negative numbers count from the end."""

    unit: Unit = "day"
    interval: int = 1
    weekdays: tuple[int, ...] = ()
    nth: tuple[tuple[int, int], ...] = ()
    """Pairs of a place and a weekday: (-1, 4) is the last Friday."""
    monthdays: tuple[int, ...] = ()
    months: tuple[int, ...] = ()
    positions: tuple[int, ...] = ()
    yeardays: tuple[int, ...] = ()
    weeks: tuple[int, ...] = ()
    week_start: int = 0
    either: bool = False
    """Cron's rule: a day need match only one of the weekday and the day of the month."""
    feast: str = ""
    or_last: bool = False
    """A month that is too short for the one day in `monthdays` has its last day instead."""

    def simplest(self) -> "Days":
        """One spelling for rules that mean the same, so that they compare equal."""
        days = self
        if days.interval == 1 and not (days.positions or days.yeardays or days.weeks or days.feast):
            if days.monthdays or (days.nth and (days.months or days.unit == "month")):
                days = replace(days, unit="year" if days.months else "month")
            elif not days.nth:
                some = 0 < len(days.weekdays) < 7
                days = replace(days, unit="week" if some else "day", weekdays=days.weekdays if some else ())
        if days.week_start and not days.weeks and (days.unit != "week" or days.interval == 1):
            days = replace(days, week_start=0)
        return days

    def walk(self, origin: date, anchor: date, step: int) -> Iterator[date]:
        """The days from `origin` on, or back with a step of -1. Intervals count from the period holding `anchor`."""
        reach = 12 * (_HORIZON_YEARS + (self.interval if self.unit == "year" else 0))
        first = origin.year * 12 + origin.month - 1
        for index in range(first, max(24, min(first + step * reach, 9990 * 12)), step):
            year, month = index // 12, index % 12 + 1
            if self.months and month not in self.months:
                continue
            for number in self._in_month(year, month, anchor)[::step]:
                if index != first or (number - origin.day) * step >= 0:
                    day = date(year, month, number)
                    if self._on_interval(day, anchor):
                        yield day

    def _in_month(self, year: int, month: int, anchor: date) -> tuple[int, ...]:
        if self.unit == "year":
            return () if (year - anchor.year) % self.interval else _expand_year(self, year)[month]
        if self.unit == "month" and ((year - anchor.year) * 12 + month - anchor.month) % self.interval:
            return ()
        return _expand_month(self, *_MONTH_LIKE[monthrange(year, month)])

    def _on_interval(self, day: date, anchor: date) -> bool:
        if self.unit == "week":
            return ((day - anchor).days + (anchor.weekday() - self.week_start) % 7) // 7 % self.interval == 0
        return self.unit != "day" or (day - anchor).days % self.interval == 0


def _expand(days: Days, first: date, whole_year: bool) -> list[date]:
    if days.or_last:
        months = range(1, 13) if whole_year else [first.month]
        return [date(first.year, each, min(days.monthdays[0], monthrange(first.year, each)[1])) for each in months]
    if days.either:
        halves = replace(days, either=False, monthdays=()), replace(days, either=False, weekdays=(), nth=())
        return sorted({day for half in halves for day in _expand(half, first, whole_year)})
    if days.nth and days.weekdays:
        # Given both, dateutil keeps the days that match both; RFC 5545 and cron keep those that match either.
        places = range(1, 6 if days.months or not whole_year else 53)
        days = replace(days, weekdays=(), nth=days.nth + tuple((n, day) for n in places for day in days.weekdays))
    weekdays = [rrule.weekday(day, place) for place, day in days.nth] or days.weekdays or range(7)
    rule = rrule.rrule(
        rrule.YEARLY if whole_year else rrule.MONTHLY,
        dtstart=datetime.combine(first, time()),
        interval=_ONE_PERIOD,
        wkst=days.week_start,
        byweekday=weekdays,
        bymonthday=days.monthdays or None,
        bymonth=days.months if whole_year and days.months else None,
        bysetpos=days.positions or None,
        byyearday=days.yeardays or None,
        byweekno=days.weeks or None,
    )
    return [moment.date() for moment in rule]


@lru_cache(maxsize=4096)
def _expand_month(days: Days, year: int, month: int) -> tuple[int, ...]:
    return tuple(day.day for day in _expand(days, date(year, month, 1), whole_year=False))


@lru_cache(maxsize=4096)
def _expand_year(days: Days, year: int) -> tuple[tuple[int, ...], ...]:
    found = [feast_date(days.feast, year)] if days.feast else _expand(days, date(year, 1, 1), whole_year=True)
    return tuple(tuple(day.day for day in found if day and day.month == month) for month in range(13))


@lru_cache(maxsize=256)
def _split_skips(skips: tuple[str, ...]) -> tuple[frozenset[str], tuple[str, ...]]:
    """The exceptions that a set lookup finds, and the ranges, feasts and holidays, which need computing."""
    others = tuple(skip for skip in skips if ":" in skip or "/" in skip)
    return frozenset(skips).difference(others), others


def is_skipped(day: date, skips: tuple[str, ...]) -> bool:
    """Whether an exception covers the day. `Schedule.dumps` lists the forms that an exception takes."""
    iso = day.isoformat()
    names = (iso, f"--{iso[5:]}", f"--{iso[5:7]}", f"---{iso[8:]}", WEEKDAY_CODES[day.weekday()])
    plain, others = _split_skips(skips)
    if not plain.isdisjoint(names):
        return True
    for skip in others:
        kind, _, name = skip.partition(":")
        if kind == "holidays":
            covered = day in public_holidays(name, day.year)
        elif kind == "feast":
            covered = day == feast_date(name, day.year)
        else:
            covered = skip[:10] <= iso <= skip[11:]
        if covered:
            return True
    return False
