"""What a phrase says, in no particular language. A language's rules fill this in, and the resolver reads it."""

from calendar import monthrange
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from bellpull.when.days import Unit
from bellpull.when.errors import Ambiguous, Impossible, Refusal, Vague

DateOrder = Literal["mdy", "dmy"]
PartOfDay = Literal["small hours", "morning", "forenoon", "noon", "afternoon", "evening", "night"]
Length = Sequence[tuple[int | Fraction, str]]
"""Amounts as they were said, each with its unit: `workday` or a key of the tables below."""
_SECONDS = {"sec": 1, "min": 60, "quarter hour": 900, "hour": 3600}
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
    def of(length: Length) -> "Span":
        """Part of a month becomes days, at 30 to the month, and part of a day becomes seconds."""
        total = Span()
        for amount, unit in length:
            if unit == "workday" and amount % 1:
                raise Vague("count whole working days")
            months, rest = divmod(amount * _MONTHS.get(unit, 0), 1)
            days, rest = divmod(amount * _DAYS.get(unit, 0) + rest * 30, 1)
            seconds = round(amount * _SECONDS.get(unit, 0) + rest * 86400)
            total = total.plus(Span(months, days, seconds, int(amount) if unit == "workday" else 0))
        return total

    def plus(self, other: "Span", sign: int = 1) -> "Span":
        return Span(*(mine + sign * theirs for mine, theirs in zip(self, other, strict=True)))


@dataclass(slots=True)
class Clause:
    """One clause: the main one, a start, an end or an exception."""

    clocks: list[TimeOfDay] = field(default_factory=list)
    parts: list[PartOfDay] = field(default_factory=list)
    window: bool = False
    """The two clocks are the ends of a range."""
    same_time: bool = False
    fold: int = 0
    """1 for the second pass of a repeated hour."""
    weekdays: list[int] = field(default_factory=list)
    nth: list[tuple[int, int]] = field(default_factory=list)
    """Pairs of a place and a weekday: (-1, 4) is the last Friday."""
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
    """The ISO code of the country whose public holidays are meant."""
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

    def names_one_day(self) -> bool:
        kinds = self.weekdays, self.nth, self.monthdays, self.dates
        return self.names_a_day() and not any(kind[1:] for kind in kinds)

    def is_dated(self) -> bool:
        return self.names_a_day() or self.names_a_period() or bool(self.shift or self.country)

    def add_offsets(self, offsets: Mapping[Unit, int]) -> None:
        for unit, number in offsets.items():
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
    """A whole phrase. Rules write to `current`, the clause that is being read."""

    date_order: DateOrder | None = None
    text: str = ""
    """The phrase in its language's tokens, for a rule that must look around."""
    typed: str = ""
    in_series: bool = False
    """Other words of the sentence, which are not read here, make it a series."""
    main: Clause = field(default_factory=Clause)
    current: Clause = field(init=False)
    start: Clause | None = None
    end: Clause | None = None
    skips: list[Clause] = field(default_factory=list)
    repeats: bool = False
    period: tuple[Unit, int] | None = None
    step: int = 0
    """An interval in elapsed seconds. `period` is one in calendar units."""
    per_period: int = 0
    """The 2 of "twice a day"."""
    minute: int | None = None
    """The minute of the hour at which a step falls."""
    both_days: str = ""
    """How a weekday and a day of the month were joined: `and` for Friday the 13th, or `or`."""
    count: int | None = None
    lasting: Span | None = None
    lasts_from_now: bool = False
    """The length in "for the next 10 days" counts from now, and "for 10 days" from the first ring."""
    rings_at_start: bool = False
    """The start was given as the first ring, as in "Friday at 9, then daily"."""
    begins_with_the_next: bool = False
    """An interval of days counts from the coming ring, as in "every 3 nights", and not from today."""
    zone: str = ""
    assumed: list[str] = field(default_factory=list)
    refusal: Refusal | None = None
    early_hours_are_doubtful: bool = False
    """The language has no am and pm, so 5 and 6 are as likely to be morning, and are so if written like `6h`."""
    order: str = ""
    """A `d` for each day and a `c` for each time of day in the main clause, as they came."""
    meal: bool = False
    """A meal served as the part of the day. In a sentence it is the text instead."""
    loose_start: bool = False
    loose_end: bool = False
    """The first or last words might belong to a sentence's text instead, like the 5 in "chapter 5 tomorrow"."""

    def __post_init__(self) -> None:
        self.current = self.main

    @property
    def in_exception(self) -> bool:
        return bool(self.skips) and self.current is self.skips[-1]

    def assume(self, sentence: str) -> None:
        if sentence not in self.assumed:
            self.assumed.append(sentence)

    def begin(self, clause: Literal["start", "end", "skip"]) -> None:
        if (clause == "start" and self.start) or (clause == "end" and self.end):
            raise Ambiguous(f"it has more than one {clause}")
        self.current = Clause()
        if clause == "start":
            self.start = self.current
        elif clause == "end":
            self.end = self.current
        else:
            self.skips.append(self.current)

    def repeat(self, interval: Length = ()) -> None:
        """Make it a series, with that interval if one is given, and return to the main clause."""
        opens = not self.repeats and not self.start and self.current is self.main
        self.repeats, self.current = True, self.main
        if not interval:
            return
        span, units = Span.of(interval), {unit for _, unit in interval}
        if not any(span):
            raise Impossible("the interval is zero")
        if span.workdays or sum(map(bool, span)) > 1:
            raise Refusal("is not a series that bellpull can keep: give the interval in one unit, such as 36 hours")
        period: tuple[Unit, int] = ("month", span.months) if span.months else ("day", span.days)
        if units & {"week", "fortnight"} and span.days and span.days % 7 == 0:
            period = "week", span.days // 7
        elif "year" in units and span.months and span.months % 12 == 0:
            period = "year", span.months // 12
        if self.step if span.seconds else self.period not in (None, period):
            raise Ambiguous("it gives more than one interval")
        self.step, self.period = span.seconds or self.step, self.period if span.seconds else period
        if opens and not span.seconds and self.main.names_one_day() and not _comes_each(period[0], self.main):
            self.start_from_main(rings=True)

    def start_from_main(self, *, rings: bool = False) -> None:
        """What was read as the main clause turns out to be the start, as in "Saturday onwards"."""
        self.start, self.main, self.order, self.rings_at_start = self.main, Clause(), "", rings
        self.current = self.main

    def note_order(self) -> None:
        main = self.main
        days = len(main.weekdays) + len(main.nth) + len(main.monthdays) + len(main.dates)
        self.order += "d" * (days - self.order.count("d"))
        self.order += "c" * (len(main.clocks) + len(main.parts) - self.order.count("c"))

    def set_count(self, count: int) -> None:
        if self.count is not None:
            raise Ambiguous("it has more than one count")
        self.count, self.current = count, self.main

    def set_lasting(self, length: Length) -> None:
        if self.lasting:
            raise Ambiguous("it has more than one end")
        self.lasting, self.current = Span.of(length), self.main

    def set_zone(self, name: str) -> None:
        if self.zone not in ("", name):
            raise Ambiguous("it names more than one time zone")
        self.zone = name


def _comes_each(unit: Unit, day: Clause) -> bool:
    """Whether the day says when in each week, month or year. Otherwise it can only be the day on which to start."""
    if unit == "day" or day.offsets or day.coming or day.year or any(each.year for each in day.dates):
        return False
    return unit == "year" or not (day.dates or day.feast or (unit == "week" and day.monthdays))


def is_date(named: Date) -> bool:
    return 1 <= named.month <= 12 and 1 <= named.day <= monthrange(named.year or 2000, named.month)[1]


def full_year(digits: str) -> int:
    """Two digits are a year of this century, except 70 to 99, which people still mean as the last."""
    return max(1, int(digits)) if len(digits) > 2 else int(digits) + (2000 if int(digits) < 70 else 1900)


def cyclic_range(first: int, last: int, cycle: range) -> list[int]:
    """From one weekday or month to another, both included, going round the end of the week or year."""
    return [cycle[(first - cycle.start + ahead) % len(cycle)] for ahead in range((last - first) % len(cycle) + 1)]
