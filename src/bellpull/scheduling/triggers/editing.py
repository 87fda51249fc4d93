"""The changes that can be made to a trigger. Each checks everything before it writes."""

from datetime import datetime

from bellpull.core.errors import Conflict, NotFound
from bellpull.core.operations import Call
from bellpull.core.zone import ZoneChoice, owner_zone
from bellpull.notices.pacing import Pacing
from bellpull.scheduling.triggers import rewinding, store, unreadable
from bellpull.scheduling.triggers.models import Trigger, TriggerAction, TriggerState
from bellpull.scheduling.triggers.occurrences import ended_if_finished, resumed
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.schemas import Change
from bellpull.scheduling.triggers.views import shown_schedule
from bellpull.when import Schedule, parse

_SWITCHES = {
    TriggerAction.PAUSE: (TriggerState.PAUSED, "Paused"),
    TriggerAction.RESUME: (TriggerState.ACTIVE, "Resumed"),
    TriggerAction.CANCEL: (TriggerState.CANCELLED, "Cancelled"),
}
# These are refused for what a trigger is, whatever its state.
_REFUSALS = {
    TriggerAction.SET_TIME: "Cannot set the time of {}: that is only for a built-in trigger that runs once a day.",
    TriggerAction.SET_ACTIVE_HOURS: "Cannot set the active hours of {}: only the heartbeat has them.",
}


def read_phrase(call: Call, phrase: str, replacing: Schedule | None = None) -> Schedule:
    now, choice = call.now.astimezone(owner_zone(call.tx)), ZoneChoice.load(call.tx)
    return parse(phrase, now, date_order=choice.date_order, language=choice.language, replacing=replacing)


def current_snooze_start(call: Call) -> datetime | None:
    """When the current snooze began, if one is on. It does not hold a reminder that is set during it."""
    snooze = Pacing.load(call.tx).snooze_at(call.now)
    return snooze.began if snooze else None


def find_for_editing(call: Call, scheduler: Scheduler, public_id: str, kind: str | None = None) -> Trigger:
    """Find a trigger, and first fire whatever it has due, so that no edit can drop an occurrence."""
    trigger = scheduler.find(call.tx, public_id)
    if trigger is None or kind not in (None, trigger.kind):
        hint = "The list of triggers has the ids." if call.caller.is_owner else "Call `triggers` to find the id."
        raise NotFound(f"There is no {kind or 'trigger'} with the id {public_id!r}.", hint)
    if kind and unreadable.is_salvaged(trigger):
        raise Conflict(
            f"{public_id} is stored in a form that cannot be read.",
            "Cancel it from the list of triggers, and set it again.",
        )
    scheduler.catch_up(call.tx, [trigger], call.now)
    return unreadable.salvage(call.tx, trigger.seq)


def require_action(call: Call, scheduler: Scheduler, trigger: Trigger, action: TriggerAction) -> None:
    allowed = scheduler.kind_of(trigger).actions(call.tx, trigger)
    if action not in allowed:
        what = "built in, and" if trigger.seq < 0 else f"a {trigger.kind} that is"
        # Agents need the actions' exact names.
        wanted, *others = (each.replace("_", " ") if call.caller.is_owner else each for each in (action, *allowed))
        name = scheduler.id_of(trigger)
        raise Conflict(
            _REFUSALS[action].format(name)
            if action in _REFUSALS
            else f"Cannot {wanted} {name}: it is {what} {trigger.state}.",
            f"It allows: {', '.join(others)}." if others else "There is nothing left to do.",
        )


def switch(call: Call, scheduler: Scheduler, trigger: Trigger, action: TriggerAction) -> Trigger:
    require_action(call, scheduler, trigger, action)
    state, word = _SWITCHES[action]
    switched = trigger._replace(state=state, ended_at=call.now if state is TriggerState.CANCELLED else None)
    if action is TriggerAction.RESUME:
        switched = resumed(switched)
    revised = store.revise(call.tx, switched, call.now, f"{word} by {call.caller.source}.")
    scheduler.kind_of(trigger).switched(call.tx, revised, call.now)
    return scheduler.catch_up(call.tx, [store.current(call.tx, revised)], call.now)[0]


def edit(call: Call, scheduler: Scheduler, trigger: Trigger, change: Change) -> tuple[Trigger, tuple[str, ...]]:
    """Returns the trigger and sentences about how its new time and condition were read."""
    require_action(call, scheduler, trigger, TriggerAction.EDIT)
    current, edited = shown_schedule(call, trigger), trigger._replace(text=change.text or trigger.text)
    kind, when = scheduler.kind_of(trigger), change.when
    changes = ["reworded"] if edited.text != trigger.text else []
    assumed: tuple[str, ...] = ()
    # A form sends back the schedule that it showed, which must not move the time.
    unchanged = current and when == current.description
    if when and not unchanged and (schedule := read_phrase(call, when, current)) != current:
        kind.check_schedule(schedule, call.now)
        edited = edited.with_schedule(schedule, call.now)._replace(passes_snooze=current_snooze_start(call))
        edited = rewinding.with_phrase(call, edited, when, is_edit=True)
        edited = ended_if_finished(kind.after_retiming(call.tx, edited, call.now), call.now)
        changes.append(f"set to {schedule.description}")
        assumed = schedule.assumed
    if change.condition or change.wait is not None:
        retimed, edited = edited, kind.edit_condition(call, edited, change.condition, change.wait)
        if edited != retimed:
            changes.append("condition changed")
            assumed += (kind.describe_condition(call, edited),)
    if not changes:
        return trigger, assumed
    sentence = " and ".join(changes)
    sentence = f"{sentence[0].upper()}{sentence[1:]} by {call.caller.source}."
    return store.revise(call.tx, edited, call.now, sentence), assumed
