"""The heartbeat's trigger, and the limits that code checks before any model is called."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import func, select

from bellpull.agent.turns import queue
from bellpull.agent.turns.tables import turns
from bellpull.assistant.briefs import heartbeat_facts
from bellpull.assistant.briefs.gathering import day_bounds
from bellpull.assistant.briefs.runs import ReportTriggerKind
from bellpull.assistant.briefs.tables import unindexed
from bellpull.core.db.database import Tx
from bellpull.core.zone import owner_zone
from bellpull.notices.pacing import Pacing, Season
from bellpull.notices.tables import notices
from bellpull.scheduling.triggers import store
from bellpull.scheduling.triggers.builtin import SEQS, PeriodicKind
from bellpull.scheduling.triggers.models import DueTrigger, OccurrenceResult, SkipReason, Trigger

HEARTBEAT = "heartbeat"
MOST_JUDGEMENTS = 8
MOST_MESSAGES = 4
_NO_AGENT = "No agent is configured, so the heartbeat does nothing until `[agent]` is set in config.toml."
NOTHING_NEW = OccurrenceResult(skipped=SkipReason.NEEDLESS, note="nothing was new or due, so no model was called")


class HeartbeatUsage(NamedTuple):
    judgements: int
    messages: int


# Beyond this usage, an item that was already due today starts no turn, so that it cannot use up the day's limits.
_MOST_FOR_REPEATS = HeartbeatUsage(MOST_JUDGEMENTS - 3, MOST_MESSAGES - 1)


def used_today(tx: Tx, now: datetime) -> HeartbeatUsage:
    zone = owner_zone(tx)
    start, end = day_bounds(now.astimezone(zone).date(), zone)
    asked = select(func.count()).where(turns.c.asked_at.between(start, end), turns.c.purpose == HEARTBEAT)
    return HeartbeatUsage(tx.execute(asked).scalar_one(), len(messages_between(tx, start, end)))


def messages_between(tx: Tx, start: datetime, end: datetime) -> list[str]:
    """The texts of the heartbeat's messages in a period."""
    ours = unindexed(notices.c.subject) == HEARTBEAT
    return list(tx.execute(select(notices.c.text).where(notices.c.created_at.between(start, end), ours)).scalars())


def load_trigger(tx: Tx) -> Trigger:
    trigger = store.get(tx, SEQS[HEARTBEAT])
    assert trigger is not None
    return trigger


def interval_of(trigger: Trigger) -> timedelta:
    return timedelta(minutes=(trigger.details or {})["every_minutes"])


def skip_reason(tx: Tx, trigger: Trigger, now: datetime) -> OccurrenceResult | None:
    """Why the heartbeat may not run now, whatever there is to judge; or None."""
    zone, pacing = owner_zone(tx), Pacing.load(tx)
    if Season.load(tx).since:
        return OccurrenceResult(skipped=SkipReason.SEASON, note="it rests during a season")
    if not PeriodicKind.active(trigger, now.astimezone(zone).time()):
        return OccurrenceResult(skipped=SkipReason.LATE, note="it is outside its active hours")
    if pacing.quiet_at(now, zone):
        note = "it rests during quiet hours"
    elif pacing.snooze_at(now):
        note = "it rests during a snooze"
    elif (usage := used_today(tx, now)).judgements >= MOST_JUDGEMENTS:
        note = f"the day's {MOST_JUDGEMENTS} judgements are used up"
    elif usage.messages >= MOST_MESSAGES:
        note = f"the day's {MOST_MESSAGES} messages are used up"
    else:
        return None
    return OccurrenceResult(skipped=SkipReason.NEEDLESS, note=note)


def skip_repeats(tx: Tx, found: heartbeat_facts.HeartbeatFindings) -> OccurrenceResult | None:
    """Skip a beat with only repeated checklist items once the day's limits are nearly used up."""
    zone, usage = owner_zone(tx), used_today(tx, found.at)
    repeats = found.items and not found.facts and all(item.was_due_today(found.at, zone) for item in found.items)
    if repeats and (usage.judgements >= _MOST_FOR_REPEATS.judgements or usage.messages >= _MOST_FOR_REPEATS.messages):
        return OccurrenceResult(
            skipped=SkipReason.NEEDLESS, note="the rest of the day's allowance is kept for what is new"
        )
    return None


class HeartbeatKind(ReportTriggerKind, PeriodicKind):
    name, label, defaults = HEARTBEAT, "Heartbeat", {"every_minutes": 30, "start": "09:00", "end": "22:00"}

    def __init__(self, *, has_agent: bool, has_calendar: bool) -> None:
        self.has_agent = has_agent
        self.caveat = "" if has_agent else _NO_AGENT
        self._has_calendar = has_calendar

    def fire(self, tx: Tx, dues: Sequence[DueTrigger], now: datetime) -> Sequence[OccurrenceResult]:
        return [self._beat(tx, due, now) for due in dues]

    def _beat(self, tx: Tx, due: DueTrigger, now: datetime) -> OccurrenceResult:
        interval = interval_of(due.trigger)
        if not self.has_agent:
            return OccurrenceResult(skipped=SkipReason.NEEDLESS, note="no agent is configured")
        if skipped := skip_reason(tx, due.trigger, now):
            return skipped
        if now - due.at >= interval:
            return OccurrenceResult(skipped=SkipReason.LATE)
        if queue.unfinished(tx, self.name):
            return OccurrenceResult(skipped=SkipReason.NEEDLESS, note="the last beat was still under way")
        if not self._has_calendar:
            found = heartbeat_facts.find(tx, None, interval, now)
            if idle := NOTHING_NEW if found.empty else skip_repeats(tx, found):
                return idle
        return self.queue_turn(tx, HEARTBEAT, due, interval, now)
