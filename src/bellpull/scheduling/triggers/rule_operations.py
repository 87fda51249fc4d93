"""`set_rule`: how much attention some notices get, through which channel, and for how long."""

from datetime import datetime, tzinfo

from sqlalchemy import delete, insert

from bellpull.core.callers import Role
from bellpull.core.errors import Invalid
from bellpull.core.operations import Call, operation
from bellpull.core.text.times import spell_moment
from bellpull.notices import ledger
from bellpull.notices.active_channels import Channels
from bellpull.notices.models import Attention
from bellpull.notices.moments import moment_argument
from bellpull.notices.rules import OwnerRule
from bellpull.notices.sources import match_source
from bellpull.notices.tables import rules
from bellpull.scheduling.triggers import editing, store
from bellpull.scheduling.triggers.models import Trigger, TriggerState
from bellpull.scheduling.triggers.rules import RuleKind, unended_rules
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.schemas import RuleArguments, RuleReceipt

_EFFECTS = {
    None: "Send {}",
    Attention.ALWAYS: "Send {} without waiting for a digest, the merge window or the cap",
    Attention.DIGEST: "Keep {} for the digest",
    Attention.MUTED: "Mute {}",
}


class RuleOperations:
    def __init__(self, scheduler: Scheduler, channels: Channels) -> None:
        self._scheduler = scheduler
        self._channels = channels

    def _recall(self, call: Call, public_id: str) -> RuleReceipt:
        return self._receipt(editing.find_for_editing(call, self._scheduler, public_id))

    @operation(Role.ASSISTANT, recall=_recall)
    def set_rule(self, call: Call, args: RuleArguments) -> RuleReceipt:
        """Mute one source's notices, or change how soon or where they arrive. Remove a rule with manage_trigger.

        With no `source`, `session` or `kind` it matches every notice. Details: it applies to `notify_user` notices,
        those now held included. A rule with `until` wins over any without, which return afterwards. Then the rule with
        most fields wins; ties go to `session`, then `kind`. It replaces a rule with the same fields, if both have an
        end or neither has.
        """
        tx, known = call.tx, args.source and match_source(call.tx, args.source)
        channel = args.channel and self._channels.named(args.channel).name
        rule = OwnerRule(known or args.source, args.session, args.kind, args.attention, channel, _end(call, args))
        alike = {
            bool(each.until): seq for seq, each in unended_rules(tx, call.now).items() if each.pattern == rule.pattern
        }
        earlier = store.get(tx, alike.pop(bool(rule.until), 0))
        trigger = _store(call, rule, earlier)
        ledger.reroute_all(tx, call.now)
        remarks = [_replacement(earlier, trigger)] if earlier else []
        if (other := store.get(tx, alike.get(not rule.until, 0))) and other.state is TriggerState.ACTIVE:
            remarks.append(f"{'Afterwards this returns' if rule.until else 'For now this lies over it'}: {other.text}.")
        if args.source and not known:
            remarks.append("No source has that name yet, so for now it matches nothing.")
        if channel and channel not in self._channels.active(tx, call.now).names:
            remarks.append(f"{channel} is switched off, so for now they take the usual channel.")
        return self._receipt(trigger, *remarks)

    def _receipt(self, trigger: Trigger, *remarks: str) -> RuleReceipt:
        lapsed = "" if trigger.state is TriggerState.ACTIVE else f"It is now {trigger.state}."
        sentence = " ".join(filter(None, [f"{trigger.text}.", lapsed, *remarks]))
        return RuleReceipt(id=self._scheduler.id_of(trigger), version=trigger.version, sentence=sentence)


def _end(call: Call, args: RuleArguments) -> datetime | None:
    until = moment_argument("until", args.until, call) if args.until else None
    if until and until <= call.now:
        raise Invalid("The end of the rule is in the past.", f"It is now {spell_moment(call.now, call.zone)}.")
    return until


def _store(call: Call, rule: OwnerRule, earlier: Trigger | None) -> Trigger:
    """A rule with an end is due at that end."""
    tx, text = call.tx, _describe(rule, call.zone)
    if earlier is None:
        trigger = store.create(call, store.blank(call, RuleKind.name, text)._replace(next_at=rule.until), "Set")
    else:
        trigger = earlier._replace(text=text, state=TriggerState.ACTIVE, next_at=rule.until)
        if trigger != earlier:
            trigger = store.revise(tx, trigger, call.now, f"Changed by {call.caller.source} to: {text}.")
        tx.execute(delete(rules).where(rules.c.seq == trigger.seq))
    since = trigger.created_at if rule.until else None
    tx.execute(insert(rules), rule._asdict() | {"seq": trigger.seq, "in_force": True, "since": since})
    return trigger


def _replacement(earlier: Trigger, rule: Trigger) -> str:
    if earlier.text != rule.text:
        return f"It replaces the earlier rule: {earlier.text}."
    return "It was paused, and is in force again." if earlier.state is TriggerState.PAUSED else ""


def _describe(rule: OwnerRule, zone: tzinfo) -> str:
    fields = (("from", rule.source), ("in session", rule.session), ("of kind", rule.kind))
    which = " ".join(f"{words} {value}" for words, value in fields if value)
    effect = _EFFECTS[rule.attention].format(f"notices {which}" if which else "every agent's notices")
    through = f"{',' if rule.attention else ''} through {rule.channel}" if rule.channel else ""
    return effect + through + (f" until {spell_moment(rule.until, zone)}" if rule.until else "")
