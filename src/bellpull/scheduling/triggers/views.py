"""A trigger as callers see it."""

from datetime import UTC

from bellpull.agent.turns import queue
from bellpull.core.operations import Call
from bellpull.core.zone import owner_zone
from bellpull.scheduling.triggers import unreadable
from bellpull.scheduling.triggers.models import Trigger, TriggerState
from bellpull.scheduling.triggers.occurrences import CONDITION, awaits_condition, resumed
from bellpull.scheduling.triggers.rules import RuleKind
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.schemas import TriggerView
from bellpull.when import Schedule

SHOWN_TIMES = 3
_STALLED = "The scheduler is not advancing, so it will not ring yet; it is stored, and rings once that is put right."
_OVERDUE = "Its time passed during the pause, so it is due as soon as it is resumed."


def shown_schedule(call: Call, trigger: Trigger) -> Schedule | None:
    """A one-off keeps its instant when the owner moves, but is described by the clock where they now are."""
    schedule = trigger.load_schedule()
    return schedule and schedule.in_zone(owner_zone(call.tx))


def view(call: Call, scheduler: Scheduler, trigger: Trigger) -> TriggerView:
    if not unreadable.is_readable(trigger):
        trigger = unreadable.salvage(call.tx, trigger.seq)
    zone, schedule = owner_zone(call.tx), shown_schedule(call, trigger)
    times = [trigger.next_at, trigger.extra_at] if trigger.state is TriggerState.ACTIVE else []
    if times and schedule and trigger.recurring and trigger.next_at:
        times += schedule.upcoming(trigger.next_at, SHOWN_TIMES - 1)
    details = scheduler.kind_of(trigger).details(call.tx, trigger)
    if times and awaits_condition(trigger):
        times += [turn.due_at for turn in queue.unfinished(call.tx, scheduler.id_of(trigger))]
        details["judging"] = True
    overdue = trigger.state is TriggerState.PAUSED and resumed(trigger) != trigger
    return TriggerView(
        id=scheduler.id_of(trigger),
        kind=trigger.kind,
        version=trigger.version,
        state=trigger.state,
        text=trigger.text,
        description=schedule.description if schedule else None,
        timezone=str(schedule.zone if schedule else zone),
        next=[at.astimezone(zone) for at in sorted({at.astimezone(UTC) for at in times if at})[:SHOWN_TIMES]],
        details=details,
        caveat=scheduler.kind_of(trigger).caveat or (_OVERDUE if overdue else None),
        source=trigger.source,
        actions=scheduler.kind_of(trigger).actions(call.tx, trigger),
    )


def next_due_sentence(scheduler: Scheduler, shown: TriggerView) -> str:
    """When it is next due, with the zone named, for a receipt."""
    if not shown.next or shown.kind == RuleKind.name:  # A rule's text names its end.
        return ""
    label = "Next check" if CONDITION in shown.details else "Next"
    soonest = f"{label}: {shown.next[0]:%a %Y-%m-%d %H:%M} ({shown.next[0].tzinfo})."
    return " ".join(filter(None, [soonest, shown.caveat, None if scheduler.advancing() else _STALLED]))
