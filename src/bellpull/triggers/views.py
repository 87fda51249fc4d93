"""A trigger as callers see it."""

from datetime import UTC, datetime
from typing import Any

from bellpull.base.masking import cut_safely
from bellpull.core.fields import Result
from bellpull.core.operations import Call
from bellpull.core.zone import owner_zone
from bellpull.triggers import damage
from bellpull.triggers.model import Action, State, Trigger
from bellpull.triggers.occurrences import CONDITION, awaits_verdict, resumed
from bellpull.triggers.scheduler import Scheduler
from bellpull.turns import queue
from bellpull.when import Schedule

SHOWN_TIMES = 3
_STALLED = "The scheduler is not advancing, so it will not ring yet; it is stored, and rings once that is put right."
_OVERDUE = "Its time passed during the pause, so it is due as soon as it is resumed."


class TriggerView(Result):
    id: str
    kind: str
    """`reminder`, `job`, `rule` or `monitor`; or, for a built-in one, its id."""
    version: int
    """Starts at 1 and rises with each edit."""
    state: State
    text: str
    description: str | None
    """Its schedule, in words that can be given again as `when`."""
    timezone: str
    """The zone in which its schedule runs."""
    next: list[datetime]
    """Up to three times; none while it is paused. For a reminder with a condition, when that is checked."""
    details: dict[str, Any]
    """What only its kind has, such as a reminder's `condition` or the heartbeat's active hours."""
    caveat: str | None
    """Why it cannot do its work on this installation, if so."""
    source: str
    """Who made it."""
    actions: list[Action]
    """What `manage_trigger` can do with it now."""

    @property
    def label(self) -> str:
        """An id alone would not show the owner that the agent has changed the wrong one."""
        return self.id if self.id == self.kind else f"{self.id} ({cut_safely(' '.join(self.text.split()), 60)})"

    def outcome_lines(self, args: Any) -> list[str] | None:
        lines = super().outcome_lines(args)
        return lines and [f"{self.label}: {line}" for line in lines]


def shown_schedule(call: Call, trigger: Trigger) -> Schedule | None:
    """A one-off keeps its instant when the owner moves, but is described by the clock where they now are."""
    schedule = trigger.timetable()
    return schedule and schedule.in_zone(owner_zone(call.tx))


def view(call: Call, scheduler: Scheduler, trigger: Trigger) -> TriggerView:
    if not damage.is_whole(trigger):
        trigger = damage.salvage(call.tx, trigger.seq)
    zone, schedule = owner_zone(call.tx), shown_schedule(call, trigger)
    times = [trigger.next_at, trigger.extra_at] if trigger.state is State.ACTIVE else []
    if times and schedule and trigger.recurring and trigger.next_at:
        times += schedule.upcoming(trigger.next_at, SHOWN_TIMES - 1)
    details = {name: value for name, value in (trigger.details or {}).items() if not name.startswith("_")}
    if times and awaits_verdict(trigger):
        times += [turn.due_at for turn in queue.under_way(call.tx, scheduler.id_of(trigger))]
        details["judging"] = True
    overdue = trigger.state is State.PAUSED and resumed(trigger) != trigger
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


def outlook(scheduler: Scheduler, shown: TriggerView) -> str:
    """When it is next due, with the zone named, for a receipt."""
    if not shown.next:
        return ""
    label = "Next check" if CONDITION in shown.details else "Next"
    soonest = f"{label}: {shown.next[0]:%a %Y-%m-%d %H:%M} ({shown.next[0].tzinfo})."
    return " ".join(filter(None, [soonest, shown.caveat, None if scheduler.advancing() else _STALLED]))
