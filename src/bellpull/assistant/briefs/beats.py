"""Tells what came of the heartbeat's recent beats, and when the next beat after a given time is."""

from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

from sqlalchemy import Row, select

from bellpull.assistant.briefs.schemas import BeatRun
from bellpull.core.db.database import Tx
from bellpull.core.zone import owner_zone
from bellpull.notices.models import notice_id
from bellpull.notices.pacing import Pacing
from bellpull.scheduling.triggers.builtin import PeriodicKind
from bellpull.scheduling.triggers.models import Trigger
from bellpull.scheduling.triggers.story import skip_clause
from bellpull.scheduling.triggers.tables import occurrences

MOST_BEATS, MOST_RUNS = 100, 6
# A day of beats at the shortest interval.
_BEATS_A_DAY = timedelta(days=1) // timedelta(minutes=5)


def recent_runs(tx: Tx, heartbeat: Trigger) -> list[BeatRun]:
    """The latest beats, newest first. Those in a row that ended alike are one run."""
    zone, query = owner_zone(tx), select(occurrences).where(occurrences.c.trigger_seq == heartbeat.seq)
    rows = tx.execute(query.order_by(occurrences.c.due_at.desc()).limit(MOST_BEATS)).all()
    runs = [(sentence, [row.due_at.astimezone(zone) for row in run]) for sentence, run in groupby(rows, _outcome)]
    return [BeatRun(first=at[-1], last=at[0], beats=len(at), sentence=sentence) for sentence, at in runs[:MOST_RUNS]]


def _outcome(row: Row[Any]) -> str:
    if row.notice_seq:
        return f"It sent {notice_id(row.notice_seq)}."
    return f"Silent: {skip_clause(row)}." if row.skipped or row.note else "It woke the agent."


def first_chance(tx: Tx, heartbeat: Trigger, due: datetime) -> datetime | None:
    """`due` itself if the heartbeat is awake then, or else its next beat. None if quiet hours cover every beat."""
    zone, pacing, schedule = owner_zone(tx), Pacing.load(tx), heartbeat.load_schedule()
    if schedule is None or (
        PeriodicKind.active(heartbeat, due.astimezone(zone).time()) and not pacing.quiet_at(due, zone)
    ):
        return due
    beats = (at.astimezone(zone) for at in schedule.upcoming(due, _BEATS_A_DAY))
    return next((at for at in beats if not pacing.quiet_at(at, zone)), None)
