"""Parses the days that people type: the date of an entry, and rest days."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta

from bellpull.core.db.database import Tx
from bellpull.core.errors import Invalid
from bellpull.core.zone import ZoneChoice, owner_zone
from bellpull.when import Schedule, WhenError, WhenReason, parse
from bellpull.when.days import Days
from bellpull.when.moments import weekdays_named
from bellpull.when.series import Series

_DAYS_BACK = {
    word: count
    for count, words in enumerate(
        (
            "today,tonight,今天,今晚,heute,hoy,aujourd'hui",
            "yesterday,last night,昨天,昨晚,gestern,ayer,anoche,hier",
            "前天,vorgestern,anteayer,avant-hier",
        )
    )
    for word in words.split(",")
}
_AGO = re.compile(r"(\d{1,4}) ?(?:days? ago|天前)")


def today_of(tx: Tx, now: datetime) -> date:
    return now.astimezone(owner_zone(tx)).date()


def format_day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def past_day(tx: Tx, phrase: str, today: date) -> date:
    """Parse a day that is today or earlier. A weekday, or a date with no year, means the latest such day."""
    text = " ".join(unicodedata.normalize("NFKC", phrase).lower().split()).rstrip(".。")
    ago = _AGO.fullmatch(text)
    if ago or text in _DAYS_BACK:
        return today - timedelta(days=int(ago[1]) if ago else _DAYS_BACK[text])
    hint = f"Today is {format_day(today)}. Write it like yesterday, Monday, 10 January or {today}."
    latest = today - timedelta(days=text.startswith("last "))
    text, cause = text.removeprefix("last "), f"{phrase!r} is not today or a day before it."
    # The parser only looks ahead, so it is run from further and further back.
    for start in (*(latest - timedelta(days=back) for back in (7, 31, 366)), date(1970, 1, 1)):
        try:
            day = _day_after(tx, text, start)
            # A relative phrase such as "tomorrow" moves with the day that it is read from, and is refused.
            if day and day <= latest and all(day == _day_after(tx, text, day - timedelta(days=n)) for n in (1, 2, 7)):
                return day
        except WhenError as error:
            cause = error.message if start.year == 1970 and error.reason == WhenReason.AMBIGUOUS else cause
    raise Invalid(cause, hint)


def _day_after(tx: Tx, text: str, start: date) -> date | None:
    rule = _parse(tx, text, datetime.combine(start, time(23, 59, 59), UTC)).rule
    return rule.astimezone(UTC).date() if isinstance(rule, datetime) else None


def rest_day(tx: Tx, phrase: str, now: datetime) -> date | tuple[int, ...]:
    """Parse a date from today on, or weekdays with Monday as 0. A weekday's name alone means every week."""
    zone = owner_zone(tx)
    morning = datetime.combine(today_of(tx, now), time(0), zone)
    hint = "A rest day is a date, such as tomorrow or 24 December, or weekly, such as Sundays. A season is for longer."
    if weekdays := weekdays_named(phrase, ZoneChoice.load(tx).language):
        return weekdays
    try:
        schedule = _parse(tx, phrase, morning)
    except WhenError as error:
        raise Invalid(error.message, hint) from None
    if isinstance(schedule.rule, datetime):
        return schedule.rule.astimezone(zone).date()
    if weekdays := _weekdays(schedule):
        return weekdays
    raise Invalid(f"{phrase!r} is neither one date nor the same days of every week.", hint)


def _weekdays(schedule: Schedule) -> tuple[int, ...]:
    rule = schedule.rule
    if not isinstance(rule, Series):
        return ()
    weekly = Series(Days("week", weekdays=rule.days.weekdays), rule.times)
    return rule.days.weekdays if rule == weekly else ()


def _parse(tx: Tx, phrase: str, now: datetime) -> Schedule:
    choice = ZoneChoice.load(tx)
    return parse(phrase, now, date_order=choice.date_order, language=choice.language)
