"""What makes an English phrase a series, what bounds it, and the small words between the parts."""

from fractions import Fraction

from bellpull.when.errors import (
    Vague,
)
from bellpull.when.grammar import Language
from bellpull.when.holidays import find_country
from bellpull.when.languages.english.calendar import MONTH
from bellpull.when.languages.english.lengths import SPAN, UNIT, WEEKDAY, span_of
from bellpull.when.slots import ParsedPhrase, Span
from bellpull.when.zones import find_zone

_ADVERBS = {
    "minutely": (1, "min"),
    "half hourly": (30, "min"),
    "hourly": (1, "hour"),
    "daily": (1, "day"),
    "everyday": (1, "day"),
    "nightly": (1, "day"),
    "weekly": (1, "week"),
    "biweekly": (2, "week"),
    "fortnightly": (2, "week"),
    "monthly": (1, "month"),
    "quarterly": (3, "month"),
    "yearly": (1, "year"),
}
_TIMES = {"once": 1, "twice": 2, "thrice": 3}
_OFTEN = r"(once|twice|thrice|\d+(?= times))(?: times)?"
_A_DATE = rf"(?:(?:the )?\d\d?(?:th)? (?:of )?{MONTH}|{MONTH} \d+(?:th)?|\d+ [-/.] \d+ [-/.] \d+|\d+ / \d+) "


def add_series_rules(english: Language) -> None:
    _add_intervals(english)
    _add_bounds(english)


def _add_intervals(english: Language) -> None:
    rule = english.rule

    @rule(
        rf"{_OFTEN} (?:(?:a|per|every|/) (hour|day|week|fortnight|month|quarter|year)"
        r"|(hourly|daily|weekly|monthly|yearly))"
    )
    def so_many_times(reading: ParsedPhrase, number: str, unit: str, adverb: str) -> bool:
        times, unit = _TIMES.get(number) or int(number), unit or _ADVERBS[adverb][1]
        if not times:
            return False
        reading.repeat_every(Fraction(1, times) if unit == "hour" else 1, unit)
        reading.per_period = 0 if unit == "hour" else times
        return True

    @rule(
        rf"(?:once )?every (?:single )?(?:(other|\d+th) )?({UNIT})(?<!workday)(?<!days)"
        r"(?! (?:of (?!the week)|hour ))(?: of the week)?"
    )
    def every_unit(reading: ParsedPhrase, place: str | None, unit: str) -> None:
        number = 2 if place == "other" else int(place[:-2]) if place else 1
        reading.repeat_every(number, "hour" if unit == "h" else unit)
        if unit == "quarter":
            reading.main.within = unit

    @rule(rf"(?:once )?every ({SPAN})(?! of )|at ({SPAN}) intervals")
    def every_span(reading: ParsedPhrase, *spans: str) -> None:
        text = next(filter(None, spans))
        reading.repeat(span_of(text), weekly="week" in text or "fortnight" in text, yearly="year" in text)

    @rule(
        rf"(?:every other|(?:on |every )?alternat(?:e|ing))"
        rf"(?= (?:({WEEKDAY}|weekend)|morning|afternoon|evening|night)s? )"
    )
    def every_other(reading: ParsedPhrase, weekday: str | None) -> None:
        reading.repeat_every(2, "week" if weekday else "day")

    @rule(rf"(?:on )?alternat(?:e|ing) (day|week|month)|({'|'.join(_ADVERBS)})")
    def adverb(reading: ParsedPhrase, unit: str | None, word: str) -> None:
        reading.repeat_every(*((2, unit) if unit else _ADVERBS[word]))
        if word == "nightly":
            reading.main.parts.append("night")
        elif word == "biweekly":
            reading.assume("Biweekly is read as every two weeks.")

    @rule(r"every(?= \S)(?! other )")
    def every(reading: ParsedPhrase) -> None:
        reading.repeat()


def _add_bounds(english: Language) -> None:
    rule = english.rule

    @rule(
        r"(?:for |(?:ending|stop|stopping) after |a total of )?(\d+) times?(?: in total| only)?"
        r"|(?:just |only )?(once|twice|thrice)"
    )
    def count(reading: ParsedPhrase, number: str | None, word: str) -> None:
        reading.set_count(int(number) if number else _TIMES[word])

    @rule(
        rf"(?:(?:for|over)(?: the)?(?: next| coming)?|ending after|ending in) "
        rf"(?:({SPAN})|(?<=next )(hour|day|week|month|year))"
    )
    def lasting(reading: ParsedPhrase, text: str | None, unit: str) -> bool:
        span = span_of(text) if text else Span.of(Fraction(1), unit)
        if reading.repeats or "every" in reading.text:
            reading.set_lasting(span)
            return True
        return False

    @rule(r"(before|after) the clocks go back")
    def repeated_hour(reading: ParsedPhrase, which: str) -> None:
        reading.here.fold = int(which == "after")

    @rule(r"(?:except|but not|not|other than|apart from|but|without)(?: for| on| during| from| between)?")
    def exception(reading: ParsedPhrase) -> None:
        reading.begin("skip")

    @rule(rf"(?:to|through|-)(?= {_A_DATE})")
    def range_of_dates(reading: ParsedPhrase) -> bool:
        if reading.excepting and len(reading.here.dates) == 1:
            reading.here.date_range = True
            return True
        return False

    @rule(
        r"(?:, )?(and|or|nor)(?! also )(?: on)?"
        r"|,(?! (?:starting|until|from|every|except|for|at|\d+ (?:times?|:|[ap]m)) )"
    )
    def another_exception(reading: ParsedPhrase, word: str | None) -> bool:
        if not reading.excepting or reading.here.clocks:
            return False
        if word == "and" and "between" in reading.text:
            reading.here.date_range = True
        else:
            reading.begin("skip")
        return True

    @rule(
        r"((?:[a-z]+ ){1,2}?)??(?:public |bank |national |federal |legal )?holidays?"
        r"(?: in (?:the )?([a-z]+(?: (?:states|kingdom|zealand|africa|korea|kong))?))?"
    )
    def holidays(reading: ParsedPhrase, before: str | None, after: str | None) -> bool:
        name = after or (before or "").strip() or ("us" if "federal" in reading.text else "")
        if not reading.excepting:
            return False
        if not name:
            raise Vague('name the country, as in "except US holidays"')
        reading.here.country = find_country(name) or ""
        return bool(reading.here.country)

    @rule(r"(?:starting|start|effective)(?! of )(?: from| on)?|as of|as from")
    def start(reading: ParsedPhrase) -> None:
        reading.begin("start")

    @rule(r"(?:until and including|up to and including|up until|up to|until|ending(?: on)?|(through))(?= \S)")
    def end(reading: ParsedPhrase, whole: str | None) -> None:
        reading.begin("end")
        reading.here.through = bool(whole)


def add_last_rules(english: Language) -> None:
    """Rules for words that mean something else wherever an earlier rule can use them."""
    rule = english.rule

    @rule(r"(?:from|between)(?= \S)")
    def start(reading: ParsedPhrase) -> None:
        reading.begin("start")

    @rule(r"(to|and|-)(?= \S)")
    def end(reading: ParsedPhrase, word: str) -> bool:
        if reading.here is not reading.start or (word == "and") != ("between" in reading.text):
            return False
        reading.begin("end")
        reading.here.through = True
        return True

    @rule(r"ish|or so|or thereabouts")
    def roughly(reading: ParsedPhrase) -> bool:
        return bool(reading.here.clocks or reading.here.shift)

    @rule(r"and also on")
    def either(reading: ParsedPhrase) -> None:
        reading.both_days = "or"

    def zone(reading: ParsedPhrase, name: str, suffix: str | None = None) -> bool:
        clauses = (reading.main, reading.here)
        if not (suffix or "/" in name or name.startswith("utc") or any(each.clocks for each in clauses)):
            return False
        found = find_zone(name.replace(" ", "") if name[-1].isdigit() else name)
        if found:
            reading.set_zone(found)
        return bool(found)

    suffix = r"( (?:standard |daylight |summer )?time(?: ?zone)?)"
    rule(r"((?:utc|gmt) [+-] \d+(?: : \d\d){0,2}|\+ \d\d(?:\d\d| : \d\d)|- 0\d[03]0)")(zone)
    for words in (3, 2, 1):
        rule(rf"(?:in )?((?:[a-z]+ ){{{words - 1}}}[a-z]+){suffix}")(zone)
    rule(r"(?:in )?([a-z]+/\S+|[a-z]{1,3}[tc]|z)")(zone)
    for words in (3, 2, 1):
        rule(rf"(?:in )?((?:[a-z]+ ){{{words - 1}}}[a-z]+)", loose=True)(zone)

    english.ignore(
        rf"(?:on|by|for)(?= (?:the|next|this|{WEEKDAY}s?|{MONTH}|week\w+|\d+(?:th)?) )"
        r"|(?:at|around)(?= (?:a|half|quarter|around|\d+) )|the(?= \w)"
    )
    english.ignore(r"(?<=.)(?:sharp|exactly|on the dot|(?:local|my) time|onwards?|inclusive|only)")
    english.ignore(
        r"(?:on|by|for|at|of|and|around|exactly|repeat(?:ing)?|,|;)(?= \S)|(?<=.)(?:/|-|:)(?= [a-z])", loose=True
    )
    english.ignore(r"(?:(?<=[a-z] )|(?<=\d{4} ))-(?= \d+ (?:: |[ap]m ))|(?<=.)please", loose=True)
    english.ignore(r"(?:(?<=, )say|^(?:(?:could|can) you )?make it)(?= \S)", loose=True)
    english.refuse(
        r"soon|soonish|later|sometime|someday|eventually|asap|shortly|whenever|(?:in )?a (?:while|bit|moment)"
        rf"|(?:in )?(?:a few|few|several|some) {UNIT}|(?:this|next) weekend|bimonthly|now",
        Vague,
        "give a day or a time",
    )
