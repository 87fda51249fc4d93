"""Health checks for triggers."""

from datetime import timedelta

from sqlalchemy import func, select

from bellpull.core.checks import Check, CheckContext, count_of
from bellpull.core.db.database import Tx
from bellpull.core.text.display import counted
from bellpull.scheduling.triggers.failures import SET_ASIDE
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.tables import triggers

OVERDUE = timedelta(minutes=1)


def check_reminders(scheduler: Scheduler, tx: Tx, context: CheckContext) -> Check:
    late = triggers.c.due_at < context.now - OVERDUE
    overdue, faulty = count_of(tx, select(triggers.c.seq).where(late)), count_of(tx, SET_ASIDE)
    problems = []
    if overdue and scheduler.awake_for(context.now) > OVERDUE:
        first = tx.execute(select(func.min(triggers.c.due_at)).where(late)).scalar() or context.now
        problems.append(
            f"The scheduler is {context.since(first)} behind, with {counted(overdue, 'reminder')} or other triggers "
            "overdue. Look at the server's log, and restart it; they will ring late."
        )
    if faulty:
        rows = select(triggers.c.kind, triggers.c.seq).where(triggers.c.seq.in_(SET_ASIDE.limit(5)))
        ids = ", ".join(scheduler.id_for(row.kind, row.seq) for row in tx.execute(rows))
        problems.append(
            f"{counted(faulty, 'trigger')} could not be fired{context.detail(ids)}, and will be tried again. "
            "The server's log has the fault; `bellpull triggers cancel` gives one up."
        )
    summary = f"{overdue + faulty:,} overdue" if overdue or faulty else "none is overdue"
    return Check(summary=summary, problems=problems, figures={"overdue": overdue, "set_aside": faulty})
