"""From a phrase to a schedule."""

import re
import unicodedata
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from importlib import import_module

from bellpull.when.errors import (
    Impossible,
    InThePast,
    NeverFires,
    NoTime,
    Refusal,
    Vague,
)
from bellpull.when.grammar import Language
from bellpull.when.notations import read_cron, read_iso, read_iso_duration, read_rrule
from bellpull.when.once import instant_of, note_clock_change
from bellpull.when.recurring import series_of
from bellpull.when.retiming import NO_DAYS_TO_KEEP, at_new_times, is_only_a_time, keep_day
from bellpull.when.schedule import Schedule
from bellpull.when.series import Series, wall_time
from bellpull.when.slots import DateOrder, ParsedPhrase
from bellpull.when.zones import load_zone, zone_name

# A module of `languages`, and a pattern found in its phrases. The first that is found reads the phrase.
_LANGUAGES = (("chinese", re.compile("[\u3400-\u9fff]")), ("english", re.compile("")))
# Above what a caller may send, because normalising can lengthen a phrase.
LONGEST = 400
# What a caller may send, and so give back.
_LONGEST_DESCRIPTION = 200
_LAST_YEAR = 2999
_MARKS = str.maketrans(
    dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("’‘ʼ`", "'") | dict.fromkeys("\u200b\u200e\u200f\ufeff", "")
)


def parse(
    phrase: str, now: datetime, *, date_order: DateOrder | None = None, replacing: Schedule | None = None
) -> Schedule:
    """Understand the whole phrase or raise `WhenError`. `now` is aware, and its zone is the owner's.

    If the phrase is only a time of day and is `replacing` a schedule, the result keeps that schedule's days.
    """
    try:
        return _schedule(plain(phrase), now, date_order, replacing)
    except Refusal as refusal:
        raise refusal.about(phrase, now) from None
    except (OverflowError, ValueError):
        # datetime raises these for any arithmetic that leaves the years 1 to 9999.
        raise Impossible("it is beyond the calendar").about(phrase, now) from None


def plain(phrase: str) -> str:
    """Without what must change nothing: letter case, spacing, width and trailing punctuation."""
    text = " ".join(unicodedata.normalize("NFKC", phrase[: 10 * LONGEST]).translate(_MARKS).lower().split())
    if len(text) > LONGEST or len(phrase) > 10 * LONGEST:
        raise Refusal("is too long for a time phrase")
    # A closing question mark is a field in cron.
    kept = " ?" if re.fullmatch(r"(?:[\d*]\S* ){3,4}\S+ \?[.!。]*", text) else ""
    return text.lstrip("\"'“「 ").rstrip("\"'”」.,;:!?。、~ ") + kept


def language_of(text: str) -> Language:
    name = next(name for name, pattern in _LANGUAGES if pattern.search(text))
    language: Language = import_module(f"bellpull.when.languages.{name}").LANGUAGE
    return language


def _schedule(text: str, now: datetime, date_order: DateOrder | None, replacing: Schedule | None = None) -> Schedule:
    if not text:
        raise NoTime("names no time")
    reading, notation = ParsedPhrase(), ""
    from_notation = False
    rule: datetime | Series | None
    if written := read_rrule(text, reading, now) or read_cron(text, reading):
        rule, notation = written
    elif not (rule := read_iso(text, reading, now.tzinfo or UTC)):
        if span := read_iso_duration(text):
            reading.main.add_shift(span)
        else:
            language = language_of(text)
            bare = re.sub(f"^(?:{language.request})|(?:{language.request})$", "", text).strip(" ,")
            reading = language.read(bare or text, date_order)
        if replacing and isinstance(replacing.rule, Series) and is_only_a_time(reading):
            rule, from_notation = at_new_times(replacing.rule, reading, now), bool(replacing.notation)
            reading.zone = reading.zone or (replacing.zone_name if replacing.pinned else "")
        else:
            if replacing and isinstance(replacing.rule, datetime) and is_only_a_time(reading):
                keep_day(replacing.rule, reading, now)
            rule = _resolve(reading, now)
    schedule = Schedule(rule, reading.zone or zone_name(now.tzinfo or UTC, now), pinned=bool(reading.zone))
    following = schedule.upcoming(now, 1)
    if not following:
        raise InThePast if isinstance(rule, datetime) or (rule.until and schedule.latest(now)) else NeverFires
    if following[0].year > _LAST_YEAR:
        raise Refusal("is too far ahead")
    if isinstance(rule, Series):
        _note_clock_changes(rule, schedule, following[0], reading)
    if from_notation and not _reads_back(schedule, now):
        raise Refusal(NO_DAYS_TO_KEEP)
    if notation and not _reads_back(schedule, now):
        schedule = replace(schedule, notation=notation)
    if schedule.recurring and len(schedule.description) > _LONGEST_DESCRIPTION:
        raise Refusal("is too long to describe: split it into several reminders")
    return replace(schedule, assumed=tuple(reading.assumed))


def _resolve(reading: ParsedPhrase, now: datetime) -> datetime | Series:
    zone = load_zone(reading.zone) if reading.zone else now.tzinfo or UTC
    if reading.repeats:
        return series_of(reading, now, zone)
    extras = reading.start or reading.end or reading.skips or reading.lasting or reading.minute is not None
    if extras or reading.count not in (None, 1):
        raise Vague('say how often it repeats, as in "every day"')
    return instant_of(reading.main, reading, now, zone)


def _note_clock_changes(series: Series, schedule: Schedule, first: datetime, reading: ParsedPhrase) -> None:
    """Report a time that the clocks skip or repeat within a week of the first occurrence."""
    zone, week = schedule.zone, timedelta(days=8)
    if (
        series.times[4:]
        or (first - week / 8).astimezone(zone).utcoffset() == (first + week).astimezone(zone).utcoffset()
    ):
        return
    for moment in schedule.upcoming(first - timedelta(seconds=1), 8 * len(series.times)):
        for seconds in series.times:
            note_clock_change(wall_time(moment.date(), seconds).replace(tzinfo=zone), reading)


def _reads_back(schedule: Schedule, now: datetime) -> bool:
    if len(schedule.description) > _LONGEST_DESCRIPTION:
        return False
    try:
        return _schedule(plain(schedule.description), now, None) == schedule
    except Refusal:
        return False
