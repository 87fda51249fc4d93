"""What a phrase said, in no particular language. A grammar fills these slots and the resolver reads them."""

from calendar import monthrange
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from bellpull.when.days import Unit
from bellpull.when.errors import (
    Ambiguous,
    Impossible,
    Refusal,
    Vague,
)

DateOrder = Literal["mdy", "dmy"]
Part = Literal["small hours", "morning", "forenoon", "noon", "afternoon", "evening", "night"]
_SECONDS = {"sec": 1, "min": 60, "hour": 3600}
_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120}


class TimeOfDay(NamedTuple):
    hour: int
    minute: int = 0
    second: int = 0
    half: str = ""
    """`am`, `pm`, `midnight`, `24` for a time written on the 24-hour clock, or nothing."""
    early: int = 0
    """The minutes in "ten to five"."""
    next_day: bool = False


class Date(NamedTuple):
    month: int
    day: int
    year: int | None = None


class Span(NamedTuple):
    """A length of time. Seconds are elapsed; the rest follow the calendar."""

    months: int = 0
    days: int = 0
    seconds: int = 0
    workdays: int = 0

    @staticmethod
    def of(amount: Fraction, unit: str) -> "Span":
        """`unit` is sec, min, hour, day, workday, week, fortnight, month, quarter, year or decade."""
        if unit in _SECONDS:
            return Span(seconds=round(amount * _SECONDS[unit]))
        if unit == "workday":
            if amount % 1:
                raise Vague("count whole working days")
            return Span(workdays=int(amount))
        months, rest = divmod(amount * _MONTHS.get(unit, 0), 1)
        days, rest = divmod(amount * _DAYS.get(unit, 0) + rest * 30, 1)
        return Span(months, days, round(rest * 86400))

    def plus(self, other: "Span", sign: int = 1) -> "Span":
        return Span(*(mine + sign * theirs for mine, theirs in zip(self, other, strict=True)))


@dataclass(slots=True)
class Slots:
    """One clause: the main one, a start, an end or an exception."""

    clocks: list[TimeOfDay] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    window: bool = False
    """The two clocks are the ends of a range."""
    same_time: bool = False
    fold: int = 0
    """1 for the second pass of a repeated hour."""
    weekdays: list[int] = field(default_factory=list)
    nth: list[tuple[int, int]] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    """Places among the month's `weekdays`, as in "the last working day"."""
    monthdays: list[int] = field(default_factory=list)
    or_last: bool = False
    """A shorter month has its last day in place of the day that is named."""
    months: list[int] = field(default_factory=list)
    dates: list[Date] = field(default_factory=list)
    date_range: bool = False
    year: int | None = None
    feast: str = ""
    country: str = ""
    offsets: dict[Unit, int] = field(default_factory=dict)
    """Calendar periods from the present one: tomorrow is {"day": 1}."""
    within: str = ""
    """The `month`, `quarter` or `year` that "of the month" and the like count in."""
    coming: int = 0
    """Which of the matching days after today is meant, as in "two Sundays from now"."""
    shift: Span | None = None
    from_day: bool = False
    """The shift counts from the day or time that is named, not from now."""
    seek: tuple[int, int] | None = None
    """The weekday and the direction in "the Friday after", which goes on from a shift of one day."""
    through: bool = False
    """An end that takes in the whole of a week, month or year."""

    def names_a_day(self) -> bool:
        return bool(self.weekdays or self.nth or self.monthdays or self.dates or self.feast or "day" in self.offsets)

    def names_a_period(self) -> bool:
        return bool(self.months or self.year or self.offsets)

    def is_dated(self) -> bool:
        return self.names_a_day() or self.names_a_period() or bool(self.shift or self.country)

    def set_offset(self, unit: Unit, number: int) -> None:
        if self.offsets.setdefault(unit, number) != number:
            raise Ambiguous(f"it names more than one {unit}")

    def set_year(self, year: int) -> None:
        if self.year not in (None, year):
            raise Ambiguous("it names more than one year")
        self.year = year

    def set_feast(self, name: str) -> None:
        if self.feast:
            raise Ambiguous("it names more than one day")
        self.feast = name

    def add_shift(self, span: Span, sign: int = 1, *, from_day: bool = False) -> None:
        if self.shift and not (self.from_day and from_day):
            raise Ambiguous("it gives more than one length of time")
        self.shift, self.from_day = (self.shift or Span()).plus(span, sign), from_day


@dataclass(slots=True)
class ParsedPhrase:
    """A whole phrase. Rules write to `here`, the clause that is being read."""

    date_order: DateOrder | None = None
    text: str = ""
    """The phrase in its language's plain tokens, for a rule that must look around."""
    main: Slots = field(default_factory=Slots)
    here: Slots = field(init=False)
    start: Slots | None = None
    end: Slots | None = None
    skips: list[Slots] = field(default_factory=list)
    repeats: bool = False
    period: tuple[Unit, int] | None = None
    step: int = 0
    per_period: int = 0
    """The 2 of "twice a day"."""
    minute: int | None = None
    """The minute of the hour at which a step falls."""
    both_days: str = ""
    """How a weekday and a day of the month were joined: `and` for Friday the 13th, or `or`."""
    count: int | None = None
    lasting: Span | None = None
    zone: str = ""
    assumed: list[str] = field(default_factory=list)
    refusal: Refusal | None = None
    order: str = ""
    """A `d` for each day and a `c` for each time of day in the main clause, as they came."""
    meal: bool = False
    """A meal served as the part of the day. In a sentence it is the text instead."""
    loose_start: bool = False
    loose_end: bool = False
    """The first or last words might belong to a sentence's text instead, like the 5 in "chapter 5 tomorrow"."""

    def __post_init__(self) -> None:
        self.here = self.main

    @property
    def excepting(self) -> bool:
        return bool(self.skips) and self.here is self.skips[-1]

    def assume(self, sentence: str) -> None:
        if sentence not in self.assumed:
            self.assumed.append(sentence)

    def begin(self, clause: Literal["start", "end", "skip"]) -> None:
        if (clause == "start" and self.start) or (clause == "end" and self.end):
            raise Ambiguous(f"it has more than one {clause}")
        self.here = Slots()
        if clause == "start":
            self.start = self.here
        elif clause == "end":
            self.end = self.here
        else:
            self.skips.append(self.here)

    def repeat(self, span: Span | None = None, *, weekly: bool = False, yearly: bool = False) -> None:
        """Make it a series, every `span` if that is said, and return to the main clause."""
        self.repeats, self.here = True, self.main
        if span is None:
            return
        if not any(span):
            raise Impossible("the interval is zero")
        if span.workdays or sum(map(bool, span)) > 1:
            raise Refusal("is not a series that bellpull can keep: give the interval in one unit, such as 36 hours")
        period: tuple[Unit, int] = ("month", span.months) if span.months else ("day", span.days)
        if weekly and span.days and span.days % 7 == 0:
            period = "week", span.days // 7
        elif yearly and span.months and span.months % 12 == 0:
            period = "year", span.months // 12
        if self.step if span.seconds else self.period not in (None, period):
            raise Ambiguous("it gives more than one interval")
        self.step, self.period = span.seconds or self.step, self.period if span.seconds else period

    def repeat_every(self, amount: int | Fraction, unit: str) -> None:
        self.repeat(Span.of(Fraction(amount), unit), weekly=unit in ("week", "fortnight"), yearly=unit == "year")

    def set_count(self, count: int) -> None:
        if self.count is not None:
            raise Ambiguous("it has more than one count")
        self.count, self.here = count, self.main

    def set_lasting(self, span: Span) -> None:
        if self.lasting:
            raise Ambiguous("it has more than one end")
        self.lasting, self.here = span, self.main

    def set_zone(self, name: str) -> None:
        if self.zone not in ("", name):
            raise Ambiguous("it names more than one time zone")
        self.zone = name

    def add_numeric_date(self, first: int, second: int, year: int | None) -> None:
        """A date such as 3/4, whose order depends on the owner's setting."""
        readings = {"mdy": Date(first, second, year), "dmy": Date(second, first, year)}
        possible = {each for each in readings.values() if is_date(each)}
        if self.date_order is None and len(possible) > 1:
            raise Ambiguous(f"in {first}/{second} either may be the month, so name it or set date_order")
        chosen = readings[self.date_order] if self.date_order else min(possible, default=readings["mdy"])
        if first != second:
            self.assume(f"{first}/{second} is read as {'month/day' if chosen.month == first else 'day/month'}.")
        self.here.dates.append(chosen)


def is_date(named: Date) -> bool:
    return 1 <= named.month <= 12 and 1 <= named.day <= monthrange(named.year or 2000, named.month)[1]


def full_year(digits: str | None) -> int | None:
    """Two digits are a year of this century, except 70 to 99, which people still mean as the last."""
    if not digits:
        return None
    return max(1, int(digits)) if len(digits) > 2 else int(digits) + (2000 if int(digits) < 70 else 1900)


def weekday_range(first: int, last: int) -> list[int]:
    return [(first + ahead) % 7 for ahead in range((last - first) % 7 + 1)]
