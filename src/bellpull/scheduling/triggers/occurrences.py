"""Works out which of a trigger's occurrences are due, and which of those fire. Touches no database."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from bellpull.scheduling.triggers.models import SkipReason, Trigger, TriggerState

# A per-minute series that was down for a month would otherwise hold up every other reminder.
MOST_RECORDED = 200
# In `details`: a condition that each scheduled occurrence must meet, whether it waits for that, and the due time
# of the occurrence whose condition is still being checked.
CONDITION, WAIT, OPEN = "condition", "wait", "_open"


class DueOccurrences(NamedTuple):
    after: Trigger
    fires_at: datetime | None
    skipped: dict[datetime, SkipReason]


def awaits_condition(trigger: Trigger) -> bool:
    return OPEN in (trigger.details or {})


def ended_if_finished(trigger: Trigger, now: datetime) -> Trigger:
    """Ended, if no time is left and no condition is still being checked."""
    return trigger if awaits_condition(trigger) else trigger.ended_if_nothing_due(now)


def due_occurrences(trigger: Trigger, now: datetime) -> DueOccurrences:
    """However many occurrences have come, only the latest fires; during a pause, none does."""
    come: list[datetime] = []
    after, cut_at = trigger, None
    if trigger.next_at and trigger.next_at <= now:
        come, following, cut_at = _scheduled(trigger, trigger.next_at, now)
        after = after._replace(next_at=following)
    extra = trigger.extra_at if trigger.extra_at and trigger.extra_at <= now else None
    if extra:
        come.append(extra)
        after = after._replace(extra_at=None)
    latest, paused, details = max(come), trigger.state is TriggerState.PAUSED, trigger.details or {}
    # A snoozed ring ignores the condition, so it wins over a later occurrence that might not ring.
    chosen = extra if extra and CONDITION in details else latest
    skipped = {at: SkipReason.PAUSED if paused else SkipReason.SUPERSEDED for at in come if paused or at != chosen}
    if cut_at in skipped:
        skipped[cut_at] = SkipReason.TOO_MANY
    after = after._replace(last_due=max(latest, trigger.last_due or latest))
    # Its kind ends it, once the condition is checked. A single wait that was to begin during a pause begins after it.
    judged = CONDITION in details and not extra and (not paused or (details[WAIT] and not trigger.recurring))
    kept = judged or (paused and _is_one_off(trigger))
    return DueOccurrences(after if kept else ended_if_finished(after, now), None if paused else chosen, skipped)


def resumed(trigger: Trigger) -> Trigger:
    """A one-off whose time passed during its pause is due again."""
    if _is_one_off(trigger) and trigger.next_at is None and not awaits_condition(trigger):
        return trigger._replace(next_at=trigger.last_due, last_due=None)
    return trigger


def _is_one_off(trigger: Trigger) -> bool:
    return trigger.schedule is not None and not trigger.recurring


def moved_to_zone(trigger: Trigger, zone: tzinfo, now: datetime) -> Trigger:
    """A series in the owner's new zone. An occurrence that the move jumps over is due at once."""
    schedule = trigger.load_schedule()
    if schedule is None or (moved := schedule.in_zone(zone)).dumps() == trigger.schedule:
        return trigger

    def same_wall_time(moment: datetime) -> datetime:
        return moment.astimezone(schedule.zone).replace(tzinfo=zone).astimezone(UTC)

    if moved.is_interval and moved.upcoming(now, 1) == schedule.upcoming(now, 1):
        return trigger._replace(schedule=moved.dumps())
    # Going west, what has rung today by the wall clock does not ring again.
    after = trigger._replace(last_due=trigger.last_due and same_wall_time(trigger.last_due)).with_schedule(moved, now)
    jumped = trigger.next_at and same_wall_time(trigger.next_at)
    if jumped is None or jumped > now:
        return ended_if_finished(after, now)
    # Use the present for a built-in one, which would drop a late occurrence, or if that instant has rung already.
    if trigger.seq < 0 or (trigger.last_due and (moved.latest(now) or jumped) <= trigger.last_due):
        jumped = max(now, trigger.last_due + timedelta(seconds=1)) if trigger.last_due else now
    return after._replace(next_at=jumped)


def _scheduled(
    trigger: Trigger, first: datetime, now: datetime
) -> tuple[list[datetime], datetime | None, datetime | None]:
    """The occurrences up to now, the one after, and the one at which a long run was cut short."""
    schedule = trigger.load_schedule() if trigger.recurring else None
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
