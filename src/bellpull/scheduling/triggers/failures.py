"""Triggers that cannot be fired. Each is set aside and tried again, so that it is not lost and holds up no other."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import Text, case, delete, exc, exists, insert, literal, select, update

from bellpull.core import failures
from bellpull.core.db.database import Tx
from bellpull.core.db.tables import Instant
from bellpull.core.errors import own_fault
from bellpull.core.retry import back_off_since
from bellpull.notices import ledger
from bellpull.scheduling.triggers.models import TriggerState
from bellpull.scheduling.triggers.tables import faults, revisions, triggers

log = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)

# Firing, editing or cancelling a trigger rewrites its due time, which ends its failure.
_STILL_FAILING = exists().where(triggers.c.seq == faults.c.trigger_seq, triggers.c.due_at == faults.c.retry_at)
SET_ASIDE = select(faults.c.trigger_seq).where(_STILL_FAILING)


def attempt(tx: Tx, work: Callable[[], object]) -> Exception | None:
    """Run `work` in a savepoint. If it raises, undo it and return the exception; a database failure is raised."""
    try:
        with tx.connection.begin_nested():
            work()
    except (exc.OperationalError, exc.InterfaceError, exc.InternalError):
        raise
    except Exception as fault:
        if type(fault) is exc.DatabaseError:
            raise
        tx.documents = None
        return fault
    return None


def log_fault(fault: Exception | None, what: str) -> None:
    if fault:
        failures.record("trigger")
        log.error("The scheduler could not %s", what, exc_info=fault)


def set_aside(tx: Tx, seq: int, fault: Exception, now: datetime) -> None:
    """Retry a trigger later. Only `due_at` moves, so the occurrence stays due. Reads no column that may be damaged."""
    failures.record("trigger")
    this, its = triggers.c.seq == seq, faults.c.trigger_seq == seq
    since = tx.execute(select(faults.c.since).where(its, _STILL_FAILING)).scalar()
    if since is None:
        _report_failure(tx, seq, fault, now)
    retry_at = now + back_off_since(FIRST_WAIT, now - (since or now), LONGEST_WAIT)
    tx.execute(delete(faults).where(its))
    tx.execute(insert(faults), {"trigger_seq": seq, "since": since or now, "retry_at": retry_at})
    tx.execute(update(triggers).where(this).values(due_at=retry_at))


def _report_failure(tx: Tx, seq: int, fault: Exception, now: datetime) -> None:
    """Add a revision, and raise an alarm unless another trigger is already set aside."""
    this, cause = triggers.c.seq == seq, own_fault(fault)
    tx.execute(update(triggers).where(this).values(version=triggers.c.version + 1))
    sentence = literal(f"Could not be fired, because {cause}. It is tried again until it can be.", Text)
    state = case((triggers.c.state == TriggerState.PAUSED, TriggerState.PAUSED.value), else_=TriggerState.ACTIVE.value)
    line = select(triggers.c.seq, triggers.c.version, literal(now, Instant), state, sentence)
    tx.execute(insert(revisions).from_select(["trigger_seq", "version", "at", "state", "sentence"], line.where(this)))
    if tx.execute(SET_ASIDE.limit(1)).first():
        return
    tx.execute(delete(faults))
    log.error("Trigger %s could not be fired", seq, exc_info=fault)
    kind = tx.execute(select(triggers.c.kind).where(this)).scalar_one()
    text = (
        f"A trigger of the kind `{kind}` was due and could not be fired, because {cause}. It is still tried, and "
        "holds up no other. `bellpull status` says which are affected."
    )
    ledger.raise_alarm(tx, text, now)
