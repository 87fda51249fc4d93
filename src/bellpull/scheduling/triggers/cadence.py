"""Checks how often a schedule would wake the agent."""

from bisect import bisect_left
from datetime import datetime, timedelta
from itertools import pairwise

from bellpull.core.errors import Invalid
from bellpull.when import Schedule

LEAST_GAP = timedelta(minutes=15)
# Over two days of the densest series that a job may have.
SAMPLE = 200


def require_gaps(schedule: Schedule, now: datetime) -> None:
    for first, second in pairwise(schedule.upcoming(now, SAMPLE)):
        if second - first < LEAST_GAP:
            raise Invalid(
                f"A job runs at most every 15 minutes, and this one would run at {first:%H:%M} and {second:%H:%M}.",
                "Leave 15 minutes or more between any two runs.",
            )


def budget_caveat(schedule: Schedule, now: datetime, most: int) -> str:
    """A sentence for the receipt, if the schedule alone would outrun the daily budget."""
    times = schedule.upcoming(now, SAMPLE)
    busiest = max((bisect_left(times, at + timedelta(days=1)) - index for index, at in enumerate(times)), default=0)
    if busiest <= most:
        return ""
    count = f"{SAMPLE} or more" if busiest == SAMPLE else busiest
    return f"That is {count} in a day, and the daily budget lets the agent be woken only {most} times."


def has_chosen_times(schedule: Schedule) -> bool:
    """Whether the owner chose the times themselves, as in "at 6 and 18", and not an interval, as in "every hour"."""
    if isinstance(schedule.rule, datetime):
        return True
    times = schedule.rule.times
    # Cron, and "every hour from 9 to 5", give an interval as a list of times.
    uneven = len({later - earlier for earlier, later in pairwise(times)}) > 1
    return not schedule.rule.step and len(times) <= (6 if uneven else 3)
