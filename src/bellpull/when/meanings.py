"""What the rules of every language can mean. Each function writes a rule's values to the `ParsedPhrase`."""

from collections.abc import Callable, Sequence
from typing import Any

from bellpull.when.errors import Ambiguous
from bellpull.when.parsed import Date, Length, ParsedPhrase, Span, is_date

SETTERS: dict[str, Callable[[ParsedPhrase, Any], None]] = {
    "clause": ParsedPhrase.begin,
    "every": ParsedPhrase.repeat,
    "recurs": lambda parsed, _: None if parsed.in_exception else parsed.repeat(),
    "count": ParsedPhrase.set_count,
    "lasting": ParsedPhrase.set_lasting,
    "zone": ParsedPhrase.set_zone,
    "year": lambda parsed, year: parsed.current.set_year(year),
    "feast": lambda parsed, name: parsed.current.set_feast(name),
    "offsets": lambda parsed, offsets: parsed.current.add_offsets(offsets),
    "eve": lambda parsed, _: shift(parsed, [(1, "day")], -1, from_day=True),
}


def fill(parsed: ParsedPhrase, **values: Any) -> None:
    """The default meaning. Each name is a key of `SETTERS`, or a field of `Clause` or `ParsedPhrase`.

    A field that is a list is extended. With no values at all, the rule's words are passed over.
    """
    for name, value in values.items():
        if name in SETTERS:
            SETTERS[name](parsed, value)
        else:
            holder = parsed.current if hasattr(parsed.current, name) else parsed
            setattr(holder, name, getattr(holder, name) + value if isinstance(value, list) else value)


def date(parsed: ParsedPhrase, months: list[int], monthdays: list[int], year: int | None = None) -> None:
    parsed.current.dates += [Date(month, day, year) for month in months for day in monthdays]


def numeric_date(parsed: ParsedPhrase, numbers: list[int], year: int | None = None) -> None:
    """A date such as 3/4, whose order depends on the owner's setting."""
    first, second = numbers
    by_order = {"mdy": Date(first, second, year), "dmy": Date(second, first, year)}
    possible = set(filter(is_date, by_order.values()))
    if parsed.date_order is None and len(possible) > 1:
        raise Ambiguous(f"in {first}/{second} either may be the month, so name it, or set the date order")
    chosen = by_order[parsed.date_order] if parsed.date_order else min(possible, default=by_order["mdy"])
    if first != second:
        parsed.assume(f"{first}/{second} is read as {'month/day' if chosen.month == first else 'day/month'}.")
    parsed.current.dates.append(chosen)


def nth_day(parsed: ParsedPhrase, places: list[int], weekdays: Sequence[int] = ()) -> None:
    """A day by its place in the month: "the last day", "the first Monday" or "the last working day"."""
    if not weekdays:
        fill(parsed, monthdays=places)
    elif len(weekdays) == 1:
        fill(parsed, nth=[(place, weekdays[0]) for place in places])
    else:
        fill(parsed, positions=places, weekdays=weekdays)


def shift(parsed: ParsedPhrase, length: Length, sign: int = 1, from_day: bool = False, **values: Any) -> None:
    """A length of time after, or with a sign of -1 before, the present or the day that the phrase names."""
    fill(parsed, **values)
    parsed.current.add_shift(Span.of(length), sign, from_day=from_day)


def next_workday(parsed: ParsedPhrase) -> None:
    shift(parsed, [(1, "workday")], from_day=True, offsets={"day": 0})


def every_unit(parsed: ParsedPhrase, unit: str, number: int = 1) -> None:
    parsed.repeat([(number, unit)])
    if unit == "quarter":
        parsed.main.within = unit
