"""Rules for days and dates."""

import re
from collections.abc import Sequence

from bellpull.when.errors import Vague
from bellpull.when.grammar import PhraseRules
from bellpull.when.languages.alphabetic.series import is_series
from bellpull.when.languages.alphabetic.terms import DAY, MONTH, UNIT, WEEKDAY, WEEKDAYS, YEAR
from bellpull.when.meanings import date, fill, nth_day, numeric_date
from bellpull.when.parsed import Clause, ParsedPhrase

_GAP = r"( [-/.,])? "
_NO_CLOCK = rf"(?! (: |\. \d\d (?!\d)|[ap]m |oclock |times |{UNIT} ))"
_YEAR_AFTER = rf"((( [-/.,]| of| in)? <year>|( ,)? ['/-] (?P<year>\d\d)|( ,)? (?P<year>2[5-9]|[3-9]\d)){_NO_CLOCK})?"
_DAY_GROUP = r"(?P<weekdays>weekday|workday|week(?P<parts>night)|weekend|weekendday)"


def _lacks_its_year(clause: Clause) -> bool:
    return bool(
        clause.months or clause.feast or clause.nth or clause.monthdays or any(not d.year for d in clause.dates)
    )


RULES = PhraseRules()
RULES.add(
    r"(on |at |in )?((?P<coming>next) |this (coming )?|<year> )?<feast>( day)?( (?P<eve>eve))?( ' (?P<year>\d\d))?"
)

# Dates.
RULES.add(
    r"(?P<year>\d{4}) [-/.\\_] (?P<months>\d\d?) [-/.\\_] (?P<monthdays>\d\d?)( t)?"
    r"|(?P<year>20\d\d)(?P<months>\d\d)(?P<monthdays>\d\d)|(?P<year>2\d{3}) (?P<months>\d\d?) (?P<monthdays>\d\d?)",
    date,
)
RULES.add(
    r"<numbers> [-/.\\] <numbers> [-/.\\] (?P<year>\d{4}|\d\d)(?! [ap]m )|<numbers> <numbers> <year>"
    r"|(<numbers> /|(?<=on )<numbers> \.|(?P<numbers>2[4-9]|3[01]) \.(?! 00 )) <numbers>(( ,)? <year>)?"
    r"|(?<!at )<numbers> \. (?P<numbers>0[1-9]|1[0-2])(?= at \d| \d\d? (:|[ap]m|oclock) )"
    rf"|<numbers> (- <numbers>(?! {MONTH} )|\. (?P<numbers>\d)){_NO_CLOCK}",
    numeric_date,
)
RULES.add(rf"<year>{_GAP}<months>{_GAP}<monthdays>{_NO_CLOCK}", date)
RULES.add(rf"<months>{_GAP}<year>{_GAP}<monthdays>(?! \d\d ){_NO_CLOCK}(?! (in the|at night) )", date)
RULES.add(rf"<monthdays>{_GAP}<year>{_GAP}<months>(?! {DAY} (?!: |[ap]m ))", date)
RULES.add(rf"<year>{_GAP}<monthdays>( of)?{_GAP}<months>", date)


@RULES.on(rf"(<months> )?<monthdays> (-|to|through) <monthdays>(( of)? <months>)?{_NO_CLOCK}")
def _range_in_a_month(parsed: ParsedPhrase, monthdays: list[int], months: Sequence[int] = ()) -> bool:
    if len(months) != 1 or parsed.current is parsed.main:
        return False
    date(parsed, list(months), monthdays[:1])
    fill(parsed, **{"date_range": True} if parsed.in_exception else {"clause": "end"})
    date(parsed, list(months), monthdays[1:])
    return True


RULES.add(
    r"(the )?(?P<monthdays>\d\d?th(( ,| and| , and) (the )?\d\d?th)*|\d\d?( and \d\d?)*)"
    rf"( day)?( of)?{_GAP}(next |this )?<months>(?! \d\d?th ){_YEAR_AFTER}",
    date,
)
RULES.add(
    rf"(next |this (coming )?)?<months>{_GAP}(the )?<monthdays>{_NO_CLOCK}"
    rf"(?P<monthdays>( , {DAY})* and (the )?{DAY}(?! (of )?{MONTH} ){_NO_CLOCK})?{_YEAR_AFTER}",
    date,
)
RULES.add(rf"(in |during |from )?(?P<months>{MONTH} (to|through|-) {MONTH})(?! \d)")
RULES.add(r"((in|during|of) (next |this )?|next |this )<months>")
RULES.add(r"<months>", only_if=lambda parsed: parsed.current is not parsed.main or parsed.main.months)
RULES.add(r"<months>", loose=True)
RULES.add(rf"(in|of) (the year )?<year>{_NO_CLOCK}")
RULES.add(rf"(the year )?<year>{_NO_CLOCK}", only_if=lambda parsed: _lacks_its_year(parsed.current))

# Days by their place. No month has a sixth Friday, so "the 13th Friday" is left to be read as a date.
RULES.add(
    r"(the )?(<places> ((?P<weekdays>weekday|workday|weekendday)|day)"
    r"|(?!([6-9]|\d\d+)th (?!(to )?last))<places> <weekdays>)s?",
    nth_day,
)


@RULES.on(r"(at )?(the )?(end of( the| this)? week|eow|end of (?P<offsets>next week))")
def _end_of_week(parsed: ParsedPhrase, **offsets: object) -> None:
    last = 6 if parsed.current is parsed.end else 4
    parsed.assume(f"The week is taken to end on {'Sunday' if last == 6 else 'Friday'}.")
    fill(parsed, weekdays=[last], **offsets)


RULES.add(
    r"(at )?(the )?(?P<monthdays>end|start|starting|last)"
    rf"(?= of (the |this |next |every (other |\d+ )?)?(month|quarter|year|{MONTH}|{YEAR}) )"
)
RULES.add(
    r"(at|on) (the|its) (?P<monthdays>end|start|starting)(?! of )|(?P<monthdays>end)(?<!^end)(?= $| at | , )",
    only_if=lambda parsed: parsed.current is parsed.main and parsed.period and parsed.period[0] in ("month", "year"),
)
RULES.add(r"(at )?((?P<within>month|quarter|year) end|eom)", monthdays=[-1], within="month")
RULES.add(r"(of|in) (the |a )?(?P<within>month|quarter|year)")
RULES.add(
    rf"(the|day) <monthdays>(?! [/.] \d){_NO_CLOCK}|(?P<monthdays>\d\d?)(th|(?= (of|(this|next) month) ))"
    rf"|on (?P<monthdays>\d\d?)(?! ([-/.]|{MONTH}) ){_NO_CLOCK}"
)

# Days that count from today.
RULES.add(r"later (?P<offsets>today)|(?P<offsets>today|tomorrow|yesterday)")
RULES.add(r"(the )?(next|following|coming)( day|(?= morning ))", offsets={"day": 1})
RULES.add(r"(in |during )?(the )?(?P<offsets>(this coming|this|next|coming|following|last|previous) (week|month|year))")


@RULES.on(
    rf"(?P<names>{WEEKDAY}( - {WEEKDAY}){{2,}}|{WEEKDAY}(( [,/+])?( and)? {WEEKDAY})+)(?! (to|through) )",
    only_if=lambda parsed: parsed.current is parsed.main and (not parsed.main.weekdays or parsed.main.offsets),
)
def _timetable(parsed: ParsedPhrase, names: str) -> bool:
    """A list of weekdays repeats, except two that are joined by "and" and written in full: those may be meant once."""
    weekdays = [WEEKDAYS.index(word) for word in names.split() if word in WEEKDAYS]
    if re.fullmatch(r"\w+ and \w+", names) and not re.search(r"\b\w{2,4}\.? ?(and|und|y|et|&) ", parsed.typed):
        return False
    if not is_series(parsed):
        parsed.assume("A list of weekdays is read as every week.")
    fill(parsed, recurs=True, weekdays=weekdays)
    return True


RULES.add(rf"(from )?(?P<weekdays>{WEEKDAY}s? (to|through|-) {WEEKDAY}s?)", recurs=True)


@RULES.on(
    r"((this |the )?(?P<before>coming|next|following) |(?P<before>this) )?<weekdays>"
    r"( (?P<after>week|after next|next(?= $| at ))(?! from | after next ))?((?= (the )?(?P<numbered>\d\d?th) ))?"
)
def _weekday(parsed: ParsedPhrase, weekdays: list[int], before: str = "", after: str = "", numbered: str = "") -> None:
    fill(parsed, weekdays=weekdays, both_days=parsed.both_days or ("and" if numbered else ""))
    if after == "week":
        fill(parsed, coming=2)
    elif after == "after next":
        fill(parsed, offsets={"week": 2})
    elif "next" in (before, after) or before == "following":
        if not re.search(rf"{WEEKDAYS[weekdays[0]]} (, )?(the \d|\d+th|(\d+ )?{MONTH})", parsed.text):
            parsed.assume("Next with a weekday is read as that day of next week.")
            fill(parsed, offsets={"week": 1})
    elif before == "coming" or (before and parsed.in_exception):
        fill(parsed, coming=1)


RULES.add(rf"(<weekdays>|{_DAY_GROUP})s", recurs=True)
RULES.add(_DAY_GROUP, only_if=lambda parsed: parsed.in_exception or is_series(parsed), recurs=True)
RULES.refuse(
    rf"(on|at|over|during) (the |a )?{_DAY_GROUP}", Vague, "name the day", only_if=lambda parsed: not is_series(parsed)
)
RULES.refuse(_DAY_GROUP, Vague, "name the day", loose=True)
