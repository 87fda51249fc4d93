"""Works out what has come due for one trigger, and what becomes of it. Pure."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from bellpull.scheduling.triggers.models import Skipped, Trigger, TriggerState

# A per-minute series that was down for a month would otherwise hold up every other reminder.
MOST_RECORDED = 200
# In `details`: a condition that each scheduled occurrence must meet, whether it waits for that, and the due time
# of the occurrence that has no verdict yet.
CONDITION, WAIT, OPEN = "condition", "wait", "_open"


class DueOccurrences(NamedTuple):
    after: Trigger
    fires_at: datetime | None
    skipped: dict[datetime, Skipped]


def awaits_verdict(trigger: Trigger) -> bool:
    return OPEN in (trigger.details or {})


def settled(trigger: Trigger, now: datetime) -> Trigger:
    """Ended, if no time is left and no condition is still being judged."""
    return trigger if awaits_verdict(trigger) else trigger.ended_if_spent(now)


def pass_time(trigger: Trigger, now: datetime) -> DueOccurrences:
    """However many occurrences have come, only the latest fires; during a pause, none does."""
    come: list[datetime] = []
    after, abridged = trigger, None
    if trigger.next_at and trigger.next_at <= now:
        come, following, abridged = _scheduled(trigger, trigger.next_at, now)
        after = after._replace(next_at=following)
    extra = trigger.extra_at if trigger.extra_at and trigger.extra_at <= now else None
    if extra:
        come.append(extra)
        after = after._replace(extra_at=None)
    latest, paused, details = max(come), trigger.state is TriggerState.PAUSED, trigger.details or {}
    # An extra occurrence is not judged, so it must not give way to one that may come to nothing.
    chosen = extra if extra and CONDITION in details else latest
    skipped = {at: Skipped.PAUSED if paused else Skipped.SUPERSEDED for at in come if paused or at != chosen}
    if abridged in skipped:
        skipped[abridged] = Skipped.TOO_MANY
    after = after._replace(last_due=max(latest, trigger.last_due or latest))
    # Its kind ends it, once there is a verdict. A single wait that was to begin during a pause begins after it.
    judged = CONDITION in details and not extra and (not paused or (details[WAIT] and not trigger.recurring))
    kept = judged or (paused and _is_one_off(trigger))
    return DueOccurrences(after if kept else settled(after, now), None if paused else chosen, skipped)


def resumed(trigger: Trigger) -> Trigger:
    """A one-off whose time passed during its pause is due again."""
    if _is_one_off(trigger) and trigger.next_at is None and not awaits_verdict(trigger):
        return trigger._replace(next_at=trigger.last_due, last_due=None)
    return trigger


def _is_one_off(trigger: Trigger) -> bool:
    return trigger.schedule is not None and not trigger.recurring


def move_to(trigger: Trigger, zone: tzinfo, now: datetime) -> Trigger:
    """A series in the owner's new zone. An occurrence that the move jumps over is due at once."""
    schedule = trigger.timetable()
    if schedule is None or (moved := schedule.in_zone(zone)).dumps() == trigger.schedule:
        return trigger

    def carried(moment: datetime) -> datetime:
        return moment.astimezone(schedule.zone).replace(tzinfo=zone).astimezone(UTC)

    if moved.is_interval and moved.upcoming(now, 1) == schedule.upcoming(now, 1):
        return trigger._replace(schedule=moved.dumps())
    # Going west, what has rung today by the wall clock does not ring again.
    after = trigger._replace(last_due=trigger.last_due and carried(trigger.last_due)).timed_by(moved, now)
    jumped = trigger.next_at and carried(trigger.next_at)
    if jumped is None or jumped > now:
        return settled(after, now)
    # Its own time will not do for a built-in one, which drops what is late, nor if that instant has rung already.
    if trigger.seq < 0 or (trigger.last_due and (moved.latest(now) or jumped) <= trigger.last_due):
        jumped = max(now, trigger.last_due + timedelta(seconds=1)) if trigger.last_due else now
    return after._replace(next_at=jumped)


def _scheduled(
    trigger: Trigger, first: datetime, now: datetime
) -> tuple[list[datetime], datetime | None, datetime | None]:
    """The occurrences up to now, the one after, and the one at which a long run was cut short."""
    schedule = trigger.timetable() if trigger.recurring else None
    if schedule is None:
        return [first], None, None
    following = _in_utc(schedule.upcoming(first, 1))
    if not following or following[0] > now:
        return [first], next(iter(following), None), None
    come = [first, *(at for at in _in_utc(schedule.upcoming(first, MOST_RECORDED)) if at <= now)]
    latest = (schedule.latest(now) or first).astimezone(UTC)
    return (
        [*come, latest],
        next(iter(_in_utc(schedule.upcoming(now, 1))), None),
        come[-1] if latest > come[-1] else None,
    )


def _in_utc(moments: list[datetime]) -> list[datetime]:
    # In their own zone, the two passes of a repeated hour would compare as equal.
    return [moment.astimezone(UTC) for moment in moments]
