"""A monitor: a trigger that each check-in postpones, and that raises an alarm if it ever comes due."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import delete

from bellpull.core.callers import BELLPULL
from bellpull.core.checks import exact_duration, rough_duration
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.text.masking import cut_safely
from bellpull.core.text.times import show_moment
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft, NoticeShape
from bellpull.scheduling.monitors.tables import monitors
from bellpull.scheduling.triggers import store
from bellpull.scheduling.triggers.models import (
    TRIGGERS,
    DueTrigger,
    OccurrenceResult,
    SkipReason,
    Trigger,
    TriggerState,
)
from bellpull.scheduling.triggers.scheduler import AWAY, Scheduler, SelfTimed

LEAST_GRACE, MOST_GRACE = timedelta(minutes=1), timedelta(hours=1)
# Nothing holds an alarm back, so an agent gets only so many in a day. Further lapses wait for a digest.
DAY, ALARMS_PER_MONITOR, ALARMS_PER_TOKEN = timedelta(hours=24), 3, 10


class RecentMonitorAlarms(StoredState):
    """For each source, when its recent alarms were raised and by which monitor."""

    stored_as = "monitors"

    alarms: dict[str, list[tuple[datetime, int]]] = {}  # noqa: RUF012 - pydantic copies it


def grace_for(every: timedelta) -> timedelta:
    return min(max(every / 10, LEAST_GRACE), MOST_GRACE)


class MonitorKind(SelfTimed):
    name, prefix = "monitor", "mon"

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def check_in(self, tx: Tx, trigger: Trigger, every: timedelta, now: datetime) -> Trigger:
        if trigger.detail("lapsed"):
            self._tell_recovery(tx, trigger, now)
        seen = now.astimezone(owner_zone(tx)).isoformat(timespec="seconds")
        period = {"every": exact_duration(every), "_seconds": int(every.total_seconds())}
        updated = store.annotate(tx, trigger, **period, last_check_in=seen, lapsed=None, _excused=None, _loud=None)
        return _set_deadline(tx, updated, _deadline(tx, updated, now))

    def fire(self, tx: Tx, dues: Sequence[DueTrigger], now: datetime) -> Sequence[OccurrenceResult]:
        return [self._extend_deadline(tx, due, now) or self._lapse(tx, due.trigger, now) for due in dues]

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        ledger.withdraw(tx, self.id_of(trigger), now, f"The monitor is {trigger.state}.")
        trigger = store.annotate(tx, trigger, lapsed=None, _excused=None, _loud=None)
        _set_deadline(tx, trigger, _deadline(tx, trigger, now))
        if trigger.state is TriggerState.CANCELLED:
            tx.execute(delete(monitors).where(monitors.c.trigger_seq == trigger.seq))

    def _extend_deadline(self, tx: Tx, due: DueTrigger, now: datetime) -> OccurrenceResult | None:
        """Give more time for a check-in that may have come while bellpull could not receive it."""
        trigger, every = due.trigger, _every(due.trigger)
        grace, again = grace_for(every), trigger.detail("_excused")
        awake = now if now - due.at > AWAY else self._scheduler.awake_since or now
        # A whole period only once, or a laptop that sleeps each night would never report a daily job.
        until = awake + (min(every, MOST_GRACE) if again else every) + grace
        if awake < due.at - 2 * grace or until <= now:
            return None
        _set_deadline(tx, store.annotate(tx, store.current(tx, trigger), _excused=True), until)
        return OccurrenceResult(
            skipped=SkipReason.NEEDLESS, note="bellpull itself had not been running, so it was given more time"
        )

    def _lapse(self, tx: Tx, trigger: Trigger, now: datetime) -> OccurrenceResult:
        public, alarmed = self.id_of(trigger), _count_alarm(tx, trigger, now)
        ledger.withdraw(tx, public, now, "It has lapsed again.")
        store.annotate(tx, trigger, lapsed=True, _loud=alarmed)
        since = show_moment(_last_check_in(trigger), now, owner_zone(tx))
        text = (
            f"{_display_name(trigger)} has not checked in since {since}, and is expected every "
            f"{exact_duration(_every(trigger))}. If it is meant to be off, run `bellpull triggers cancel {public}`."
        )
        alarm = NoticeDraft(source=BELLPULL, notice_class=NoticeClass.ALARM, kind="alarm", subject=public, text=text)
        if alarmed:
            return OccurrenceResult(ledger.accept(tx, alarm, now).seq)
        return OccurrenceResult(ledger.accept(tx, _for_digest(alarm), now).seq, note="the day's alarms were used up")

    def _tell_recovery(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        public = self.id_of(trigger)
        alarm_unsent = any(notice.message_id is None for notice in ledger.unsent_about(tx, public))
        ledger.withdraw(tx, public, now, "It checked in again.")
        if alarm_unsent:
            return
        text = f"{_display_name(trigger)} is checking in again, after {rough_duration(now - _last_check_in(trigger))}."
        # The agent chooses this moment, so a snooze and quiet hours hold it.
        news = NoticeDraft(source=BELLPULL, notice_class=NoticeClass.NORMAL, kind="recovery", subject=public, text=text)
        alarmed = trigger.detail("_loud")
        ledger.accept(tx, replace(news, passes_season=True) if alarmed else _for_digest(news), now)


def _deadline(tx: Tx, trigger: Trigger, now: datetime) -> datetime | None:
    if trigger.state is not TriggerState.ACTIVE:
        return None
    every, zone = _every(trigger), owner_zone(tx)
    deadline = now + every + grace_for(every)
    if every <= timedelta(hours=1):
        return deadline
    # Work that goes by the wall clock comes an hour later when the clocks go back.
    before, after = (at.astimezone(zone).utcoffset() or timedelta(0) for at in (now, deadline))
    return deadline + max(before - after, timedelta(0))


def _set_deadline(tx: Tx, trigger: Trigger, deadline: datetime | None) -> Trigger:
    expecting = trigger._replace(next_at=deadline)
    store.save_progress(tx, [expecting])
    tx.hint(TRIGGERS)
    return expecting


def _count_alarm(tx: Tx, trigger: Trigger, now: datetime) -> bool:
    """Count one more alarm, or return False if the monitor or its token has had its share for the day."""
    raised = RecentMonitorAlarms.load(tx)
    recent = {source: [each for each in alarms if abs(now - each[0]) < DAY] for source, alarms in raised.alarms.items()}
    own = recent.setdefault(trigger.source, [])
    if len(own) >= ALARMS_PER_TOKEN or sum(seq == trigger.seq for _, seq in own) >= ALARMS_PER_MONITOR:
        return False
    own.append((now, trigger.seq))
    raised.change(tx, alarms={source: alarms for source, alarms in recent.items() if alarms})
    return True


def _for_digest(draft: NoticeDraft) -> NoticeDraft:
    return replace(draft, notice_class=NoticeClass.LOW, shape=NoticeShape.LINE, passes_season=True)


def _display_name(trigger: Trigger) -> str:
    """The agent chose the name, so it is shortened and put in backticks, where it can be neither markup nor a link."""
    name = cut_safely(trigger.text, 60).replace("`", "'")
    return f"The monitor `{name}` of `{trigger.source}`"


def _every(trigger: Trigger) -> timedelta:
    return timedelta(seconds=trigger.detail("_seconds"))


def _last_check_in(trigger: Trigger) -> datetime:
    return datetime.fromisoformat(trigger.detail("last_check_in"))
