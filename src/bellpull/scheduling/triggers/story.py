"""What `explain` shows for a trigger: its edits, and each occurrence with its result."""

from datetime import datetime, tzinfo
from typing import Any

from sqlalchemy import Row, select

from bellpull.core.operations import Call
from bellpull.core.operations.explain import Story, StoryEvent, framing
from bellpull.core.text.times import spell_moment
from bellpull.core.zone import owner_zone
from bellpull.notices.models import notice_id
from bellpull.notices.tables import notices
from bellpull.scheduling.triggers.models import SkipReason
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.tables import occurrences, revisions

MOST_EVENTS = 250
_WHY = {
    SkipReason.PAUSED: "it was paused",
    SkipReason.SUPERSEDED: "bellpull was not running, and a later occurrence has come since",
    SkipReason.MOVED: "that time had passed in the new time zone",
    SkipReason.TOO_MANY: "bellpull was not running; those that followed it are too many to list",
    SkipReason.LATE: "it was too late to be of use",
    SkipReason.SEASON: "it rests during a season",
    SkipReason.NEEDLESS: "there was no cause for it",
    SkipReason.FAILED: "it failed",
}


def trigger_story(scheduler: Scheduler, call: Call, public_id: str) -> Story | None:
    trigger = scheduler.find(call.tx, public_id)
    if trigger is None:
        return None
    zone = owner_zone(call.tx)
    edits = select(revisions).where(revisions.c.trigger_seq == trigger.seq).order_by(revisions.c.version.desc())
    happened = (
        select(occurrences, notices.c.status, notices.c.reason)
        .outerjoin(notices, notices.c.seq == occurrences.c.notice_seq)
        .where(occurrences.c.trigger_seq == trigger.seq)
        .order_by(occurrences.c.due_at.desc())
    )
    events: list[tuple[tuple[int, datetime], StoryEvent]] = []
    for row in call.tx.execute(edits.limit(MOST_EVENTS)).all():
        edit = StoryEvent(at=row.at.astimezone(zone), status=row.state, reason=None, sentence=row.sentence)
        events.append(((2 * row.version, row.at), edit))
    # An occurrence follows the edit that made its version, whatever the clock said.
    events += [
        ((2 * row.version + 1, row.due_at), _occurrence(row, zone))
        for row in call.tx.execute(happened.limit(MOST_EVENTS))
    ]
    return Story(
        framing=framing(call.caller),
        id=scheduler.id_of(trigger),
        title=None,
        text=trigger.text,
        status=trigger.state,
        reason=None,
        until=trigger.due_at and trigger.due_at.astimezone(zone),
        story=[event for _, event in sorted(events, key=lambda pair: pair[0])],
    )


def skip_clause(occurrence: Row[Any]) -> str:
    """Why nothing came of an occurrence."""
    return str(occurrence.note or _WHY[occurrence.skipped])


def _occurrence(row: Row[Any], zone: tzinfo) -> StoryEvent:
    due = f"Due {spell_moment(row.due_at, zone)}"
    if row.skipped:
        sentence = f"{due}, and skipped: {skip_clause(row)}."
    elif row.status:
        sentence = f"{due}, and fired as {notice_id(row.notice_seq)}, which is {row.status}"
        sentence += (f" ({row.reason})" if row.reason else "") + (f"; {row.note}." if row.note else ".")
    else:
        sentence = f"{due}, and fired" + (f"; {row.note}." if row.note else ".")
    status = "skipped" if row.skipped else "fired"
    return StoryEvent(at=row.recorded_at.astimezone(zone), status=status, reason=row.skipped, sentence=sentence)
