"""`read_moment`, for the end of a snooze or a rule, an expiry, and a filter's bounds.

The words are those of reminders. Only what is left unsaid differs: a day with no time is the whole day, and a filter
looks back.
"""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from bellpull.core.text.times import could_be_am_or_pm, read_clock, read_duration, wall_instant
from bellpull.when.dates import period_of
from bellpull.when.errors import Impossible, Refusal, Vague
from bellpull.when.one_off import instant_of
from bellpull.when.parsed import Clause, DateOrder, ParsedPhrase, Span, TimeOfDay
from bellpull.when.phrases import normalize, read_words
from bellpull.when.zones import load_zone

_ISO_TIME = re.compile(r"\d{8}|\d{4}-\d\d-\d\d(?:[^ ,]| \d\d(?::?\d\d)?[z+-]| \d\d:\d\d:)")
_PLAIN_DAY = r"(?:\d{4}-\d\d-\d\d|today|tomorrow|yesterday)"
_DAY_LAST = re.compile(rf"^(?:at )?([\d:]+|midnight) ({_PLAIN_DAY})$")
_MIDNIGHT = re.compile(rf"^({_PLAIN_DAY}),? (?:at )?(?:midnight|24:00)$")
_EXAMPLE = '"5pm", "2h", "tomorrow 8:30" or "2027-03-01T17:00"'
_SECOND = timedelta(seconds=1)


def read_moment(
    text: str, now: datetime, *, past: bool = False, date_order: DateOrder | None = None, language: str | None = None
) -> datetime:
    """An instant in UTC, which may have gone by, or `WhenError`. `now` is aware, and its zone is the owner's.

    A time of day, a length or a weekday lies ahead of `now`, or behind it with `past`. A day without a time means its
    end, or with `past` its start.
    """
    try:
        plain = normalize(text)
        moment = _unworded(plain.removesuffix("."), now, past) or _worded(plain, now, past, date_order, language)
        if 1970 <= moment.year < 9000:
            return moment.astimezone(UTC)
    except Refusal as refusal:
        raise refusal.about(text, now, _EXAMPLE) from None
    except (ValueError, OverflowError):
        pass
    raise Impossible("it is not in the calendar").about(text, now, _EXAMPLE)


def weekdays_named(text: str, language: str | None) -> tuple[int, ...]:
    """The days that "Sunday" or "Sat and Sun" name, with Monday as 0. Empty for "this Sunday", or any other phrase."""
    with suppress(Refusal):
        parsed = read_words(normalize(text), None, language, in_series=True)
        plain = not (parsed.refusal or parsed.period or parsed.step or parsed.start or parsed.end or parsed.skips)
        if (
            plain
            and not (parsed.count or parsed.lasting)
            and parsed.main == Clause(weekdays=parsed.main.weekdays)
            and not re.search(r"this |[这本]", parsed.text)
        ):
            return tuple(sorted(set(parsed.main.weekdays)))
    return ()


def _unworded(plain: str, now: datetime, past: bool) -> datetime | None:
    """ISO 8601, or a length or a time of day as a setting takes it. `1h30` is a length."""
    zone, direction = now.tzinfo or UTC, -1 if past else 1
    if plain.isdigit() and len(plain) < 8:
        raise Refusal("could be a time of day or a length of time")
    if _ISO_TIME.match(plain):
        with suppress(ValueError):
            moment = datetime.fromisoformat(plain.upper())
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    if "h" not in plain or plain == "midnight":
        with suppress(ValueError):
            return _nearest(plain, now, direction)
    with suppress(ValueError):
        return now.astimezone(UTC) + direction * read_duration(plain.removesuffix(" ago") if past else plain)
    return None


def _nearest(plain: str, now: datetime, direction: int) -> datetime:
    """The closest time in that direction at which the wall clock shows this. A snooze may well end at night."""
    clock = read_clock(plain)
    hours = {clock.hour, (clock.hour + 12) % 24} if could_be_am_or_pm(plain) else {clock.hour}
    days = now.date(), now.date() + timedelta(days=direction)
    moments = [wall_instant(day, clock.replace(hour=hour), now.tzinfo or UTC) for day in days for hour in hours]
    return min((m for m in moments if direction * (m - now) > timedelta(0)), key=lambda m: abs(m - now))


def _worded(plain: str, now: datetime, past: bool, date_order: DateOrder | None, language: str | None) -> datetime:
    # Callers rely on "tomorrow midnight" being the start of that day, and on "2030 today" being a time.
    words = _MIDNIGHT.sub(r"\1 00:00", _DAY_LAST.sub(r"\2 \1", plain))
    parsed = read_words(words, date_order, language, in_series=True)  # Which lets "for two hours" be read.
    if parsed.lasting:
        parsed.main.add_shift(parsed.lasting)
    if parsed.refusal:
        raise parsed.refusal
    clauses = [each for each in (parsed.main, parsed.end, parsed.start) if each and each != Clause()]
    if parsed.repeats or parsed.skips or parsed.count or len(clauses) != 1:
        raise Vague("give one time, not a series")
    clause, zone = clauses[0], load_zone(parsed.zone) if parsed.zone else now.tzinfo or UTC
    if past:
        return _behind(clause, parsed, now, zone)
    if _is_a_whole_day(clause):
        return instant_of(replace(clause, clocks=[TimeOfDay(23, 59, 59, "24")]), parsed, now, zone) + _SECOND
    return instant_of(clause, parsed, now, zone)


def _is_a_whole_day(clause: Clause) -> bool:
    return clause.names_a_day() and not (clause.clocks or clause.parts or clause.same_time)


def _behind(clause: Clause, parsed: ParsedPhrase, now: datetime, zone: tzinfo) -> datetime:
    today = now.astimezone(zone).date()
    if clause.shift and not clause.from_day and max(clause.shift) > 0:
        clause = replace(clause, shift=Span().plus(clause.shift, -1))
    if clause.names_a_period() and not (clause.names_a_day() or clause.clocks or clause.parts or clause.same_time):
        first = period_of(clause, today)[0]
        return _start_of(first.replace(year=first.year - (first > today and not (clause.year or clause.offsets))), zone)
    if _is_a_whole_day(clause):
        clause = replace(clause, clocks=[TimeOfDay(0, half="24")])
    if clause.offsets or clause.shift or clause.year or any(each.year for each in clause.dates):
        return instant_of(clause, parsed, now, zone)
    latest = now
    if [place for place, _ in clause.nth] == [-1] and not (clause.months or clause.within):
        # Here "last Friday" is the one before today, not the month's last.
        clause, latest = replace(clause, nth=[], weekdays=[clause.nth[0][1]]), _start_of(today, zone) - _SECOND
    for back in range(367):
        eve = (_start_of(today - timedelta(days=back), zone) - _SECOND).astimezone(zone)
        with suppress(Impossible):  # The weekday that goes with a date fits only in the right year.
            if eve < (moment := instant_of(clause, parsed, eve, zone)) <= latest:
                return moment
    raise Impossible("there was no such time in the last year")


def _start_of(day: date, zone: tzinfo) -> datetime:
    return wall_instant(day, time(), zone)
