"""The owner's rules as triggers, so that they are listed, paused and cancelled like any other."""

from datetime import datetime

from sqlalchemy import delete, insert, select, update

from bellpull.core.callers import Role
from bellpull.core.database import Tx
from bellpull.core.fields import Created, Creating, Label
from bellpull.core.operations import Call, operation
from bellpull.notices import ledger
from bellpull.notices.model import Attention
from bellpull.notices.rules import OwnerRule
from bellpull.notices.tables import rules
from bellpull.triggers import editing, store
from bellpull.triggers.model import Kind, State, Trigger
from bellpull.triggers.scheduler import Scheduler

_EFFECTS = {
    Attention.ALWAYS: "Send {} without waiting for a digest, the merge window or the cap",
    Attention.DIGEST: "Keep {} for the digest",
    Attention.MUTED: "Mute {}",
}


class RuleKind(Kind):
    name, prefix = "rule", "rule"

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        this = rules.c.seq == trigger.seq
        if trigger.ended_at:
            tx.execute(delete(rules).where(this))
        else:
            tx.execute(update(rules).where(this).values(in_force=trigger.state is State.ACTIVE))
        ledger.reroute_all(tx, now)


class RuleArguments(Creating):
    attention: Attention
    """`always` frees them from digest slots, the merge window and the cap, but not from quiet hours or a snooze.
    `digest` makes them low. `muted` suppresses new ones, urgent ones too; those that are waiting go to the next
    digest."""
    source: Label | None = None
    """Only notices from the token of this name."""
    session: Label | None = None
    """Only notices of this session."""
    kind: Label | None = None
    """Only notices of this kind."""


class RuleReceipt(Created):
    version: int
    sentence: str


class RuleOperations:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def _recall(self, call: Call, public_id: str) -> RuleReceipt:
        return self._receipt(editing.for_editing(call, self._scheduler, public_id))

    @operation(Role.ASSISTANT, recall=_recall)
    def set_rule(self, call: Call, args: RuleArguments) -> RuleReceipt:
        """Decide how much attention matching `notify_user` notices get, those now held included.

        The rule with most fields wins; ties go to `session`, then `kind`. With no field it matches every notice.
        It replaces a rule with the same fields. Remove one with manage_trigger.
        """
        tx, rule = call.tx, OwnerRule(args.source, args.session, args.kind, args.attention)
        stored = tx.execute(select(rules.c.seq, *(rules.c[name] for name in OwnerRule._fields))).all()
        twin = next(
            (store.get(tx, row.seq) for row in stored if OwnerRule._make(row[1:]).pattern == rule.pattern), None
        )
        if twin is None:
            trigger = store.create(call, store.blank(call, RuleKind.name, _describe(rule)), "Set")
        else:
            trigger = twin._replace(text=_describe(rule), state=State.ACTIVE)
            if trigger != twin:
                trigger = store.revise(tx, trigger, call.now, f"Set to {rule.attention} by {call.caller.source}.")
            tx.execute(delete(rules).where(rules.c.seq == twin.seq))
        tx.execute(insert(rules), rule._asdict() | {"seq": trigger.seq, "in_force": True})
        ledger.reroute_all(tx, call.now)
        return self._receipt(trigger, _replacement(twin, trigger) if twin else "")

    def _receipt(self, trigger: Trigger, remark: str = "") -> RuleReceipt:
        lapsed = "" if trigger.state is State.ACTIVE else f" It is now {trigger.state}."
        return RuleReceipt(
            id=self._scheduler.id_of(trigger), version=trigger.version, sentence=f"{trigger.text}.{lapsed}{remark}"
        )


def _replacement(earlier: Trigger, rule: Trigger) -> str:
    if earlier.text != rule.text:
        return f" It replaces the earlier rule: {earlier.text}."
    return " It was paused, and is in force again." if earlier.state is State.PAUSED else ""


def _describe(rule: OwnerRule) -> str:
    fields = (("from", rule.source), ("in session", rule.session), ("of kind", rule.kind))
    which = " ".join(f"{words} {value}" for words, value in fields if value)
    return _EFFECTS[rule.attention].format(f"notices {which}" if which else "every agent's notices")
