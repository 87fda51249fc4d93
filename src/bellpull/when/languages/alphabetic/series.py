"""Rules that make a phrase a series, bound it or name its zone, and the small words between its parts."""

from fractions import Fraction

from bellpull.when.errors import Vague
from bellpull.when.grammar import PhraseRules
from bellpull.when.languages.alphabetic.terms import DAY, FREQUENCIES, MONTH, UNIT, WEEKDAY
from bellpull.when.meanings import every_unit
from bellpull.when.parsed import ParsedPhrase

_EVERY_OTHER = r"(every other|(on |every )?alternat(e|ing))"
_A_DATE = rf"((the )?{DAY} (of )?{MONTH}|{MONTH} \d+(th)?|\d+ [-/.] \d+ [-/.] \d+|\d+ / \d+) "


def is_series(parsed: ParsedPhrase) -> bool:
    return parsed.repeats or "every" in parsed.text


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


# Intervals.
RULES.add(
    r"(once )?every (single )?((?P<number>other|\d+th) )?<unit>(?<!workday)(?<!days)"
    r"(?! (of (?!the week)|hour ))( of the week)?",
    every_unit,
)
RULES.add(r"(once )?every <every>(?! of )|at <every> intervals")
RULES.add(rf"{_EVERY_OTHER}(?= ({WEEKDAY}|weekend)s? )", every=[(2, "week")])
RULES.add(rf"{_EVERY_OTHER}(?= (morning|afternoon|evening|night)s? )", every=[(2, "day")])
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
    r"((for|over)( the)?( next| coming)?|ending after|ending in) "
    r"(<lasting>|(?<=next )(?P<lasting>hour|day|week|month|year))",
    only_if=is_series,
)
RULES.add(r"(except|but not|not|other than|apart from|but|without)( for| on| during| from| between)?", clause="skip")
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
_PLACES = [rf"(in )?(?P<zone>[a-z]+( [a-z]+){{{more}}})" for more in (2, 1, 0)]
LATE_RULES.add(r"(?P<zone>utc [+-] \d+( : \d\d){0,2})")
LATE_RULES.add(r"(?P<zone>gmt [+-] \d+( : \d\d){0,2}|\+ \d\d(\d\d| : \d\d)|- 0\d[03]0)", only_if=_has_clock)
for _place in _PLACES:
    LATE_RULES.add(rf"{_place} (standard |daylight |summer )?time( ?zone)?")
LATE_RULES.add(r"(in )?(?P<zone>[a-z]+/\S+|utc)")
LATE_RULES.add(r"(in )?(?P<zone>[a-z]{1,3}[tc]|z)", only_if=_has_clock)
for _place in _PLACES:
    LATE_RULES.add(_place, only_if=_has_clock, loose=True)

# Words that add nothing.
LATE_RULES.add(
    rf"(on|by|for)(?= (the|next|this|{WEEKDAY}s?|{MONTH}|week\w+|\d+(th)?) )"
    r"|(at|around)(?= (a|half|quarter|around|\d+) )|the(?= \w)"
)
LATE_RULES.add(r"(?<=.)(sharp|exactly|on the dot|(local|my) time|onwards?|inclusive|only)")
LATE_RULES.add(r"(on|by|for|at|of|and|around|exactly|repeat(ing)?|,|;)(?= \S)|(?<=.)(/|-|:)(?= [a-z])", loose=True)
LATE_RULES.add(r"((?<=[a-z] )|(?<=\d{4} ))-(?= \d+ (: |[ap]m ))|(?<=.)please", loose=True)
LATE_RULES.refuse(
    rf"soon|later|(in )?a (while|bit|moment)|(in )?(a few|few|several|some) {UNIT}|(this|next) weekend|now",
    Vague,
    "give a day or a time",
)
