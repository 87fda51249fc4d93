"""Checks that the calendars can be read."""

from bellpull.core.checks import Check, CheckContext
from bellpull.core.interfaces.calendar_and_weather import Calendar


def check_calendar(calendar: Calendar | None, context: CheckContext) -> Check:
    if calendar is None:
        return Check(summary="none is configured")
    problems = [
        f"A calendar could not be read {context.since(failure.at)} ago{context.detail(failure.problem)}. "
        "Check its address in `[calendar]`, then run `bellpull calendar`."
        for failure in calendar.failures()
    ]
    return Check(summary="a feed is down" if problems else "no reading has failed", problems=problems)
