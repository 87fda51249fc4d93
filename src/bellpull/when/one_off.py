"""Resolves a clause to one instant."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo

from bellpull.when.dates import candidates, moved
from bellpull.when.errors import Ambiguous, InThePast, Vague
from bellpull.when.parsed import Clause, ParsedPhrase, Span
from bellpull.when.series import DAY, wall_time
from bellpull.when.times_of_day import lacks_am_pm, seconds_of, times_of
from bellpull.when.wording import show_clock, show_date

_NIGHT = range(3600, 6 * 3600)


def next_whole_second(now: datetime) -> datetime:
    """In UTC and rounded up, so that "in 5 minutes" never rings early."""
    return now.astimezone(UTC).replace(microsecond=0) + timedelta(seconds=bool(now.microsecond))


def instant_of(clause: Clause, parsed: ParsedPhrase, now: datetime, zone: tzinfo) -> datetime:
    """The next such instant, in UTC. If there is none ahead, a past one is returned."""
    local, shift = now.astimezone(zone), clause.shift or Span()
    if clause.seek and not (clause.names_a_day() and shift == Span(days=clause.seek[1])):
        raise Vague("name the day to count from")
    if (
        clause.shift
        and shift == Span(shift.months)
        and clause.monthdays
        and not (clause.from_day or clause.names_a_period())
    ):
        # In "the 5th, two months from now" the length of time only picks the month.
        clause, shift = replace(clause, shift=None, offsets={"month": shift.months}), Span()
    timed = bool(clause.clocks or clause.parts)
    if clause.window or clause.clocks[1:] or (clause.parts[1:] and not clause.clocks) or (timed and clause.same_time):
        raise Ambiguous('it names several times; pick one, or say "every"')
    if clause.shift and not clause.from_day and shift.seconds and (timed or clause.names_a_day()):
        raise Ambiguous("it gives both a length of time and a time")
    if clause.shift and not (timed or clause.names_a_day() or clause.names_a_period()):
        if clause.from_day:
            raise Vague("say what to count from")
        return _from_now(shift, parsed, now, zone)
    if clause.from_day and shift.seconds and not timed:
        raise Vague("give the time of day to count from")

    today = now.date() if clause.offsets else local.date()
    if today != local.date():
        parsed.assume(f"Days count from your own date, {show_date(today)}.")
    if clause.offsets.get("day") == 1 and now.hour < 5:
        parsed.assume(f"Tomorrow is the next calendar day, {show_date(today + timedelta(days=1))}.")
    time_only = not (clause.names_a_day() or clause.names_a_period() or (clause.shift and not shift.seconds))
    if time_only and not (timed or clause.same_time):
        raise Vague("it names no time")
    times = _times(clause, parsed, local, time_only)
    days: Iterable[date] = (
        [today + timedelta(days=ahead + max(0, -shift.seconds) // DAY) for ahead in (-1, 0, 1, 2)]
        if time_only
        else _days(clause, parsed, today)
    )
    for day in days:
        for seconds in times:
            wall = wall_time(_seek_weekday(moved(day, shift), clause), seconds).replace(tzinfo=zone, fold=clause.fold)
            instant = wall.astimezone(UTC) + timedelta(seconds=shift.seconds)
            # Someone who says "at 3" in the evening does not mean the coming night.
            if instant > now and not (times[1:] and day > today and seconds in _NIGHT):
                note_clock_change(wall, parsed)
                if times[1:]:
                    by_day = " by day" * (day > today and times[0] in _NIGHT)
                    parsed.assume(f"With no am or pm, it is the next such time{by_day}, {show_clock(seconds)}.")
                return instant
        if day == today and (clause.dates or clause.feast) and not clause.shift:
            break  # Whoever gives today's date does not mean a year from now.
    return instant


def _seek_weekday(day: date, clause: Clause) -> date:
    if not clause.seek:
        return day
    weekday, sign = clause.seek
    return day + timedelta(days=sign * (sign * (weekday - day.weekday()) % 7))


def note_clock_change(wall: datetime, parsed: ParsedPhrase) -> None:
    """Tell the caller if daylight saving skips or repeats this wall time."""
    first, second = wall.replace(fold=0), wall.replace(fold=1)
    if first.utcoffset() == second.utcoffset():
        return
    shown = first.astimezone(UTC).astimezone(wall.tzinfo)
    if shown.time() != first.time():
        parsed.assume(f"The clocks skip {wall:%H:%M} on {show_date(wall)}, so it rings at {shown:%H:%M}.")
    elif not wall.fold:
        parsed.assume(f"The clocks show {wall:%H:%M} twice on {show_date(wall)}; it rings at the first.")


def _from_now(shift: Span, parsed: ParsedPhrase, now: datetime, zone: tzinfo) -> datetime:
    if not any(shift):
        raise InThePast
    base = next_whole_second(now)
    if shift.months or shift.days or shift.workdays:
        local = base.astimezone(zone)
        wall = datetime.combine(moved(local.date(), shift), local.time().replace(fold=0), zone)
        note_clock_change(wall, parsed)
        parsed.assume("Days follow the wall clock, so it keeps the present time of day.")
        base = wall.astimezone(UTC)
    elif base.astimezone(zone).utcoffset() != (base + timedelta(seconds=shift.seconds)).astimezone(zone).utcoffset():
        parsed.assume("The clocks change before then; this counts elapsed time.")
    return base + timedelta(seconds=shift.seconds)


def _times(clause: Clause, parsed: ParsedPhrase, local: datetime, time_only: bool) -> list[int]:
    if clause.same_time:
        return [local.hour * 3600 + local.minute * 60]
    if time_only and not clause.parts and lacks_am_pm(clause.clocks[0]):
        morning = seconds_of(clause.clocks[0]) % (DAY // 2)
        return [morning, morning + DAY // 2]
    times = times_of(clause, parsed)
    if clause.clocks and clause.clocks[0].half == "midnight" and not time_only:
        parsed.assume("Midnight is taken as the end of that day.")
        return [times[0] + DAY if times[0] < DAY // 2 else times[0]]
    return times


def _days(clause: Clause, parsed: ParsedPhrase, today: date) -> Iterable[date]:
    """The dates to try, before any shift."""
    shift = clause.shift
    if not clause.names_a_day():
        if shift and not clause.names_a_period():
            return [today]
        if clause.same_time and len(clause.offsets) == 1 and not (clause.months or clause.year):
            ((unit, number),) = clause.offsets.items()
            spans = {"week": Span(days=7 * number), "month": Span(number), "year": Span(12 * number)}
            return [moved(today, spans[unit])]
        raise Vague("name the day")
    if shift and not clause.from_day:
        if clause.offsets == {"day": 0} and not clause.weekdays:
            return [today]
        if (
            shift.days % 7
            or shift.months
            or shift.workdays
            or clause.offsets
            or not clause.weekdays
            or clause.monthdays
        ):
            raise Ambiguous("it gives both a length of time and a day")
        clause = replace(clause, offsets={"week": 0})
    earliest = today
    if shift and (clause.dates or clause.feast):
        earliest = min(today, moved(today, Span().plus(shift, -7 if clause.seek else -1)))
    return candidates(clause, parsed, today, earliest)
