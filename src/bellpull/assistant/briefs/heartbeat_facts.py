"""Finds the facts for the heartbeat to judge. bellpull's own messages are never facts, so it cannot loop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import select

from bellpull.assistant.briefs import checklist, marks
from bellpull.assistant.briefs.calendar_and_weather import event_hours, event_text
from bellpull.assistant.briefs.gathering import FROM_AGENTS, decision_text, notice_text
from bellpull.assistant.briefs.report_items import ReportedMark, ReportItem
from bellpull.assistant.briefs.runs import after_last_season
from bellpull.assistant.briefs.tables import unindexed
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.interfaces.calendar_and_weather import Agenda
from bellpull.core.text.times import show_moment
from bellpull.core.zone import owner_zone
from bellpull.decisions import store
from bellpull.decisions.models import DecisionState
from bellpull.decisions.tables import decisions
from bellpull.notices.models import NoticeStatus, notice_id
from bellpull.notices.tables import notices

# Any more wait for the next beat.
MOST_FACTS = 10
# An event is about to start if it would begin less than this after the next beat.
HEAD_START = timedelta(minutes=15)
# Today and tomorrow, so that what is added overnight is known to be new.
DAYS_WATCHED = 2
DAY = timedelta(days=1)


class CalendarSnapshot(StoredState):
    stored_as = "heartbeat"

    # The last day whose events have been read. A later day's events are seen for the first time, so they are not new.
    through: date | None = None


@dataclass(frozen=True)
class HeartbeatFindings:
    at: datetime
    facts: Sequence[ReportItem]
    items: Sequence[checklist.ChecklistItem]
    # Events that are not reported, but are marked as seen so that they do not count as new later.
    seen_events: Sequence[ReportedMark] = ()
    watched_through: date | None = None

    @property
    def empty(self) -> bool:
        return not (self.facts or self.items)

    def save_seen(self, tx: Tx, now: datetime) -> None:
        """Store which events and days have been seen."""
        marks.save(tx, self.seen_events, now)
        if self.watched_through not in (None, CalendarSnapshot.load(tx).through):
            CalendarSnapshot.load(tx).change(tx, through=self.watched_through)

    def save_judged(self, tx: Tx, now: datetime, *, understood: bool) -> None:
        """Mark the facts and items as handled. An item with no later time stays due until a reply is understood."""
        marks.save(tx, (mark for fact in self.facts for mark in fact.marks), now)
        checklist.advance(
            tx, [item for item in self.items if understood or item.schedule.upcoming(self.at, 1)], self.at
        )


def find(tx: Tx, agenda: Agenda | None, interval: timedelta, now: datetime) -> HeartbeatFindings:
    zone, known = owner_zone(tx), marks.known(tx)
    today, through = now.astimezone(zone).date(), CalendarSnapshot.load(tx).through
    facts: list[ReportItem] = []
    seen_events = []
    for event in agenda.events if agenda else ():
        seen, soon = marks.of_event(event, zone), ReportedMark(f"start {event.key}", now + DAY)
        start = event.start
        if isinstance(start, datetime):
            upcoming, day = start > now, start.date()
            starting = upcoming and start <= now + interval + HEAD_START and soon.key not in known
        else:
            upcoming, day, starting = True, start, False
        new = seen.key not in known and upcoming and day == today and through is not None and today <= through
        if starting or new:
            news = ", ".join(["new or changed today"] * new + ["starts soon"] * starting).capitalize()
            lead, new_marks = f"{news}: {event_hours(event, day)}", (seen, soon) if starting else (seen,)
            facts.append(ReportItem(f"event{len(facts) + 1}", lead, event_text(event), new_marks))
        elif seen.key not in known:
            seen_events.append(seen)
    facts += [fact for fact in (*_expiring(tx, zone, now), *_rejected(tx, zone, now)) if fact.marks[0].key not in known]
    # A feed that is down may hide events, which must not count as new when it is back.
    complete = agenda is not None and not agenda.problems
    last_day = today + (DAYS_WATCHED - 1) * DAY if complete else None
    return HeartbeatFindings(now, facts[:MOST_FACTS], checklist.due(tx, now), seen_events, last_day)


def _expiring(tx: Tx, zone: ZoneInfo, now: datetime) -> Iterator[ReportItem]:
    near = decisions.c.state == DecisionState.OPEN, decisions.c.expires_at.between(now, now + marks.NEAR_EXPIRY)
    for decision in store.where(tx, *near):
        if mark := marks.of_expiry(decision, now):
            lead = f"{decision.id} is unanswered and expires {show_moment(decision.expires_at, now, zone)}"
            yield ReportItem(decision.id, lead, decision_text(decision), (mark,))


def _rejected(tx: Tx, zone: ZoneInfo, now: datetime) -> Iterator[ReportItem]:
    recent = notices.c.created_at >= after_last_season(tx, now - DAY, now)
    lost = select(notices).where(recent, unindexed(notices.c.status) == NoticeStatus.FAILED, FROM_AGENTS)
    for row in tx.execute(lost.order_by(notices.c.created_at.desc()).limit(MOST_FACTS)).all():
        name = notice_id(row.seq)
        lead = f"{name} of {show_moment(row.created_at, now, zone)} was rejected by every channel"
        yield ReportItem(name, lead, notice_text(row), (ReportedMark(f"rejected {name}", row.created_at + DAY),))
