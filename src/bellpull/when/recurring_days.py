"""The days on which a series repeats, and those that it leaves out."""

from dataclasses import replace
from datetime import date

from bellpull.when.dates import NO_SUCH_DATE, candidates, pattern_of, period_of
from bellpull.when.days import WEEKDAY_CODES, Days, Unit
from bellpull.when.errors import Ambiguous, Impossible, Refusal, Vague
from bellpull.when.parsed import Clause, ParsedPhrase, cyclic_range, is_date
from bellpull.when.wording import show_date

NOT_ONE_SERIES = "is not one series: set a reminder for each part"
LONGEST_INTERVAL = {"day": 3660, "week": 520, "month": 120, "year": 100}


def days_of(parsed: ParsedPhrase, first: date) -> tuple[Days, bool]:
    """The days, and whether they were taken from the first day because the phrase names none."""
    main = parsed.main
    days = pattern_of(main, parsed)
    monthly = bool(days.monthdays or days.nth or days.positions)
    if days.weekdays and (days.feast or days.nth or (days.monthdays and not parsed.both_days)):
        raise Refusal(NOT_ONE_SERIES)
    if not parsed.period:
        if not (main.names_a_day() or parsed.step or ((main.clocks or main.parts) and not main.within)):
            raise Vague("say how often, and on which day")
        if days.nth and not (main.within or days.months or days.nth[1:]) and days.nth[0][0] > 1:
            raise Ambiguous('add "of the month", or count the weeks, as in "every 2 weeks on Tuesday"')
    unit, interval = parsed.period or ("year" if days.feast else "month" if monthly else "day", 1)
    if main.within == "quarter" and days.months and (unit, interval) == ("month", 3):
        interval = 1
    if unit == "month" and interval > 1 and len(days.months) == 1 and not main.dates:
        raise Vague('it repeats by months but names only one; say "starting" with its first day')
    if unit == "day" and days.weekdays and interval % 7 == 0:
        unit, interval = "week", interval // 7
    elif unit == "day" and len(days.weekdays) == 1 and parsed.period and not parsed.step:
        raise Ambiguous('count the weeks, as in "every 2 weeks on Tuesday", or say "starting" with that day')
    if len({main.weekdays.count(day) for day in main.weekdays}) > 1:
        raise Ambiguous('it names a weekday twice; say "starting" with the day on which to begin')
    if unit == "week" and _runs_past_sunday(main.weekdays):
        days = replace(days, week_start=main.weekdays[0])
    implied = unit != "day" and not (days.weekdays or monthly or days.feast)
    if implied:
        days = _days_like(first, days, unit)
        parsed.assume(f"No day was given, so it repeats from {show_date(first)}.")
        if days.or_last or days.monthdays == (-1,):
            parsed.assume(f"In a month that has no day {first.day}, it falls on the last day.")
    elif not _fits(days, unit, monthly) or (unit == "month" and main.dates and parsed.period):
        raise Vague(f"those days do not fit a series that repeats by the {unit}")
    if main.or_last:
        if days.weekdays or days.monthdays[1:]:
            raise Refusal(NOT_ONE_SERIES)
        days = replace(days, or_last=True)
    short_months = not days.months or 2 in days.months or days.months[1:]
    if short_months and not days.or_last and any(day > 28 for day in days.monthdays):
        parsed.assume(f"Months that have no day {max(days.monthdays)} are skipped.")
    if interval > LONGEST_INTERVAL[unit]:
        raise Refusal("has an interval that is too long")
    if days.positions and (unit, interval) == ("year", 1):
        unit = "month"
    return replace(days, unit=unit, interval=interval, either=parsed.both_days == "or").simplest(), implied


def _runs_past_sunday(weekdays: list[int]) -> bool:
    """Saturday to Monday is one run of days, so its week must begin on Saturday."""
    return (
        bool(weekdays) and weekdays[0] > weekdays[-1] and weekdays == cyclic_range(weekdays[0], weekdays[-1], range(7))
    )


def _days_like(first: date, days: Days, unit: Unit) -> Days:
    if unit == "week":
        return replace(days, weekdays=(first.weekday(),))
    if unit == "year" and days.months:
        raise Vague("name the day")
    months = (first.month,) if unit == "year" else days.months
    if (first.day == 31 and unit == "month") or (months == (2,) and first.day > 28):
        return replace(days, monthdays=(-1,), months=months)
    return replace(days, monthdays=(first.day,), months=months, or_last=first.day > 28 and (not months or 2 in months))


def _fits(days: Days, unit: Unit, monthly: bool) -> bool:
    if unit == "year":
        return bool(days.feast or (monthly and days.months))
    return not days.feast and monthly == (unit == "month")


def skips_of(parsed: ParsedPhrase, today: date) -> tuple[str, ...]:
    """The exceptions, in the forms that a schedule stores."""
    # A comma after an exception opens another, which stays empty if the phrase goes on to something else.
    clauses = [clause for clause in parsed.skips if clause != Clause()] or parsed.skips
    return tuple(sorted({skip for clause in clauses for skip in _skips(clause, parsed, today)}))


def _skips(clause: Clause, parsed: ParsedPhrase, today: date) -> list[str]:
    if not all(map(is_date, clause.dates)) or not all(1 <= month <= 12 for month in clause.months):
        raise Impossible(NO_SUCH_DATE)
    unusable = clause.clocks or clause.parts or clause.nth or clause.positions or clause.shift
    if unusable or not all(1 <= day <= 31 for day in clause.monthdays):
        raise Refusal("has an exception that bellpull cannot keep: name weekdays, dates, months or holidays")
    if clause.date_range and len(clause.dates) == 2:
        opening, closing = clause.dates
        last = next(candidates(Clause(dates=[closing]), parsed, today, today))
        first = date(opening.year or last.year - (opening[:2] > closing[:2]), opening.month, opening.day)
        if first > last:
            raise Impossible("an exception ends before it starts")
        return [f"{first}/{last}"]
    if clause.offsets or clause.year or clause.coming or (clause.weekdays and clause.dates):
        if clause.names_a_day():
            return [str(next(candidates(clause, parsed, today, today)))]
        return ["/".join(map(str, period_of(clause, today)))]
    kinds = [
        [WEEKDAY_CODES[day] for day in clause.weekdays],
        [f"{each.year or '-'}-{each.month:02}-{each.day:02}" for each in clause.dates],
        [f"--{month:02}" for month in clause.months],
        [f"---{day:02}" for day in clause.monthdays],
        [f"feast:{clause.feast}"] if clause.feast else [],
        [f"holidays:{clause.country}"] if clause.country else [],
    ]
    named = [kind for kind in kinds if kind]
    if len(named) != 1:
        raise Ambiguous('join its exceptions with "and"') if named else Vague("say what to leave out")
    return named[0]
