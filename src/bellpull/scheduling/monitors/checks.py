"""The health check of monitors."""

from sqlalchemy import select

from bellpull.core.checks import Check, CheckContext, count_of
from bellpull.core.db.database import Tx
from bellpull.scheduling.monitors.tables import monitors
from bellpull.scheduling.triggers.models import (
    TriggerState,
)
from bellpull.scheduling.triggers.tables import triggers


def check_monitors(tx: Tx, context: CheckContext) -> Check:
    """A lapse is its agent's fault and not bellpull's, so it is no problem here."""
    watched = select(monitors.c.trigger_seq)
    unarmed = select(triggers.c.state).where(triggers.c.seq == monitors.c.trigger_seq, triggers.c.due_at.is_(None))
    count, lapsed = count_of(tx, watched), count_of(tx, watched.where(unarmed.scalar_subquery() == TriggerState.ACTIVE))
    summary = f"{lapsed:,} of {count:,} lapsed" if count else "no agent checks in"
    return Check(summary=summary, figures={"watched": count, "lapsed": lapsed})
