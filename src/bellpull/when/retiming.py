"""Gives a schedule other times of day, and keeps its days."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from bellpull.when.errors import Refusal
from bellpull.when.parsed import Clause, Date, ParsedPhrase
from bellpull.when.recurring import times_for
from bellpull.when.series import DAY, Series, wall_time

NO_DAYS_TO_KEEP = "gives only a time of day, which does not fit this series: give the whole series, or a date"


def is_only_a_time(parsed: ParsedPhrase) -> bool:
    main = parsed.main
    more = parsed.repeats or parsed.start or parsed.end or parsed.skips or parsed.lasting or parsed.count
    timed = bool(main.clocks or main.parts) and parsed.minute is None
    return timed and not more and main == Clause(clocks=main.clocks, parts=main.parts)


def keep_day(once: datetime, parsed: ParsedPhrase, now: datetime) -> None:
    """Add the day of a one-off to the parsed, unless that day has come."""
    day = once.astimezone(now.tzinfo).date()
    if day > now.date():
        parsed.main.dates.append(Date(day.month, day.day, day.year))
        parsed.assume("Only a time of day was given, so it keeps its day.")


def at_new_times(series: Series, parsed: ParsedPhrase, local: datetime) -> Series:
    if series.step:
        raise Refusal(NO_DAYS_TO_KEEP)
    times = times_for(parsed, series.days, series.skips, local)
    parsed.assume("Only a time of day was given, so the series keeps its days.")
    if times == series.times:
        return series
    start = series.start and wall_time(_day_of(series.start, series), 0)
    # A count or a length is stored as its last occurrence, whose day must stay in the series.
    until = series.until and wall_time(_day_of(series.until, series), max(DAY - 1, times[-1]))
    return replace(series, times=times, start=start, until=until, count=0)


def _day_of(bound: datetime, series: Series) -> date:
    """An occurrence in the small hours may belong to the evening before."""
    overnight = (bound - wall_time(bound.date(), 0)).seconds + DAY in series.times
    return bound.date() - timedelta(days=overnight)
