"""The triggers that every installation has. They are switched and timed, but never made or cancelled."""

from collections.abc import Mapping
from datetime import datetime, time
from typing import Any, ClassVar

from bellpull.core.callers import BELLPULL
from bellpull.core.db.database import Tx
from bellpull.core.errors import Invalid
from bellpull.core.operations import Call
from bellpull.core.text.times import read_day_hours
from bellpull.core.zone import owner_zone
from bellpull.scheduling.triggers import store, unreadable
from bellpull.scheduling.triggers.models import Trigger, TriggerAction, TriggerKind, TriggerState
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.when import parse

# Their numbers are below zero, so that the first reminder is r1.
SEQS = {"morning_brief": -4, "evening_brief": -3, "heartbeat": -2, "reflection_nudge": -1}


class BuiltInKind(TriggerKind):
    """One that comes daily at `details["time"]`. Its `name` is its id, and one of `SEQS`."""

    label: ClassVar[str]
    defaults: ClassVar[Mapping[str, Any]]
    timing: ClassVar[TriggerAction] = TriggerAction.SET_TIME
    # It reviews the day, so a time before noon is a mistake: `6:30` for 18:30.
    evening_only: ClassVar[bool] = False

    def id_of(self, trigger: Trigger) -> str:
        return self.name

    def seq_of(self, public_id: str) -> int | None:
        return SEQS[self.name] if public_id.lower().replace(" ", "_").replace("-", "_") == self.name else None

    def actions(self, tx: Tx, trigger: Trigger) -> list[TriggerAction]:
        return [TriggerAction.ENABLE if trigger.state is TriggerState.OFF else TriggerAction.DISABLE, self.timing]

    def phrase(self, details: Mapping[str, Any]) -> str:
        return f"every day at {details['time']}"

    def install(self, tx: Tx, now: datetime) -> None:
        if store.kind_at(tx, SEQS[self.name]) is None:
            blank = Trigger(SEQS[self.name], self.name, 1, TriggerState.OFF, BELLPULL, False, now, self.label)
            store.install(tx, self.timed(tx, blank._replace(details=dict(self.defaults)), now))

    def timed(self, tx: Tx, trigger: Trigger, now: datetime) -> Trigger:
        return trigger.with_schedule(parse(self.phrase(trigger.details or {}), now.astimezone(owner_zone(tx))), now)


class PeriodicKind(BuiltInKind):
    """One that comes `every_minutes` from `start` until `end`, which may be past midnight."""

    timing = TriggerAction.SET_ACTIVE_HOURS

    def phrase(self, details: Mapping[str, Any]) -> str:
        if details["start"] == details["end"]:
            raise Invalid("The active hours would start and end at the same time.", "For all day, use 00:00 to 23:59.")
        return f"every {details['every_minutes']} minutes from {details['start']} to {details['end']}"

    @staticmethod
    def active(trigger: Trigger, clock: time) -> bool:
        start, end = (time.fromisoformat(trigger.detail(edge)) for edge in ("start", "end"))
        clock = clock.replace(second=0, microsecond=0)
        return start <= clock <= end if start < end else not end < clock < start


def adjust(call: Call, scheduler: Scheduler, trigger: Trigger, enabled: bool | None, **details: Any) -> Trigger:
    """Change what is given. Setting a time does not switch it on."""
    kind = scheduler.kind_of(trigger._replace(details=None))
    assert isinstance(kind, BuiltInKind)
    before = dict(kind.defaults) if unreadable.is_salvaged(trigger) else trigger.details or {}
    state = trigger.state if enabled is None else TriggerState.ACTIVE if enabled else TriggerState.OFF
    given = {name: value for name, value in details.items() if value is not None}
    if given.keys() & {"start", "end"}:
        start, end = read_day_hours(*((before | given)[edge] for edge in ("start", "end")))
        given |= {"start": f"{start:%H:%M}", "end": f"{end:%H:%M}"}
    if kind.evening_only and (clock := time.fromisoformat(given.get("time", "12:00"))).hour < 12:
        raise Invalid(
            f"The {kind.label.lower()} closes the day, so it cannot come at {clock:%H:%M}, which is before noon.",
            f"For the evening, write {clock.hour + 12}:{clock:%M} or {clock.hour}:{clock:%M}pm."
            if clock.hour > 3
            else "The latest is 23:59.",
        )
    wanted = trigger._replace(state=state, details=before | given)
    if wanted == trigger:
        return trigger
    words = [
        *(["enabled" if enabled else "disabled"] if state is not trigger.state else []),
        *([f"set to {kind.phrase(wanted.details or {})}"] if wanted.details != trigger.details else []),
    ]
    sentence = f"{' and '.join(words).capitalize()} by {call.caller.source}."
    revised = store.revise(call.tx, kind.timed(call.tx, wanted, call.now), call.now, sentence)
    kind.switched(call.tx, revised, call.now)
    return revised
