"""Marks the events and expiries that a brief or the heartbeat has covered, so that they are not brought up again."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta, tzinfo

from sqlalchemy import delete, insert, select

from bellpull.assistant.briefs.report_items import ReportedMark
from bellpull.assistant.briefs.tables import marks
from bellpull.core.db.database import Tx
from bellpull.core.interfaces.calendar_and_weather import Event
from bellpull.core.text.times import wall_instant
from bellpull.decisions.models import Decision

# A mark outlives its subject by this much, which covers a change of zone or a clock that is set back.
MARGIN = timedelta(days=2)
NEAR_EXPIRY = timedelta(hours=12)


def of_event(event: Event, zone: tzinfo) -> ReportedMark:
    end = event.end if isinstance(event.end, datetime) else wall_instant(event.end, time(0), zone)
    return ReportedMark(f"event {event.key}", end)


def of_expiry(decision: Decision, now: datetime) -> ReportedMark | None:
    """The mark of a decision that expires soon, or None. Soon is the last 12 hours, and at most half of its time."""
    near = min(NEAR_EXPIRY, (decision.expires_at - decision.created_at) / 2)
    return ReportedMark(f"expiry {decision.id}", decision.expires_at) if decision.expires_at - now <= near else None


def known(tx: Tx) -> set[str]:
    return set(tx.execute(select(marks.c.key)).scalars())


def save(tx: Tx, new_marks: Iterable[ReportedMark], now: datetime) -> None:
    if fresh := dict(new_marks):
        tx.execute(delete(marks).where(marks.c.until < now - MARGIN))
        tx.execute_each(insert(marks), [{"key": key, "until": fresh[key]} for key in fresh.keys() - known(tx)])
