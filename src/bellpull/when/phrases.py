"""`parse`, which turns a phrase into a schedule."""

import re
import unicodedata
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bellpull.when.errors import Impossible, InThePast, NeverFires, NoTime, NotUnderstood, Refusal, Vague
from bellpull.when.grammar import without_accents
from bellpull.when.languages import date_order_of, languages_for
from bellpull.when.notations import read_cron, read_iso, read_iso_duration, read_rrule
from bellpull.when.one_off import instant_of, note_clock_change
from bellpull.when.parsed import DateOrder, ParsedPhrase
from bellpull.when.recurring import series_of
from bellpull.when.recurring_days import NOT_ONE_SERIES
from bellpull.when.retiming import NO_DAYS_TO_KEEP, at_new_times, is_only_a_time, keep_day
from bellpull.when.schedule import Schedule
from bellpull.when.series import Series, wall_time
from bellpull.when.zones import load_zone, zone_name

# More than a caller may send, because normalising can lengthen a phrase.
_LONGEST = 400
# A description must be short enough for a caller to send back as a phrase.
_LONGEST_DESCRIPTION = 200
_LAST_YEAR = 2999
_MARKS = str.maketrans(
    dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("’‘ʼ`", "'") | dict.fromkeys("\u200b\u200e\u200f\ufeff", "")
)


def parse(
    phrase: str,
    now: datetime,
    *,
    date_order: DateOrder | None = None,
    language: str | None = None,
    replacing: Schedule | None = None,
) -> Schedule:
    """Understand the whole phrase or raise `WhenError`. `now` is aware, and its zone is the owner's.

    `language` is the code of the owner's language, which is tried before English and Chinese, and decides a
    `date_order` that is not given. If the phrase is only a time of day and is `replacing` a schedule, the result keeps
    that schedule's days.
    """
    try:
        return _schedule(normalize(phrase), now, date_order, language, replacing)
    except Refusal as refusal:
        raise refusal.about(phrase, now) from None
    except (OverflowError, ValueError):
        # datetime raises these for any arithmetic that leaves the years 1 to 9999.
        raise Impossible("it is beyond the calendar").about(phrase, now) from None


def normalize(phrase: str) -> str:
    """Remove the differences that mean nothing: letter case, spacing, width and trailing punctuation."""
    text = " ".join(unicodedata.normalize("NFKC", phrase[: 10 * _LONGEST]).translate(_MARKS).lower().split())
    if len(text) > _LONGEST or len(phrase) > 10 * _LONGEST:
        raise Refusal("is too long for a time phrase")
    # A closing question mark is a field in cron.
    kept = " ?" if "?" in text and re.fullmatch(r"(?:[\d*]\S* ){3,4}\S+ \?[.!。]*", text) else ""
    # A closing dot may belong to a date.
    kept += "." * bool(re.search(r"(?<![\d:.*,/-])\d\d?\.(?:\d\d?\.)?[\"'”,;:!?。 ]*$", text) and "*" not in text)
    return text.lstrip("\"'“„«「¿¡ ").rstrip("\"'“”»」.,;:!?。、~ ") + kept


def read_words(
    text: str, date_order: DateOrder | None, preferred: str | None, *, in_series: bool = False
) -> ParsedPhrase:
    """Read normalized text in the first language that knows all of its words. Else raise a refusal."""
    refusals = []
    for language in languages_for(text, preferred):
        request = language.sentence_patterns.request
        found = re.search(f"^(?:{request})|(?:{request})$", without_accents(text))
        words = (text[: found.start()] + text[found.end() :]).strip(" ,") if found else text
        try:
            return language.read(words or text, date_order or date_order_of(preferred), in_series=in_series)
        except NotUnderstood as refusal:
            refusals.append(refusal)
    raise min(refusals, key=lambda refusal: refusal.unread)


def _schedule(
    text: str,
    now: datetime,
    date_order: DateOrder | None = None,
    language: str | None = None,
    replacing: Schedule | None = None,
) -> Schedule:
    if not text:
        raise NoTime("names no time")
    parsed, notation = ParsedPhrase(), ""
    from_notation = False
    rule: datetime | Series | None
    if written := read_rrule(text, parsed, now) or read_cron(text, parsed):
        rule, notation = written
    elif not (rule := read_iso(text, parsed, now.tzinfo or UTC)):
        if span := read_iso_duration(text):
            parsed.main.add_shift(span)
        else:
            parsed = read_words(text, date_order, language)
            if parsed.refusal:
                raise parsed.refusal
        if replacing and isinstance(replacing.rule, Series) and is_only_a_time(parsed):
            rule, from_notation = at_new_times(replacing.rule, parsed, now), bool(replacing.notation)
            parsed.zone = parsed.zone or (replacing.zone_name if replacing.pinned else "")
        else:
            if replacing and isinstance(replacing.rule, datetime) and is_only_a_time(parsed):
                keep_day(replacing.rule, parsed, now)
            rule = _resolve(parsed, now)
    schedule = Schedule(rule, parsed.zone or zone_name(now.tzinfo or UTC, now), pinned=bool(parsed.zone))
    following = schedule.upcoming(now, 1)
    if not following:
        raise InThePast if isinstance(rule, datetime) or (rule.until and schedule.latest(now)) else NeverFires
    if following[0].year > _LAST_YEAR:
        raise Refusal("is too far ahead")
    if isinstance(rule, Series):
        if not (notation or from_notation):
            _require_describable(rule)
        _note_clock_changes(rule, schedule, following[0], parsed)
    if from_notation and not _reads_back(schedule, now):
        raise Refusal(NO_DAYS_TO_KEEP)
    if notation and not _reads_back(schedule, now):
        schedule = replace(schedule, notation=notation)
    if schedule.recurring and len(schedule.description) > _LONGEST_DESCRIPTION:
        raise Refusal("is too long to describe: split it into several reminders")
    return replace(schedule, assumed=tuple(parsed.assumed))


def _resolve(parsed: ParsedPhrase, now: datetime) -> datetime | Series:
    zone = load_zone(parsed.zone) if parsed.zone else now.tzinfo or UTC
    if parsed.repeats:
        return series_of(parsed, now, zone)
    extras = parsed.start or parsed.end or parsed.skips or parsed.lasting or parsed.minute is not None
    if extras or parsed.count not in (None, 1):
        raise Vague('say how often it repeats, as in "every day"')
    return instant_of(parsed.main, parsed, now, zone)


def _require_describable(series: Series) -> None:
    if series.until and series.until.year > _LAST_YEAR:
        raise Refusal("ends too far ahead: leave out its end")
    days = series.days
    if days.unit == "year" and days.weekdays[1:] and days.monthdays and not days.either:
        raise Refusal(NOT_ONE_SERIES)


def _note_clock_changes(series: Series, schedule: Schedule, first: datetime, parsed: ParsedPhrase) -> None:
    """Report a time that the clocks skip or repeat within a week of the first occurrence."""
    zone, week = schedule.zone, timedelta(days=8)
    if (
        series.times[4:]
        or (first - week / 8).astimezone(zone).utcoffset() == (first + week).astimezone(zone).utcoffset()
    ):
        return
    for moment in schedule.upcoming(first - timedelta(seconds=1), 8 * len(series.times)):
        for seconds in series.times:
            note_clock_change(wall_time(moment.date(), seconds).replace(tzinfo=zone), parsed)


def _reads_back(schedule: Schedule, now: datetime) -> bool:
    """Whether the description parses to the same schedule."""
    if len(schedule.description) > _LONGEST_DESCRIPTION:
        return False
    try:
        return _schedule(normalize(schedule.description), now) == schedule
    except Refusal:
        return False
