"""Resolves a parsed phrase to a series: its days, its times, and where it starts and ends."""

import re
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from itertools import pairwise

from bellpull.when.dates import bounds_of, moved, period_of
from bellpull.when.days import WEEKDAY_CODES, Days
from bellpull.when.errors import Ambiguous, InThePast, NeverFires, Refusal, Vague
from bellpull.when.one_off import instant_of, next_whole_second
from bellpull.when.parsed import Clause, ParsedPhrase, Span, TimeOfDay
from bellpull.when.recurring_days import NOT_ONE_SERIES, days_of, skips_of
from bellpull.when.series import DAY, EVERY_DAY, Series, epoch_seconds, wall_time
from bellpull.when.times_of_day import lacks_am_pm, times_of
from bellpull.when.wording import show_date

TOO_OFTEN = "repeats too often: the most is once a minute"
MOST_TIMES = 1000
_MOST_YEARS = 100
_END_OF_DAY = time(23, 59, 59)


def series_of(parsed: ParsedPhrase, now: datetime, zone: tzinfo) -> Series:
    if parsed.start and not parsed.step and _starts_at_another_time(parsed.start, parsed.main):
        raise Refusal(NOT_ONE_SERIES)
    _move_times_to_main(parsed)
    _shift_monthdays(parsed.main)
    if parsed.step and len(parsed.main.dates) == 1 and not parsed.period:
        if parsed.start or parsed.end:
            raise Ambiguous('say "starting" or "until" with that day')
        # "Every 2 hours on March 3" is for that day, not for every year's.
        parsed.start, parsed.end = (Clause(dates=parsed.main.dates) for _ in range(2))
        parsed.main.dates = []
    main, today = parsed.main, now.astimezone(zone).date()
    # Days and times that alternate, as in "Monday at 9 and Friday at 5", would need a series each.
    if main.shift or main.coming or main.country or main.date_range or re.search("d+c+d+c|c+d+c+d", parsed.order):
        raise Refusal(NOT_ONE_SERIES)
    if 0 < parsed.step < 60:
        raise Refusal(TOO_OFTEN)
    elapsed = bool(parsed.step) and not main.window
    start, until = _bounds(parsed, now, zone, elapsed)
    days, implied = days_of(parsed, start.astimezone(zone).date() if start else today)
    skips = skips_of(parsed, today)
    if days.unit in ("day", "week") and days.interval == 1 and (off := set(skips) & set(WEEKDAY_CODES)):
        kept = tuple(day for day in days.weekdays or range(7) if WEEKDAY_CODES[day] not in off)
        if not kept:
            raise NeverFires
        days, skips = replace(days, weekdays=kept).simplest(), tuple(each for each in skips if each not in off)

    # A start that has its year is used even if it is past, so a description means the same whenever it is read.
    dated = parsed.start and (parsed.start.year or any(each.year for each in parsed.start.dates))
    since = start.astimezone(UTC) - timedelta(seconds=1) if start and (dated or start > now) else now
    if elapsed:
        first = _first_step(parsed, start, now, zone).astimezone(UTC)
        series = Series(days, (), parsed.step, first, until and until.astimezone(UTC), skips=skips)
    else:
        walls = [each and each.astimezone(zone).replace(tzinfo=None, fold=0) for each in (start, until)]
        series = Series(days, times_for(parsed, days, skips, now.astimezone(zone)), 0, walls[0], walls[1], skips=skips)
    named = len(days.weekdays) + len(days.monthdays) + len(days.nth) if parsed.period != ("day", 1) else 1
    if parsed.per_period > 1 and parsed.per_period != len(series.times) * max(1, named):
        raise Vague(f"name each of the {parsed.per_period} times")
    if days.interval > 1 or parsed.count:
        any_period = parsed.begins_with_the_next or not (implied or days.unit == "day")
        series = with_start(series, since, zone, any_period=any_period)
        if series.start and days.interval > 1 and not parsed.start:
            parsed.assume(f"The interval counts from {show_date(series.start)}.")
    if parsed.rings_at_start and parsed.start and start:
        _refuse_a_lost_first_ring(series, parsed.start, start, now, zone)
    return _with_end(series, parsed, since, zone)


def with_start(series: Series, since: datetime, zone: tzinfo, *, any_period: bool = False) -> Series:
    """Start it at its first occurrence after `since`.

    With `any_period` that may be in any week, month or year, and the interval counts from there.
    """
    probe = replace(series, start=series.start or wall_time(since.astimezone(zone).date(), 0))
    if any_period:
        probe = replace(probe, days=replace(series.days, interval=1), skips=())
    if (first := probe.after(int(since.timestamp()), zone)) is None:
        raise InThePast if series.until and epoch_seconds(series.until, zone) <= since.timestamp() else NeverFires
    if series.step:
        return replace(series, start=datetime.fromtimestamp(first, UTC))
    wall = datetime.fromtimestamp(first, zone).replace(tzinfo=None, fold=0)
    midnight = wall_time(wall.date(), 0)
    seconds = (wall - midnight).seconds
    if seconds + DAY in series.times and (series.days.interval > 1 or not seconds):
        return replace(series, start=midnight - timedelta(seconds=1))
    return replace(series, start=midnight if seconds == series.times[0] else wall)


def with_count(series: Series, count: int, zone: tzinfo) -> Series:
    """End it after so many occurrences from its start."""
    if not 1 <= count <= MOST_TIMES:
        raise Refusal(f"has a count that is out of range: give 1 to {MOST_TIMES}, or an end date")
    last, made = epoch_seconds(series.start, zone) - 1 if series.start else 0, 0
    limit = last + _MOST_YEARS * 366 * DAY
    while made < count and (run := series.several_after(last, count - made, zone)):
        last, made = run[-1], made + len(run)
        if last > limit:
            raise Refusal(f"has a count that runs for over {_MOST_YEARS} years: leave it out")
    if not made:
        raise NeverFires
    return replace(series, until=_as_bound(last, series, zone), count=made)


def checked_times(times: list[int]) -> tuple[int, ...]:
    """Sorted, and refused if any two are less than a minute apart."""
    ordered = sorted(times)
    if any(later - earlier < 60 for earlier, later in pairwise([*ordered, ordered[0] + DAY])):
        raise Refusal(TOO_OFTEN)
    return tuple(ordered)


def _refuse_a_lost_first_ring(series: Series, said: Clause, start: datetime, now: datetime, zone: tzinfo) -> None:
    """In "Saturday, then every Monday" or "in 20 minutes, then daily" the first ring is not one of the series."""
    if start > now:
        first_ring = series.after(int(start.timestamp()) - 1, zone)
        leeway = 60 if said.shift and said.shift.seconds else DAY
        if first_ring is None or first_ring - start.timestamp() >= leeway:
            raise Refusal(NOT_ONE_SERIES)
        return
    day = start.astimezone(zone).date()
    if day < now.astimezone(zone).date() and (said.shift or said.offsets):
        raise InThePast
    if next(series.days.walk(day, day, 1), None) != day:
        raise Refusal(NOT_ONE_SERIES)


def _as_bound(instant: int, series: Series, zone: tzinfo) -> datetime:
    moment = datetime.fromtimestamp(instant, UTC)
    return moment if series.step else moment.astimezone(zone).replace(tzinfo=None, fold=0)


def _with_end(series: Series, parsed: ParsedPhrase, since: datetime, zone: tzinfo) -> Series:
    if parsed.count is not None and (parsed.lasting or parsed.end):
        raise Ambiguous("it has more than one end")
    if span := parsed.lasting:
        if (first := series.after(int(since.timestamp()), zone)) is None or not any(span):
            raise NeverFires
        origin = int(since.timestamp()) + 1 if parsed.lasts_from_now else first
        local = datetime.fromtimestamp(origin, zone)
        limit = int(datetime.combine(moved(local.date(), span), local.timetz()).timestamp()) + span.seconds - 1
        if limit < first:
            raise NeverFires
        last = series.at_or_before(limit, zone) or first
        if last == first and not parsed.lasts_from_now:
            raise Ambiguous("in that length of time it would ring only once")
        series = replace(series, until=_as_bound(last, series, zone))
    return series if parsed.count is None else with_count(series, parsed.count, zone)


def _starts_at_another_time(start: Clause, main: Clause) -> bool:
    """As in "tomorrow at 9, then daily at 8". A start with its year is a description's, which may be any instant."""
    if any(each.year for each in start.dates):
        return False
    first, later = ({(clock.hour % 12, clock.minute) for clock in each.clocks} for each in (start, main))
    return bool((later and first - later) or (main.parts and {*start.parts} - {*main.parts}))


def _shift_monthdays(main: Clause) -> None:
    """Two days before the end of each month is its third day from the end."""
    shift = main.shift
    if not (shift and shift == Span(days=shift.days) and main.from_day and len(main.monthdays) == 1):
        return
    if main.seek or main.weekdays or main.months or main.within not in ("", "month"):
        return
    day, shifted = main.monthdays[0], main.monthdays[0] + shift.days
    if day > 0 >= shifted:
        shifted -= 1  # The day before the 1st is the last.
    elif day < 0 <= shifted:
        shifted += 1
    if day <= 28 and abs(shifted) <= 28:
        main.monthdays, main.shift, main.from_day = [shifted], None, False


def _move_times_to_main(parsed: ParsedPhrase) -> None:
    """In "daily until Friday at 9" the time closes the last clause but belongs to the series."""
    main, start, end = parsed.main, parsed.start, parsed.end
    only_clock = [each for each in (start, end) if each and each.clocks and not each.is_dated()]
    if parsed.step and only_clock and not main.clocks and (main.weekdays or parsed.period or parsed.skips):
        if len(only_clock) == 1:
            raise Ambiguous('give both ends of the day, as in "from 9 to 5"')
        main.clocks = [clock for each in only_clock for clock in each.clocks]
        main.parts = [part for each in only_clock for part in each.parts]
        main.window, parsed.start, parsed.end = True, None, None
    for clause in (*parsed.skips, parsed.end, parsed.start):
        if not clause or not (clause.clocks or clause.parts) or (parsed.step and not clause.window):
            continue
        if not main.clocks and not (main.parts and clause.parts) and (clause.is_dated() or clause is parsed.start):
            main.clocks, main.parts, main.window = clause.clocks, main.parts + clause.parts, clause.window
            clause.clocks, clause.parts, clause.window = [], [], False
        elif clause is parsed.start and not (clause.clocks or main.parts) and all(map(lacks_am_pm, main.clocks)):
            main.parts, clause.parts = clause.parts, []  # "Daily at 8, starting tomorrow evening."


def _bounds(
    parsed: ParsedPhrase, now: datetime, zone: tzinfo, elapsed: bool
) -> tuple[datetime | None, datetime | None]:
    local, main = now.astimezone(zone), parsed.main
    start = until = None
    if bounds := bounds_of(main, local.date()):
        if parsed.start or parsed.end or ("day" in main.offsets and not parsed.step):
            raise Ambiguous('say "starting" or "until" with that day')
        if parsed.count or parsed.lasting:
            raise Ambiguous("it has more than one end")
        if "week" in main.offsets and parsed.period and parsed.period[0] != "day":
            raise Ambiguous('say "starting" with that day')
        start = datetime.combine(bounds[0], time(), zone) if bounds[0] > local.date() else None
        until = datetime.combine(bounds[1], _END_OF_DAY, zone)
    if parsed.start:
        start = _bound(parsed.start, parsed, now, zone, None if elapsed else time())
    if parsed.end:
        # "From March 1 to March 5" ends on the March 5 after that start.
        origin = (
            start.astimezone(zone) if start and start > now and not (parsed.end.offsets or parsed.end.shift) else now
        )
        until = _bound(parsed.end, parsed, origin, zone, _END_OF_DAY)
    if until and parsed.lasting:
        raise Ambiguous("it has more than one end")
    if until and until <= now:
        raise InThePast
    return start, until


def _bound(
    clause: Clause, parsed: ParsedPhrase, now: datetime, zone: tzinfo, default_time: time | None
) -> datetime | None:
    """A start or an end. A day alone is at `default_time`, or without that at the usual time of day."""
    local, ending = now.astimezone(zone), clause is parsed.end
    if clause.from_day and not (clause.names_a_day() or clause.clocks or clause.parts):
        raise Vague("say what to count from")
    if clause.clocks or clause.parts or (clause.shift and (clause.shift.seconds or default_time is None)):
        return instant_of(clause, parsed, now, zone)
    if clause.names_a_day() or clause.shift:
        late = replace(clause, clocks=[TimeOfDay(23, 59, 59, "24")], same_time=False)
        fixed_offset = timezone(local.utcoffset() or timedelta(0))  # In Greenland the clocks skip 23:59.
        day = instant_of(late, parsed, now, fixed_offset).astimezone(fixed_offset).date()
    elif clause.same_time and not ending and not clause.names_a_period():
        return None
    elif ending and not (clause.through or clause.months):
        raise Vague("name the last day")
    else:
        day = period_of(clause, local.date())[ending]
    if ending:
        parsed.assume(f"The last day, {show_date(day)}, is included.")
    if default_time is None and day == local.date():
        return None
    return datetime.combine(day, default_time or wall_time(day, times_of(clause, parsed)[0]).time(), zone)


def _first_step(parsed: ParsedPhrase, start: datetime | None, now: datetime, zone: tzinfo) -> datetime:
    if parsed.main.clocks or parsed.main.parts:
        raise Ambiguous('give the hours as "from 9 to 5", or say "starting at 9"')
    if parsed.minute is None:
        if not start:
            parsed.assume("The interval is elapsed time, counted from now.")
        return start or next_whole_second(now) + timedelta(seconds=parsed.step)
    local = (start or now.astimezone(UTC).replace(microsecond=0) + timedelta(seconds=1)).astimezone(zone)
    wait = (parsed.minute * 60 - local.minute * 60 - local.second) % (3600 if 3600 % parsed.step else parsed.step)
    return local.astimezone(UTC) + timedelta(seconds=wait)


def times_for(parsed: ParsedPhrase, days: Days, skips: tuple[str, ...], local: datetime) -> tuple[int, ...]:
    main = parsed.main
    times = [local.hour * 3600 + local.minute * 60] if main.same_time and not main.clocks else times_of(main, parsed)
    if main.window != bool(parsed.step) or (parsed.minute is not None and not parsed.step):
        raise Vague('say how often within those hours, as in "every hour from 9 to 5"')
    if main.window:
        first = times[0] + (0 if parsed.minute is None else (parsed.minute * 60 - times[0]) % 3600)
        times = list(range(first, min(times[1] + 1, first + DAY - 59), parsed.step))
        if not times:
            raise NeverFires
    elif days == EVERY_DAY and not skips:
        times = [each % DAY for each in times]
    elif 0 in times and any(clock.half == "midnight" for clock in main.clocks):
        parsed.assume("Midnight is taken as the start of each such day.")
    if len(set(times)) < len(times):
        raise Ambiguous("give each time of day its own am or pm")
    return checked_times(times)
