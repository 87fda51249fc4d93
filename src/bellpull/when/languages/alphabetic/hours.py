"""Rules for times of day."""

import re

from bellpull.when.errors import Ambiguous, Vague
from bellpull.when.grammar import PhraseRules
from bellpull.when.languages.alphabetic.series import SHORT_INTERVAL
from bellpull.when.languages.alphabetic.terms import CLOCK_DIGITS, CLOCK_ENDING, MONTH, NOON_OR_MIDNIGHT, UNIT, WEEKDAY
from bellpull.when.meanings import fill
from bellpull.when.parsed import ParsedPhrase, PartOfDay, TimeOfDay

_CLOCK_ENDS = rf"(?! ({UNIT}|times|[:/.]) )"
_PART = r"( (in the|at) <parts>)?"
_SHARE = r"(a )?(half|quarter)"

# These must see "10 to 5" and "10 minutes after 5" before the rules for lengths and dates do.
EARLY_RULES = PhraseRules()


@EARLY_RULES.on(
    rf"((?P<opening>from|between) )?<clocks>{_PART} (?P<link>to|until|through|-|~|and) "
    rf"<clocks>(?! ({MONTH}|{UNIT}|[:/.-]) ){_PART}"
)
def _window(parsed: ParsedPhrase, link: str, opening: str = "", **times: object) -> bool:
    expected = SHORT_INTERVAL.search(parsed.text) and (parsed.current is parsed.main or parsed.current.is_dated())
    if (link == "and") != (opening == "between") or not (opening or expected):
        return False
    fill(parsed, window=True, **times)
    return True


EARLY_RULES.add(
    r"(at |around |by )?(?P<clocks>([01]\d|2[0-3]) ?[0-5]\d (hour|h))"
    rf"(?! (from|after|before|later|hence|ago|ahead|out|and|in the future|\d+ {UNIT}) )"
)
EARLY_RULES.refuse(r"^\d\d? \d(?= $)", Ambiguous, "say which number is the hour")


@EARLY_RULES.on(
    rf"(at )?(?P<minute>(?P<amount>{_SHARE}|\d\d?( min)?)) (?P<link>past|after|to|until|before|of) "
    rf"(?P<clocks>{NOON_OR_MIDNIGHT}|\d\d?( oclock)?( [ap]m)?)(?! ({UNIT}|[:/.]) )"
)
def _past_or_to(parsed: ParsedPhrase, minute: int, amount: str, link: str, clocks: list[TimeOfDay]) -> bool:
    if link in ("past", "after"):
        fill(parsed, clocks=[clocks[0]._replace(minute=minute)])
    elif amount.endswith(("quarter", "min")) or (minute in (5, 10, 20, 25) and clocks[0].hour <= 12):
        fill(parsed, clocks=[clocks[0]._replace(early=minute)])
    else:
        return False
    return True


EARLY_RULES.add(
    r"(on|at) the (top of the )?((?P<minute>half) )?hour|at (: |minute |min )<minute>"
    rf"|(at )?(?P<minute>({_SHARE}|[0-5]?\d( min)?) (past|after|to))( the hour|(?= $| every | from | on | ,))",
    only_if=lambda parsed: parsed.minute is None and SHORT_INTERVAL.search(parsed.text),
    minute=0,
)

RULES = PhraseRules()
RULES.add(
    r"(at |by )?(the )?(end of( the)? ((work)?day|business)|close of business|eod|cob)",
    clocks=[TimeOfDay(17)],
    assumed="The end of the day is taken as 17:00.",
)
RULES.add(
    rf"(at )?(the )?end of(?= (this |next )?(today|tomorrow|{WEEKDAY}) )",
    clocks=[TimeOfDay(23, 59)],
    assumed="The end of a named day is taken as 23:59.",
)
RULES.add(
    r"(at )?(this|(the )?same) time|(right )?now",
    only_if=lambda parsed: parsed.current is parsed.start or parsed.text.count(" ") > 2,
    same_time=True,
)
RULES.add(r"(later )?(to(?P<parts>night)|this (<parts>|(?P<parts>noon|forenoon|eve|[ap]m)))", offsets={"day": 0})


@RULES.on(r"(at |around )?(?P<parts>(?P<word>breakfast|dinner))")
def _meal(parsed: ParsedPhrase, parts: list[PartOfDay], word: str) -> None:
    """People eat at all hours, so a meal only tells the morning from the evening."""
    fill(parsed, parts=parts, meal=True)
    if not (parsed.current.clocks or re.search(rf"{word} (\d+ (:|[ap]m)|(.+ )?at \d)", parsed.text)):
        raise Vague("give the hour")


@RULES.on(r"(?P<parts>(?P<word>lunch))", loose=True)
@RULES.on(r"(at |in the |around |by )?(?P<parts>(?P<word>noon|midnight|lunchtime))")
@RULES.on(r"(at|around|during|over|by) (my |the )?(?P<parts>(?P<word>lunch))( break| hour)?")
def _part_beside_a_clock(parsed: ParsedPhrase, parts: list[PartOfDay], word: str) -> bool:
    listed = re.search(rf"(and|,) (at )?{word}|{word} (and|, \d)", parsed.text)
    beside = parsed.current.clocks or re.search(rf"{word} (at )?\d\d? (: |oclock |[ap]m |min to |$)", parsed.text)
    if word in ("noon", "midnight") and (listed or not beside):
        return False
    if word.startswith("lunch") and not beside:
        parsed.assume("Lunchtime is taken as 12:00.")
    fill(parsed, parts=parts)
    return True


RULES.add(
    r"((in|on|during) the |at |the |in )?(early |late )?(<parts>|(?P<parts>forenoon|eve|smallhours))(?P<repeats>s)?"
)
RULES.add(
    r"(in the )?(?P<parts>[ap]m)",
    only_if=lambda parsed: parsed.current.clocks or parsed.current.names_a_day() or re.match(r"[ap]m \d", parsed.text),
    loose=True,
)
RULES.add(r"(at )?(?P<clocks>\d\d? (oclock [0-5]\d(?= $| [ap]m )|and a half(?= [ap]m | oclock ))( oclock)?( [ap]m)?)")
RULES.add(
    rf"(at|around|by) (around |exactly )?<clocks>{_CLOCK_ENDS}|(?P<clocks>{NOON_OR_MIDNIGHT}"
    rf"|(\d\d? [:.h] \d\d( [:.] \d\d)?|{CLOCK_DIGITS}(?= ([ap]m|oclock|h|ish) )|\d{{4}}(?= hour )){CLOCK_ENDING})"
    r"(?! [:/] )"
)


@RULES.on(rf"(?P<clocks>(?P<digits>{CLOCK_DIGITS})){_CLOCK_ENDS}", loose=True)
def _bare_number(parsed: ParsedPhrase, clocks: list[TimeOfDay], digits: str) -> bool:
    """An hour, unless the phrase has one elsewhere: then it is the day of the month."""
    clause, text = parsed.current, parsed.text
    listed = re.search(rf"(and|,) {digits} |\b{digits} (and|,) (at )?\d", text) and parsed.repeats
    part = "night|breakfast|dinner" + "|noon|midnight|lunch" * (digits == "12")
    timed = clause.clocks or re.search(rf"\b{digits} (, )?((at|around) (?!{part})|\d+ (: |[ap]m ))", text)
    if len(digits) <= 2 and not ((listed and not clause.monthdays) or clause.dates or "day" in clause.offsets):
        beside_weekday = clause.weekdays or re.match(rf"{digits} (, )?{WEEKDAY} ", text)
        if timed or (beside_weekday and int(digits) > 12 and not (clause.parts or parsed.repeats)):
            parsed.assume(f"{digits} is read as the day of the month.")
            fill(parsed, monthdays=[int(digits)])
            return True
    if digits.isdigit() and 1970 < int(digits) < 2100 and not clause.names_a_day():
        return False
    fill(parsed, clocks=clocks)
    return True
