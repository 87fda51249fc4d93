"""The instant that one clause names."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo

from bellpull.when.dates import candidates, moved
from bellpull.when.errors import (
    Ambiguous,
    InThePast,
    Vague,
)
from bellpull.when.series import DAY, wall_time
from bellpull.when.slots import ParsedPhrase, Slots, Span
from bellpull.when.times_of_day import is_open, seconds_of, times_of
from bellpull.when.wording import show_clock, show_date


def whole_second(now: datetime) -> datetime:
    """In UTC and rounded up, so that "in 5 minutes" never rings early."""
    return now.astimezone(UTC).replace(microsecond=0) + timedelta(seconds=bool(now.microsecond))


def instant_of(slots: Slots, reading: ParsedPhrase, now: datetime, zone: tzinfo) -> datetime:
    """The next such instant, in UTC. One that can only be past is returned all the same."""
    slots = _settled(slots)
    local, shift = now.astimezone(zone), slots.shift or Span()
    timed = bool(slots.clocks or slots.parts)
    if slots.window or slots.clocks[1:] or (slots.parts[1:] and not slots.clocks) or (timed and slots.same_time):
        raise Ambiguous('it names several times; pick one, or say "every"')
    if slots.shift and not slots.from_day and shift.seconds and (timed or slots.names_a_day()):
        raise Ambiguous("it gives both a length of time and a time")
    if slots.shift and not (timed or slots.names_a_day() or slots.names_a_period()):
        if slots.from_day:
            raise Vague("say what to count from")
        return _from_now(shift, reading, now, zone)
    if slots.from_day and shift.seconds and not timed:
        raise Vague("give the time of day to count from")

    today = now.date() if slots.offsets else local.date()
    if today != local.date():
        reading.assume(f"Days count from your own date, {show_date(today)}.")
    if slots.offsets.get("day") == 1 and now.hour < 5:
        reading.assume(f"Tomorrow is the next calendar day, {show_date(today + timedelta(days=1))}.")
    alone = not (slots.names_a_day() or slots.names_a_period() or (slots.shift and not shift.seconds))
    if alone and not (timed or slots.same_time):
        raise Vague("it names no time")
    times = _times(slots, reading, local, alone)
    days: Iterable[date] = (
        [today + timedelta(days=ahead + max(0, -shift.seconds) // DAY) for ahead in (-1, 0, 1, 2)]
        if alone
        else _days(slots, reading, today)
    )
    for day in days:
        for seconds in times:
            wall = wall_time(_sought(moved(day, shift), slots), seconds).replace(tzinfo=zone, fold=slots.fold)
            instant = wall.astimezone(UTC) + timedelta(seconds=shift.seconds)
            if instant > now:
                note_clock_change(wall, reading)
                if times[1:]:
                    reading.assume(f"With no am or pm, it is the next such time, {show_clock(seconds)}.")
                return instant
        if day == today and (slots.dates or slots.feast) and not slots.shift:
            break  # Whoever gives today's date does not mean a year from now.
    return instant


def _settled(slots: Slots) -> Slots:
    """In "the 5th, two months from now" the length of time only picks the month."""
    shift = slots.shift
    if slots.seek and not (slots.names_a_day() and shift == Span(days=slots.seek[1])):
        raise Vague("name the day to count from")
    if shift and shift == Span(shift.months) and slots.monthdays and not (slots.from_day or slots.names_a_period()):
        return replace(slots, shift=None, offsets={"month": shift.months})
    return slots


def _sought(day: date, slots: Slots) -> date:
    if not slots.seek:
        return day
    weekday, sign = slots.seek
    return day + timedelta(days=sign * (sign * (weekday - day.weekday()) % 7))


def note_clock_change(wall: datetime, reading: ParsedPhrase) -> None:
    first, second = wall.replace(fold=0), wall.replace(fold=1)
    if first.utcoffset() == second.utcoffset():
        return
    shown = first.astimezone(UTC).astimezone(wall.tzinfo)
    if shown.time() != first.time():
        reading.assume(f"The clocks skip {wall:%H:%M} on {show_date(wall)}, so it rings at {shown:%H:%M}.")
    elif not wall.fold:
        reading.assume(f"The clocks show {wall:%H:%M} twice on {show_date(wall)}; it rings at the first.")


def _from_now(shift: Span, reading: ParsedPhrase, now: datetime, zone: tzinfo) -> datetime:
    if not any(shift):
        raise InThePast
    base = whole_second(now)
    if shift.months or shift.days or shift.workdays:
        local = base.astimezone(zone)
        wall = datetime.combine(moved(local.date(), shift), local.time().replace(fold=0), zone)
        note_clock_change(wall, reading)
        reading.assume("Days follow the wall clock, so it keeps the present time of day.")
        base = wall.astimezone(UTC)
    elif base.astimezone(zone).utcoffset() != (base + timedelta(seconds=shift.seconds)).astimezone(zone).utcoffset():
        reading.assume("The clocks change before then; this counts elapsed time.")
    return base + timedelta(seconds=shift.seconds)


def _times(slots: Slots, reading: ParsedPhrase, local: datetime, alone: bool) -> list[int]:
    if slots.same_time:
        return [local.hour * 3600 + local.minute * 60]
    if alone and not slots.parts and is_open(slots.clocks[0]):
        morning = seconds_of(slots.clocks[0]) % (DAY // 2)
        return [morning, morning + DAY // 2]
    times = times_of(slots, reading)
    if slots.clocks and slots.clocks[0].half == "midnight" and not alone:
        reading.assume("Midnight is taken as the end of that day.")
        return [times[0] + DAY if times[0] < DAY // 2 else times[0]]
    return times


def _days(slots: Slots, reading: ParsedPhrase, today: date) -> Iterable[date]:
    """The dates to try, before any shift."""
    shift = slots.shift
    if not slots.names_a_day():
        if shift and not slots.names_a_period():
            return [today]
        if slots.same_time and len(slots.offsets) == 1 and not (slots.months or slots.year):
            ((unit, number),) = slots.offsets.items()
            spans = {"week": Span(days=7 * number), "month": Span(number), "year": Span(12 * number)}
            return [moved(today, spans[unit])]
        raise Vague("name the day")
    if shift and not slots.from_day:
        if slots.offsets == {"day": 0} and not slots.weekdays:
            return [today]
        if shift.days % 7 or shift.months or shift.workdays or slots.offsets or not slots.weekdays or slots.monthdays:
            raise Ambiguous("it gives both a length of time and a day")
        slots = replace(slots, offsets={"week": 0})
    earliest = today
    if shift and (slots.dates or slots.feast):
        earliest = min(today, moved(today, Span().plus(shift, -7 if slots.seek else -1)))
    return candidates(slots, reading, today, earliest)
