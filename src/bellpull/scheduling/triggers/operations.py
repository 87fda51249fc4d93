"""The operations that list and change triggers of every kind, and that set the owner's rules."""

from sqlalchemy import delete, insert, select

from bellpull.core.callers import Role
from bellpull.core.errors import BellpullError, Conflict, Invalid, NotFound
from bellpull.core.operations import Call, operation
from bellpull.notices import ledger
from bellpull.notices.models import Attention
from bellpull.notices.rules import OwnerRule
from bellpull.notices.sources import match_source
from bellpull.notices.tables import rules
from bellpull.scheduling.triggers import builtin, editing, store, unreadable
from bellpull.scheduling.triggers.models import Trigger, TriggerAction, TriggerState
from bellpull.scheduling.triggers.rules import RuleKind
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.schemas import (
    FIELDS_BY_ACTION,
    Change,
    ChangeOutcome,
    ChangeOutcomes,
    ManageArguments,
    RuleArguments,
    RuleReceipt,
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
        """List everything that is standing, with its version and allowed actions.

        First come the built-in briefs, heartbeat and nudge; then reminders, jobs, rules and monitors, oldest first.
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
            return editing.edit(call, scheduler, trigger, change.text, change.when)
        if trigger.kind not in builtin.SEQS:
            return editing.switch(call, scheduler, trigger, action), ()
        if action not in _ENABLES:
            editing.require_action(call, scheduler, trigger, action)
        timing = change.model_dump(include={"time", "start", "end"})
        return builtin.adjust(call, scheduler, trigger, _ENABLES.get(action), **timing), ()


def _refused(change: Change, error: BellpullError) -> ChangeOutcome:
    return ChangeOutcome(id=change.id, applied=False, error=error.code, sentence=str(error), trigger=None)


_EFFECTS = {
    Attention.ALWAYS: "Send {} without waiting for a digest, the merge window or the cap",
    Attention.DIGEST: "Keep {} for the digest",
    Attention.MUTED: "Mute {}",
}


class RuleOperations:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def _recall(self, call: Call, public_id: str) -> RuleReceipt:
        return self._receipt(editing.find_for_editing(call, self._scheduler, public_id))

    @operation(Role.ASSISTANT, recall=_recall)
    def set_rule(self, call: Call, args: RuleArguments) -> RuleReceipt:
        """Decide how much attention matching `notify_user` notices get, those now held included.

        The rule with most fields wins; ties go to `session`, then `kind`. With no field it matches every notice.
        It replaces a rule with the same fields. Remove one with manage_trigger.
        """
        known = args.source and match_source(call.tx, args.source)
        tx, rule = call.tx, OwnerRule(known or args.source, args.session, args.kind, args.attention)
        stored = tx.execute(select(rules.c.seq, *(rules.c[name] for name in OwnerRule._fields))).all()
        existing = next(
            (store.get(tx, row.seq) for row in stored if OwnerRule._make(row[1:]).pattern == rule.pattern), None
        )
        if existing is None:
            trigger = store.create(call, store.blank(call, RuleKind.name, _describe(rule)), "Set")
        else:
            trigger = existing._replace(text=_describe(rule), state=TriggerState.ACTIVE)
            if trigger != existing:
                trigger = store.revise(tx, trigger, call.now, f"Set to {rule.attention} by {call.caller.source}.")
            tx.execute(delete(rules).where(rules.c.seq == existing.seq))
        tx.execute(insert(rules), rule._asdict() | {"seq": trigger.seq, "in_force": True})
        ledger.reroute_all(tx, call.now)
        unknown = " No source has that name yet, so for now it matches nothing." if args.source and not known else ""
        return self._receipt(trigger, (_replacement(existing, trigger) if existing else "") + unknown)

    def _receipt(self, trigger: Trigger, remark: str = "") -> RuleReceipt:
        lapsed = "" if trigger.state is TriggerState.ACTIVE else f" It is now {trigger.state}."
        return RuleReceipt(
            id=self._scheduler.id_of(trigger), version=trigger.version, sentence=f"{trigger.text}.{lapsed}{remark}"
        )


def _replacement(earlier: Trigger, rule: Trigger) -> str:
    if earlier.text != rule.text:
        return f" It replaces the earlier rule: {earlier.text}."
    return " It was paused, and is in force again." if earlier.state is TriggerState.PAUSED else ""


def _describe(rule: OwnerRule) -> str:
    fields = (("from", rule.source), ("in session", rule.session), ("of kind", rule.kind))
    which = " ".join(f"{words} {value}" for words, value in fields if value)
    return _EFFECTS[rule.attention].format(f"notices {which}" if which else "every agent's notices")
