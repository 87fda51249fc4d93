"""Reading the calendar."""

import re
from datetime import date, time, timedelta

from bellpull.core.callers import Role
from bellpull.core.errors import Invalid, Unavailable
from bellpull.core.interfaces.calendar_and_weather import Calendar
from bellpull.core.operations import AfterCommit, Call, operation
from bellpull.core.operations.explain import framing, text_for
from bellpull.core.zone import owner_zone
from bellpull.integrations.calendar.schemas import EventView, Week, WeekArguments
from bellpull.notices.moments import moment_argument


class CalendarOperations:
    def __init__(self, calendar: Calendar | None) -> None:
        self._calendar = calendar

    @operation(Role.ROUTINE, read_only=True)
    def calendar_week(self, call: Call, args: WeekArguments) -> AfterCommit[Week]:
        """List the owner's calendar events for a week, or for up to 31 days, in the owner's time zone."""
        calendar, zone = self._calendar, owner_zone(call.tx)
        first = _first_day(call, args.start or "today")
        if calendar is None:
            raise Invalid(
                "No calendar is configured.",
                "Put its iCal address in `urls` under [calendar] in config.toml, or in CALENDAR_ICS_URL, and restart.",
            )

        def finish() -> Week:
            agenda = calendar.agenda(first, args.days, zone, call.now)
            if agenda.unknown:
                raise Unavailable(
                    f"No events could be read: {'; '.join(agenda.problems)}.",
                    "Check `urls` under [calendar], and CALENDAR_ICS_URL, or try again in a minute.",
                )
            events = [
                EventView(
                    start=event.start,
                    end=event.end,
                    summary=text_for(call.caller, event.summary),
                    location=event.location and text_for(call.caller, event.location),
                    all_day=event.all_day,
                )
                for event in agenda.events
            ]
            return Week(
                framing=framing(call.caller),
                events=events,
                unreadable=agenda.unreadable,
                stale_since=agenda.stale_since,
                problems=[*agenda.problems, *agenda.unreadable_reasons],
            )

        return AfterCommit(finish)


def _first_day(call: Call, text: str) -> date:
    # Read back, a day with no time is its start; read ahead, it is its end. A date gives that day either way.
    is_dated = re.match(r"(?i)\d{4}-?\d\d-?\d\d|today|tomorrow|yesterday", text)
    moment = moment_argument("start", text, call, past=bool(is_dated))
    if not is_dated and moment.astimezone(call.zone).time() != time():
        raise Invalid(f"The start, {text[:40]!r}, is not a date.", "Write it like 2027-03-01, tomorrow or next Monday.")
    return (moment - timedelta(seconds=not is_dated)).astimezone(call.zone).date()
