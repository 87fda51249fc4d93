"""The owner's rules as triggers, so that they are listed, paused and cancelled like any other."""

from datetime import datetime

from sqlalchemy import delete, update

from bellpull.core.db.database import Tx
from bellpull.notices import ledger
from bellpull.notices.tables import rules
from bellpull.scheduling.triggers.models import Trigger, TriggerKind, TriggerState


class RuleKind(TriggerKind):
    name, prefix = "rule", "rule"

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        this = rules.c.seq == trigger.seq
        if trigger.ended_at:
            tx.execute(delete(rules).where(this))
        else:
            tx.execute(update(rules).where(this).values(in_force=trigger.state is TriggerState.ACTIVE))
        ledger.reroute_all(tx, now)
