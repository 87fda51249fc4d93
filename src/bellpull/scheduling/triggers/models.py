"""A trigger, and what a kind of trigger must provide."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple

from bellpull.core.db.database import Tx
from bellpull.core.ids import number_of
from bellpull.core.loops import earliest
from bellpull.when import Schedule

# The hint that a due time changed.
TRIGGERS = "triggers"


class TriggerState(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    OFF = "off"  # A built-in one that is switched off, and so has no occurrences at all.
    DONE = "done"
    CANCELLED = "cancelled"


class TriggerAction(StrEnum):
    PAUSE = "pause"
    RESUME = "resume"
    CANCEL = "cancel"
    EDIT = "edit"
    ENABLE = "enable"
    DISABLE = "disable"
    SET_TIME = "set_time"
    SET_ACTIVE_HOURS = "set_active_hours"


class Skipped(StrEnum):
    PAUSED = "paused"
    SUPERSEDED = "superseded"
    MOVED = "moved"  # Only in records from release 0.1.0.
    # Stands for this occurrence and all that followed it, in a run too long to record one by one.
    TOO_MANY = "too_many"
    LATE = "late"
    SEASON = "season"
    # There was no cause to say anything; the occurrence's note tells why.
    NEEDLESS = "needless"
    FAILED = "failed"


class Fired(NamedTuple):
    """What came of an occurrence. A kind that queues slow work fills this in later, with `store.conclude`."""

    notice_seq: int | None = None
    skipped: Skipped | None = None
    # A clause for its story, such as "there was nothing to say".
    note: str | None = None


class Trigger(NamedTuple):
    seq: int
    kind: str
    # Starts at 1 and rises with each edit, but not with firing.
    version: int
    state: TriggerState
    source: str
    by_agent: bool
    created_at: datetime
    text: str
    # As `Schedule.dumps` writes it. A rule has none.
    schedule: str | None = None
    recurring: bool = False
    next_at: datetime | None = None
    # One more occurrence beside the schedule's own, as when one ring of a series is snoozed.
    extra_at: datetime | None = None
    last_due: datetime | None = None
    ended_at: datetime | None = None
    # The beginning of the snooze that was on when each of the two times was asked for.
    passes_snooze: datetime | None = None
    extra_passes_snooze: datetime | None = None
    # What only its kind knows, such as a reminder's condition.
    details: dict[str, Any] | None = None

    @property
    def due_at(self) -> datetime | None:
        return None if self.ended_at or self.state is TriggerState.OFF else earliest((self.next_at, self.extra_at))

    def timetable(self) -> Schedule | None:
        return Schedule.loads(self.schedule) if self.schedule else None

    def timed_by(self, schedule: Schedule, now: datetime) -> "Trigger":
        """On this schedule from now on. A series never goes back over what it has done, even if the clock does."""
        start = max(now, self.last_due or now) if schedule.recurring else now
        following = next(iter(schedule.upcoming(start, 1)), None)
        extra = self.extra_at if schedule.recurring else None
        return self._replace(schedule=schedule.dumps(), recurring=schedule.recurring, next_at=following, extra_at=extra)

    def ended_if_spent(self, now: datetime) -> "Trigger":
        return (
            self
            if self.due_at or self.state is TriggerState.OFF
            else self._replace(state=TriggerState.DONE, ended_at=now)
        )


class Due(NamedTuple):
    trigger: Trigger
    at: datetime


class TriggerKind:
    """What one kind of trigger does. The scheduler, the list and `manage_trigger` serve every kind alike."""

    name: ClassVar[str]
    # What its ids start with.
    prefix: ClassVar[str]
    editable: ClassVar[bool] = False
    # Why its triggers cannot do their work on this installation, if so.
    caveat: str = ""

    def id_of(self, trigger: Trigger) -> str:
        return f"{self.prefix}{trigger.seq}"

    def seq_of(self, public_id: str) -> int | None:
        return number_of(public_id, self.prefix)

    def actions(self, tx: Tx, trigger: Trigger) -> list[TriggerAction]:
        if trigger.ended_at:
            return []
        switch = TriggerAction.PAUSE if trigger.state is TriggerState.ACTIVE else TriggerAction.RESUME
        return [switch, *([TriggerAction.EDIT] if self.editable else []), TriggerAction.CANCEL]

    def fire(self, tx: Tx, dues: Sequence[Due], now: datetime) -> Sequence[Fired]:
        """Commit each one's effect, and say what came of it.

        This runs inside the scheduler's transaction, so slow work is only queued here. A kind without
        schedules is never fired.
        """
        raise NotImplementedError

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        """Follow a change of state, in the same transaction."""

    def follow_quiet_hours(self, tx: Tx, now: datetime) -> None:
        """They may begin or end at other moments than before."""

    def install(self, tx: Tx, now: datetime) -> None:
        """Create the rows that every installation has."""
