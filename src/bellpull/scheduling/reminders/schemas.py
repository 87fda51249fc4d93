"""The arguments and results of the reminders operations."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, WithJsonSchema, model_validator

from bellpull.core.operations.fields import MINUTES, Arguments, Created, Creating, Label, Result, Text
from bellpull.scheduling.triggers.schemas import TriggerListPage, TriggerView


class ScheduleArguments(Creating):
    text: Text
    """What the owner will be told, word for word."""
    when: Label | None = None
    """The time or series in the owner's own words, such as `tomorrow at 5` or `every weekday at 7 until March 3`.
    In English, Chinese or the owner's `language`. Needed unless there is a `condition`.
    Details: ISO 8601, cron and RRULE are read too."""
    condition: Label | None = None
    """It rings only if this is so, in the owner's own words, such as `it's raining` or `the parcel has shipped`.
    With `when` it is judged once, at that time. Without, it is judged again and again until it is met."""
    wait: bool = False
    """If the condition is not met at `when`, go on judging it until it is."""
    repeat_until_done: Annotated[int, Field(ge=1, le=1440), MINUTES, WithJsonSchema({"type": "string"})] | None = None
    """Ring again at this interval, such as `15m`, until it is acknowledged; eight more times at most."""

    @model_validator(mode="after")
    def _has_a_cause(self) -> Self:
        if not self.condition and (self.wait or not self.when):
            raise ValueError("`wait` goes only with `condition`" if self.when else "give `when`, `condition`, or both")
        return self


class ReminderId(Arguments):
    id: Label
    """The id from list_reminders. Details: it looks like `r7`."""


class SnoozeArguments(ReminderId):
    when: Label
    """One time, such as `in 30 minutes` or `tomorrow 9am`."""


class Reminder(TriggerView):
    assumed: list[str]
    """Each choice that was made in reading `when` and `condition`. Tell the owner."""
    sentence: str


class NewReminder(Reminder, Created):
    pass


class ReminderPage(TriggerListPage):
    reminders: list[TriggerView]


class PreviewArguments(Arguments):
    when: Label | None = None
    """As `schedule_reminder` and `schedule_job` take it."""
    condition: Label | None = None
    """As `schedule_reminder` takes it."""
    id: Label | None = None
    """A reminder or job, to read `when` as an edit of it."""


class ReminderPreview(Result):
    description: str | None
    timezone: str
    next: list[datetime]
    """Up to three times."""
    assumed: list[str]
    """Each choice that would be made in reading them."""
    by_weather: bool
    """Whether code would judge the condition by the weather. Any other goes to the agent."""
