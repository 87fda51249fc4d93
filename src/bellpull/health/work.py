"""The checks of bellpull's own work: what is due, what is to leave, the channels that carry it, and the watchdog."""

from datetime import timedelta
from pathlib import Path

from sqlalchemy import exists, func, select

from bellpull.base.stamps import read_watchdog
from bellpull.base.terminal import counted
from bellpull.core.database import Tx
from bellpull.health.findings import MOST_COUNTED, Check, Look, count_of
from bellpull.notices.lineup import Channels
from bellpull.notices.model import Status, notice_id
from bellpull.notices.setbacks import setbacks
from bellpull.notices.tables import IS_HELD_BY_CARD_CAP, IS_QUEUED, IS_UNSPOKEN, events, notices, recordings
from bellpull.triggers.faults import SET_ASIDE
from bellpull.triggers.scheduler import Scheduler
from bellpull.triggers.tables import triggers

OVERDUE = timedelta(minutes=1)
STUCK = timedelta(minutes=5)
# As many as the watchdog makes in its own `stale_seconds`.
MISSED_LOOKS = 12
MOST_NAMED = 10

_BEING_SPOKEN = exists().where(recordings.c.notice_seq == notices.c.seq, IS_UNSPOKEN)
_QUEUE = (
    select(notices.c.seq)
    .where(IS_QUEUED, ~_BEING_SPOKEN)
    .order_by(notices.c.notice_class, notices.c.seq)
    .limit(MOST_COUNTED)
    .subquery()
)
_SET_ASIDE = (
    select(notices.c.seq, setbacks.c.channel)
    .where(setbacks.c.notice_seq == notices.c.seq, setbacks.c.aside, IS_QUEUED)
    .order_by(notices.c.seq)
    .limit(MOST_COUNTED)
)


def check_reminders(scheduler: Scheduler, tx: Tx, look: Look) -> Check:
    late = triggers.c.due_at < look.now - OVERDUE
    overdue, faulty = count_of(tx, select(triggers.c.seq).where(late)), count_of(tx, SET_ASIDE)
    problems = []
    if overdue and scheduler.awake_for(look.now) > OVERDUE:
        first = tx.execute(select(func.min(triggers.c.due_at)).where(late)).scalar() or look.now
        problems.append(
            f"The scheduler is {look.since(first)} behind, with {counted(overdue, 'reminder')} or other triggers "
            "overdue. Look at the server's log, and restart it; they will ring late."
        )
    if faulty:
        rows = select(triggers.c.kind, triggers.c.seq).where(triggers.c.seq.in_(SET_ASIDE.limit(5)))
        ids = ", ".join(scheduler.id_for(row.kind, row.seq) for row in tx.execute(rows))
        problems.append(
            f"{counted(faulty, 'trigger')} could not be fired{look.detail(ids)}, and will be tried again. "
            "The server's log has the fault; `bellpull triggers cancel` gives one up."
        )
    summary = f"{overdue + faulty:,} overdue" if overdue or faulty else "none is overdue"
    return Check(summary=summary, problems=problems, figures={"overdue": overdue, "set_aside": faulty})


def check_outbox(scheduler: Scheduler, tx: Tx, look: Look) -> Check:
    """A held notice is resting, so a notice's wait counts from when it became free to leave."""
    row = tx.execute(select(func.count().label("queued"), func.min(_QUEUE.c.seq).label("oldest"))).one()
    queued, oldest = row.queued, row.oldest
    accepted = tx.execute(select(func.max(notices.c.seq))).scalar() or 0
    figures: dict[str, int | float] = {"queued": queued, "oldest_unsent_seconds": 0, "accepted": accepted}
    capped = figures["cards_held"] = count_of(tx, select(notices.c.seq).where(IS_HELD_BY_CARD_CAP))
    unseen = (
        f"The hourly cap is holding back {counted(capped, 'card')} that you have not seen. "
        "`bellpull pending` lists them, and each answer frees a place."
    )
    problems = [unseen] if capped else []
    if not queued:
        summary = f"{counted(capped, 'card')} held" if capped else "nothing waits to leave"
        return Check(summary=summary, problems=problems, figures=figures)
    its = events.c.notice_seq == oldest
    held = tx.execute(select(func.max(events.c.seq)).where(its, events.c.status != Status.QUEUED)).scalar() or 0
    freed = tx.execute(select(func.min(events.c.at)).where(its, events.c.seq > held)).scalar() or look.now
    figures["oldest_unsent_seconds"] = max(int((look.now - freed).total_seconds()), 0)
    problem = (
        f"The oldest unsent message has waited {look.since(freed)} to leave, with {queued:,} in the queue. "
        "Nothing is lost; `bellpull channels test` shows what is in the way."
    )
    stuck = min(look.now - freed, scheduler.awake_for(look.now)) > STUCK
    return Check(
        summary=f"{queued:,} waiting to leave", problems=[*problems, problem] if stuck else problems, figures=figures
    )


def check_watchdog(scheduler: Scheduler, home: Path | None, look: Look) -> Check:
    stamp = read_watchdog(home) if home else None
    if stamp is None:
        return Check(summary="never started, so nothing would tell you if this server stopped")
    silent = look.now - stamp.looked_at
    problems = [f"The watchdog is in trouble{look.detail(stamp.trouble)}. Look at its log."] if stamp.trouble else []
    if min(silent, scheduler.awake_for(look.now)).total_seconds() > MISSED_LOOKS * stamp.every_seconds:
        problems = [
            f"The watchdog stopped {look.since(stamp.looked_at)} ago, so nothing would tell you if this server did. "
            "Start `bellpull watchdog` again, or run `bellpull service uninstall` to do without."
        ]
    return Check(
        summary=f"it last looked {look.since(stamp.looked_at)} ago",
        problems=problems,
        figures={"silent_seconds": max(int(silent.total_seconds()), 0)},
    )


def check_channels(channels: Channels, tx: Tx, look: Look) -> Check:
    lineup = channels.lineup(tx, look.now)
    troubles = {name: trouble for name in lineup.delivering if (trouble := lineup.trouble(name))}
    # A short wait that the service asked for is no fault.
    failing = {name: each for name, each in troubles.items() if not each.rate_limited or each.broken(look.now)}
    problems = [
        f"The channel {name} has been failing for {look.since(trouble.since)}{look.detail(trouble.detail)}. "
        "It is still tried; put it right, then run `bellpull channels test`."
        for name, trouble in failing.items()
    ]
    if aside := tx.execute(_SET_ASIDE).all():
        ids = ", ".join(f"{notice_id(row.seq)} on {row.channel}" for row in aside[:MOST_NAMED])
        problems.append(
            f"{counted(len(aside), 'notice')} had to be set aside{look.detail(ids)}, since the channel fails on each "
            "while it takes others. Each is still tried; `bellpull explain` shows its text and the cause."
        )
    only_local = lineup.names == (channels.default.name,)
    working = f"{len(lineup.delivering) - len(failing)} of {len(lineup.delivering)} without trouble"
    return Check(
        summary="none is on, so messages show only on this machine" if only_local else working,
        problems=problems,
        figures={name: int(name in failing) for name in lineup.delivering},
    )
