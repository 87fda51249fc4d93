"""The arguments and results of the calendar operations."""

from datetime import date, datetime
from typing import Annotated

from pydantic import Field

from bellpull.core.operations.fields import DAYS, Arguments, Label, Result


class WeekArguments(Arguments):
    start: Label | None = None
    """The first day, such as `2027-03-01` or `tomorrow`. Without it, today."""
    days: Annotated[int, Field(ge=1, le=31), DAYS] = 7
    """How many days, up to 31."""


class EventView(Result):
    start: datetime | date
    """A date for an all-day event."""
    end: datetime | date
    """For an all-day event, the day after its last."""
    summary: str
    location: str | None
    all_day: bool


class Week(Result):
    framing: str | None
    """For an agent, a reminder that what follows is data."""
    events: list[EventView]
    """Those that touch the days asked for, earliest first."""
    unreadable: int
    """How many events were left out because they could not be read. They may be on any day."""
    stale_since: datetime | None
    """If a calendar is down, when the copy in use was fetched."""
    problems: list[str]
    """Why a calendar or an event could not be read."""
