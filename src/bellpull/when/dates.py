"""Resolves the days that a clause names to dates."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice, takewhile

from dateutil.relativedelta import relativedelta

from bellpull.when.days import Days
from bellpull.when.errors import Ambiguous, Impossible, InThePast, Vague
from bellpull.when.holidays import AMERICAN
from bellpull.when.parsed import Clause, ParsedPhrase, Span, is_date
from bellpull.when.wording import WEEKDAYS, show_date

NO_SUCH_DATE = "there is no such date"


def pattern_of(clause: Clause, parsed: ParsedPhrase) -> Days:
    """The days that the clause names, whatever the week or year."""
    if not all(map(is_date, clause.dates)) or not all(0 < abs(day) <= 31 for day in clause.monthdays):
        raise Impossible(NO_SUCH_DATE)
    if clause.dates and clause.months:
        raise Ambiguous("it names a month beside a date")
    months = {*clause.months, *(each.month for each in clause.dates)}
    monthdays = {*clause.monthdays, *(each.day for each in clause.dates)}
    if (
        clause.dates
        and len(set(clause.dates)) != len(months) * len(monthdays)
        and (clause.monthdays or clause.dates[1:])
    ):
        raise Ambiguous("set a reminder for each of these dates")
    places = [*monthdays, *clause.positions, *(place for place, _ in clause.nth)]
    if not all(1 <= month <= 12 for month in months) or 0 in places or any(abs(place) > 31 for place in places):
        raise Impossible(NO_SUCH_DATE)
    if any(abs(place) > 5 for place, _ in clause.nth):
        raise Impossible(NO_SUCH_DATE)
    yearly = clause.within == "year" or ((clause.year or "year" in clause.offsets) and "month" not in clause.offsets)
    if places and not months and (yearly or clause.within == "quarter"):
        if min(places) < 0 < max(places) or (yearly and not (clause.nth or clause.positions) and max(places) > 1):
            raise Vague("name the month")
        ends = (12,) if yearly else (3, 6, 9, 12)
        starts = (1,) if yearly else (1, 4, 7, 10)
        months = set(ends if places[0] < 0 else starts)
    if (clause.feast and (places or months)) or (
        (clause.nth or clause.positions) and monthdays and not parsed.both_days
    ):
        raise Ambiguous("it names more than one day")
    if clause.feast in AMERICAN:
        parsed.assume(f"{clause.feast} is taken as in the United States.")
    return Days(
        "year" if clause.feast else "month",
        weekdays=tuple(sorted(set(clause.weekdays))),
        nth=tuple(sorted(set(clause.nth))),
        monthdays=tuple(sorted(monthdays)),
        months=tuple(sorted(months)),
        positions=tuple(sorted(set(clause.positions))),
        feast=clause.feast,
    )


def bounds_of(clause: Clause, today: date) -> tuple[date, date] | None:
    """The first and last day of the period that the clause is confined to, such as next week or 2028."""
    spans = []
    for unit, number in clause.offsets.items():
        if unit == "day":
            spans.append((today + timedelta(days=number),) * 2)
        elif unit == "week":
            monday = today + timedelta(days=7 * number - today.weekday())
            spans.append((monday, monday + timedelta(days=6)))
        elif unit == "month":
            first = today + relativedelta(months=number, day=1)
            spans.append((first, first + relativedelta(day=31)))
    years = [clause.year, *(each.year for each in clause.dates)]
    years += [today.year + clause.offsets["year"]] if "year" in clause.offsets else []
    spans += [(date(year, 1, 1), date(year, 12, 31)) for year in years if year]
    if not spans:
        return None
    first, last = max(span[0] for span in spans), min(span[1] for span in spans)
    if first > last:
        raise Impossible("its parts name different days")
    return first, last


def period_of(clause: Clause, today: date) -> tuple[date, date]:
    """The whole of a week, month or year that is named without a day."""
    bounds = bounds_of(clause, today)
    if bounds and not clause.months:
        return bounds
    if len(clause.months) != 1 or not 1 <= clause.months[0] <= 12:
        raise Vague("name the day")
    first = date(bounds[0].year if bounds else today.year + (clause.months[0] < today.month), clause.months[0], 1)
    return first, first + relativedelta(day=31)


def candidates(clause: Clause, parsed: ParsedPhrase, today: date, earliest: date) -> Iterator[date]:
    """The dates that the clause may mean, in order: one, or several from `earliest` on if it recurs, like "Friday"."""
    days = pattern_of(clause, parsed)
    several = days.nth[1:] or days.monthdays[1:] or days.positions[1:] or (days.weekdays[1:] and not days.positions)
    months = days.months if clause.dates else clause.months
    if several or months[1:] or clause.date_range or clause.country or (days.nth and days.weekdays):
        raise Ambiguous('it names several days; pick one, or say "every"')
    if (days.nth or days.positions) and not (days.months or clause.within or clause.offsets):
        last = [place for place, _ in days.nth] == [-1]
        raise InThePast if last else Vague('name the month, or add "of the month"')
    bounds = bounds_of(clause, today)
    # Beside a full date a weekday is a check. Beside a day of the month alone it picks the month.
    checked = days.weekdays if days.feast or (days.months and days.monthdays) or "day" in clause.offsets else ()
    if days.weekdays and not (checked or days.monthdays or days.positions or "week" in clause.offsets):
        if days.months or bounds:
            raise Vague("say which one in the month")
    elif checked:
        days = Days(days.unit, monthdays=days.monthdays, months=days.months, feast=days.feast)
    first, last_day = bounds or (today + timedelta(days=1) if clause.coming else earliest, date.max)
    found = takewhile(lambda day: day <= last_day, days.walk(first, first, 1))
    skipped = max(0, clause.coming - 1)
    missing = True
    for day in islice(found, skipped, skipped + (1 if bounds or clause.coming else 60)):
        if checked and day.weekday() not in checked:
            raise Impossible(f"{show_date(day)} is a {WEEKDAYS[day.weekday()]}")
        missing = False
        yield day
    if missing:
        raise Impossible(NO_SUCH_DATE)


def moved(day: date, span: Span) -> date:
    """The date that lies the calendar part of a span away. A month from January 31 is the end of February."""
    if span.months:
        day += relativedelta(months=span.months)
    day += timedelta(days=span.days)
    if span.workdays:
        sign = 1 if span.workdays > 0 else -1
        weeks, rest = divmod(abs(span.workdays) - 1, 5)
        day += timedelta(weeks=sign * weeks)
        for _ in range(rest + 1):
            day += timedelta(days=sign)
            while day.weekday() > 4:
                day += timedelta(days=sign)
    return day
