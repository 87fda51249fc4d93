"""The standard tokens for days, numbers, lengths and clock times, and their values."""

import re
from fractions import Fraction

from bellpull.when.days import WEEKEND, WORKWEEK
from bellpull.when.grammar import Term
from bellpull.when.parsed import Length, TimeOfDay, cyclic_range, full_year

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
UNITS = ("sec", "min", "hour", "h", "day", "workday", "week", "fortnight", "month", "quarter", "year", "decade")
FREQUENCIES = {"minutely": "min", "hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month"}
FREQUENCIES |= {"yearly": "year"}
_UNIT_NAMES = {"h": "hour", "workdays": "workday", "weekdays": "workday", "night": "day", **FREQUENCIES}
_DAY_GROUPS = {"weekday": WORKWEEK, "workday": WORKWEEK, "weeknight": WORKWEEK, "weekend": WEEKEND}
_DAY_GROUPS |= {"weekendday": WEEKEND} | {name: (day,) for day, name in enumerate(WEEKDAYS)}
_NUMBERS = {"a": 1, "next": 1, "once": 1, "other": 2, "twice": 2, "thrice": 3}
_PLACES = {"start": 1, "starting": 1, "end": -1, "last": -1, "final": -1, "penultimate": -2}
_SIGNS = dict.fromkeys(("from", "after", "following"), 1) | dict.fromkeys(("before", "prior to", "ahead of", "ago"), -1)
_PARTS = {part: part for part in ("morning", "forenoon", "noon", "afternoon", "evening", "night")}
_PARTS |= {"am": "morning", "pm": "afternoon", "eve": "evening", "midnight": "night"}
_PARTS |= {"smallhours": "small hours"}
_PARTS |= {"breakfast": "morning", "lunch": "noon", "lunchtime": "noon", "dinner": "evening"}
_STEPS = {"this coming": 1, "this": 0, "next": 1, "coming": 1, "following": 1, "last": -1, "previous": -1}
_OFFSETS = {f"{word} {unit}": {unit: step} for word, step in _STEPS.items() for unit in ("week", "month", "year")}
_OFFSETS |= {f"{unit} after next": {unit: 2} for unit in ("week", "month", "year")}
_OFFSETS |= {"yesterday": {"day": -1}, "today": {"day": 0}, "tomorrow": {"day": 1}}

WEEKDAY, MONTH = f"({'|'.join(WEEKDAYS)})", f"({'|'.join(MONTHS)})"
UNIT = f"(?:{'|'.join(UNITS)}|workdays|weekdays)"
DAY, YEAR = r"\d\d?(th)?", r"(19|2\d)\d\d"
PLACE = r"(?:(?:\d+th|next)(?: to)? last|\d+th|last|final|penultimate)"
_AMOUNT = (
    r"(?:(?:a |[13] )?quarter(?: of)?(?: a)?(?= hour)|(?:a )?half(?: of)?(?: a)?|(?:a )?couple(?: of)?"
    r"|[13] / [24](?: of)?(?: a)?|(?:\d+ [.,] \d+|\d+|a)(?: and a half| 1 [/⁄] 2)?)"
)
_SO_MANY = rf"{_AMOUNT}( -| more)? {UNIT}( and a half(?! {UNIT} ))?"
LENGTH = rf"{_SO_MANY}(( ,)?( and)? {_SO_MANY})*(((?<= h)|(?<= hour))( and)? [0-5]?\d(?= $| later | from ))?"
_AMOUNTS_AND_UNITS = re.compile(rf"({_AMOUNT})(?: -| more)? ({UNIT})\b( and a half(?! {UNIT}\b))?|(\d+)$")
NOON_OR_MIDNIGHT = r"(12 (: 00 )?(oclock )?)?(noon|midnight)"
CLOCK_DIGITS = rf"(\d\d? [:.h] \d\d( [:.] \d\d)?|\d\d? [0-5]\d(?! ({MONTH}|{UNIT}|times|:) )|\d{{3,4}}|\d\d?)"
CLOCK_ENDING = r"( oclock| h| hour)?( [ap]m)?( oclock)?( (the )?next day)?"


def _number(text: str) -> int:
    return _NUMBERS.get(text) or int(text.removesuffix("th"))


def _numbers(text: str) -> list[int]:
    return [_PLACES[text]] if text in _PLACES else list(map(int, re.findall(r"\d+", text)))


def _places(text: str) -> list[int]:
    """Negative for a place from the end. "Next to last" is -2."""
    return [
        -2 if each.startswith("next") else -_number(each.split()[0]) if " " in each else _numbers(each)[0]
        for each in re.findall(PLACE, text)
    ]


def _weekdays(text: str) -> list[int]:
    """One day, a group such as `weekend`, or a range."""
    first, *rest = (_DAY_GROUPS[word.removesuffix("s")] for word in text.split()[::2])
    return cyclic_range(first[0], rest[0][0], range(7)) if rest else list(first)


def _months(text: str) -> list[int]:
    """One month by name or number, or a range."""
    first, *rest = (int(word) if word.isdigit() else MONTHS.index(word) + 1 for word in text.split()[::2])
    return cyclic_range(first, rest[0], range(1, 13)) if rest else [first]


def _unit(text: str) -> str:
    return _UNIT_NAMES.get(text, text)


def _amount(text: str) -> int | Fraction:
    if text.isdigit():
        return int(text)
    if "quarter" in text:
        return Fraction(3 if text[0] == "3" else 1, 4)
    if "couple" in text:
        return 2
    whole, halves = re.subn(r"(?: and a |^a |^)half.*| 1 [/⁄] 2$", "", text)
    digits = re.sub(r" , (?=\d{3}$)| of| a$", "", whole).replace(" ", "").replace(",", ".")
    return Fraction(1 if digits == "a" else digits or 0) + Fraction(halves, 2)


def _length(text: str) -> Length:
    """A unit with no amount is one of it, and a closing number with no unit is minutes."""
    return [
        (_amount(amount or minutes) + (Fraction(1, 2) if half else 0), _unit(unit or "min"))
        for amount, unit, half, minutes in _AMOUNTS_AND_UNITS.findall(text)
    ] or [(1, _unit(text))]


def _minute(text: str) -> int:
    """The minute of the hour: "quarter to" is 45."""
    minutes = 30 if "half" in text else 15 if "quarter" in text else _numbers(text)[0]
    return -minutes % 60 if text.endswith(" to") else minutes


def _clocks(text: str) -> list[TimeOfDay]:
    if "noon" in text or "midnight" in text:
        return [TimeOfDay(12, half="pm") if "noon" in text else TimeOfDay(0, half="midnight")]
    numbers, words = re.findall(r"\d+", text), text.split()
    compact = len(numbers[0]) > 2
    if compact:
        numbers = [numbers[0][:-2], numbers[0][-2:]]
    exact = numbers[0][0] == "0" or "h" in words or "hour" in words or (compact and len(numbers[0]) == 2)
    half = "am" if "am" in words else "pm" if "pm" in words else "24" if exact else ""
    hour, minute, second = [*map(int, numbers), 0, 0][:3]
    return [TimeOfDay(hour, 30 if "half" in words else minute, second, half, next_day="day" in words)]


# A language adds `feast`, `country` and `zone`.
TERMS = {
    **dict.fromkeys(("number", "count", "coming"), Term(r"\d+", _number)),
    **dict.fromkeys(("length", "every", "lasting"), Term(LENGTH, _length)),
    **dict.fromkeys(("repeats", "through"), Term("", bool)),
    "numbers": Term(r"\d\d?", _numbers),
    "monthdays": Term(DAY, _numbers),
    "places": Term(rf"{PLACE}(( ,| and| , and) (the )?{PLACE})*", _places),
    "weekdays": Term(WEEKDAY, _weekdays),
    "months": Term(MONTH, _months),
    "year": Term(YEAR, full_year),
    "offsets": Term.of(_OFFSETS),
    "unit": Term(UNIT, _unit),
    "sign": Term("from|after|before|prior to|ahead of|following", _SIGNS.__getitem__),
    "clocks": Term(f"{NOON_OR_MIDNIGHT}|{CLOCK_DIGITS}{CLOCK_ENDING}", _clocks),
    "minute": Term(r"[0-5]?\d", _minute),
    "parts": Term("morning|afternoon|evening|night", lambda word: [_PARTS[word]]),
}
