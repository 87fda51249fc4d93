"""What happens to a reminder with a condition from when it comes due until the condition has been checked.

It has at most one open occurrence, and for as long as it is active, one turn under way that checks the condition.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

from bellpull.agent.turns import queue
from bellpull.agent.turns.models import TURNS, Turn, TurnState
from bellpull.agent.turns.tables import turns
from bellpull.core.callers import Role
from bellpull.core.db.database import Tx
from bellpull.core.text.quoting import as_text
from bellpull.core.text.times import show_moment
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger
from bellpull.notices.pacing import Pacing
from bellpull.scheduling.reminders import rings
from bellpull.scheduling.reminders.notice import KIND, reminder_id, ring
from bellpull.scheduling.triggers import store
from bellpull.scheduling.triggers.models import OccurrenceResult, SkipReason, Trigger
from bellpull.scheduling.triggers.occurrences import CONDITION, OPEN, WAIT
from bellpull.scheduling.triggers.tables import IS_LIVE, TRIGGER_ROWS, triggers

# The turn kinds: a weather check, the agent's first check of an occurrence, and its later checks.
WEATHER, AGENT, WAITING = "weather", "condition", "waiting"
IS_CHECK = turns.c.purpose.in_([WEATHER, AGENT, WAITING])
# In `details`: `weather` or `agent`.
JUDGE = "judge"
# A first check that has not started by then is given up, so that no queue makes a reminder much later.
LONGEST_QUEUE = timedelta(seconds=75)
# The minutes between checks. The last is repeated.
_BACK_OFF = {WEATHER: (5, 10, 15), WAITING: (15, 30, 60, 120)}
# When a waiting one last rang to say that it could not be checked.
_UNCHECKED = "_unchecked"
# In a check's details, if quiet hours put it off: when it would have been made.
_WANTED = "wanted"
_DAY = timedelta(days=1)


class ConditionFinding(NamedTuple):
    # None if it could not be checked.
    met: bool | None
    # What was found, or why it could not be checked.
    reason: str
    # A sentence that names the source of the finding.
    credit: str = ""


def condition_of(trigger: Trigger) -> str | None:
    condition: str | None = trigger.detail(CONDITION)
    return condition


def waits(trigger: Trigger) -> bool:
    return bool(trigger.detail(WAIT))


def _time_in_details(trigger: Trigger, name: str) -> datetime | None:
    moment = trigger.detail(name)
    return datetime.fromisoformat(moment) if moment else None


def outside_quiet(tx: Tx, moment: datetime) -> datetime:
    hours, zone = Pacing.load(tx).quiet_hours, owner_zone(tx)
    return hours.end_after(moment, zone) if hours and hours.cover(moment, zone) else moment


def begin(tx: Tx, trigger: Trigger, at: datetime, now: datetime) -> OccurrenceResult:
    """Open an occurrence. It takes over from one that is still open, along with that one's check."""
    if (earlier := _time_in_details(trigger, OPEN)) and earlier != at:
        superseded = OccurrenceResult(
            skipped=SkipReason.SUPERSEDED, note="the next came due before its condition was found met"
        )
        store.amend(tx, trigger.seq, earlier, superseded)
    store.annotate(tx, trigger, **{OPEN: at.isoformat()})
    if not queue.unfinished(tx, reminder_id(trigger)):
        check(tx, trigger, now, now)
    return OccurrenceResult(note="its condition is still to be checked")


def check(tx: Tx, trigger: Trigger, now: datetime, at: datetime, attempt: int = 1) -> None:
    """Queue a check, which for a waiting one is outside quiet hours."""
    details, subject = trigger.details or {}, reminder_id(trigger)
    wanted, at = at, outside_quiet(tx, at) if waits(trigger) else at
    turn = Turn(
        WEATHER if details[JUDGE] == WEATHER else AGENT if attempt == 1 else WAITING,
        Role.ROUTINE,
        f"{subject}@condition",
        details[CONDITION],
        subject=subject,
        details={"reminder": trigger.seq, WAIT: waits(trigger)}
        | ({_WANTED: wanted.isoformat()} if at > wanted else {}),
        attempt=attempt,
        due_at=at,
        expires_at=at + LONGEST_QUEUE if attempt == 1 else None,
    )
    queue.enqueue(tx, turn, now)


def retime_checks(tx: Tx, now: datetime) -> None:
    """Reschedule the checks that quiet hours put off. One that now falls within them is put off when it is due."""
    not_started = TRIGGER_ROWS.where(
        IS_LIVE, triggers.c.kind == KIND, triggers.c.schedule.is_(None), triggers.c.due_at > now
    )
    store.save_progress(tx, [each._replace(next_at=outside_quiet(tx, now)) for each in store.load(tx, not_started)])
    for turn in queue.where(tx, turns.c.state == TurnState.QUEUED, IS_CHECK):
        if wanted := turn.details.get(_WANTED):
            at = outside_quiet(tx, max(datetime.fromisoformat(wanted), now))
            queue.change(tx, turn, due_at=at, expires_at=turn.expires_at and at + LONGEST_QUEUE)
            tx.hint(TURNS)


def check_later(tx: Tx, trigger: Trigger, turn: Turn, now: datetime) -> None:
    minutes = _BACK_OFF[WEATHER if turn.purpose == WEATHER else WAITING]
    check(tx, trigger, now, now + timedelta(minutes=minutes[min(turn.attempt, len(minutes)) - 1]), turn.attempt + 1)


def apply_finding(tx: Tx, trigger: Trigger, turn: Turn, finding: ConditionFinding, now: datetime) -> str:
    """Ring, skip or go on waiting. Returns what was found, as a sentence."""
    due = _time_in_details(trigger, OPEN)
    assert due is not None
    verdict = {True: "was met", False: "was not met", None: "could not be checked"}[finding.met]
    note = f"its condition {verdict} at {show_moment(now, due, owner_zone(tx))} ({finding.reason})"
    goes_on, last_told = waits(trigger) and not finding.met, _time_in_details(trigger, _UNCHECKED)
    rung = None
    if finding.met or (finding.met is None and not (goes_on and last_told and abs(now - last_told) < _DAY)):
        if last_told and not trigger.recurring:
            ledger.withdraw(tx, reminder_id(trigger), now, "The condition has been checked again since.")
        draft = ring(trigger, now if waits(trigger) else due, _remark(trigger, finding, goes_on))
        rung = ledger.accept(tx, draft, now).seq
        rings.begin(tx, [(trigger, rung)], now, repeating=not goes_on)
    note += "; it goes on waiting" if goes_on else ""
    store.amend(tx, trigger.seq, due, OccurrenceResult(rung, None if rung else SkipReason.NEEDLESS, note))
    if goes_on:
        store.annotate(tx, trigger, **({_UNCHECKED: now.isoformat()} if rung else {}))
        check_later(tx, trigger, turn, now)
    else:
        _close(tx, trigger, now)
    return f"The condition {verdict}: {finding.reason}."


def _remark(trigger: Trigger, finding: ConditionFinding, goes_on: bool) -> str:
    condition, reason = as_text(condition_of(trigger) or ""), as_text(finding.reason)
    if finding.met:
        return f"Condition met: {condition} ({reason}). {finding.credit}".strip()
    return f"bellpull could not check its condition: {condition} ({reason})." + " It goes on waiting." * goes_on


def _close(tx: Tx, trigger: Trigger, now: datetime) -> None:
    store.save_progress(tx, [store.annotate(tx, trigger, **{OPEN: None}).ended_if_nothing_due(now)])


def _stop(tx: Tx, trigger: Trigger, now: datetime, why: SkipReason, done: str) -> None:
    if due := _time_in_details(trigger, OPEN):
        queue.cancel(tx, reminder_id(trigger), now, f"The reminder was {done}.")
        store.amend(
            tx,
            trigger.seq,
            due,
            OccurrenceResult(skipped=why, note=f"it was {done} before its condition was found met"),
        )


def cancel_check(tx: Tx, trigger: Trigger, now: datetime, done: str) -> Trigger:
    """Give up the open occurrence, if there is one, so that a check that is under way cannot make it ring."""
    _stop(tx, trigger, now, SkipReason.NEEDLESS, done)
    return store.annotate(tx, trigger, **{OPEN: None, _UNCHECKED: None}) if condition_of(trigger) else trigger


def pause(tx: Tx, trigger: Trigger, now: datetime) -> None:
    _stop(tx, trigger, now, SkipReason.PAUSED, "paused")


def resume(tx: Tx, trigger: Trigger, now: datetime) -> None:
    """Continue the check that the pause interrupted, unless a later occurrence has been skipped since."""
    due, schedule = _time_in_details(trigger, OPEN), trigger.load_schedule()
    if due and schedule and trigger.recurring and (schedule.latest(now) or due) > due:
        _close(tx, trigger, now)
    elif due := due or (trigger.last_due if waits(trigger) and not trigger.due_at else None):
        store.amend(tx, trigger.seq, due, begin(tx, trigger, due, now))
