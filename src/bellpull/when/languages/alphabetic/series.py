"""Rules that make a phrase a series, bound it or name its zone, and the small words between its parts."""

import re
from fractions import Fraction

from bellpull.when.errors import Vague
from bellpull.when.grammar import PhraseRules
from bellpull.when.languages.alphabetic.terms import DAY, FREQUENCIES, MONTH, UNIT, WEEKDAY
from bellpull.when.meanings import every_unit, fill
from bellpull.when.parsed import ParsedPhrase

_EVERY_OTHER = r"(every other|(on |every )?alternat(e|ing))"
SHORT_INTERVAL = re.compile(r"hourly|(every|times|twice) (\S+ ){0,5}(sec|min|hour|h) ")
_NOT_WEEKLY = (
    r"(then|repeat) (repeat )?"
    rf"(monthly|yearly|every (\S+ )?(month|year|weekday|workday|morning|evening|night|{WEEKDAY}s? ))"
)
_A_DATE = rf"((the )?{DAY} (of )?{MONTH}|{MONTH} \d+(th)?|\d+ [-/.] \d+ [-/.] \d+|\d+ / \d+) "
_REPEATS = re.compile(
    rf"\b(every|alternat\w+|{'|'.join(FREQUENCIES)}|\w*nightly|quarterly|biweekly|per"
    rf"|({WEEKDAY}|weekday|workday|weekend)s) "
)


def is_series(parsed: ParsedPhrase) -> bool:
    return parsed.repeats or parsed.in_series or bool(_REPEATS.search(parsed.text))


def _follows_one_day(parsed: ParsedPhrase) -> bool:
    """Whether all that has been read is one day or time, and a series comes after it."""
    main = parsed.main
    opening = parsed.current is main and not (parsed.repeats or parsed.start)
    return opening and (main.names_one_day() or not main.names_a_day()) and is_series(parsed)


def _lists_exceptions(parsed: ParsedPhrase) -> bool:
    return parsed.in_exception and not parsed.current.clocks


def _has_clock(parsed: ParsedPhrase) -> bool:
    return bool(parsed.main.clocks or parsed.current.clocks)


RULES = PhraseRules()


@RULES.on(
    r"(?P<count>once|twice|thrice|0*[1-9]\d*(?= times))( times)? "
    r"((a|per|every|/) (?P<unit>hour|day|week|fortnight|month|quarter|year)"
    r"|(?P<unit>hourly|daily|weekly|monthly|yearly))"
)
def _times_per_unit(parsed: ParsedPhrase, count: int, unit: str) -> None:
    parsed.repeat([(Fraction(1, count) if unit == "hour" else 1, unit)])
    parsed.per_period = 0 if unit == "hour" else count


RULES.add(r"once(?= every )")
RULES.refuse(r"^(twice|thrice|\d+ times)(?= every )", Vague, "name each of the times")

# Intervals.
RULES.add(
    r"every (single )?((?P<number>other|\d+th) )?<unit>(?<!workday)(?<!days)"
    r"(?! (of (?!the week)|hour ))( of the week)?",
    every_unit,
)
RULES.add(r"every <every>(?! of )|at <every> intervals")
RULES.add(rf"({_EVERY_OTHER}|every <number>)(?= ({WEEKDAY}|weekend)s? )", every_unit, unit="week", number=2)


@RULES.on(rf"({_EVERY_OTHER}|every (?P<number>\d+(th)?))(?= (morning|afternoon|evening|night)s? (?!of ))")
def _every_few_nights(parsed: ParsedPhrase, number: int = 2) -> None:
    every_unit(parsed, "day", number)
    parsed.begins_with_the_next = True


RULES.add(r"every (?P<number>[2-9]th)(?= weekend (?!of |in ))", every_unit, unit="week")
RULES.add(r"(on )?alternat(e|ing) (?P<unit>day|week|month)", every_unit, number=2)
RULES.add(f"(?P<every>{'|'.join(FREQUENCIES)})")
RULES.add("half hourly", every=[(30, "min")])
RULES.add("nightly", every=[(1, "day")], parts=["night"])
RULES.add("fortnightly", every=[(2, "week")])
RULES.add("quarterly", every=[(3, "month")])
RULES.add(r"every(?= \S)(?! other )", every=[])

# Ends, exceptions and starts.
RULES.add(
    r"(for |(ending|stop|stopping) after |a total of )?<count> times?( in total| only)?"
    r"|(just |only )?(?P<count>once|twice|thrice)"
)
RULES.add(
    (
        r"((for|over|during)( the)?|the(?= \w+ \d)) (next|coming)"
        r" (<lasting>|(?P<lasting>hour|day|week|fortnight|month|year))"
    ),
    only_if=is_series,
    lasts_from_now=True,
)
RULES.add(r"(for|over|ending after|ending in) <lasting>", only_if=is_series)


@RULES.on(r"(for |during )?the (rest|remainder) of (the |this )?(?P<unit>day|today|week|month|year)")
def _rest_of_a_period(parsed: ParsedPhrase, unit: str) -> None:
    fill(parsed, clause="end", through=True, offsets={unit.removeprefix("to"): 0})


RULES.add(rf"(for |during )?the (rest|remainder) of(?= {MONTH} )", clause="end")


@RULES.on(r"(, )?(and )?(then( repeat)?|repeat)(?= \S)", only_if=_follows_one_day)
def _first_ring(parsed: ParsedPhrase) -> None:
    """A day of the month, or a weekday before an interval of weeks, is left to say when in each period."""
    main = parsed.main
    if (
        main.offsets
        or main.dates
        or main.shift
        or (main.clocks and SHORT_INTERVAL.search(parsed.text))
        or (main.weekdays and not (main.monthdays or main.positions) and re.search(_NOT_WEEKLY, parsed.text))
    ):
        parsed.start_from_main(rings=True)


@RULES.on(r"onwards|forwards?|on(?= $| , | every | daily )", only_if=_follows_one_day)
def _onwards(parsed: ParsedPhrase) -> bool:
    if dated := parsed.main.is_dated():
        parsed.start_from_main()
    return dated


@RULES.on(r"on(?= (the|\d+th) )", only_if=lambda parsed: parsed.current in (parsed.start, parsed.end))
def _back_to_the_series(parsed: ParsedPhrase) -> bool:
    """A start or an end is one day, so a second one belongs to the series."""
    bound = parsed.current
    if whole := bool(
        bound.dates or bound.months or "day" in bound.offsets or (bound.weekdays and "month" in parsed.text)
    ):
        parsed.current = parsed.main
    return whole


RULES.add(r"after that|thereafter|after(?= $)", only_if=lambda parsed: parsed.rings_at_start)
RULES.add(
    r"(except|but not|not(?! later )|other than|apart from|but|without)( for| on| during| from| between)?",
    clause="skip",
)
RULES.add(
    rf"(to|through|-)(?= {_A_DATE})",
    only_if=lambda parsed: parsed.in_exception and len(parsed.current.dates) == 1,
    date_range=True,
)
RULES.add(
    r"(, )?and(?! also )( on)?",
    only_if=lambda parsed: _lists_exceptions(parsed) and "between" in parsed.text,
    date_range=True,
)
RULES.add(
    r"(, )?(and|or|nor)(?! also )( on)?|,(?! (starting|until|from|every|except|for|at|\d+ (times?|:|[ap]m)) )",
    only_if=_lists_exceptions,
    clause="skip",
)
RULES.add(
    r"(all |any |federal |(?P<country>[a-z]{3,}) )?holidays in (the )?<country>",
    only_if=lambda parsed: parsed.in_exception,
)
RULES.add(
    r"(the |all )?(?P<country>[a-z]+( [a-z]+){0,2}?) holidays(?! in )", only_if=lambda parsed: parsed.in_exception
)
RULES.refuse(
    "holidays", Vague, 'name the country, as in "except US holidays"', only_if=lambda parsed: parsed.in_exception
)
RULES.add(r"(starting|start|effective)(?! of )( from| on)?|as of|as from", clause="start")
RULES.add(
    r"(until and including|up to and including|up until|up to|until|ending( on)?|(?P<through>through))(?= \S)",
    clause="end",
)

# These words mean something else wherever another rule can use them.
LATE_RULES = PhraseRules()
# A time to do something by, or from, is the time at which to be reminded of it.
LATE_RULES.add(
    r"(before|(no|not|by no) later than) (?P<clocks>\d\d?)(?= $| (?!\d|[:./-]|[ap]m |oclock |h ))",
    only_if=lambda parsed: not (parsed.current.clocks or SHORT_INTERVAL.search(parsed.text)),
)
LATE_RULES.add(
    r"(before|prior to|at the latest( by| at)?|(no|not|by no) later than|after)"
    r"(?= (\S+ ){0,5}(\d+ (:|[ap]m|oclock|h)|noon|midnight) |"
    r" (at )?\d\d? (?!\d))",
    only_if=lambda parsed: not (parsed.current.clocks or SHORT_INTERVAL.search(parsed.text)),
)
LATE_RULES.add("at the latest", only_if=_has_clock)
LATE_RULES.add(r"(, )?(and )?then(?= every | \w+ly )", only_if=lambda parsed: parsed.start)
LATE_RULES.add(r"(from|between)(?= \S)", clause="start")
LATE_RULES.add(
    r"(to|-)(?= \S)",
    only_if=lambda parsed: parsed.current is parsed.start and "between" not in parsed.text,
    clause="end",
    through=True,
)
LATE_RULES.add(
    r"and(?= \S)",
    only_if=lambda parsed: parsed.current is parsed.start and "between" in parsed.text,
    clause="end",
    through=True,
)
LATE_RULES.add("ish|or so|or thereabouts", only_if=lambda parsed: parsed.current.clocks or parsed.current.shift)

# A place may be a word of a sentence's text, so it is a zone only after a clock time or before `time`.
_PLACES = [rf"(in )?(?P<zone>[a-zA-Z]+( [a-zA-Z]+){{{more}}})" for more in (2, 1, 0)]
LATE_RULES.add(r"(?P<zone>utc [+-] \d+( : \d\d){0,2})")
LATE_RULES.add(r"(?P<zone>gmt [+-] \d+( : \d\d){0,2}|\+ \d\d(\d\d| : \d\d)|- 0\d[03]0)", only_if=_has_clock)
for _place in _PLACES:
    LATE_RULES.add(rf"{_place} (standard |daylight |summer )?time( ?zone)?")
LATE_RULES.add(r"(in )?(?P<zone>[a-zA-Z]+/\S+|utc)")
LATE_RULES.add(r"(in )?(?P<zone>[a-z]{1,3}[tc]|z|[A-Z]{2,3}T)", only_if=_has_clock)
for _place in _PLACES:
    LATE_RULES.add(_place, only_if=_has_clock, loose=True)

# Words that add nothing.
LATE_RULES.add(
    rf"(on|by|for)(?= (the|next|this|coming|{WEEKDAY}s?|{MONTH}|week\w+|workdays|\d+(th)?) )"
    r"|on(?= (last|every) )|by(?= (today|tonight|tomorrow|end) )|later(?= (at|around) \d)"
    r"|(at|around)(?= (a|half|quarter|around|\d+) )|the(?= \w)"
)
LATE_RULES.add(r"(?<=.)(sharp|exactly|on the dot|(local|my) time|inclusive|only)")
LATE_RULES.add("onwards", only_if=lambda parsed: parsed.current is parsed.start or not is_series(parsed))
LATE_RULES.add(r"(on|by|for|at|of|and|around|exactly|repeat|,|;)(?= \S)|(?<=.)(/|-|:)(?= [a-z])", loose=True)
LATE_RULES.add(r"((?<=[a-z] )|(?<=\d{4} ))-(?= \d+ (: |[ap]m ))|(?<=.)please", loose=True)
_SOME_TIME = rf"(a (while|bit|moment)|(a few|few|several|some) {UNIT})"
LATE_RULES.refuse(rf"in {_SOME_TIME}|(this|next|coming) weekend", Vague, "give a day or a time")
LATE_RULES.refuse(rf"soon|later|now|{_SOME_TIME}", Vague, "give a day or a time", loose=True)
