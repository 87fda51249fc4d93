"""Resolves the clock times that a clause names to seconds after midnight."""

import re

from bellpull.when.errors import Ambiguous, Impossible, Vague
from bellpull.when.parsed import Clause, ParsedPhrase, PartOfDay, TimeOfDay
from bellpull.when.series import DAY
from bellpull.when.wording import show_clock

NO_TIME_OF_DAY = "No time of day was given, so it is 09:00."
_HALF_DAY = DAY // 2
_USUAL_HOUR = {"morning": 9, "forenoon": 9, "noon": 12, "afternoon": 15, "evening": 18, "night": 20}
# The hours that each part of the day may hold. Those from 24 belong to the next date.
_HOURS = {
    "small hours": range(8),
    "morning": range(12),
    "forenoon": range(1, 13),
    "noon": range(10, 16),
    "afternoon": range(12, 24),
    "evening": range(16, 28),
    "night": range(17, 30),
}


def lacks_am_pm(clock: TimeOfDay) -> bool:
    """Whether it could be morning or evening."""
    return not clock.half and not clock.next_day and 1 <= clock.hour <= 12


def times_of(clause: Clause, parsed: ParsedPhrase) -> list[int]:
    """Each time of day as it is read with a day or in a series, in the order given."""
    if not clause.clocks:
        return [_usual_time(part, parsed) for part in clause.parts] or [_usual_time(None, parsed)]
    clocks = clause.clocks
    if not clause.parts and any(clock.hour > 12 and clock.half in ("", "24") for clock in clocks):
        clocks = [clock._replace(half=clock.half or "24") for clock in clocks]  # "At 6 and 18" is on the 24-hour clock.
    pairs = list(zip(clocks, _parts_for(clocks, clause.parts), strict=True))
    times = [seconds_of(clock, part) for clock, part in pairs]
    unsure = [lacks_am_pm(clock) and not part for clock, part in pairs]
    doubtful = [
        guessed and parsed.early_hours_are_doubtful and clock.hour in (5, 6)
        for clock, guessed in zip(clocks, unsure, strict=True)
    ]
    # Whoever writes "6h30" would write the evening as "18h30". In words, or after another time, it may be either.
    if doubtful[0] and re.search(rf"(?<![\d:h]){clocks[0].hour} ?(?:h(?![a-z])|:)", parsed.typed):
        times[0], doubtful[0] = times[0] - _HALF_DAY, False
    if clause.window:
        if len(times) != 2:
            raise Ambiguous("it gives a range of times and other times as well")
        if unsure[0] and not unsure[1] and times[0] - _HALF_DAY < times[1] <= times[0] and times[0] >= _HALF_DAY:
            times[0] -= _HALF_DAY
        stride = _HALF_DAY if unsure[1] else DAY
        times[1] = times[0] + ((times[1] - times[0]) % stride or stride)
        doubtful[1] = False
    for clock, seconds, guessed, is_doubtful in zip(clocks, times, unsure, doubtful, strict=True):
        if is_doubtful:
            raise Ambiguous(f"write the hour as {clock.hour:02} or {clock.hour + 12}")
        if guessed:
            said = "the time" if clock.early else clock.hour
            parsed.assume(f"With no am or pm, {said} is read as {show_clock(seconds)}.")
    return times


def seconds_of(clock: TimeOfDay, part: PartOfDay | None = None) -> int:
    hour = clock.hour
    overflows = hour > 24 or clock.minute > 59 or clock.second > 59 or clock.early > 59
    if overflows or (clock.half == "am" and hour > 12) or (clock.half == "pm" and hour in (0, 24)):
        raise Impossible(f"no clock shows {hour}:{clock.minute:02}{clock.half.strip('24')}")
    if clock.half in ("am", "pm"):
        hour = hour % 12 + (12 if clock.half == "pm" else 0)
    if part:
        either = lacks_am_pm(clock) or (clock.half == "24" and 1 <= hour <= 12)
        options = [hour, hour + 24, *([hour + 12, hour - 12] if either else [])]
        allowed = _HOURS["forenoon" if part == "morning" and clock.early else part]
        fitting = [each for each in options if each in allowed]
        if not fitting:
            raise Impossible(f"{hour:02}:{clock.minute:02} is not in the {part}")
        hour = fitting[0] if clock.half == "24" else min(fitting)
    elif lacks_am_pm(clock) and hour <= 6:
        hour += 12
    seconds = hour * 3600 + (clock.minute - clock.early) * 60 + clock.second
    return seconds + DAY if seconds < 0 or (clock.next_day and seconds < DAY) else seconds


def _parts_for(clocks: list[TimeOfDay], parts: list[PartOfDay]) -> list[PartOfDay | None]:
    if len(parts) == len(clocks):
        return list(parts)
    if len(set(parts)) > 1 and not (len(clocks) == 1 and set(parts) == {"evening", "night"}):
        raise Ambiguous("give each time of day its own am or pm")
    if len(clocks) > 1 and parts and not any(map(lacks_am_pm, clocks)):
        raise Ambiguous("it gives a part of the day beside several times")
    return [parts[0] if parts and (len(clocks) == 1 or lacks_am_pm(clock)) else None for clock in clocks]


def _usual_time(part: PartOfDay | None, parsed: ParsedPhrase) -> int:
    if part is None:
        parsed.assume(NO_TIME_OF_DAY)
        return 9 * 3600
    if part not in _USUAL_HOUR:
        raise Vague("give the hour")
    if part != "noon":
        parsed.assume(f"The {part} is taken as {_USUAL_HOUR[part]:02}:00.")
    return _USUAL_HOUR[part] * 3600
