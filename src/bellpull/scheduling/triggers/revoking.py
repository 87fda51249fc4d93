"""Pauses what a revoked token had set. The owner may have asked for some of it, so nothing is cancelled."""

from datetime import datetime

from sqlalchemy import exists, select, update

from bellpull.core.callers import BELLPULL
from bellpull.core.db.database import Tx
from bellpull.core.db.tables import tokens
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft
from bellpull.scheduling.reminders.tables import rings
from bellpull.scheduling.triggers import store, unreadable
from bellpull.scheduling.triggers.models import TriggerState
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.tables import triggers

_MOST_NAMED = 20


def pause_source(scheduler: Scheduler, tx: Tx, source: str, now: datetime) -> None:
    """Pause its reminders, jobs and rules, and tell the owner which."""
    of_a_later_token = exists().where(tokens.c.name == source, tokens.c.created_at <= triggers.c.created_at)
    its_own = select(triggers.c.seq).where(triggers.c.source == source, triggers.c.by_agent, ~of_a_later_token)
    # A one-off that has rung cannot be paused, though it may still be repeating.
    tx.execute(update(rings).where(rings.c.trigger_seq.in_(its_own)).values(again_at=None))
    active = its_own.where(triggers.c.state == TriggerState.ACTIVE).order_by(triggers.c.seq)
    ids = []
    for seq in tx.execute(active).scalars().all():
        trigger = unreadable.salvage(tx, seq)
        if not unreadable.is_salvaged(trigger):
            paused = store.revise(
                tx, trigger._replace(state=TriggerState.PAUSED), now, "Paused: its token was revoked."
            )
            scheduler.kind_of(paused).switched(tx, paused, now)
            ids.append(scheduler.id_of(paused))
    if ids:
        more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
        text = (
            f"The token `{source}` was revoked, so what it had set is paused: {', '.join(ids[:_MOST_NAMED])}{more}. "
            "`bellpull triggers` lists them, and `bellpull triggers resume ID` brings one back."
        )
        ledger.accept(tx, NoticeDraft(source=BELLPULL, notice_class=NoticeClass.ALARM, text=text), now)
