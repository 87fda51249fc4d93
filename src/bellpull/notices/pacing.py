"""The stored settings and state that routing depends on: quiet hours, caps, snoozes, reminder floods and seasons."""

from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from bellpull.core.db.stored_state import StoredState
from bellpull.core.text.times import is_within, wall_instant
from bellpull.notices.models import Notice, NoticeClass

LONGEST_SNOOZE = timedelta(hours=24)
# The hourly cap on low voice notes and jobs' outputs, which leave whole. A digest is never held by it.
MOST_LOW_MESSAGES = 3


class QuietHours(BaseModel):
    """Includes its start, excludes its end, and follows the wall clock."""

    model_config = ConfigDict(frozen=True)

    start: time
    end: time

    def cover(self, moment: datetime, zone: tzinfo) -> bool:
        return is_within(moment.astimezone(zone).time(), self.start, self.end)

    def end_after(self, now: datetime, zone: tzinfo) -> datetime:
        return _quiet_end(self, now, zone)


@lru_cache(maxsize=8)
def _quiet_end(hours: QuietHours, now: datetime, zone: tzinfo) -> datetime:
    today = now.astimezone(zone).date()
    # When the clocks change, the end has two readings: it comes twice, or falls in a gap between them.
    ends = [
        datetime.combine(today + timedelta(days=days), hours.end.replace(fold=fold), zone).astimezone(UTC)
        for days in (0, 1, 2)
        for fold in (0, 1)
    ]
    end = min(moment for moment in ends if moment > now and not hours.cover(moment, zone))
    minute = timedelta(minutes=1)
    while end - minute > now and not hours.cover(end - minute, zone):
        end -= minute
    return end


class Snooze(BaseModel):
    model_config = ConfigDict(frozen=True)

    began: datetime
    until: datetime


class Pacing(StoredState):
    stored_as = "pacing"

    quiet_hours: QuietHours | None = QuietHours(start=time(23), end=time(8))
    max_per_hour: int | None = 6
    max_urgent_per_hour: int | None = 3
    max_decisions_per_hour: int | None = 12
    merge_minutes: int = 10
    digest_slots: tuple[time, ...] = (time(8), time(18))
    snooze: Snooze | None = None
    escalate_minutes: int | None = None

    def snooze_at(self, now: datetime) -> Snooze | None:
        """The snooze in force. An end that is too far away means that the clock was wrong, and does not apply."""
        return self.snooze if self.snooze and now < self.snooze.until <= now + LONGEST_SNOOZE else None

    def quiet_at(self, moment: datetime, zone: tzinfo) -> bool:
        return self.quiet_hours is not None and self.quiet_hours.cover(moment, zone)

    def cap(self, notice_class: NoticeClass) -> int | None:
        match notice_class:
            case NoticeClass.NORMAL:
                return self.max_per_hour
            case NoticeClass.URGENT:
                return self.max_urgent_per_hour
            case NoticeClass.DECISION:
                return self.max_decisions_per_hour
            case NoticeClass.LOW:
                return self.max_per_hour and min(self.max_per_hour, MOST_LOW_MESSAGES)
            case _:
                return None

    def slot_after(self, moment: datetime, zone: tzinfo) -> datetime:
        day = moment.astimezone(zone).date()
        slots = (wall_instant(day + timedelta(days=days), slot, zone) for days in (0, 1) for slot in self.digest_slots)
        return min(slot for slot in slots if slot > moment)


class ReminderFlood(BaseModel):
    """The state of one agent's reminders while they come too fast to be sent one by one."""

    model_config = ConfigDict(frozen=True)
    FIRST_GAP: ClassVar[timedelta] = timedelta(minutes=1)
    LONGEST_GAP: ClassVar[timedelta] = timedelta(minutes=15)

    # When the next batch leaves, and how long that is after the one before.
    next_at: datetime
    gap: timedelta
    # The number of the newest reminder that has been released.
    released: int = 0

    def covers(self, ring: Notice, now: datetime) -> bool:
        """A gap with no reminder ends the flood. A batch that is too far away means that the clock was wrong."""
        return ring.created_at <= self.next_at <= now + self.LONGEST_GAP


class ReminderFloods(StoredState):
    stored_as = "reminder floods"

    by_source: dict[str, ReminderFlood] = {}  # noqa: RUF012 - pydantic copies it

    def covering(self, notice: Notice, now: datetime) -> ReminderFlood | None:
        flood = self.by_source.get(notice.source) if notice.by_agent else None
        return flood if flood and flood.covers(notice, now) else None


DEFAULT_ENTRY_NOTE = (
    "It has been quiet for a while, so I am resting too: your agents' notices will not reach you for now. "
    "Your reminders still will. Whenever you want to come back, run `bellpull season leave`."
)


class Season(StoredState):
    stored_as = "season"

    since: datetime | None = None
    automatic: bool = False
    meaning: str | None = None
    entry_note: str | None = DEFAULT_ENTRY_NOTE
    auto_after_days: int | None = None
    keeper_days: int = 7
    owner_seen_at: datetime | None = None

    @property
    def starts_at(self) -> datetime | None:
        """When it will begin by itself, unless the owner is active before then."""
        if self.since or not (self.auto_after_days and self.owner_seen_at):
            return None
        return self.owner_seen_at + timedelta(days=self.auto_after_days)
