"""The owner's rules as triggers, so that they are listed, paused and cancelled like any other."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import delete, select, update

from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger
from bellpull.notices.rules import OwnerRule
from bellpull.notices.tables import rules
from bellpull.scheduling.triggers.models import DueTrigger, OccurrenceResult, Trigger, TriggerKind, TriggerState

_RULES = select(rules.c.seq, *(rules.c[name] for name in OwnerRule._fields))


def unended_rules(tx: Tx, now: datetime) -> dict[int, OwnerRule]:
    """The rules that have not ended, paused or not, by their numbers."""
    rows = tx.execute(_RULES.where(rules.c.until.is_(None) | (rules.c.until > now)))
    return {row.seq: OwnerRule._make(row[1:]) for row in rows}


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    return delete_batch(tx, rules.c.seq, batch, rules.c.until < before)


class RuleKind(TriggerKind):
    """A rule with an end is due at that end."""

    name, prefix = "rule", "rule"

    def details(self, tx: Tx, trigger: Trigger) -> dict[str, Any]:
        row = tx.execute(_RULES.where(rules.c.seq == trigger.seq)).first()
        if row is None:
            return {}
        until = row.until and row.until.astimezone(owner_zone(tx)).isoformat()
        return OwnerRule._make(row[1:])._asdict() | {"until": until}

    def fire(self, tx: Tx, dues: Sequence[DueTrigger], now: datetime) -> Sequence[OccurrenceResult]:
        for due in dues:
            _end(tx, due.trigger, now)
        ledger.reroute_all(tx, now)
        return [OccurrenceResult(note="that was the rule's end")] * len(dues)

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        if trigger.ended_at:
            _end(tx, trigger, now)
        else:
            in_force = trigger.state is TriggerState.ACTIVE
            tx.execute(update(rules).where(rules.c.seq == trigger.seq).values(in_force=in_force))
        ledger.reroute_all(tx, now)


def _end(tx: Tx, trigger: Trigger, now: datetime) -> None:
    this = rules.c.seq == trigger.seq
    tx.execute(delete(rules).where(this, rules.c.until.is_(None)))
    tx.execute(update(rules).where(this, rules.c.until > now).values(until=now))
