"""Reads ISO 8601, cron and RRULE."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo

from cronsim import CronSim, CronSimError

from bellpull.when.dates import NO_SUCH_DATE
from bellpull.when.days import WEEKDAY_CODES, WORKWEEK, Days, Unit
from bellpull.when.errors import Impossible, Malformed, NeverFires, NotUnderstood, Refusal
from bellpull.when.languages import load_language
from bellpull.when.one_off import next_whole_second, note_clock_change
from bellpull.when.parsed import ParsedPhrase, Span
from bellpull.when.recurring import TOO_OFTEN, checked_times, with_count, with_start
from bellpull.when.recurring_days import LONGEST_INTERVAL
from bellpull.when.series import DAY, Series
from bellpull.when.times_of_day import NO_TIME_OF_DAY
from bellpull.when.zones import load_zone

_ISO = re.compile(
    r"(\d{4}-\d\d-\d\d|\d{8}|\d{4}-?w\d\d-?\d)(?: ?t ?| (?=\d\d:\d\d.*[z+-]|\d\d:\d\d:\d\d[.,]))"
    r"(\d\d(?::?\d\d){0,2}(?:[.,]\d+)?) ?(z|[+-]\d\d(?::?\d\d)?)?|(\d{4}-?w\d\d-?\d)",
    re.ASCII,
)
_DURATION = re.compile(r"p(?=.*\d)(?:(\d+)y)?(?:(\d+)m)?(?:(\d+)w)?(?:(\d+)d)?(?:t(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?)?")
_CRON = re.compile(
    r"(?:cron:? )?((?:[\d*][\d*,/-]* ){2,3}?[\d*?lw,/-]+ [\w*,/-]+ [\w*?#,/-]+)"
    r"(?: \(?([a-z]+/[a-z][\w/+-]*|utc[\d:+-]*)\)?)?"
)
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_RRULE = re.compile(
    r"(?:dtstart(?:;value=date(?:-time)?)?(?:;tzid=([^:]+))?[:=](\w+)[ ;])?(?:rrule:)?(\S+)(?: \((.+)\))?"
)
_UNITS: dict[str, Unit] = {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
_STEPS = {"secondly": 1, "minutely": 60, "hourly": 3600}
_RANGES = {
    "bysecond": range(60),
    "byminute": range(60),
    "byhour": range(24),
    "bymonth": range(1, 13),
    "bymonthday": range(-31, 32),
    "byyearday": range(-366, 367),
    "byweekno": range(-53, 54),
    "bysetpos": range(-366, 367),
}


def is_notation(text: str) -> bool:
    """Whether the whole text has the shape of an ISO time, a cron expression or an RRULE."""
    cron = _CRON.fullmatch(text)
    return bool(_ISO.fullmatch(text) or (cron and "*" in text and not cron[2]) or re.fullmatch(r"\S*freq=\S+", text))


def read_iso(text: str, parsed: ParsedPhrase, zone: tzinfo) -> datetime | None:
    """A date with a time, or a week date. Plain dates are left to the grammar, which gives them a time of day."""
    if not (found := _ISO.fullmatch(text)):
        return None
    if found[4]:
        parsed.assume(NO_TIME_OF_DAY)
    clock, late = found[2] or "09", (found[2] or "").replace(":", "") in ("2400", "240000")
    try:
        moment = datetime.fromisoformat(f"{found[1] or found[4]}T{'00' if late else clock}{found[3] or ''}".upper())
    except ValueError:
        raise Impossible(NO_SUCH_DATE) from None
    moment += timedelta(days=late)
    if not moment.tzinfo:
        moment = moment.replace(tzinfo=zone)
        note_clock_change(moment, parsed)
    return next_whole_second(moment)


def read_iso_duration(text: str) -> Span | None:
    if not (found := _DURATION.fullmatch(text)):
        return None
    units = "year", "month", "week", "day", "hour", "min", "sec"
    return Span.of(list(zip(map(int, found.groups("0")), units, strict=True)))


def read_cron(text: str, parsed: ParsedPhrase) -> tuple[Series, str] | None:
    """The series and the expression in normal form. Six fields begin with the second."""
    if not re.search(r"[*@?]|^[\d ,-]+$", text):
        return None
    if not (found := _CRON.fullmatch(_NICKNAMES.get(text, re.sub(" ?, ?", ",", text)))):
        return None
    expression = found[1].upper().replace("?", "*")
    _set_zone(found[2], parsed)
    try:
        cron = CronSim(expression, datetime(2000, 1, 1, tzinfo=UTC))
    except CronSimError as error:
        raise Malformed(f"is not a cron expression that can fire: {str(error).lower()}") from None
    if len(cron.seconds) > 1:
        raise Refusal(TOO_OFTEN)
    # cronsim only reads the fields: its own walk moves a skipped 02:30 to 03:00, where ours says 03:30.
    weekdays = {(day - 1) % 7 for day in cron.weekdays if isinstance(day, int)}
    nth = {(max(day[1], -1), (day[0] - 1) % 7) for day in cron.weekdays if isinstance(day, tuple)}
    monthdays = {max(day, -1) for day in cron.days}
    any_weekday, any_day = len(weekdays) == 7, monthdays >= set(range(1, 32))
    if not cron.day_and and (any_weekday or any_day):
        any_weekday = any_day = True
    days = Days(
        "month",
        weekdays=() if any_weekday else tuple(sorted(weekdays)),
        nth=() if any_weekday else tuple(sorted(nth)),
        monthdays=() if any_day else tuple(sorted(monthdays)),
        months=tuple(sorted(cron.months)) if len(cron.months) < 12 else (),
        either=not (cron.day_and or any_day),
    )
    if CronSim.LAST_WEEKDAY in cron.days:
        if len(cron.days) > 1 or not any_weekday:
            raise Refusal("is not one series: LW cannot be joined with other days")
        days = Days("month", weekdays=WORKWEEK, months=days.months, positions=(-1,))
    if days.either:
        parsed.assume("As in cron, either the day of the month or the weekday is enough.")
    times = [hour * 3600 + minute * 60 + min(cron.seconds) for hour in cron.hours for minute in cron.minutes]
    return Series(days.simplest(), checked_times(times)), expression


def read_rrule(text: str, parsed: ParsedPhrase, now: datetime) -> tuple[Series, str] | None:
    """The series and the rule in normal form, with the start that it needs to mean the same later."""
    if "freq" not in text or "=" not in text:
        return None
    if not (found := _RRULE.fullmatch(re.sub(" ?([,;=:]) ?", r"\1", text))):
        raise NotUnderstood(text)
    pairs = [part.partition("=")[::2] for part in found[3].split(";") if part]
    parts = dict(pairs)
    for key, value in pairs:
        if key not in (*_RANGES, "freq", "interval", "count", "until", "byday", "wkst") or parts[key] != value:
            raise NotUnderstood(f"{key}={value}".upper())
    _set_zone(found[1] or found[4] or ("utc" if (found[2] or "").endswith("z") else None), parsed)
    zone = load_zone(parsed.zone) if parsed.zone else now.tzinfo or UTC
    try:
        series, start = _rrule(parts, found[2], parsed, now.astimezone(zone))
    except (ValueError, KeyError):
        raise Malformed("is not a valid RRULE") from None
    if found[2] or "count" in parts or series.days.interval > 1:
        since = start.astimezone(UTC) - timedelta(seconds=1) if found[2] else now
        series = with_start(series, since, zone)
    elif not series.step:
        series = replace(series, start=None)
    if "count" in parts:
        series = with_count(series, int(parts["count"]) if parts["count"].isdecimal() else 0, zone)
    if series.start and not series.step:
        start = datetime.fromtimestamp(series.after(0, zone) or 0, zone)
        return series, f"DTSTART:{start:%Y%m%dT%H%M%S} RRULE:{found[3].upper()}"
    return series, f"RRULE:{found[3].upper()}"


def _set_zone(name: str | None, parsed: ParsedPhrase) -> None:
    if name:
        if not (zone := load_language("en").terms["zone"].value(name)):
            raise NotUnderstood(name)
        parsed.set_zone(zone)


def _read_moment(text: str, zone: tzinfo | None, default_time: str) -> datetime:
    moment = datetime.fromisoformat((text if "t" in text else f"{text}t{default_time}").upper())
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _rrule(parts: dict[str, str], dtstart: str | None, parsed: ParsedPhrase, now: datetime) -> tuple[Series, datetime]:
    by = {key: tuple(sorted(set(map(int, parts[key].split(","))))) for key in _RANGES if key in parts}
    interval, step = int(parts.get("interval", 1)), _STEPS.get(parts["freq"], 0)
    unit = "day" if step else _UNITS[parts["freq"]]
    for key, values in by.items():
        if any(value not in _RANGES[key] or (value == 0 and _RANGES[key].start < 0) for value in values):
            raise ValueError(key)
    if interval < 1 or (not step and interval > LONGEST_INTERVAL[unit]):
        raise ValueError(interval)
    start = _read_moment(dtstart, now.tzinfo, "090000") if dtstart else now
    until = _read_moment(parts["until"], now.tzinfo, "235959") if "until" in parts else None
    days = _rrule_days(parts, by, Days(unit, 1 if step else interval), start.date())
    if 0 < step * interval < 60 or by.get("bysecond", ())[1:]:
        raise Refusal(TOO_OFTEN)
    if step and not by.keys() & {"byhour", "byminute", "bysecond"}:
        first = next_whole_second(start) + timedelta(seconds=0 if dtstart else step * interval)
        return Series(days, step=step * interval, start=first, until=until and until.astimezone(UTC)), start
    if not (dtstart or step or "byhour" in by):
        parsed.assume(NO_TIME_OF_DAY)
    base = start if dtstart else start.replace(hour=start.hour if step else 9, minute=0, second=0)
    hours = by.get("byhour") or (range(24) if step else [base.hour])
    minutes = by.get("byminute") or (range(60) if 0 < step < 3600 else [base.minute])
    times = [hour * 3600 + minute * 60 + by.get("bysecond", [base.second])[0] for hour in hours for minute in minutes]
    if step:
        if DAY % (step * interval) or step == 1 or ("bysetpos" in by):
            raise Refusal(
                "is not a series that bellpull can keep: with BYHOUR or BYMINUTE the interval must divide a day"
            )
        phase = (base.hour * 3600 + base.minute * 60) // step
        times = [each for each in times if (each // step - phase) % interval == 0]
    if not times:
        raise NeverFires
    if days.positions and times[1:]:
        raise Refusal("is not a series that bellpull can keep: BYSETPOS needs a single time of day")
    walls = [each and each.replace(tzinfo=None, fold=0, microsecond=0) for each in (start, until)]
    return Series(days, checked_times(times), 0, walls[0], walls[1]), start


def _rrule_days(parts: dict[str, str], by: dict[str, tuple[int, ...]], days: Days, first: date) -> Days:
    named = {
        (int(each[:-2] or 0), WEEKDAY_CODES.index(each[-2:].upper()))
        for each in (parts["byday"].split(",") if "byday" in parts else ())
    }
    days = replace(
        days,
        weekdays=tuple(sorted(day for place, day in named if not place)),
        nth=tuple(sorted(pair for pair in named if pair[0])),
        monthdays=by.get("bymonthday", ()),
        months=by.get("bymonth", ()),
        positions=by.get("bysetpos", ()),
        yeardays=by.get("byyearday", ()),
        weeks=by.get("byweekno", ()),
        week_start=WEEKDAY_CODES.index(parts.get("wkst", "mo").upper()),
    )
    furthest = 53 if days.unit == "year" and not days.months else 5
    if (days.unit != "year" and (days.yeardays or days.weeks)) or any(abs(place) > furthest for place, _ in days.nth):
        raise ValueError(days)
    if days.unit in ("day", "week") and (days.nth or days.positions):
        raise Refusal("is not a series that bellpull can keep: numbered days need FREQ=MONTHLY or FREQ=YEARLY")
    if not (named or days.monthdays or days.yeardays or days.weeks) and days.unit != "day":
        months = days.months or ((first.month,) if days.unit == "year" else ())
        weekly = days.unit == "week"
        days = (
            replace(days, weekdays=(first.weekday(),))
            if weekly
            else replace(days, monthdays=(first.day,), months=months)
        )
    return days.simplest()
