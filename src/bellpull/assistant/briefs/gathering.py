"""Builds the sections of a brief that come from bellpull's own records: reminders, open decisions and results."""

from collections import defaultdict
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from sqlalchemy import ColumnElement, Row, Table, func, select

from bellpull.assistant.briefs import marks
from bellpull.assistant.briefs.calendar_and_weather import BriefSection, more_line
from bellpull.assistant.briefs.report_items import ReportItem, clean_excerpt, gist
from bellpull.assistant.briefs.tables import unindexed
from bellpull.core.callers import BELLPULL
from bellpull.core.clock import SKEW
from bellpull.core.db.database import Tx
from bellpull.core.text.times import show_moment, wall_instant
from bellpull.decisions import store as decision_store
from bellpull.decisions.models import Decision, DecisionState
from bellpull.decisions.tables import DECISION_ROWS, decisions
from bellpull.notices.models import UNSENT, NoticeShape, NoticeStatus, notice_id
from bellpull.notices.tables import notices
from bellpull.scheduling.reminders.conditions import condition_of, waits
from bellpull.scheduling.reminders.kind import ReminderKind
from bellpull.scheduling.reminders.notice import reminder_id
from bellpull.scheduling.triggers import store
from bellpull.scheduling.triggers.models import Trigger, TriggerState
from bellpull.scheduling.triggers.tables import TRIGGER_ROWS, triggers

MOST_REMINDERS = 8
MOST_DECISIONS = 5
MOST_RESULTS = 8
MOST_ACTIONS = 4
MOST_TIMES = 3
# How many notices are read in order to group the equal ones.
MOST_GROUPED = 200

FROM_AGENTS = notices.c.shape.in_([shape for shape in NoticeShape if shape.ruled])
_FAILURE = notices.c.kind == "failed"


def day_bounds(day: date, zone: tzinfo) -> tuple[datetime, datetime]:
    return wall_instant(day, time(0), zone), wall_instant(day + timedelta(days=1), time(0), zone)


def reminders_on(tx: Tx, day: date, zone: tzinfo, now: datetime) -> BriefSection:
    start, end = day_bounds(day, zone)
    pending = triggers.c.due_at < end, triggers.c.kind == ReminderKind.name, triggers.c.state == TriggerState.ACTIVE
    upcoming = sorted(
        (times, reminder.seq, reminder)
        for reminder in store.load(tx, TRIGGER_ROWS.where(*pending))
        if (times := _times_between(reminder, max(start, now), end))
    )
    items = []
    for times, _, reminder in upcoming[:MOST_REMINDERS]:
        lead = ", ".join(f"{at.astimezone(zone):%H:%M}" for at in times[:MOST_TIMES])
        lead += " and later" if times[MOST_TIMES:] else ""
        condition = condition_of(reminder)
        words = gist(reminder.text) + (f" (only if: {clean_excerpt(condition, 60)})" if condition else "")
        items.append(ReportItem(reminder_id(reminder), lead, words))
    return BriefSection("Reminders", items, more_line(len(upcoming) - MOST_REMINDERS, "reminders"))


def _times_between(reminder: Trigger, start: datetime, end: datetime) -> list[datetime]:
    """When a reminder is due between two instants, as far as that is known."""
    if waits(reminder):
        return []  # It waits for a condition, so its time is unknown.
    times = [reminder.next_at, reminder.extra_at]
    if reminder.recurring and reminder.next_at and (schedule := reminder.load_schedule()):
        times += schedule.upcoming(max(reminder.next_at, start - timedelta(seconds=1)), MOST_TIMES + 1)
    return sorted({at for at in times if at and start <= at < end})


def open_decisions(tx: Tx, zone: tzinfo, now: datetime) -> BriefSection:
    is_open = decisions.c.state == DecisionState.OPEN
    soonest = DECISION_ROWS.where(is_open).order_by(decisions.c.expires_at, decisions.c.seq).limit(MOST_DECISIONS)
    items = []
    for decision in decision_store.load(tx, soonest):
        mark = marks.of_expiry(decision, now)
        lead = decision.id
        if decision.expires_at - now < timedelta(days=2):
            lead += f", expires {show_moment(decision.expires_at, now, zone)}"
        items.append(ReportItem(decision.id, lead, decision_text(decision), (mark,) if mark else ()))
    return BriefSection("Waiting for you", items, more_line(_count(tx, decisions, is_open) - MOST_DECISIONS, "pending"))


def decision_text(decision: Decision) -> str:
    return f"{decision.source}: {gist(decision.summary)}"


def notice_text(row: Row[Any]) -> str:
    return f"{row.source}: " + gist(f"{row.title} — {row.text}" if row.title else row.text)


def results_since(tx: Tx, heading: str, since: datetime, zone: tzinfo, now: datetime) -> BriefSection:
    """The section of agents' notices and of actions since a time: failures, then notices, then executed actions."""
    is_result = (
        notices.c.created_at.between(since, now + SKEW)
        & unindexed(notices.c.status).in_([*UNSENT, NoticeStatus.SENT, NoticeStatus.FAILED])
        & (FROM_AGENTS | (_FAILURE & (notices.c.source == BELLPULL)))
    )
    newest = select(notices).where(is_result).order_by(_FAILURE.desc(), notices.c.seq.desc()).limit(MOST_GROUPED)
    groups = defaultdict(list)
    for row in tx.execute(newest):
        groups[row.source, row.kind, row.title, row.text].append(row)
    shown = sorted(list(groups.values())[:MOST_RESULTS], key=lambda rows: (rows[0].kind != "failed", rows[0].seq))
    items = []
    for row, *repeats in shown:
        lead = f"{row.created_at.astimezone(zone):%H:%M}" + (", failed" if row.kind == "failed" else "")
        lead += f" (×{len(repeats) + 1})" if repeats else ""
        items.append(ReportItem(notice_id(row.seq), lead, notice_text(row)))
    done = (decisions.c.attempted_at >= since) & (unindexed(decisions.c.state) == DecisionState.EXECUTED)
    latest = DECISION_ROWS.where(done).order_by(decisions.c.attempted_at.desc()).limit(MOST_ACTIONS)
    for action in reversed(decision_store.load(tx, latest)):
        lead = f"{(action.ended_at or now).astimezone(zone):%H:%M}, done" + " automatically" * action.automatic
        items.append(ReportItem(action.id, lead, clean_excerpt(f"{action.kind} on {action.target}")))
    remarks = more_line(_count(tx, notices, is_result) - sum(map(len, shown)), "notices")
    if (others := _count(tx, decisions, done) - MOST_ACTIONS) > 0:
        remarks.append(f"Further actions done: {others:,}.")
    return BriefSection(heading, items, remarks)


def _count(tx: Tx, table: Table, condition: ColumnElement[bool]) -> int:
    return int(tx.execute(select(func.count()).select_from(table).where(condition)).scalar_one())
