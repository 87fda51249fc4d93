"""The owner's standing list of things for the heartbeat to look into, each on its own schedule."""

from collections.abc import Iterable
from datetime import datetime, tzinfo
from typing import NamedTuple

from sqlalchemy import delete, insert, select, update

from bellpull.assistant.briefs.tables import checklist
from bellpull.core.db.database import Tx
from bellpull.core.zone import owner_zone
from bellpull.when import Schedule

MOST_ITEMS = 20
ITEM_CHARACTERS = 500


class ChecklistItem(NamedTuple):
    seq: int
    text: str
    schedule: Schedule
    since: datetime

    @property
    def id(self) -> str:
        return f"check{self.seq}"

    def due_at(self, zone: tzinfo) -> datetime | None:
        return next((at.astimezone(zone) for at in self.schedule.upcoming(self.since, 1)), None)

    def was_due_today(self, now: datetime, zone: tzinfo) -> bool:
        """Whether it has had an earlier time on this day."""
        earlier = self.schedule.latest(self.since)
        return earlier is not None and earlier.astimezone(zone).date() == now.astimezone(zone).date()


def items(tx: Tx) -> list[ChecklistItem]:
    zone, rows = owner_zone(tx), tx.execute(select(checklist).order_by(checklist.c.seq))
    return [
        ChecklistItem(row.seq, row.text, Schedule.loads(row.schedule).in_zone(zone), row.since) for row in rows.all()
    ]


def due(tx: Tx, now: datetime) -> list[ChecklistItem]:
    """However many of its times have passed, an item is due once."""
    return [item for item in items(tx) if (at := item.due_at(owner_zone(tx))) and at <= now]


def add(tx: Tx, text: str, schedule: Schedule, now: datetime) -> ChecklistItem:
    row = {"text": text, "schedule": schedule.dumps(), "since": now}
    return ChecklistItem(
        tx.execute(insert(checklist).returning(checklist.c.seq), row).scalar_one(), text, schedule, now
    )


def remove(tx: Tx, item: ChecklistItem) -> None:
    tx.execute(delete(checklist).where(checklist.c.seq == item.seq))


def tick(tx: Tx, judged: Iterable[ChecklistItem], at: datetime) -> None:
    """Each waits for its next time, or leaves the list if it has none."""
    for item in judged:
        if item.schedule.upcoming(at, 1):
            tx.execute(update(checklist).where(checklist.c.seq == item.seq), {"since": at})
        else:
            remove(tx, item)
