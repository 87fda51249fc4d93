"""Puts triggers back in time once a clock that was far ahead has been put right."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update

from bellpull.core.database import Tx
from bellpull.core.jumps import Correction
from bellpull.triggers import damage, store
from bellpull.triggers.model import State, Trigger
from bellpull.triggers.occurrences import OPEN
from bellpull.triggers.tables import occurrences, revisions, triggers
from bellpull.turns import queue
from bellpull.when import Schedule

SENTENCE = "Worked out afresh, because the clock had been far ahead."
_DAY = timedelta(days=1)


def move_back(id_of: Callable[[Trigger], str], tx: Tx, correction: Correction, now: datetime) -> None:
    """What came due too early is due again at its own time. What was set meanwhile waits as long as was meant."""
    since, ahead = correction
    edits = tx.execute(select(revisions).where(revisions.c.at >= since)).all()
    edited = {row.trigger_seq for row in edits}
    passed = occurrences.c.recorded_at >= since
    early = set(tx.execute(select(occurrences.c.trigger_seq).where(passed, occurrences.c.due_at > now)).scalars())
    unscheduled = select(triggers.c.seq).where(triggers.c.schedule.is_(None), triggers.c.due_at >= since)
    # Left on record, these would stop the real occurrences from ringing.
    tx.execute(delete(occurrences).where(passed, occurrences.c.due_at > now))
    for row in edits:
        this = revisions.c.trigger_seq == row.trigger_seq, revisions.c.version == row.version
        tx.execute(update(revisions).where(*this).values(at=row.at - ahead))
    for seq in sorted(edited | early | set(tx.execute(unscheduled).scalars())):
        trigger = damage.salvage(tx, seq)
        if trigger.state is State.CANCELLED or damage.is_salvaged(trigger):
            continue
        moved = _moved_back(trigger, correction, now, edited=seq in edited)
        if moved.next_at and moved.last_due is None and OPEN in (moved.details or {}):
            queue.cancel(tx, id_of(trigger), now, "The clock had been far ahead.")
            moved = store.annotate(tx, moved, **{OPEN: None})
        if moved != trigger:
            store.revise(tx, moved, now, SENTENCE)


def _moved_back(trigger: Trigger, correction: Correction, now: datetime, *, edited: bool) -> Trigger:
    since, ahead = correction

    def back(moment: datetime | None) -> datetime | None:
        return moment - ahead if moment and moment >= since else moment

    schedule = trigger.timetable()
    moved = trigger._replace(created_at=back(trigger.created_at) or now, extra_at=back(trigger.extra_at))
    if schedule is None:
        return moved._replace(next_at=back(trigger.next_at))
    if not trigger.recurring and trigger.next_at is None and edited and (trigger.last_due or now) >= since:
        # It was both set and due under the wrong clock, so it came after the right wait.
        return moved._replace(last_due=min(back(trigger.last_due) or now, now), ended_at=back(trigger.ended_at))
    if edited:
        schedule = _earlier(schedule, since, ahead)
    moved = moved._replace(ended_at=back(trigger.ended_at))
    if trigger.last_due and trigger.last_due > now:
        moved = moved._replace(last_due=None)
    if not schedule.upcoming(now, 1):
        # A one-off that is still owed rings at once.
        return moved._replace(next_at=moved.next_at and min(moved.next_at, now))
    state = State.ACTIVE if trigger.state is State.DONE else trigger.state
    return moved._replace(state=state, ended_at=None).timed_by(schedule, now)


def _earlier(schedule: Schedule, since: datetime, ahead: timedelta) -> Schedule:
    """A schedule that was counted from the wrong present, counted from the right one."""
    rule = schedule.rule
    if isinstance(rule, datetime):
        return replace(schedule, rule=(rule - ahead).replace(microsecond=0)) if rule >= since else schedule
    if rule.start is None or rule.start.date() < since.date() - _DAY:
        return schedule
    shift = timedelta(seconds=round(ahead.total_seconds())) if rule.step else timedelta(days=round(ahead / _DAY))
    return replace(schedule, rule=replace(rule, start=rule.start - shift, until=rule.until and rule.until - shift))
