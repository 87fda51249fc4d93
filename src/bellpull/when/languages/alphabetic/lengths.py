"""Rules for lengths of time: "in an hour and a half", "3 days before", "a week on Friday"."""

from bellpull.when.errors import Ambiguous
from bellpull.when.grammar import PhraseRules
from bellpull.when.languages.alphabetic.terms import WEEKDAY
from bellpull.when.meanings import next_workday, shift
from bellpull.when.parsed import ParsedPhrase

_IN = r"(in|after|within|now \+|\+) ((around|exactly|another|just|the next) )?"
_LATER = (
    r"(from|after) ((right )?now( on)?|this (moment|time)(?= $))"
    r"|later(?! than )|hence|out|afterwards?|ahead(?! of )|in(to)? the future"
)

RULES = PhraseRules()
RULES.add(r"(in )?(?P<coming>0*[1-9]\d{0,2}|a) <weekdays>s? from (now|today)|in (?P<coming>0*[1-9]\d{0,2}) <weekdays>s")
RULES.add(r"(the )?day (after tomorrow|after( the)? next(?= $| at ))|overmorrow", offsets={"day": 2})
RULES.add(r"(the )?day before yesterday", offsets={"day": -2})
RULES.add(rf"(of |in )?(the )?(?P<offsets>(week|month|year) after next)(?! {WEEKDAY} )")


@RULES.on(rf"the (1th )?<weekdays> (?P<sign>after|following|before)(?! next (?!{WEEKDAY} ))")
def _weekday_beside_a_day(parsed: ParsedPhrase, weekdays: list[int], sign: int) -> None:
    shift(parsed, [(1, "day")], sign, from_day=True, seek=(weekdays[0], sign))


RULES.add(rf"(on )?the eve of(?! (the )?\d| {WEEKDAY} )", eve=True)
RULES.add(r"<length> (early|earlier|beforehand|in advance|ahead of time|prior(?! to ))", shift, sign=-1, from_day=True)
RULES.add(r"(on )?(the )?(next|following) workday", next_workday)
RULES.add(rf"({_IN})?<length> ({_LATER}|(?P<sign>ago))|{_IN}<length>(?! (from|after|before) )( time| or so)?", shift)
RULES.add(
    rf"({_IN})?(<length>|(the )?(?P<length>day|week|(?P<parts>night))) "
    rf"(<sign>|((?<=week )|(?<=fortnight ))(on(?= {WEEKDAY} )|(?P<offsets>today|tomorrow)))",
    shift,
    from_day=True,
)


@RULES.on(r"in (?P<number>\d{1,3})(?= $)", loose=True)
def _bare_minutes(parsed: ParsedPhrase, number: int) -> None:
    parsed.assume(f"{number} is read as minutes.")
    shift(parsed, [(number, "min")])


RULES.add(r"^(?![\d ]*h \d+ $|0\d h )<length>(?= $)", shift, loose=True)
RULES.refuse(r"^[1-4] h \d\d(?= $)", Ambiguous, 'begin it with "in" or "at"')
