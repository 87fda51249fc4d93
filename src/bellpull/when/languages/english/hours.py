"""Times of day in English."""

import re

from bellpull.when.errors import (
    Ambiguous,
    Vague,
)
from bellpull.when.grammar import Language
from bellpull.when.languages.english.calendar import MONTH
from bellpull.when.languages.english.lengths import UNIT, WEEKDAY
from bellpull.when.slots import ParsedPhrase, Part, TimeOfDay

_NAMED = r"(?:12 (?:: 00 )?(?:oclock )?)?(?:noon|midnight)"
_DIGITS = rf"\d\d? [:.h] \d\d(?: [:.] \d\d)?|\d\d? [0-5]\d(?! (?:{MONTH}|{UNIT}|times|:) )|\d{{3,4}}|\d\d?"
_MARK = r"(?: oclock| h| hour)?(?: [ap]m)?(?: oclock)?(?: (?:the )?next day)?"
_CLOCK = rf"(?:{_NAMED}|(?:{_DIGITS}){_MARK})"
_NOT_A_CLOCK = rf"(?! (?:{UNIT}|times|[:/.]) )"
_STEP = re.compile(r"hourly|(?:every|times|twice) (?:\S+ ){0,5}(?:sec|min|hour|h) ")
_PARTS: dict[str, Part] = {
    "morning": "morning",
    "forenoon": "forenoon",
    "am": "morning",
    "afternoon": "afternoon",
    "pm": "afternoon",
    "evening": "evening",
    "eve": "evening",
    "night": "night",
    "midnight": "night",
    "noon": "noon",
    "lunch": "noon",
    "lunchtime": "noon",
    "breakfast": "morning",
    "dinner": "evening",
}


def clock_of(text: str) -> TimeOfDay:
    if "noon" in text or "midnight" in text:
        return TimeOfDay(12, half="pm") if "noon" in text else TimeOfDay(0, half="midnight")
    numbers, words = re.findall(r"\d+", text), text.split()
    compact = len(numbers[0]) > 2
    if compact:
        numbers = [numbers[0][:-2], numbers[0][-2:]]
    exact = numbers[0][0] == "0" or "h" in words or "hour" in words or (compact and len(numbers[0]) == 2)
    half = "am" if "am" in words else "pm" if "pm" in words else "24" if exact else ""
    hour, minute, second = [*map(int, numbers), 0, 0][:3]
    return TimeOfDay(hour, minute, second, half, next_day="day" in words)


def add_range_rules(english: Language) -> None:
    """The rules that must see "10 to 5" and "10 minutes after 5" before the lengths of time and the dates do."""
    rule = english.rule
    end = rf"({_CLOCK})(?! (?:{MONTH}|{UNIT}|[:/.-]) )"
    part = r"(?: (?:in the|at) (morning|afternoon|evening|night))?"

    @rule(rf"(from |between )?({_CLOCK}){part} (to|until|through|-|~|and) {end}{part}")
    def window(reading: ParsedPhrase, lead: str | None, *groups: str) -> bool:
        first, first_part, word, last, last_part = groups
        if (word == "and") != (lead == "between ") or not (lead or _STEP.search(reading.text)):
            return False
        if not lead and reading.here is not reading.main and not reading.here.is_dated():
            return False
        reading.here.clocks += [clock_of(first), clock_of(last)]
        reading.here.parts += [_PARTS[each] for each in (first_part, last_part) if each]
        reading.here.window = True
        return True

    @rule(
        r"(?:at |around |by )?((?:[01]\d|2[0-3]) ?[0-5]\d) (?:hour|h)"
        rf"(?! (?:from|after|before|later|hence|ago|ahead|out|and|in the future|\d+ {UNIT}) )"
    )
    def military(reading: ParsedPhrase, digits: str) -> None:
        reading.here.clocks.append(TimeOfDay(int(digits[:2]), int(digits[-2:]), half="24"))

    english.refuse(r"^\d\d? \d(?= $)", Ambiguous, "say which number is the hour")

    @rule(r"(?:during |in )?(?:business|working|work|office) hour")
    def office_hours(reading: ParsedPhrase) -> None:
        reading.assume("Working hours are taken as 09:00 to 17:00, Monday to Friday.")
        reading.main.clocks += [TimeOfDay(9, half="24"), TimeOfDay(17)]
        reading.main.window = True
        reading.main.weekdays = reading.main.weekdays or [0, 1, 2, 3, 4]

    @rule(
        r"(?:at )?(?:(?:a )?(half|quarter)|(\d\d?)( min)?) (past|after|to|until|before|of) "
        rf"({_NAMED}|\d\d?(?: oclock)?(?: [ap]m)?)(?! (?:{UNIT}|[:/.]) )"
    )
    def past_or_to(reading: ParsedPhrase, share: str, number: str, unit: str, word: str, hour: str) -> bool:
        minutes = {"half": 30, "quarter": 15}.get(share) or int(number)
        clock = clock_of(hour)
        if word in ("past", "after"):
            reading.here.clocks.append(clock._replace(minute=minutes))
        elif share == "quarter" or unit or (minutes in (5, 10, 20, 25) and clock.hour <= 12):
            reading.here.clocks.append(clock._replace(early=minutes))
        else:
            return False
        return True

    @rule(
        r"(?:on|at) the (?:top of the )?(half )?hour|at (?:: |minute |min )(\d\d?)"
        r"|(?:at )?(?:(?:a )?(half|quarter)|(\d\d?)(?: min)?) "
        r"(past|after|to)(?: the hour|(?= $| every | from | on | ,))"
    )
    def within_the_hour(reading: ParsedPhrase, half: str, mark: str, share: str, number: str, word: str) -> bool:
        minute = {"half": 30, "quarter": 15}.get(share) or int(mark or number or (30 if half else 0))
        if minute > 59 or reading.minute is not None or not _STEP.search(reading.text):
            return False
        reading.minute = -minute % 60 if word == "to" else minute
        return True


def add_rules(english: Language) -> None:
    rule = english.rule

    @rule(r"(?:at )?half (\d\d?(?: [ap]m)?)")
    def half_past(reading: ParsedPhrase, hour: str) -> None:
        reading.assume("Half and an hour is read as half past that hour.")
        reading.here.clocks.append(clock_of(hour)._replace(minute=30))

    @rule(r"(?:at |by )?(?:the )?(?:end of(?: the)? (?:(?:work)?day|business)|close of business|eod|cob)")
    def end_of_day(reading: ParsedPhrase) -> None:
        reading.assume("The end of the day is taken as 17:00.")
        reading.here.clocks.append(TimeOfDay(17))

    @rule(rf"(?:at )?(?:the )?end of(?= (?:this |next )?(?:today|tomorrow|{WEEKDAY}) )")
    def last_minute(reading: ParsedPhrase) -> None:
        reading.assume("The end of a named day is taken as 23:59.")
        reading.here.clocks.append(TimeOfDay(23, 59))

    @rule(r"(?:at )?(?:this|(?:the )?same) time|(?:right )?now")
    def same_time(reading: ParsedPhrase) -> bool:
        reading.here.same_time = True
        return bool(reading.here is reading.start or reading.text.count(" ") > 2)

    @rule(r"(?:later )?(?:tonight|this (morning|afternoon|evening|night|noon|eve|[ap]m))")
    def part_of_today(reading: ParsedPhrase, part: str | None) -> None:
        reading.here.set_offset("day", 0)
        reading.here.parts.append(_PARTS[part or "night"])

    @rule(r"(?:at |around )?(breakfast|dinner)")
    def meal(reading: ParsedPhrase, word: str) -> None:
        """People eat at all hours, so a meal only tells the morning from the evening."""
        reading.here.parts.append(_PARTS[word])
        reading.meal = True
        if not (reading.here.clocks or re.search(rf"{word} (?:\d+ (?::|[ap]m)|(?:.+ )?at \d)", reading.text)):
            raise Vague("give the hour")

    @rule(r"(lunch)", loose=True)
    @rule(r"(?:at |in the )?(noon|midnight|(?<=at )lunch|lunchtime)")
    def part_beside_a_clock(reading: ParsedPhrase, word: str) -> bool:
        joined = re.search(rf"(?:and|,) (?:at )?{word}|{word} (?:and|, \d)", reading.text)
        beside = reading.here.clocks or re.search(rf"{word} (?:at )?\d\d? (?:: |oclock |[ap]m |$)", reading.text)
        if word in ("noon", "midnight") and (joined or not beside):
            return False
        if word.startswith("lunch") and not beside:
            reading.assume("Lunchtime is taken as 12:00.")
        reading.here.parts.append(_PARTS[word])
        return True

    @rule(r"(?:(?:in|on|during) the |at |the |in )?(?:early |late )?(morning|forenoon|afternoon|evening|eve|night)(s)?")
    def part(reading: ParsedPhrase, word: str, plural: str | None) -> None:
        reading.repeats |= bool(plural)
        reading.here.parts.append(_PARTS[word])

    @rule(r"(?:in the )?([ap]m)", loose=True)
    def half_of_the_day(reading: ParsedPhrase, word: str) -> bool:
        if reading.here.clocks or reading.here.names_a_day() or re.match(r"[ap]m \d", reading.text):
            reading.here.parts.append(_PARTS[word])
            return True
        return False

    @rule(r"(?:at )?(\d\d?) (?:oclock ([0-5]\d)(?= $| [ap]m )|and a half(?= [ap]m | oclock ))(?: oclock)?( [ap]m)?")
    def hour_then_minutes(reading: ParsedPhrase, hour: str, minutes: str | None, half: str | None) -> None:
        reading.here.clocks.append(clock_of(f"{hour} : {minutes or 30}{half or ''}"))

    suffixed = rf"(?:{_DIGITS})(?= (?:[ap]m|oclock|h|ish) )|\d{{4}}(?= hour )"
    marked = rf"{_NAMED}|(?:\d\d? [:.h] \d\d(?: [:.] \d\d)?|{suffixed}){_MARK}"

    @rule(rf"(?:at|around|by) (?:around |exactly )?({_CLOCK}){_NOT_A_CLOCK}|({marked})(?! [:/] )")
    def clock(reading: ParsedPhrase, led: str | None, alone: str | None) -> None:
        reading.here.clocks.append(clock_of(led or alone or ""))

    @rule(rf"({_DIGITS}){_NOT_A_CLOCK}", loose=True)
    def bare_number(reading: ParsedPhrase, digits: str) -> bool:
        """An hour, unless the phrase has one elsewhere: then it is the day of the month."""
        here = reading.here
        listed = re.search(rf"(?:and|,) {digits} |\b{digits} (?:and|,) (?:at )?\d", reading.text) and reading.repeats
        part = "night|breakfast|dinner" + "|noon|midnight|lunch" * (digits == "12")
        timed = here.clocks or re.search(
            rf"\b{digits} (?:, )?(?:(?:at|around) (?!{part})|\d+ (?:: |[ap]m ))", reading.text
        )
        if len(digits) <= 2 and not ((listed and not here.monthdays) or here.dates or "day" in here.offsets):
            beside_weekday = here.weekdays or re.match(rf"{digits} (?:, )?{WEEKDAY} ", reading.text)
            if timed or (beside_weekday and int(digits) > 12 and not (here.parts or reading.repeats)):
                reading.assume(f"{digits} is read as the day of the month.")
                here.monthdays.append(int(digits))
                return True
        if digits.isdigit() and 1970 < int(digits) < 2100 and not here.names_a_day():
            return False
        here.clocks.append(clock_of(digits))
        return True
