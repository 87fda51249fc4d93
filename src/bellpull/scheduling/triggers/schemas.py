"""The arguments and results of the triggers operations."""

import re
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from bellpull.agent.turns.models import NOT_DONE, RESCHEDULED, TurnEffect
from bellpull.core.errors import Invalid
from bellpull.core.operations.fields import (
    WHOLE,
    Arguments,
    ClockTime,
    Created,
    Creating,
    Label,
    Result,
    Text,
    TypedClockTime,
)
from bellpull.core.text.masking import excerpt_safely
from bellpull.notices.models import Attention
from bellpull.scheduling.triggers.models import TriggerAction, TriggerState


class TriggerView(Result):
    id: str
    kind: str
    """`reminder`, `job`, `rule` or `monitor`; or, for a built-in one, its id."""
    version: int
    """Starts at 1 and rises with each edit."""
    state: TriggerState
    text: str
    description: str | None
    """Its schedule, in words that can be given again as `when`."""
    timezone: str
    """The zone in which its schedule runs."""
    next: list[datetime]
    """Up to three times; none while it is paused. For a reminder with a condition, when that is checked."""
    details: dict[str, Any]
    """What only its kind has, such as a reminder's `condition`, a rule's fields or the heartbeat's active hours."""
    caveat: str | None
    """Why it cannot do its work on this installation, if so."""
    source: str
    """Who made it."""
    actions: list[TriggerAction]
    """What `manage_trigger` can do with it now."""

    @property
    def label(self) -> str:
        """An id alone would not show the owner that the agent has changed the wrong one."""
        return self.id if self.id == self.kind else f"{self.id} ({excerpt_safely(self.text, 60)})"

    def outcome_lines(self, args: Any) -> list[str] | None:
        lines = super().outcome_lines(args)
        return lines and [f"{self.label}: {line}" for line in lines]


Version = Annotated[int, Field(ge=1), WHOLE]
FIELDS_BY_ACTION = {
    TriggerAction.EDIT: ("text", "when", "condition", "wait"),
    TriggerAction.SET_TIME: ("time",),
    TriggerAction.SET_ACTIVE_HOURS: ("start", "end"),
}


class PageArguments(Arguments):
    after: Label | None = None
    """The `cursor` of the previous page."""
    limit: Annotated[int, Field(ge=1, le=1000), WHOLE] = 200
    """How many to return."""

    def position(self, size: int) -> list[int] | None:
        """The numbers that the cursor holds."""
        numbers = self.after.split(".") if self.after else []
        if self.after and not (len(numbers) == size and all(re.fullmatch("-?[0-9]{1,18}", each) for each in numbers)):
            raise Invalid("`after` is not a cursor.", "Pass the `cursor` of the previous page.")
        return list(map(int, numbers)) or None


class TriggersArguments(PageArguments):
    without_pending: bool = False
    """Leave out the reminders that `list_reminders` lists."""


class TriggerListPage(Result):
    cursor: str | None
    """Set when there are more; pass it as `after`."""


class TriggerPage(TriggerListPage):
    triggers: list[TriggerView]


class _Details(Arguments):
    expected_version: Version | None = None
    """Refuse the change if the trigger has been edited since this version."""
    text: Text | None = None
    """With `edit`: the new text."""
    when: Label | None = None
    """With `edit`: the new time or series. A time of day alone keeps a series' days.
    Details: its present description, given again, changes nothing."""
    condition: Label | None = None
    """With `edit`: a reminder's new condition, or `none` to remove it."""
    wait: bool | None = None
    """With `edit`: whether a reminder waits until its condition is met."""
    time: ClockTime | None = None
    """With `set_time`: the time of day, such as `7:30`."""
    start: TypedClockTime | None = None
    """With `set_active_hours`: when they start."""
    end: TypedClockTime | None = None
    """With `set_active_hours`: when they end."""

    def _check(self, trigger_id: str | None, action: TriggerAction | None) -> None:
        for taker, names in FIELDS_BY_ACTION.items():
            given = [name for name in names if getattr(self, name) is not None]
            if action is taker and not given:
                # Not a ValueError, whose message would start with the argument's path. The owner may read this one.
                wanted = " or ".join("time" if name == "when" else name for name in names[:2])
                raise Invalid(f"There is nothing to change in {trigger_id}.", f"Give a new {wanted}.")
            if action is not taker and given:
                raise ValueError(f"`{given[0]}` goes only with the action `{taker}`")


class Change(_Details):
    id: Label
    """The trigger's id."""
    action: TriggerAction
    """One of the trigger's `actions`."""

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        self._check(self.id, self.action)
        return self


class ManageArguments(_Details):
    changes: Annotated[list[Change], Field(min_length=1, max_length=5)] | None = None
    """One to five changes, applied in order. Each gets an outcome of its own, so read them all."""
    id: Label | None = None
    """The id from `triggers`. Details: with `action`, it gives one change in place of `changes`."""
    action: TriggerAction | None = None
    """Details: what to do with `id`."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        direct = self.model_dump(exclude={"changes"}, exclude_none=True)
        if not self.changes and bool(self.id) != bool(self.action):
            raise ValueError(f"`{'action' if self.id else 'id'}` is missing")
        if direct if self.changes else not self.id:
            raise ValueError("give either `changes`, or one change's `id` and `action`")
        self._check(self.id, self.action)
        return self


class ChangeOutcome(Result):
    id: str
    applied: bool
    error: str | None
    """The error's code, if it was not applied."""
    sentence: str
    trigger: TriggerView | None
    """As it now is, if the change was applied."""


class ChangeOutcomes(Result):
    outcomes: list[ChangeOutcome]

    def turn_effects(self, operation: str) -> list[TurnEffect]:
        effects = []
        for each in self.outcomes:
            if view := each.trigger:
                name = RESCHEDULED if view.kind in ("reminder", "job") and view.next else operation
                effects.append(TurnEffect(name, True, each.sentence.replace(each.id, view.label, 1)))
            else:
                effects.append(TurnEffect(operation, False, f"{NOT_DONE}: {each.sentence}"))
        return effects


class RuleArguments(Creating):
    attention: Attention | None = None
    """`always` sends them without delay, `digest` keeps them for the digest, and `muted` suppresses them.
    Details: `always` frees them from digest slots, the merge window and the cap, but not from quiet hours or a snooze.
    `muted` suppresses urgent ones too; those that are waiting go to the next digest."""
    source: Label | None = None
    """The name of the agent or program that sends them. Details: that is its token's name."""
    session: Label | None = None
    """Only notices of this session."""
    kind: Label | None = None
    """Only notices of this kind."""
    channel: Label | None = None
    """Send them through the channel of this name. While it is off or broken, they take the usual one."""
    until: Label | None = None
    """When the rule ends, if it does: a time of day, a duration such as `1d`, or ISO 8601."""

    @model_validator(mode="after")
    def _has_an_effect(self) -> Self:
        if not (self.attention or self.channel):
            raise ValueError("give `attention`, `channel`, or both")
        if self.attention is Attention.MUTED and self.channel:
            raise ValueError("muted notices are not sent, so they take no `channel`")
        return self


class RuleReceipt(Created):
    version: int
    sentence: str
