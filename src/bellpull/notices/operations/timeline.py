"""The `notice_timeline` operation: when each recent notice came and left, with quiet hours, snoozes and seasons."""

from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo

from sqlalchemy import func, select

from bellpull.core.callers import Role
from bellpull.core.operations import Call, operation
from bellpull.core.text.times import wall_instant
from bellpull.core.zone import owner_zone
from bellpull.notices import pause_history
from bellpull.notices.models import UNSENT, notice_id
from bellpull.notices.pacing import Pacing, QuietHours
from bellpull.notices.schemas import HoldPeriod, NoticeSpan, Timeline, TimelineArguments
from bellpull.notices.tables import LAST_EVENT_AT, notices

MOST = 500
_GIST = func.substr(func.coalesce(notices.c.title, notices.c.text), 1, 60)


class TimelineOperations:
    @operation(Role.OWNER, read_only=True)
    def notice_timeline(self, call: Call, args: TimelineArguments) -> Timeline:
        """Show when each recent notice came and left, with the quiet hours, snoozes and seasons of that time."""
        tx, now, zone = call.tx, call.now, owner_zone(call.tx)
        start = now - timedelta(hours=args.hours)
        columns = *notices.c["seq", "source", "status", "created_at", "sent_at"], _GIST.label("gist")
        # A notice from up to a day earlier may still have been waiting at the start.
        recent = notices.c.created_at.between(start - timedelta(days=1), now)
        query = select(*columns, LAST_EVENT_AT.label("ended")).where(recent)
        rows = tx.execute(query.order_by(notices.c.created_at.desc(), notices.c.seq.desc()).limit(MOST + 1)).all()
        spans = []
        for row in reversed(rows[:MOST]):
            left = None if row.status in UNSENT else row.sent_at or row.ended or row.created_at
            if left is None or left >= start:
                times = {"came": row.created_at.astimezone(zone), "left": left and left.astimezone(zone)}
                spans.append(
                    NoticeSpan(id=notice_id(row.seq), source=row.source, gist=row.gist, status=row.status, **times)
                )
        periods = [
            *(("quiet_hours", *each) for each in _nights(Pacing.load(tx).quiet_hours, start, now, zone)),
            *((pause.kind, pause.began, pause.ended or now) for pause in pause_history.since(tx, start)),
        ]
        bands = [
            HoldPeriod(kind=kind, start=max(began, start).astimezone(zone), end=min(ended, now).astimezone(zone))
            for kind, began, ended in periods
            if began < now and ended > start
        ]
        more = len(rows) > MOST and rows[-1].created_at >= start
        return Timeline(start=start.astimezone(zone), end=now.astimezone(zone), bands=bands, notices=spans, more=more)


def _nights(
    hours: QuietHours | None, start: datetime, end: datetime, zone: tzinfo
) -> Iterator[tuple[datetime, datetime]]:
    day = start.astimezone(zone).date() - timedelta(days=1)
    while hours and (began := wall_instant(day, hours.start, zone)) < end:
        yield began, wall_instant(day + timedelta(days=hours.end < hours.start), hours.end, zone)
        day += timedelta(days=1)
