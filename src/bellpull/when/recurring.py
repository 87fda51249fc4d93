"""From a reading to a series: its days, its times, and where it starts and ends."""

import re
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from itertools import pairwise

from bellpull.when.dates import bounds_of, moved, period_of
from bellpull.when.days import WEEKDAY_CODES, Days
from bellpull.when.errors import (
    Ambiguous,
    InThePast,
    NeverFires,
    Refusal,
    Vague,
)
from bellpull.when.once import instant_of, whole_second
from bellpull.when.repeats import days_of, skips_of
from bellpull.when.series import DAY, EVERY_DAY, Series, stamp, wall_time
from bellpull.when.slots import ParsedPhrase, Slots, TimeOfDay
from bellpull.when.times_of_day import times_of
from bellpull.when.wording import show_date

TOO_OFTEN = "repeats too often: the most is once a minute"
MOST_TIMES = 1000
_MOST_YEARS = 100
_END_OF_DAY = time(23, 59, 59)


def series_of(reading: ParsedPhrase, now: datetime, zone: tzinfo) -> Series:
    _gather_times(reading)
    main, today = reading.main, now.astimezone(zone).date()
    if main.shift or main.coming or main.country or main.date_range or re.search("d+c+d+c|c+d+c+d", reading.order):
        raise Refusal("is not one series: set a reminder for each part")
    if 0 < reading.step < 60:
        raise Refusal(TOO_OFTEN)
    elapsed = bool(reading.step) and not main.window
    start, until = _bounds(reading, now, zone, elapsed)
    days, implied = days_of(reading, start.astimezone(zone).date() if start else today)
    skips = skips_of(reading, today)
    if days.unit in ("day", "week") and days.interval == 1 and (off := set(skips) & set(WEEKDAY_CODES)):
        kept = tuple(day for day in days.weekdays or range(7) if WEEKDAY_CODES[day] not in off)
        if not kept:
            raise NeverFires
        days, skips = replace(days, weekdays=kept).simplest(), tuple(each for each in skips if each not in off)

    # A start with its year is taken at its word, so a description means the same whenever it is read.
    dated = reading.start and (reading.start.year or any(each.year for each in reading.start.dates))
    since = start.astimezone(UTC) - timedelta(seconds=1) if start and (dated or start > now) else now
    if elapsed:
        first = _first_step(reading, start, now, zone).astimezone(UTC)
        series = Series(days, (), reading.step, first, until and until.astimezone(UTC), skips=skips)
    else:
        walls = [each and each.astimezone(zone).replace(tzinfo=None, fold=0) for each in (start, until)]
        series = Series(days, times_for(reading, days, skips, now.astimezone(zone)), 0, walls[0], walls[1], skips=skips)
    named = len(days.weekdays) + len(days.monthdays) + len(days.nth) if reading.period != ("day", 1) else 1
    if reading.per_period > 1 and reading.per_period != len(series.times) * max(1, named):
        raise Vague(f"name each of the {reading.per_period} times")
    if days.interval > 1 or reading.count:
        series = anchored(series, since, zone, free=not implied and days.unit != "day")
        if series.start and days.interval > 1 and not reading.start:
            reading.assume(f"The interval counts from {show_date(series.start)}.")
    return _ended(series, reading, since, zone)


def anchored(series: Series, since: datetime, zone: tzinfo, *, free: bool = False) -> Series:
    """Start it at its first occurrence after `since`. If `free`, the interval counts from whichever that is."""
    probe = replace(series, start=series.start or wall_time(since.astimezone(zone).date(), 0))
    if free:
        probe = replace(probe, days=replace(series.days, interval=1), skips=())
    if (first := probe.after(int(since.timestamp()), zone)) is None:
        raise InThePast if series.until and stamp(series.until, zone) <= since.timestamp() else NeverFires
    if series.step:
        return replace(series, start=datetime.fromtimestamp(first, UTC))
    wall = datetime.fromtimestamp(first, zone).replace(tzinfo=None, fold=0)
    midnight = wall_time(wall.date(), 0)
    seconds = (wall - midnight).seconds
    if seconds + DAY in series.times and (series.days.interval > 1 or not seconds):
        return replace(series, start=midnight - timedelta(seconds=1))
    return replace(series, start=midnight if seconds == series.times[0] else wall)


def counted(series: Series, count: int, zone: tzinfo) -> Series:
    """End it after so many occurrences from its start."""
    if not 1 <= count <= MOST_TIMES:
        raise Refusal(f"has a count that is out of range: give 1 to {MOST_TIMES}, or an end date")
    last, made = stamp(series.start, zone) - 1 if series.start else 0, 0
    limit = last + _MOST_YEARS * 366 * DAY
    while made < count and (run := series.run_after(last, count - made, zone)):
        last, made = run[-1], made + len(run)
        if last > limit:
            raise Refusal(f"has a count that runs for over {_MOST_YEARS} years: leave it out")
    if not made:
        raise NeverFires
    return replace(series, until=_as_bound(last, series, zone), count=made)


def checked_times(times: list[int]) -> tuple[int, ...]:
    ordered = sorted(times)
    if any(later - earlier < 60 for earlier, later in pairwise([*ordered, ordered[0] + DAY])):
        raise Refusal(TOO_OFTEN)
    return tuple(ordered)


def _as_bound(instant: int, series: Series, zone: tzinfo) -> datetime:
    moment = datetime.fromtimestamp(instant, UTC)
    return moment if series.step else moment.astimezone(zone).replace(tzinfo=None, fold=0)


def _ended(series: Series, reading: ParsedPhrase, since: datetime, zone: tzinfo) -> Series:
    if span := reading.lasting:
        if (first := series.after(int(since.timestamp()), zone)) is None or not any(span):
            raise NeverFires
        local = datetime.fromtimestamp(first, zone)
        limit = int(datetime.combine(moved(local.date(), span), local.timetz()).timestamp()) + span.seconds - 1
        series = replace(series, until=_as_bound(series.at_or_before(limit, zone) or first, series, zone))
    return series if reading.count is None else counted(series, reading.count, zone)


def _gather_times(reading: ParsedPhrase) -> None:
    """In "daily until Friday at 9" the time closes the last clause but belongs to the series."""
    main, start, end = reading.main, reading.start, reading.end
    only_clock = [each for each in (start, end) if each and each.clocks and not each.is_dated()]
    if reading.step and only_clock and not main.clocks and (main.weekdays or reading.period or reading.skips):
        if len(only_clock) == 1:
            raise Ambiguous('give both ends of the day, as in "from 9 to 5"')
        main.clocks = [clock for each in only_clock for clock in each.clocks]
        main.parts = [part for each in only_clock for part in each.parts]
        main.window, reading.start, reading.end = True, None, None
    for clause in (*reading.skips, reading.end, reading.start):
        if not clause or not (clause.clocks or clause.parts) or (reading.step and not clause.window):
            continue
        if not main.clocks and not (main.parts and clause.parts) and (clause.is_dated() or clause is reading.start):
            main.clocks, main.parts, main.window = clause.clocks, main.parts + clause.parts, clause.window
            clause.clocks, clause.parts, clause.window = [], [], False


def _bounds(
    reading: ParsedPhrase, now: datetime, zone: tzinfo, elapsed: bool
) -> tuple[datetime | None, datetime | None]:
    local, main = now.astimezone(zone), reading.main
    start = until = None
    if bounds := bounds_of(main, local.date()):
        if reading.start or reading.end or ("day" in main.offsets and not reading.step):
            raise Ambiguous('say "starting" or "until" with that day')
        start = datetime.combine(bounds[0], time(), zone) if bounds[0] > local.date() else None
        until = datetime.combine(bounds[1], _END_OF_DAY, zone)
    if reading.start:
        start = _bound(reading.start, reading, now, zone, None if elapsed else time())
    if reading.end:
        # "From March 1 to March 5" ends on the March 5 after that start.
        origin = (
            start.astimezone(zone) if start and start > now and not (reading.end.offsets or reading.end.shift) else now
        )
        until = _bound(reading.end, reading, origin, zone, _END_OF_DAY)
    if until and reading.lasting:
        raise Ambiguous("it has more than one end")
    if until and until <= now:
        raise InThePast
    return start, until


def _bound(slots: Slots, reading: ParsedPhrase, now: datetime, zone: tzinfo, unspoken: time | None) -> datetime | None:
    """A start or an end. A day alone is at `unspoken`, or without that at the usual time of day."""
    local, ending = now.astimezone(zone), slots is reading.end
    if slots.clocks or slots.parts or (slots.shift and (slots.shift.seconds or unspoken is None)):
        return instant_of(slots, reading, now, zone)
    if slots.names_a_day() or slots.shift:
        late = replace(slots, clocks=[TimeOfDay(23, 59, 59, "24")], same_time=False)
        steady = timezone(local.utcoffset() or timedelta(0))  # In Greenland the clocks skip 23:59.
        day = instant_of(late, reading, now, steady).astimezone(steady).date()
    elif slots.same_time and not ending and not slots.names_a_period():
        return None
    elif ending and not slots.through:
        raise Vague("name the last day")
    else:
        day = period_of(slots, local.date())[ending]
    if ending:
        reading.assume(f"The last day, {show_date(day)}, is included.")
    if unspoken is None and day == local.date():
        return None
    return datetime.combine(day, unspoken or wall_time(day, times_of(slots, reading)[0]).time(), zone)


def _first_step(reading: ParsedPhrase, start: datetime | None, now: datetime, zone: tzinfo) -> datetime:
    if reading.main.clocks or reading.main.parts:
        raise Ambiguous('give the hours as "from 9 to 5", or say "starting at 9"')
    if reading.minute is None:
        if not start:
            reading.assume("The interval is elapsed time, counted from now.")
        return start or whole_second(now) + timedelta(seconds=reading.step)
    local = (start or now.astimezone(UTC).replace(microsecond=0) + timedelta(seconds=1)).astimezone(zone)
    wait = (reading.minute * 60 - local.minute * 60 - local.second) % (3600 if 3600 % reading.step else reading.step)
    return local.astimezone(UTC) + timedelta(seconds=wait)


def times_for(reading: ParsedPhrase, days: Days, skips: tuple[str, ...], local: datetime) -> tuple[int, ...]:
    main = reading.main
    times = [local.hour * 3600 + local.minute * 60] if main.same_time and not main.clocks else times_of(main, reading)
    if main.window != bool(reading.step) or (reading.minute is not None and not reading.step):
        raise Vague('say how often within those hours, as in "every hour from 9 to 5"')
    if main.window:
        first = times[0] + (0 if reading.minute is None else (reading.minute * 60 - times[0]) % 3600)
        times = list(range(first, min(times[1] + 1, first + DAY - 59), reading.step))
        if not times:
            raise NeverFires
    elif days == EVERY_DAY and not skips:
        times = [each % DAY for each in times]
    elif 0 in times and any(clock.half == "midnight" for clock in main.clocks):
        reading.assume("Midnight is taken as the start of each such day.")
    if len(set(times)) < len(times):
        raise Ambiguous("give each time of day its own am or pm")
    return checked_times(times)
