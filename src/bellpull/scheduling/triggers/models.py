"""A trigger, and what a kind of trigger must provide."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple

from bellpull.core.db.database import Tx
from bellpull.core.errors import Invalid
from bellpull.core.ids import number_of
from bellpull.core.loops import earliest
from bellpull.core.operations import Call
from bellpull.when import Schedule

# The database hint that wakes the scheduler when a due time changes.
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


class SkipReason(StrEnum):
    """Why an occurrence did not fire."""

    PAUSED = "paused"
    SUPERSEDED = "superseded"
    MOVED = "moved"  # Only in records from release 0.1.0.
    # Stands for this occurrence and all that followed it, in a run too long to record one by one.
    TOO_MANY = "too_many"
    LATE = "late"
    SEASON = "season"
    # There was nothing to send; the occurrence's note says why.
    NEEDLESS = "needless"
    FAILED = "failed"


class OccurrenceResult(NamedTuple):
    """The result of an occurrence. A kind that queues slow work fills this in later, with `store.conclude`."""

    notice_seq: int | None = None
    skipped: SkipReason | None = None
    # A clause that `explain` shows, such as "there was nothing to say".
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
    # For `next_at` and `extra_at`: the start of the snooze during which it was set, which does not hold its ring.
    passes_snooze: datetime | None = None
    extra_passes_snooze: datetime | None = None
    # Data of its own kind, such as a reminder's condition.
    details: dict[str, Any] | None = None

    @property
    def due_at(self) -> datetime | None:
        return None if self.ended_at or self.state is TriggerState.OFF else earliest((self.next_at, self.extra_at))

    def detail(self, name: str) -> Any:
        return (self.details or {}).get(name)

    def with_details(self, more: dict[str, Any]) -> "Trigger":
        return self._replace(details=(self.details or {}) | more)

    def load_schedule(self) -> Schedule | None:
        return Schedule.loads(self.schedule) if self.schedule else None

    def with_schedule(self, schedule: Schedule, now: datetime) -> "Trigger":
        """On this schedule from now on. A series repeats no occurrence, even if the clock is set back."""
        start = max(now, self.last_due or now) if schedule.recurring else now
        following = next(iter(schedule.upcoming(start, 1)), None)
        extra = self.extra_at if schedule.recurring else None
        return self._replace(schedule=schedule.dumps(), recurring=schedule.recurring, next_at=following, extra_at=extra)

    def ended_if_nothing_due(self, now: datetime) -> "Trigger":
        if self.due_at or self.state is TriggerState.OFF:
            return self
        return self._replace(state=TriggerState.DONE, ended_at=now)


class DueTrigger(NamedTuple):
    trigger: Trigger
    at: datetime


class TriggerKind:
    """What one kind of trigger does. The scheduler, the list and `manage_trigger` serve every kind alike."""

    name: ClassVar[str]
    # What its ids start with.
    prefix: ClassVar[str]
    # Whether its text and time can be changed.
    editable: ClassVar[bool] = False
    # Why its triggers cannot do their work on this installation, if so.
    caveat: str = ""

    def id_of(self, trigger: Trigger) -> str:
        return f"{self.prefix}{trigger.seq}"

    def seq_of(self, public_id: str) -> int | None:
        return number_of(public_id, self.prefix)

    def details(self, tx: Tx, trigger: Trigger) -> dict[str, Any]:
        """What callers see of the data that only this kind has."""
        return {name: value for name, value in (trigger.details or {}).items() if not name.startswith("_")}

    def actions(self, tx: Tx, trigger: Trigger) -> list[TriggerAction]:
        if trigger.ended_at:
            return []
        switch = TriggerAction.PAUSE if trigger.state is TriggerState.ACTIVE else TriggerAction.RESUME
        return [switch, *([TriggerAction.EDIT] if self.editable else []), TriggerAction.CANCEL]

    def fire(self, tx: Tx, dues: Sequence[DueTrigger], now: datetime) -> Sequence[OccurrenceResult]:
        """Commit each one's effect, and return the results.

        This runs inside the scheduler's transaction, so slow work is only queued here. A kind whose
        triggers are never due needs none.
        """
        raise NotImplementedError

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        """Called after a change of state, in the same transaction."""

    def check_schedule(self, schedule: Schedule, now: datetime) -> None:
        """Raise `Invalid` for a schedule that this kind cannot have."""

    def after_retiming(self, tx: Tx, trigger: Trigger, now: datetime) -> Trigger:
        """Called when an edit changes the time. Returns the trigger to store."""
        return trigger

    def edit_condition(self, call: Call, trigger: Trigger, condition: str | None, wait: bool | None) -> Trigger:
        """Returns the trigger to store."""
        raise Invalid(f"A {trigger.kind} has no condition.", "Only a reminder has one.")

    def describe_condition(self, call: Call, trigger: Trigger) -> str:
        """What to tell whoever has just edited its condition."""
        return ""

    def follow_quiet_hours(self, tx: Tx, now: datetime) -> None:
        """Called when the quiet hours or the time zone have changed."""

    def install(self, tx: Tx, now: datetime) -> None:
        """Create the rows that every installation has."""
