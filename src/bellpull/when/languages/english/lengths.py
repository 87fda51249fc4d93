"""Lengths of time in English: "in an hour and a half", "3 days before", "a week on Friday"."""

import re
from fractions import Fraction

from bellpull.when.days import Unit
from bellpull.when.errors import (
    Ambiguous,
)
from bellpull.when.grammar import Language
from bellpull.when.languages.english.words import UNITS, WEEKDAYS
from bellpull.when.slots import ParsedPhrase, Span

UNIT = f"(?:{'|'.join(UNITS)}|workdays|weekdays)"
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_AMOUNT = (
    r"(?:(?:a |[13] )?quarter(?: of)?(?: a)?(?= hour)|(?:a )?half(?: of)?(?: a)?|(?:a )?couple(?: of)?"
    r"|[13] / [24](?: of)?(?: a)?|(?:\d+ [.,] \d+|\d+|a)(?: and a half| 1 [/⁄] 2)?)"
)
_TERM = rf"{_AMOUNT}(?: -| more)? {UNIT}(?: and a half(?! {UNIT} ))?"
SPAN = rf"{_TERM}(?:(?: ,)?(?: and)? {_TERM})*(?:(?:(?<= h)|(?<= hour))(?: and)? [0-5]?\d(?= $| later | from ))?"
_TERMS = re.compile(rf"({_AMOUNT})(?: -| more)? ({UNIT})\b( and a half(?! {UNIT}\b))?|(\d+)$")


def amount_of(text: str) -> Fraction:
    if "quarter" in text:
        return Fraction(3 if text[0] == "3" else 1, 4)
    if "couple" in text:
        return Fraction(2)
    whole, halves = re.subn(r"(?: and a |^a |^)half.*| 1 [/⁄] 2$", "", text)
    digits = re.sub(r" , (?=\d{3}$)| of| a$", "", whole).replace(" ", "").replace(",", ".")
    return Fraction(1 if digits == "a" else digits or 0) + Fraction(halves, 2)


def span_of(text: str) -> Span:
    span = Span()
    for amount, unit, half, minutes in _TERMS.findall(text):
        unit = {"h": "hour", "workdays": "workday", "weekdays": "workday", "": "min"}.get(unit, unit)
        span = span.plus(Span.of(amount_of(amount or minutes) + Fraction(bool(half), 2), unit))
    return span


def add_rules(english: Language) -> None:
    rule = english.rule

    @rule(rf"(?:in )?(\d+|a) ({WEEKDAY})s? from (?:now|today)|in (\d+) ({WEEKDAY})s")
    def counted_weekdays(reading: ParsedPhrase, *groups: str) -> bool:
        number, weekday = filter(None, groups)
        reading.here.weekdays.append(WEEKDAYS.index(weekday))
        reading.here.coming = 1 if number == "a" else int(number)
        return 0 < reading.here.coming < 1000

    @rule(r"(?:the )?day (after tomorrow|after(?: the)? next(?= $| at )|before yesterday)|overmorrow")
    def two_days_off(reading: ParsedPhrase, which: str | None) -> None:
        reading.here.set_offset("day", -2 if which == "before yesterday" else 2)

    @rule(rf"(?:of |in )?(?:the )?(week|month|year) after next(?! {WEEKDAY} )")
    def after_next(reading: ParsedPhrase, unit: Unit) -> None:
        reading.here.set_offset(unit, 2)

    lead = r"(?:(?:in|after|within|now \+|\+) )(?:(?:around|exactly|another|just|the next) )?"
    ahead = (
        r"(?:from|after) (?:(?:right )?now(?: on)?|this (?:moment|time)(?= $))"
        r"|later|hence|out|afterwards?|ahead(?! of )|in(?:to)? the future"
    )

    @rule(rf"the (?:1th )?({WEEKDAY}) (after|following|before)(?! next (?!{WEEKDAY} ))")
    def weekday_beside_a_day(reading: ParsedPhrase, name: str, word: str) -> None:
        sign = -1 if word == "before" else 1
        reading.here.add_shift(Span(days=1), sign, from_day=True)
        reading.here.seek = WEEKDAYS.index(name), sign

    @rule(rf"(?:on )?the eve of(?! (?:the )?\d| {WEEKDAY} )")
    def eve_of(reading: ParsedPhrase) -> None:
        reading.here.add_shift(Span(days=-1), from_day=True)

    @rule(r"(?:on )?(?:the )?(?:next|following) workday")
    def next_workday(reading: ParsedPhrase) -> None:
        reading.here.set_offset("day", 0)
        reading.here.add_shift(Span(workdays=1), from_day=True)

    @rule(
        rf"(?:{lead})?({SPAN}) (?:({ahead})|ago)"
        rf"|{lead}({SPAN})(?! (?:from|after|before) )(?: time| or so)?"
    )
    def from_now(reading: ParsedPhrase, first: str | None, ahead: str | None, second: str | None) -> None:
        reading.here.add_shift(span_of(first or second or ""), -1 if first and not ahead else 1)

    @rule(
        rf"(?:{lead})?({SPAN}|(?:the )?(?:day|night|week)) "
        rf"(from|after|before|prior to|ahead of|following|on(?= {WEEKDAY} )|today|tomorrow)"
    )
    def from_a_day(reading: ParsedPhrase, text: str, word: str) -> bool:
        if word in ("on", "today", "tomorrow") and not re.search("(?:week|fortnight)$", text):
            return False
        if word in ("today", "tomorrow"):
            reading.here.set_offset("day", int(word == "tomorrow"))
        if text.endswith("night") and "fortnight" not in text:
            reading.here.parts.append("night")
        span = span_of(text) if any(span_of(text)) or text[0].isdigit() else Span(days=7 if "week" in text else 1)
        reading.here.add_shift(span, -1 if word in ("before", "prior to", "ahead of") else 1, from_day=True)
        return True

    @rule(r"in (\d{1,3})(?= $)")
    def bare_minutes(reading: ParsedPhrase, number: str) -> None:
        reading.assume(f"{number} is read as minutes.")
        reading.here.add_shift(Span(seconds=60 * int(number)))

    @rule(rf"^(?![\d ]*h \d+ $|0\d h )({SPAN})(?= $)", loose=True)
    def bare_length(reading: ParsedPhrase, text: str) -> None:
        reading.here.add_shift(span_of(text))

    english.refuse(r"^[1-4] h \d\d(?= $)", Ambiguous, 'begin it with "in" or "at"')
