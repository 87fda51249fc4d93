"""Lists the reminders that may still ring, by when each is next due or checked."""

from collections.abc import Sequence

from sqlalchemy import BigInteger, literal, select, tuple_

from bellpull.agent.turns import queue
from bellpull.agent.turns.tables import turns
from bellpull.core.db.database import Tx
from bellpull.scheduling.reminders import conditions, notice
from bellpull.scheduling.triggers.models import Trigger, TriggerState
from bellpull.scheduling.triggers.tables import TRIGGER_ROWS, triggers

_DUE, _SEQ = triggers.c.due_at, triggers.c.seq
_ROWS = TRIGGER_ROWS.add_columns(_DUE.cast(BigInteger))
_TIMED = _ROWS.where(_DUE.is_not(None), triggers.c.kind == notice.KIND, triggers.c.state == TriggerState.ACTIVE)
_CHECKS = select(turns.c.details, turns.c.due_at.cast(BigInteger).label("at")).where(
    queue.IS_UNFINISHED, conditions.IS_CHECK
)


def pending(tx: Tx, after: Sequence[int] | None, most: int) -> list[tuple[tuple[int, int], Trigger]]:
    """Each with its position, which can be given as `after`."""
    # One whose condition is being checked may have no due time left, so it is sorted by its next check.
    checks = {row.details["reminder"]: row.at for row in tx.execute(_CHECKS)}
    timed = _TIMED.where(_SEQ.not_in(checks)).order_by(_DUE, _SEQ).limit(most)
    if after:
        timed = timed.where(tuple_(_DUE, _SEQ) > tuple_(*(literal(number, BigInteger) for number in after)))
    rows = [*tx.execute(timed), *tx.execute(_ROWS.where(_SEQ.in_(checks)))]
    placed = [
        ((min(at for at in (row[-1], checks.get(row.seq)) if at is not None), row.seq), Trigger._make(row[:-1]))
        for row in rows
    ]
    return sorted(each for each in placed if not after or each[0] > tuple(after))[:most]
