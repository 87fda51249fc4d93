"""Days and dates in English."""

import re

from bellpull.when.days import WORKWEEK, Unit
from bellpull.when.errors import (
    Vague,
)
from bellpull.when.grammar import Language
from bellpull.when.holidays import NAMES
from bellpull.when.languages.english.lengths import UNIT, WEEKDAY
from bellpull.when.languages.english.words import MONTHS, WEEKDAYS, tokenize
from bellpull.when.slots import Date, ParsedPhrase, Span, full_year, weekday_range

MONTH = f"(?:{'|'.join(MONTHS)})"
_DAY = r"\d\d?(?:th)?"
_YEAR = r"(?:19|2\d)\d\d"
_GAP = r"(?: [-/.,])? "
_NO_CLOCK = rf"(?! (?:: |\. \d\d (?!\d)|[ap]m |oclock |times |{UNIT} ))"
_YEAR_AFTER = rf"(?:(?:(?: [-/.,]| of| in)? ({_YEAR})|(?: ,)? ['/-] (\d\d)|(?: ,)? (2[5-9]|[3-9]\d)){_NO_CLOCK})?"
_AND = r"(?: ,| and| , and) "
_PLACE = r"(?:(?:\d+th|next)(?: to)? last|\d+th|last|final|penultimate)"
_OTHER_NAMES = {
    "New Year's Day": "new year",
    "New Year's Eve": "nye",
    "Valentine's Day": "valentine,st valentine",
    "Women's Day": "international women",
    "St Patrick's Day": "st patrick,st paddy",
    "April Fools' Day": "april fool,all fools",
    "May Day": "international workers,international worker,workers day,international labor",
    "Children's Day": "international children",
    "Independence Day": "us independence",
    "Halloween": "hallowe'en,all hallows eve",
    "Guy Fawkes Night": "guy fawkes,bonfire night",
    "Veterans Day": "veteran day,remembrance day,armistice day",
    "Martin Luther King Day": "mlk,martin luther king,martin luther king jr,martin luther king birthday",
    "Presidents' Day": "president day,washington birthday",
    "Columbus Day": "indigenous peoples",
    "Mardi Gras": "shrove tuesday,pancake day,fat tuesday",
    "Easter": "easter sunday",
    "Pentecost": "whit sunday",
    "Chinese New Year": "lunar new year,spring festival",
    "Qingming Festival": "qingming,tomb sweeping",
    "Mid-Autumn Festival": "moon festival",
}


def _key(name: str) -> str:
    """Feasts are looked up without plurals or possessives, which people spell in every way."""
    return " ".join(word.removesuffix("s") for word in name.split())


_FEASTS = {
    _key(" ".join(word for word, _ in tokenize(spelling.lower()))): name
    for name in NAMES
    for spelling in (name, *filter(None, _OTHER_NAMES.get(name, "").split(",")))
}


def _number(text: str) -> int:
    return int(text.removesuffix("th"))


def _place(text: str) -> int:
    if text.endswith(("last", "final", "penultimate")):
        return -_number(text.split()[0]) if text[0].isdigit() else -1 if text in ("last", "final") else -2
    return _number(text)


def _date(month: str, day: str, *years: str | None) -> Date:
    return Date(MONTHS.index(month) + 1, _number(day), full_year(next(filter(None, years), None)))


def add_rules(english: Language) -> None:
    _add_feasts(english)
    _add_dates(english)
    _add_days_of_the_month(english)
    _add_relative_days(english)


def _add_feasts(english: Language) -> None:
    names = "|".join(key.replace(" ", "s? ") + "s?" for key in sorted(_FEASTS, key=len, reverse=True))

    @english.rule(rf"(?:on )?(?:(next |this (?:coming )?)|({_YEAR}) )?({names})(?: day)?( eve)?(?: ' (\d\d))?")
    def feast(
        reading: ParsedPhrase, which: str | None, year: str | None, name: str, eve: str | None, short: str
    ) -> None:
        if number := full_year(year or short):
            reading.here.set_year(number)
        if eve:
            reading.here.add_shift(Span(days=-1), from_day=True)
        reading.here.set_feast(_FEASTS[_key(name)])
        reading.here.coming = int(which == "next ")


def _add_dates(english: Language) -> None:
    rule = english.rule

    @rule(r"(\d{4}) [-/.\\_] (\d\d?) [-/.\\_] (\d\d?)(?: t)?|(20\d\d)(\d\d)(\d\d)|(2\d{3}) (\d\d?) (\d\d?)")
    def year_first(reading: ParsedPhrase, *groups: str) -> None:
        year, month, day = filter(None, groups)
        reading.here.dates.append(Date(int(month), int(day), full_year(year)))

    @rule(
        rf"(\d\d?) [-/.\\] (\d\d?) [-/.\\] (\d{{4}}|\d\d)(?! [ap]m )|(\d\d?) (\d\d?) ({_YEAR})"
        rf"|(?:(\d\d?) / (\d\d?)|(?<=on )(\d\d?) \. (\d\d?)|(2[5-9]|3[01]) \. (\d\d?))(?:(?: ,)? ({_YEAR}))?"
        rf"|(\d\d?) - (\d\d?)(?! {MONTH} ){_NO_CLOCK}|(\d\d?) \. (\d){_NO_CLOCK}"
    )
    def numeric(reading: ParsedPhrase, *groups: str) -> None:
        first, second, *year = filter(None, groups)
        reading.add_numeric_date(int(first), int(second), full_year(year[0] if year else None))

    @rule(rf"({_YEAR}){_GAP}({MONTH}){_GAP}({_DAY}){_NO_CLOCK}")
    def year_month_day(reading: ParsedPhrase, year: str, month: str, day: str) -> None:
        reading.here.dates.append(_date(month, day, year))

    @rule(rf"({MONTH}){_GAP}({_YEAR}){_GAP}({_DAY})(?! \d\d ){_NO_CLOCK}(?! (?:in the|at night) )")
    def month_year_day(reading: ParsedPhrase, month: str, year: str, day: str) -> None:
        reading.here.dates.append(_date(month, day, year))

    @rule(rf"({_DAY}){_GAP}({_YEAR}){_GAP}({MONTH})(?! \d\d?(?:th)? (?!: |[ap]m ))")
    def day_year_month(reading: ParsedPhrase, day: str, year: str, month: str) -> None:
        reading.here.dates.append(_date(month, day, year))

    @rule(rf"({_YEAR}){_GAP}({_DAY})(?: of)?{_GAP}({MONTH})")
    def year_day_month(reading: ParsedPhrase, year: str, day: str, month: str) -> None:
        reading.here.dates.append(_date(month, day, year))

    @rule(rf"(?:({MONTH}) )?({_DAY}) (?:-|to|through) ({_DAY})(?:(?: of)? ({MONTH}))?{_NO_CLOCK}")
    def range_in_a_month(reading: ParsedPhrase, before: str, first: str, last: str, after: str) -> bool:
        if bool(before) == bool(after) or reading.here is reading.main:
            return False
        reading.here.dates.append(_date(before or after, first))
        if reading.excepting:
            reading.here.date_range = True
        else:
            reading.begin("end")
        reading.here.dates.append(_date(before or after, last))
        return True

    days = rf"\d\d?th(?:{_AND}(?:the )?\d\d?th)*|\d\d?(?:(?: and )\d\d?)*"

    @rule(rf"(?:the )?({days})(?: day)?(?: of)?{_GAP}(?:next |this )?({MONTH})(?! \d\d?th ){_YEAR_AFTER}")
    def day_first(reading: ParsedPhrase, numbers: str, month: str, *years: str) -> None:
        reading.here.dates += [_date(month, day, *years) for day in re.findall(r"\d+", numbers)]

    more = rf"(?:(?: , {_DAY})* and (?:the )?{_DAY}(?! (?:of )?{MONTH} ){_NO_CLOCK})?"

    @rule(rf"(?:next |this (?:coming )?)?({MONTH}){_GAP}(?:the )?({_DAY}{_NO_CLOCK}{more}){_YEAR_AFTER}")
    def month_first(reading: ParsedPhrase, month: str, numbers: str, *years: str) -> None:
        reading.here.dates += [_date(month, day, *years) for day in re.findall(r"\d+", numbers)]

    @rule(rf"(?:in |during |from )?({MONTH}) (?:to|through|-) ({MONTH})(?! \d)")
    def month_range(reading: ParsedPhrase, first: str, last: str) -> None:
        begin = MONTHS.index(first)
        reading.here.months += [(begin + ahead) % 12 + 1 for ahead in range((MONTHS.index(last) - begin) % 12 + 1)]

    @rule(rf"(?:in |during )?(?:next |this )?({MONTH})", loose=True)
    def month(reading: ParsedPhrase, name: str) -> None:
        reading.here.months.append(MONTHS.index(name) + 1)

    @rule(rf"(in |of )?(?:the year )?({_YEAR}){_NO_CLOCK}")
    def year(reading: ParsedPhrase, lead: str | None, digits: str) -> bool:
        here = reading.here
        if not (lead or here.months or here.feast or here.nth or here.monthdays or any(not d.year for d in here.dates)):
            return False
        here.set_year(int(digits))
        return True


def _add_days_of_the_month(english: Language) -> None:
    rule = english.rule

    @rule(r"or the last day of a shorter month")
    def or_last(reading: ParsedPhrase) -> bool:
        main = reading.main
        main.or_last = reading.repeats and reading.here is main and len(main.monthdays) == 1 and main.monthdays[0] > 28
        return main.or_last

    @rule(rf"(?:the )?({_PLACE}(?:{_AND}(?:the )?{_PLACE})*) ({WEEKDAY}|weekday|workday|weekendday|day)s?")
    def placed(reading: ParsedPhrase, text: str, kind: str) -> bool:
        here, places = reading.here, [_place(each) for each in re.findall(_PLACE, text)]
        if kind == "day":
            here.monthdays += places
        elif kind not in WEEKDAYS:
            here.positions += places
            here.weekdays += (5, 6) if kind == "weekendday" else WORKWEEK
        elif places[0] > 5:
            return False
        else:
            here.nth += [(place, WEEKDAYS.index(kind)) for place in places]
        return True

    @rule(r"(?:at )?(?:the )?(?:end of(?: the| this)? week|eow)|(?:at )?(?:the )?end of (next) week")
    def end_of_week(reading: ParsedPhrase, following: str | None) -> None:
        last = 6 if reading.here is reading.end else 4
        reading.assume(f"The week is taken to end on {'Sunday' if last == 6 else 'Friday'}.")
        reading.here.weekdays.append(last)
        if following:
            reading.here.set_offset("week", 1)

    @rule(
        rf"(?:at )?(?:the )?(end|start|starting|last)"
        rf"(?= of (?:the |this |next |every )?(?:month|quarter|year|{MONTH}|{_YEAR}) )"
    )
    def edge(reading: ParsedPhrase, word: str) -> None:
        reading.here.monthdays.append(-1 if word in ("end", "last") else 1)

    @rule(r"(?:at )?(?:(month|quarter|year) end|eom)")
    def period_end(reading: ParsedPhrase, unit: str | None) -> None:
        reading.here.monthdays.append(-1)
        reading.here.within = unit or "month"

    @rule(r"(?:of|in) (?:the |a )?(month|quarter|year)")
    def within(reading: ParsedPhrase, unit: str) -> None:
        reading.here.within = unit

    @rule(
        rf"(?:the|day) (\d\d?)(?:th)?{_NO_CLOCK}|(\d\d?)th"
        rf"|on (\d\d?)(?! (?:[-/.]|{MONTH}) ){_NO_CLOCK}|(\d\d?)(?= (?:of|(?:this|next) month) )"
    )
    def day_of_month(reading: ParsedPhrase, *numbers: str) -> None:
        reading.here.monthdays.append(int(next(filter(None, numbers))))


def _add_relative_days(english: Language) -> None:
    rule = english.rule

    @rule(r"(?:later )?(today)|(tomorrow|yesterday)|(?:the )?(?:next|following|coming)(?: day|(?= morning ))")
    def near_day(reading: ParsedPhrase, today: str | None, word: str | None) -> None:
        reading.here.set_offset("day", 0 if today else -1 if word == "yesterday" else 1)

    @rule(r"(?:in |during )?(?:the )?(this coming|this|next|coming|following|last|previous) (week|month|year)")
    def near_period(reading: ParsedPhrase, which: str, unit: Unit) -> None:
        reading.here.set_offset(unit, {"this": 0, "last": -1, "previous": -1}.get(which, 1))

    @rule(rf"(?:from )?({WEEKDAY})s? (?:to|through|-) ({WEEKDAY})s?")
    def weekday_span(reading: ParsedPhrase, first: str, last: str) -> None:
        if not reading.excepting:
            reading.repeat()
        reading.here.weekdays += weekday_range(WEEKDAYS.index(first), WEEKDAYS.index(last))

    @rule(
        rf"(?:(?:this |the )?(coming|next|following) |(this) )?({WEEKDAY})"
        r"(?: (week|after next|next(?= $| at ))(?! from ))?((?= (?:the )?\d\d?th ))?"
    )
    def weekday(reading: ParsedPhrase, which: str, this: str, name: str, after: str, numbered: str | None) -> None:
        here = reading.here
        here.weekdays.append(WEEKDAYS.index(name))
        if numbered is not None:
            reading.both_days = reading.both_days or "and"
        if after == "week":
            here.coming = 2
        elif after == "after next":
            here.set_offset("week", 2)
        elif "next" in (which, after) or which == "following":
            if not re.search(rf"{name} (?:, )?(?:the \d|\d+th|(?:\d+ )?{MONTH})", reading.text):
                reading.assume("Next with a weekday is read as that day of next week.")
                here.set_offset("week", 1)
        elif which or (this and reading.excepting):
            here.coming = 1

    @rule(rf"({WEEKDAY})s|(weekday|workday|weeknight|weekend|weekendday)(s)?|(mwf)")
    def recurring_days(reading: ParsedPhrase, name: str, group: str, plural: str, initials: str) -> None:
        if group and not (plural or reading.repeats or reading.excepting or "every" in reading.text):
            raise Vague("name the day")
        if not reading.excepting:
            reading.repeat()
        if group == "weeknight":
            reading.here.parts.append("night")
        days = (0, 2, 4) if initials else (5, 6) if "weekend" in (group or "") else WORKWEEK
        reading.here.weekdays += [WEEKDAYS.index(name)] if name else days
