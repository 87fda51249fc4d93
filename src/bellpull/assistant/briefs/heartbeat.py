"""When the heartbeat may wake the agent. Every gate is code, and comes before any model."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from sqlalchemy import func, select

from bellpull.agent.turns import queue
from bellpull.agent.turns.tables import turns
from bellpull.assistant.briefs import heartbeat_facts
from bellpull.assistant.briefs.runs import ReportTurn
from bellpull.assistant.briefs.tables import unindexed
from bellpull.core.db.database import Tx
from bellpull.core.text.times import wall_instant
from bellpull.core.zone import owner_zone
from bellpull.notices.pacing import Pacing, Season
from bellpull.notices.tables import notices
from bellpull.scheduling.triggers import store
from bellpull.scheduling.triggers.builtin import SEQS, Periodic
from bellpull.scheduling.triggers.models import Due, Fired, Skipped, Trigger

HEARTBEAT = "heartbeat"
MOST_JUDGEMENTS = 8
MOST_MESSAGES = 4
_NO_AGENT = "No agent is configured, so the heartbeat does nothing until `[agent]` is set in config.toml."
NOTHING_NEW = Fired(skipped=Skipped.NEEDLESS, note="nothing was new or due, so no model was called")


class HeartbeatUsage(NamedTuple):
    judgements: int
    messages: int


# Past this, an item that was due earlier today wakes the agent no more, so that it cannot use up the day.
_MOST_FOR_REPEATS = HeartbeatUsage(MOST_JUDGEMENTS - 3, MOST_MESSAGES - 1)


def used_today(tx: Tx, now: datetime) -> HeartbeatUsage:
    zone = owner_zone(tx)
    today = now.astimezone(zone).date()
    start, end = (wall_instant(today + timedelta(days=days), time(0), zone) for days in (0, 1))
    asked = select(func.count()).where(turns.c.asked_at.between(start, end), turns.c.purpose == HEARTBEAT)
    return HeartbeatUsage(tx.execute(asked).scalar_one(), len(said_between(tx, start, end)))


def said_between(tx: Tx, start: datetime, end: datetime) -> list[str]:
    ours = unindexed(notices.c.subject) == HEARTBEAT
    return list(tx.execute(select(notices.c.text).where(notices.c.created_at.between(start, end), ours)).scalars())


def stored(tx: Tx) -> Trigger:
    trigger = store.get(tx, SEQS[HEARTBEAT])
    assert trigger is not None
    return trigger


def interval_of(trigger: Trigger) -> timedelta:
    return timedelta(minutes=(trigger.details or {})["every_minutes"])


def bar(tx: Tx, trigger: Trigger, now: datetime) -> Fired | None:
    """Why the agent may not be woken now, whatever there is to judge."""
    zone, pacing = owner_zone(tx), Pacing.load(tx)
    if Season.load(tx).since:
        return Fired(skipped=Skipped.SEASON, note="it rests during a season")
    if not Periodic.active(trigger, now.astimezone(zone).time()):
        return Fired(skipped=Skipped.LATE, note="it is outside its active hours")
    if pacing.quiet_at(now, zone):
        note = "it rests during quiet hours"
    elif pacing.snooze_at(now):
        note = "it rests during a snooze"
    elif (use := used_today(tx, now)).judgements >= MOST_JUDGEMENTS:
        note = f"the day's {MOST_JUDGEMENTS} judgements are used up"
    elif use.messages >= MOST_MESSAGES:
        note = f"the day's {MOST_MESSAGES} messages are used up"
    else:
        return None
    return Fired(skipped=Skipped.NEEDLESS, note=note)


def saves_the_rest(tx: Tx, found: heartbeat_facts.HeartbeatFindings) -> Fired | None:
    """Why what was found must wait until there is something else to judge."""
    zone, use = owner_zone(tx), used_today(tx, found.at)
    repeats = found.items and not found.facts and all(item.was_due_today(found.at, zone) for item in found.items)
    if repeats and (use.judgements >= _MOST_FOR_REPEATS.judgements or use.messages >= _MOST_FOR_REPEATS.messages):
        return Fired(skipped=Skipped.NEEDLESS, note="the rest of the day's allowance is kept for what is new")
    return None


class HeartbeatKind(ReportTurn, Periodic):
    name, label, defaults = HEARTBEAT, "Heartbeat", {"every_minutes": 30, "start": "09:00", "end": "22:00"}

    def __init__(self, *, has_agent: bool, has_calendar: bool) -> None:
        self.has_agent = has_agent
        self.caveat = "" if has_agent else _NO_AGENT
        self._has_calendar = has_calendar

    def fire(self, tx: Tx, dues: Sequence[Due], now: datetime) -> Sequence[Fired]:
        return [self._beat(tx, due, now) for due in dues]

    def _beat(self, tx: Tx, due: Due, now: datetime) -> Fired:
        interval = interval_of(due.trigger)
        if not self.has_agent:
            return Fired(skipped=Skipped.NEEDLESS, note="no agent is configured")
        if barred := bar(tx, due.trigger, now):
            return barred
        if now - due.at >= interval:
            return Fired(skipped=Skipped.LATE)
        if queue.under_way(tx, self.name):
            return Fired(skipped=Skipped.NEEDLESS, note="the last beat was still under way")
        if not self._has_calendar:
            found = heartbeat_facts.find(tx, None, interval, now)
            if idle := NOTHING_NEW if found.empty else saves_the_rest(tx, found):
                return idle
        return self.queue_turn(tx, HEARTBEAT, due, interval, now)
