"""The arguments and result of `notification_settings`."""

import re
from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bellpull.core.operations.fields import (
    DAYS,
    MINUTES,
    WHOLE,
    Arguments,
    Changes,
    ClockTime,
    Label,
    Result,
    TypedClockTime,
)
from bellpull.core.text.times import read_zone
from bellpull.core.zone import DateOrder, LanguageCode

Cap = Annotated[int, Field(ge=1, le=1_000_000), WHOLE]


def _valid_coordinates(location: str) -> str:
    point = re.fullmatch(r"([-+]?\d+(?:\.\d+)?)[ ,;]+([-+]?\d+(?:\.\d+)?)", location)
    if point and (abs(float(point[1])) > 90 or abs(float(point[2])) > 180):
        raise ValueError("latitude comes first and is within 90; longitude is within 180")
    return location


def _any_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


class QuietHoursChange(Arguments):
    start: ClockTime | None = None
    """Such as `23:00` or `11pm`. Left out, it stays as it is."""
    end: ClockTime | None = None
    """Such as `8:30`. Left out, it stays as it is."""

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not (self.start or self.end):
            raise ValueError("give `start`, `end` or both, or `null` for no quiet hours")
        return self


class SnoozeChange(Arguments):
    minutes: Annotated[int, Field(ge=1), MINUTES] | None = None
    """For this long. Details: give a number of minutes, or text such as `2h`, up to 24 hours."""
    until: Label | None = None
    """Or until this time. Details: give a time of day such as `5pm`, or ISO 8601."""

    @model_validator(mode="after")
    def _one_of_the_two(self) -> Self:
        if (self.minutes is None) == (self.until is None):
            raise ValueError("give either `minutes` or `until`, or `null` to end the snooze")
        return self


class DailyChange(Arguments):
    enabled: bool | None = None
    """Details: whether it comes at all."""
    time: ClockTime | None = None
    """Such as `7:30`."""


class HeartbeatChange(Arguments):
    enabled: bool | None = None
    """Whether it beats at all."""
    every_minutes: Annotated[int, Field(ge=5, le=720), MINUTES] | None = None
    """How often code looks for something new."""
    start: TypedClockTime | None = None
    """The start of its active hours."""
    end: TypedClockTime | None = None
    """The end of its active hours."""


class PacingChange(Changes):
    quiet_hours: QuietHoursChange | None = None
    """When normal and low notices are held every day. `null` turns them off. Details: at first 23:00 to 08:00."""
    max_per_hour: Cap | None = None
    """Normal messages in any 60 minutes; at first 6. `null` turns the cap off."""
    max_urgent_per_hour: Cap | None = None
    """Urgent messages in any 60 minutes, beyond which they are normal; at first 3. `null` turns the cap off."""
    max_decisions_per_hour: Cap | None = None
    """Questions and cards in any 60 minutes; at first 12. `null` turns the cap off."""
    merge_minutes: Annotated[int, Field(ge=0, le=1440), MINUTES] = 10
    """How long a session's next notices are held after one of its messages; at first 10. 0 turns it off."""
    digest_slots: Annotated[list[ClockTime], Field(min_length=1, max_length=24)] = []  # noqa: RUF012
    """The times of day at which low notices leave; at first 08:00 and 18:00."""


class SettingsChange(PacingChange):
    timezone: Annotated[Label, AfterValidator(read_zone)] = "UTC"
    """An IANA name such as `Europe/Berlin`. Until it is set, the machine's zone is used."""
    snooze: SnoozeChange | None = None
    """Hold agents' notices, urgent ones too, for up to 24 hours. `null` ends it and releases them."""
    channels: dict[Label, bool] = {}  # noqa: RUF012
    """Switch channels on or off by name, as in `{"ntfy": false}`."""
    escalate_minutes: Annotated[int, Field(ge=1, le=1440), MINUTES] | None = None
    """After this long, an unanswered card or unread urgent notice goes to the next channel too; at first `null`."""
    location: Annotated[Label, AfterValidator(_valid_coordinates)] | None = None
    """Where the owner is: a place's name, or `latitude, longitude`."""
    language: Annotated[LanguageCode, BeforeValidator(_any_case)] | None = None
    """Times are read in English and Chinese, and also in this language: `de`, `es` or `fr`."""
    date_order: Annotated[DateOrder, BeforeValidator(_any_case)] | None = None
    """How a date such as 3/4 is read: `mdy` or `dmy`. If unset, `language` decides."""
    keep_days: Annotated[int, Field(ge=7, le=36_500), DAYS] | None = None
    """How long finished notices and the audit trail are kept; at first 365. `null` keeps them for ever."""
    morning_brief: DailyChange = DailyChange()
    """Details: at first off, and at 08:00."""
    evening_brief: DailyChange = DailyChange()
    """Details: at first off, and at 18:30."""
    reflection_nudge: DailyChange = DailyChange()
    """One line that invites a journal entry; at first off, and at 21:00."""
    heartbeat: HeartbeatChange = HeartbeatChange()
    """At first off, and every 30 minutes from 09:00 to 22:00."""
    max_turns_per_day: Annotated[int, Field(ge=0, le=10_000), WHOLE] = 50
    """How often the agent may be woken unprompted in any 24 hours; at first 50. Only the owner may change it."""


class QuietHoursView(Result):
    start: str
    end: str


class SnoozeView(Result):
    until: datetime


class DailyView(Result):
    enabled: bool
    time: str


class HeartbeatView(Result):
    enabled: bool
    every_minutes: int
    start: str
    end: str
    caveat: str | None
    """Why it can do nothing on this installation, if so."""


class Settings(Result):
    timezone: str
    timezone_confirmed: bool
    """False while the zone is only the machine's."""
    quiet_hours: QuietHoursView | None
    snooze: SnoozeView | None
    max_per_hour: int | None
    max_urgent_per_hour: int | None
    max_decisions_per_hour: int | None
    merge_minutes: int
    digest_slots: list[str]
    channels: dict[str, bool]
    escalate_minutes: int | None
    location: str | None
    language: LanguageCode | None
    date_order: DateOrder | None
    keep_days: int | None
    morning_brief: DailyView
    evening_brief: DailyView
    reflection_nudge: DailyView
    heartbeat: HeartbeatView
    max_turns_per_day: int
    now: datetime
    """The present time in the owner's zone."""

    def outcome_lines(self, args: SettingsChange) -> list[str]:
        return [self._line(name) for name in type(args).model_fields if name in args.model_fields_set]

    def _line(self, name: str) -> str:
        label = name.replace("_", " ").capitalize()
        match getattr(self, name):
            case SnoozeView(until=until):
                return f"Snoozed until {until:%a %H:%M} ({self.timezone})."
            case None | DailyView(enabled=False) | HeartbeatView(enabled=False):
                return f"{label}: off."
            case QuietHoursView(start=start, end=end):
                return f"{label}: {start} to {end}."
            case DailyView(time=time):
                return f"{label}: on, at {time}."
            case HeartbeatView(every_minutes=minutes, start=start, end=end, caveat=caveat):
                return f"{label}: on, every {minutes} minutes from {start} to {end}. {caveat or ''}".strip()
            case dict(switches):
                return f"{label}: " + ", ".join(f"{key} {'on' if on else 'off'}" for key, on in switches.items()) + "."
            case list(items):
                return f"{label}: {', '.join(items)}."
            case value:
                return f"{label}: {value}."
