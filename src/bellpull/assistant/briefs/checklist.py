"""Stores the heartbeat's checklist: things for the agent to look into, each on its own schedule."""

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
        """Whether it was already due, and dealt with, earlier today."""
        earlier = self.schedule.latest(self.since)
        return earlier is not None and earlier.astimezone(zone).date() == now.astimezone(zone).date()


def items(tx: Tx) -> list[ChecklistItem]:
    zone, rows = owner_zone(tx), tx.execute(select(checklist).order_by(checklist.c.seq))
    return [ChecklistItem(row.seq, row.text, Schedule.loads(row.schedule).in_zone(zone), row.since) for row in rows]


def due(tx: Tx, now: datetime) -> list[ChecklistItem]:
    """The items that are due. Each is listed once, however many of its times have passed."""
    return [item for item in items(tx) if (at := item.due_at(owner_zone(tx))) and at <= now]


def add(tx: Tx, text: str, schedule: Schedule, now: datetime) -> ChecklistItem:
    row = {"text": text, "schedule": schedule.dumps(), "since": now}
    seq = tx.execute(insert(checklist).returning(checklist.c.seq), row).scalar_one()
    return ChecklistItem(seq, text, schedule, now)


def remove(tx: Tx, item: ChecklistItem) -> None:
    tx.execute(delete(checklist).where(checklist.c.seq == item.seq))


def advance(tx: Tx, checked: Iterable[ChecklistItem], at: datetime) -> None:
    """Move each item on to its next time, or remove it if it has none."""
    for item in checked:
        if item.schedule.upcoming(at, 1):
            tx.execute(update(checklist).where(checklist.c.seq == item.seq), {"since": at})
        else:
            remove(tx, item)
