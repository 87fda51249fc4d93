"""Expands recurrence rules, with a limit on the work that one can cause."""

from calendar import isleap
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice

from dateutil.rrule import rrulestr

# Every hour for eleven years, or every day for 270.
MOST_STEPS = 100_000
_MOST_CHARACTERS = 1_000


def read_rule(text: str) -> dict[str, str]:
    """A rule's parts by name. Exchange puts spaces in lists, and some programs write COUNT=-1 for no end."""
    if len(text) > _MOST_CHARACTERS:
        raise ValueError("the rule is too long")
    pairs = (part.partition("=") for part in "".join(text.upper().split()).split(";"))
    return {
        name: value
        for name, _, value in pairs
        if value and not name.startswith("X-") and (name, value) not in (("COUNT", "-1"), ("RSCALE", "GREGORIAN"))
    }


def read_event_rule(text: str, start: date) -> dict[str, str]:
    """A yearly rule that names a day but no month keeps to the month of `start`, as a birthday does."""
    rule = read_rule(text)
    if rule.get("FREQ") == "YEARLY" and "BYMONTHDAY" in rule and rule.keys().isdisjoint(("BYYEARDAY", "BYWEEKNO")):
        rule.setdefault("BYMONTH", str(start.month))
    return rule


def repeats(rule: dict[str, str], start: datetime) -> Iterator[datetime]:
    """Wall-clock times from `start` on, with no regard to UNTIL. Raises `ValueError` rather than run on."""
    filters = [name for name in rule if name.startswith("BY")]
    # dateutil searches for the next match without a pause until the year 9999, so it must be sure to find one.
    if (
        int(rule.get("INTERVAL", 1)) < 1
        or (rule["FREQ"] in ("SECONDLY", "MINUTELY") and filters)
        or (rule["FREQ"] == "HOURLY" and "BYSETPOS" in filters)
    ):
        raise ValueError("the rule may never match")
    text = ";".join(f"{name}={value}" for name, value in rule.items() if name != "UNTIL")
    if filters and not any(islice(rrulestr(text, dtstart=_near_year_9999(start)), 1)):
        return
    for step, moment in enumerate(rrulestr(text, dtstart=start)):
        if step > MOST_STEPS:
            raise ValueError("the rule repeats too often")
        yield moment


def _near_year_9999(start: datetime) -> datetime:
    """The same date in a year with the same weekdays, from which a fruitless search is short."""
    kind = isleap(start.year), date(start.year, 1, 1).weekday()
    return start.replace(year=next(y for y in range(9968, 9940, -1) if (isleap(y), date(y, 1, 1).weekday()) == kind))
