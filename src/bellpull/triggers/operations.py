"""`triggers` and `manage_trigger`: the one list of everything standing, and the one way to change it."""

import re
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from bellpull.base.errors import BellpullError, Conflict, Invalid, NotFound
from bellpull.core.callers import Role
from bellpull.core.fields import WHOLE, Arguments, ClockTime, Label, Result, Text
from bellpull.core.operations import Call, operation
from bellpull.notices import ledger
from bellpull.triggers import builtin, damage, editing, store
from bellpull.triggers.model import Action, Trigger
from bellpull.triggers.scheduler import Scheduler
from bellpull.triggers.tables import IS_LIVE, TRIGGER_ROWS, triggers
from bellpull.triggers.views import TriggerView, outlook, view
from bellpull.turns.model import NOT_DONE

Version = Annotated[int, Field(ge=1), WHOLE]
_TAKES = {Action.EDIT: ("text", "when"), Action.SET_TIME: ("time",), Action.SET_ACTIVE_HOURS: ("start", "end")}
# For a built-in trigger, pausing and resuming can mean nothing else.
_ENABLES = {Action.ENABLE: True, Action.RESUME: True, Action.DISABLE: False, Action.PAUSE: False}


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


class Page(Result):
    cursor: str | None
    """Set when there are more; pass it as `after`."""


class TriggerPage(Page):
    triggers: list[TriggerView]


class _Details(Arguments):
    expected_version: Version | None = None
    """Refuse the change if the trigger has been edited since this version."""
    text: Text | None = None
    """With `edit`: the new text."""
    when: Label | None = None
    """With `edit`: the new time or series. A time of day alone keeps a series' days.
    Its present description, given again, changes nothing."""
    time: ClockTime | None = None
    """With `set_time`: the time of day, such as `7:30`."""
    start: ClockTime | None = None
    """With `set_active_hours`: when they start."""
    end: ClockTime | None = None
    """With `set_active_hours`: when they end."""

    def _check(self, action: Action | None) -> None:
        for taker, names in _TAKES.items():
            if (action is taker) != any(getattr(self, name) for name in names):
                raise ValueError(f"`{taker}` takes `{'` or `'.join(names)}`, and no other action does")


class Change(_Details):
    id: Label
    """The trigger's id."""
    action: Action
    """One of the trigger's `actions`."""

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        self._check(self.action)
        return self


class ManageArguments(_Details):
    changes: Annotated[list[Change], Field(min_length=1, max_length=5)] | None = None
    """One to five changes, applied in order."""
    id: Label | None = None
    """For one change given directly: the trigger's id."""
    action: Action | None = None
    """For one change given directly: what to do."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        direct = self.model_dump(exclude={"changes"}, exclude_none=True)
        if direct if self.changes else not (self.id and self.action):
            raise ValueError("give either `changes`, or one change's `id` and `action`")
        self._check(self.action)
        return self


class ChangeOutcome(Result):
    id: str
    applied: bool
    error: str | None
    """The error's code, if it was not applied."""
    sentence: str
    trigger: TriggerView | None
    """As it now is, if the change was applied."""


class Outcomes(Result):
    outcomes: list[ChangeOutcome]

    def outcome_lines(self, args: Any) -> list[str]:
        return [
            each.sentence.replace(each.id, each.trigger.label, 1) if each.trigger else f"{NOT_DONE}: {each.sentence}"
            for each in self.outcomes
        ]


class TriggerOperations:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    @operation(Role.ASSISTANT, read_only=True)
    def triggers(self, call: Call, args: PageArguments) -> TriggerPage:
        """List everything that is standing, with its version and allowed actions.

        First come the built-in briefs, heartbeat and nudge; then reminders, jobs, rules and monitors, oldest first.
        """
        query = TRIGGER_ROWS.where(IS_LIVE).order_by(triggers.c.seq).limit(args.limit + 1)
        if position := args.position(1):
            query = query.where(triggers.c.seq > position[0])
        try:
            found = store.load(call.tx, query)
        except damage.UNREADABLE:
            seqs = call.tx.execute(query.with_only_columns(triggers.c.seq)).scalars().all()
            found = [damage.salvage(call.tx, seq) for seq in seqs]
        page = found[: args.limit]
        cursor = str(page[-1].seq) if len(found) > args.limit else None
        return TriggerPage(triggers=[view(call, self._scheduler, each) for each in page], cursor=cursor)

    @operation(Role.ASSISTANT)
    def manage_trigger(self, call: Call, args: ManageArguments) -> Outcomes:
        """Pause, resume, edit or cancel reminders, jobs and rules.

        A series skips what falls in a pause. A one-off whose time passed meanwhile is due as soon as it is resumed.
        The ids `morning_brief`, `evening_brief`, `reflection_nudge` and `heartbeat` take `enable` and `disable`;
        the first three `set_time`, and the last `set_active_hours`.
        Each change gets an outcome of its own, so read them all. The call fails only if none was applied.
        """
        outcomes, errors = [], []
        for change in args.changes or [Change(**args.model_dump(exclude={"changes"}))]:
            try:
                outcomes.append(self._apply(call, change))
            except (Conflict, Invalid, NotFound) as error:
                errors.append(error)
                outcomes.append(_refused(change, error))
        if len(errors) == len(outcomes):
            raise errors[0]
        return Outcomes(outcomes=outcomes)

    def _apply(self, call: Call, change: Change) -> ChangeOutcome:
        trigger = editing.for_editing(call, self._scheduler, change.id)
        if change.expected_version not in (None, trigger.version):
            raise Conflict(
                f"{change.id} is at version {trigger.version}, not {change.expected_version}.",
                "Someone has changed it. Look at `triggers` again.",
            )
        changed, assumed = self._changed(call, trigger, change)
        shown = view(call, self._scheduler, changed)
        if change.action is Action.EDIT:
            done = "is unchanged" if changed == trigger else "was edited"
        elif change.action is Action.RESUME and changed.ended_at:
            done = "was resumed, and came due at once because its time had passed"
        elif change.action in _TAKES:
            done = f"is set to {shown.description}, and is {shown.state}"
        else:
            done = f"was {shown.state} already" if changed == trigger else f"is {shown.state}"
        waiting = "What was already due is still to be delivered." if ledger.unsent_about(call.tx, shown.id) else ""
        sentence = " ".join(filter(None, [f"{shown.id} {done}.", outlook(self._scheduler, shown), waiting, *assumed]))
        return ChangeOutcome(id=shown.id, applied=True, error=None, sentence=sentence, trigger=shown)

    def _changed(self, call: Call, trigger: Trigger, change: Change) -> tuple[Trigger, tuple[str, ...]]:
        scheduler, action = self._scheduler, change.action
        if action is Action.EDIT:
            return editing.edit(call, scheduler, trigger, change.text, change.when)
        if trigger.kind not in builtin.SEQS:
            return editing.switch(call, scheduler, trigger, action), ()
        if action not in _ENABLES:
            editing.require_action(call, scheduler, trigger, action)
        timing = change.model_dump(include={"time", "start", "end"})
        return builtin.adjust(call, scheduler, trigger, _ENABLES.get(action), **timing), ()


def _refused(change: Change, error: BellpullError) -> ChangeOutcome:
    return ChangeOutcome(id=change.id, applied=False, error=error.code, sentence=str(error), trigger=None)
