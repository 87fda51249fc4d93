"""What a reminder does when it is due, and when it is changed."""

from collections.abc import Sequence
from datetime import datetime

from bellpull.core.db.database import Tx
from bellpull.core.operations import Call
from bellpull.notices import ledger
from bellpull.scheduling.reminders import condition_changes, conditions, notice, rings
from bellpull.scheduling.triggers.models import (
    DueTrigger,
    OccurrenceResult,
    Trigger,
    TriggerAction,
    TriggerKind,
    TriggerState,
)


class ReminderKind(TriggerKind):
    name, prefix = notice.KIND, notice.PREFIX
    editable = True

    def __init__(self, judges: condition_changes.ConditionJudges) -> None:
        self._judges = judges

    def actions(self, tx: Tx, trigger: Trigger) -> list[TriggerAction]:
        if trigger.state is TriggerState.DONE and (
            ledger.unsent_about(tx, self.id_of(trigger)) or rings.is_repeating(tx, trigger)
        ):
            return [TriggerAction.CANCEL]  # A ring is still held or is to come, so there is something to cancel.
        return super().actions(tx, trigger)

    def fire(self, tx: Tx, dues: Sequence[DueTrigger], now: datetime) -> Sequence[OccurrenceResult]:
        # A snoozed ring does not depend on the condition.
        judged = [bool(conditions.condition_of(trigger)) and at != trigger.extra_at for trigger, at in dues]
        ringing = [due for due, later in zip(dues, judged, strict=True) if not later]
        stored = ledger.accept_all(tx, [notice.ring(*due) for due in ringing], now) if ringing else []
        rings.begin(tx, [(due.trigger, each.seq) for due, each in zip(ringing, stored, strict=True)], now)
        rung = iter(stored)
        return [
            conditions.begin(tx, *due, now) if later else OccurrenceResult(next(rung).seq)
            for due, later in zip(dues, judged, strict=True)
        ]

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        if trigger.state is TriggerState.ACTIVE:
            conditions.resume(tx, trigger, now)
        elif trigger.state is TriggerState.PAUSED:
            conditions.pause(tx, trigger, now)
            rings.stop_repeating(tx, trigger)
        else:
            rings.forget(tx, trigger, "Cancelled.", now)
            conditions.cancel_check(tx, trigger, now, "cancelled")
            ledger.withdraw(tx, self.id_of(trigger), now, "The reminder was cancelled.")

    def follow_quiet_hours(self, tx: Tx, now: datetime) -> None:
        conditions.retime_checks(tx, now)

    def edit_condition(self, call: Call, trigger: Trigger, condition: str | None, wait: bool | None) -> Trigger:
        return condition_changes.edit_condition(call, trigger, condition, wait)

    def describe_condition(self, call: Call, trigger: Trigger) -> str:
        condition = conditions.condition_of(trigger)
        return f"Its condition is: {condition.rstrip('.')}. {self._judges.describe(call, trigger)}" if condition else ""

    def after_retiming(self, tx: Tx, trigger: Trigger, now: datetime) -> Trigger:
        return conditions.cancel_check(tx, trigger, now, "given a new time")
