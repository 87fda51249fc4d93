"""Describes a schedule in English. Every description must parse back to the same schedule."""

from collections.abc import Iterable
from datetime import date, datetime, time, tzinfo
from itertools import pairwise

from bellpull.when.days import WEEKDAY_CODES, WEEKEND, WORKWEEK, Days
from bellpull.when.series import DAY, EVERY_DAY, Series

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_PLACES = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth"}
_GROUPS: dict[tuple[int, ...], str] = {WORKWEEK: "weekday", WEEKEND: "weekend day"}


def show_clock(seconds: int) -> str:
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}" + (f":{seconds % 60:02}" if seconds % 60 else "")


def show_date(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"


def describe_once(instant: datetime, zone: tzinfo) -> str:
    local = instant.astimezone(zone)
    return f"{WEEKDAYS[local.weekday()]} {_moment(local)}"


def describe_series(series: Series, zone: tzinfo) -> str:
    parts = [_pattern(series)]
    if series.skips:
        parts.append("except " + _list(map(_skip, series.skips)))
    if series.start:
        parts.append("starting " + _bound(series.start, zone, time()))
    if series.count:
        parts.append("1 time" if series.count == 1 else f"{series.count} times")
    elif series.until:
        parts.append("until " + _bound(series.until, zone, time(23, 59, 59)))
    return ", ".join(parts)


def _pattern(series: Series) -> str:
    days, times = series.days, series.times
    gaps = {later - earlier for earlier, later in pairwise(times)}
    if series.step:
        within = _every_seconds(series.step)
    elif len(gaps) == 1 and len(times) > 4 and times[0] < DAY:
        within = f"{_every_seconds(min(gaps))} from {show_clock(times[0])} to {_clock(times[-1])}"
    else:
        return f"{_days(days)} at " + _list(map(_clock, times))
    return within if days == EVERY_DAY else f"{within}, {_days(days)}"


def _clock(seconds: int) -> str:
    return show_clock(seconds) + " the next day" * (seconds >= DAY)


def _every(number: int, unit: str) -> str:
    return f"every {unit}" if number == 1 else f"every {number} {unit}s"


def _every_seconds(seconds: int) -> str:
    size, unit = next(pair for pair in ((3600, "hour"), (60, "minute"), (1, "second")) if seconds % pair[0] == 0)
    return _every(seconds // size, unit)


def _days(days: Days) -> str:
    every = _every(days.interval, days.unit)
    weekdays = _list(WEEKDAYS[day] for day in sorted(days.weekdays, key=lambda day: (day - days.week_start) % 7))
    months = _list(MONTHS[month - 1] for month in days.months)
    during = f" in {months}" if months else ""
    if days.feast:
        return f"{every} on {days.feast}"
    if days.positions:
        return f"{every} on the {_list(map(_place, days.positions))} {_GROUPS.get(days.weekdays, 'day')}{during}"
    if days.unit == "week" and days.interval == 1:
        return f"every {'weekday' if days.weekdays == WORKWEEK else weekdays}{during}"
    if len(days.months) == len(days.monthdays) == 1 and days.monthdays[0] > 0 and not (weekdays or days.nth):
        return f"{every} on {days.monthdays[0]} {months}"
    numbered = [f"the {_ordinal(day)}" for day in days.monthdays if day > 0]
    numbered += [f"the {_place(day)} day" for day in days.monthdays if day < 0]
    named = _list(f"the {_place(place)} {WEEKDAYS[day]}" for place, day in days.nth) or weekdays
    on = (" and also on " if days.either else " ").join(filter(None, (named, _list(numbered))))
    return every + (f" on {on}" if on else "") + " or the last day of a shorter month" * days.or_last + during


def _skip(skip: str) -> str:
    kind, _, name = skip.partition(":")
    if name:
        return f"public holidays in {name}" if kind == "holidays" else name
    if skip in WEEKDAY_CODES:
        return WEEKDAYS[WEEKDAY_CODES.index(skip)] + "s"
    if skip.startswith("---"):
        return f"the {_ordinal(int(skip[3:]))}"
    if skip.startswith("--"):
        month = MONTHS[int(skip[2:4]) - 1]
        return f"{int(skip[5:])} {month}" if skip[5:] else f"in {month}"
    return " to ".join(show_date(date.fromisoformat(day)) for day in skip.split("/"))


def _bound(moment: datetime, zone: tzinfo, default_time: time) -> str:
    if moment.tzinfo:
        return _moment(moment.astimezone(zone))
    return show_date(moment) if moment.time() == default_time else _moment(moment)


def _moment(local: datetime) -> str:
    text = f"{show_date(local)} at {show_clock(local.hour * 3600 + local.minute * 60 + local.second)}"
    if local.utcoffset() != local.replace(fold=1 - local.fold).utcoffset():
        text += f" ({'after' if local.fold else 'before'} the clocks go back)"
    return text


def _ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _place(number: int) -> str:
    word = _PLACES.get(abs(number)) or _ordinal(abs(number))
    return word if number > 0 else "last" if number == -1 else f"{word} to last"


def _list(items: Iterable[str]) -> str:
    words = list(items)
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
