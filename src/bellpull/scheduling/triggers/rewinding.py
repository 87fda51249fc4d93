"""Corrects triggers after a clock that was far ahead has been set right."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update

from bellpull.agent.turns import queue
from bellpull.core.clock import EARLIEST
from bellpull.core.clock_jumps import Correction, LastSeen
from bellpull.core.db.database import Tx
from bellpull.core.operations import Call
from bellpull.core.zone import ZoneChoice, owner_zone
from bellpull.scheduling.triggers import store, unreadable
from bellpull.scheduling.triggers.models import Trigger, TriggerState
from bellpull.scheduling.triggers.occurrences import OPEN
from bellpull.scheduling.triggers.tables import TRIGGER_ROWS, occurrences, revisions, triggers
from bellpull.when import Schedule, WhenError, parse

_SENTENCE = "Worked out afresh, because the clock had been far ahead."
# A series whose last occurrence is further ahead than this fired under a clock that was wrong.
_IMPLAUSIBLE = timedelta(days=2)
_DAY = timedelta(days=1)
# In `details`: the phrase that gave the schedule, and when it was said.
_SAID = "_said"


def with_phrase(call: Call, trigger: Trigger, phrase: str | None, *, is_edit: bool = False) -> Trigger:
    """Keep the phrase if the clock has jumped. If it is set back, "tomorrow" must move too and "1 March" must not."""
    if phrase is None or LastSeen.load(call.tx).jump is None:
        return trigger
    said = {"phrase": phrase, "at": call.now.isoformat(), "is_edit": is_edit}
    return trigger.with_details({_SAID: said})


def revive_series(tx: Tx, now: datetime) -> None:
    """Restart the series that were made or fired under a clock that was far ahead."""
    if now < EARLIEST:
        return
    ahead = (triggers.c.last_due > now + _IMPLAUSIBLE) | (triggers.c.created_at > now + _IMPLAUSIBLE)
    query = TRIGGER_ROWS.where(triggers.c.recurring, triggers.c.state != TriggerState.CANCELLED, ahead)
    for trigger in store.load(tx, query):
        # One that is due will fire anyway.
        if not (trigger.due_at and trigger.due_at <= now) and (schedule := trigger.load_schedule()):
            revived = _revived(trigger._replace(last_due=None), schedule, now)
            if revived.next_at != trigger.next_at:
                store.revise(tx, revived, now, _SENTENCE)


def _revived(trigger: Trigger, schedule: Schedule, now: datetime) -> Trigger:
    state = TriggerState.ACTIVE if trigger.state is TriggerState.DONE else trigger.state
    return trigger._replace(state=state, ended_at=None).with_schedule(schedule, now)


def move_back(id_of: Callable[[Trigger], str], tx: Tx, correction: Correction, now: datetime) -> None:
    """Make what fired too early due again, and work out by the right clock what was set under the wrong one."""
    since, ahead = correction
    edits = tx.execute(select(revisions).where(revisions.c.at >= since)).all()
    edited = {row.trigger_seq for row in edits}
    too_early = occurrences.c.due_at > now
    early = set(tx.execute(select(occurrences.c.trigger_seq).where(too_early)).scalars())
    unscheduled = select(triggers.c.seq).where(triggers.c.schedule.is_(None), triggers.c.due_at >= since)
    # Left on record, these would stop the real occurrences from ringing.
    tx.execute(delete(occurrences).where(too_early))
    for row in edits:
        this = revisions.c.trigger_seq == row.trigger_seq, revisions.c.version == row.version
        tx.execute(update(revisions).where(*this).values(at=row.at - ahead))
    for seq in sorted(edited | early | set(tx.execute(unscheduled).scalars())):
        trigger = unreadable.salvage(tx, seq)
        if trigger.state is TriggerState.CANCELLED or unreadable.is_salvaged(trigger):
            continue
        moved = _moved_back(tx, trigger, correction, now)
        if moved.next_at and moved.last_due is None and moved.detail(OPEN):
            queue.cancel(tx, id_of(trigger), now, "The clock had been far ahead.")
            moved = store.annotate(tx, moved, **{OPEN: None})
        if moved != trigger:
            store.revise(tx, moved, now, _SENTENCE)


def _moved_back(tx: Tx, trigger: Trigger, correction: Correction, now: datetime) -> Trigger:
    since, ahead = correction

    def back(moment: datetime | None) -> datetime | None:
        return moment - ahead if moment and moment >= since else moment

    schedule = trigger.load_schedule()
    moved = trigger._replace(created_at=back(trigger.created_at) or now, extra_at=back(trigger.extra_at))
    if schedule is None:
        return moved._replace(next_at=back(trigger.next_at))
    if trigger.created_at >= since:
        schedule = _earlier(schedule, since, ahead)
    details = dict(trigger.details or {})
    if (said := details.pop(_SAID, None)) and (at := datetime.fromisoformat(said["at"])) >= since:
        then, choice = (at - ahead).astimezone(owner_zone(tx)), ZoneChoice.load(tx)
        with suppress(WhenError):  # As with a weekday that fits its date only in the wrong year.
            schedule = parse(
                said["phrase"],
                then,
                date_order=choice.date_order,
                language=choice.language,
                replacing=schedule if said["is_edit"] else None,
            )
        moved = moved._replace(schedule=schedule.dumps(), details=details or None)
        if not schedule.recurring and trigger.next_at is None and not schedule.upcoming(now, 1):
            # It was both set and due under the wrong clock, so it came after the right wait.
            return moved._replace(last_due=min(back(trigger.last_due) or now, now), ended_at=back(trigger.ended_at))
    moved = moved._replace(ended_at=back(trigger.ended_at))
    if trigger.last_due and trigger.last_due > now:
        moved = moved._replace(last_due=None)
    if not schedule.upcoming(now, 1):
        # A one-off that has not rung yet rings at once.
        return moved._replace(next_at=moved.next_at and min(moved.next_at, now))
    return _revived(moved, schedule, now)


def _earlier(schedule: Schedule, since: datetime, ahead: timedelta) -> Schedule:
    """A schedule that was counted from the wrong present, counted from the right one."""
    rule = schedule.rule
    if isinstance(rule, datetime):
        return replace(schedule, rule=(rule - ahead).replace(microsecond=0)) if rule >= since else schedule
    if rule.start is None or rule.start.date() < since.date() - _DAY:
        return schedule
    shift = timedelta(seconds=round(ahead.total_seconds())) if rule.step else timedelta(days=round(ahead / _DAY))
    return replace(schedule, rule=replace(rule, start=rule.start - shift, until=rule.until and rule.until - shift))
