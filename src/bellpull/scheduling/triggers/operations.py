"""The operations that list and change triggers of every kind."""

from bellpull.core.callers import Role
from bellpull.core.errors import BellpullError, Conflict, Invalid, NotFound
from bellpull.core.operations import Call, operation
from bellpull.notices import ledger
from bellpull.scheduling.triggers import builtin, editing, store, unreadable
from bellpull.scheduling.triggers.models import Trigger, TriggerAction, TriggerState
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.schemas import (
    FIELDS_BY_ACTION,
    Change,
    ChangeOutcome,
    ChangeOutcomes,
    ManageArguments,
    TriggerPage,
    TriggersArguments,
)
from bellpull.scheduling.triggers.tables import IS_LIVE, TRIGGER_ROWS, triggers
from bellpull.scheduling.triggers.views import next_due_sentence, view

# For a built-in trigger, pausing and resuming can mean nothing else.
_ENABLES = {
    TriggerAction.ENABLE: True,
    TriggerAction.RESUME: True,
    TriggerAction.DISABLE: False,
    TriggerAction.PAUSE: False,
}


class TriggerOperations:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    @operation(Role.ASSISTANT, read_only=True)
    def triggers(self, call: Call, args: TriggersArguments) -> TriggerPage:
        """List the reminders, jobs, rules, briefs and other triggers, with their ids and allowed actions.

        Details: first come the built-in briefs, heartbeat and nudge; then the others, oldest first.
        """
        query = TRIGGER_ROWS.where(IS_LIVE).order_by(triggers.c.seq).limit(args.limit + 1)
        if position := args.position(1):
            query = query.where(triggers.c.seq > position[0])
        if args.without_pending:
            query = query.where((triggers.c.kind != "reminder") | (triggers.c.state != TriggerState.ACTIVE))
        try:
            found = store.load(call.tx, query)
        except unreadable.UNREADABLE:
            seqs = call.tx.execute(query.with_only_columns(triggers.c.seq)).scalars().all()
            found = [unreadable.salvage(call.tx, seq) for seq in seqs]
        page = found[: args.limit]
        cursor = str(page[-1].seq) if len(found) > args.limit else None
        return TriggerPage(triggers=[view(call, self._scheduler, each) for each in page], cursor=cursor)

    @operation(Role.ASSISTANT)
    def manage_trigger(self, call: Call, args: ManageArguments) -> ChangeOutcomes:
        """Pause, resume, edit or cancel reminders, jobs and rules.

        The ids `morning_brief`, `evening_brief`, `reflection_nudge` and `heartbeat` take `enable` and `disable`;
        the first three `set_time`, and the last `set_active_hours`. Details: a series skips what falls in a pause. A
        one-off whose time passed meanwhile is due as soon as it is resumed. The call fails only if none was applied.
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
        return ChangeOutcomes(outcomes=outcomes)

    def _apply(self, call: Call, change: Change) -> ChangeOutcome:
        trigger = editing.find_for_editing(call, self._scheduler, change.id)
        if change.expected_version not in (None, trigger.version):
            raise Conflict(
                f"{change.id} is at version {trigger.version}, not {change.expected_version}.",
                "Someone has changed it. List the triggers again.",
            )
        changed, assumed = self._changed(call, trigger, change)
        shown = view(call, self._scheduler, changed)
        if change.action is TriggerAction.EDIT:
            done = "is unchanged" if changed == trigger else "was edited"
        elif change.action is TriggerAction.RESUME and changed.ended_at:
            done = "was resumed, and came due at once because its time had passed"
        elif change.action in FIELDS_BY_ACTION:
            done = f"is set to {shown.description}, and is {shown.state}"
        else:
            done = f"was {shown.state} already" if changed == trigger else f"is {shown.state}"
        waiting = "What was already due is still to be delivered." if ledger.unsent_about(call.tx, shown.id) else ""
        sentence = " ".join(
            filter(None, [f"{shown.id} {done}.", next_due_sentence(self._scheduler, shown), waiting, *assumed])
        )
        return ChangeOutcome(id=shown.id, applied=True, error=None, sentence=sentence, trigger=shown)

    def _changed(self, call: Call, trigger: Trigger, change: Change) -> tuple[Trigger, tuple[str, ...]]:
        scheduler, action = self._scheduler, change.action
        if action is TriggerAction.EDIT:
            return editing.edit(call, scheduler, trigger, change)
        if trigger.kind not in builtin.SEQS:
            return editing.switch(call, scheduler, trigger, action), ()
        if action not in _ENABLES:
            editing.require_action(call, scheduler, trigger, action)
        timing = change.model_dump(include={"time", "start", "end"})
        return builtin.adjust(call, scheduler, trigger, _ENABLES.get(action), **timing), ()


def _refused(change: Change, error: BellpullError) -> ChangeOutcome:
    return ChangeOutcome(id=change.id, applied=False, error=error.code, sentence=str(error), trigger=None)
