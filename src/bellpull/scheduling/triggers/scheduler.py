"""The one loop that fires triggers of every kind."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import Select, bindparam, func, insert, select

from bellpull.core.clock import EARLIEST, SKEW
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.prepared import PreparedWrite
from bellpull.core.db.stored_state import StoredState
from bellpull.core.loops import Loop
from bellpull.core.zone import owner_zone
from bellpull.notices.pacing import Pacing
from bellpull.scheduling.triggers import failures, rewinding, store, unreadable
from bellpull.scheduling.triggers.models import (
    TRIGGERS,
    DueTrigger,
    OccurrenceResult,
    SkipReason,
    Trigger,
    TriggerKind,
    TriggerState,
)
from bellpull.scheduling.triggers.occurrences import due_occurrences, moved_to_zone
from bellpull.scheduling.triggers.tables import IS_LIVE, TRIGGER_ROWS, occurrences, triggers

# Large enough that reminders which are late together are usually fired together, and so share a message.
BATCH = 500
# A longer gap between two steps means that the machine slept, or that the server was frozen or had no database.
AWAY = timedelta(seconds=30)

_DUE = (
    TRIGGER_ROWS.where(triggers.c.due_at <= bindparam("now")).order_by(triggers.c.due_at, triggers.c.seq).limit(BATCH)
)
_NEXT_DUE = select(func.min(triggers.c.due_at)).where(triggers.c.due_at.is_not(None))
_SERIES = TRIGGER_ROWS.where(IS_LIVE, triggers.c.recurring)
# An occurrence that was skipped for one of these never reached its kind.
_NEVER_FIRED = (SkipReason.PAUSED, SkipReason.SUPERSEDED, SkipReason.MOVED, SkipReason.TOO_MANY)
_UNKNOWN = unreadable.UnknownKind()
_RECORD = PreparedWrite(insert(occurrences))
_RECORDED = select(occurrences).where(
    occurrences.c.trigger_seq == bindparam("seq"), occurrences.c.due_at == bindparam("at")
)


class SchedulerZone(StoredState):
    """The zone that series were last worked out for."""

    stored_as = "scheduler"

    zone: str | None = None


class SelfTimed(TriggerKind):
    """A kind with no schedule, whose triggers outlive their occurrences. Its `fire` may store the next time."""


class Scheduler(Loop):
    """An occurrence's record, its effect and the trigger's next time are one commit, so a crash repeats nothing."""

    name = "scheduler"
    follows = TRIGGERS

    def __init__(self, database: Database) -> None:
        self._database = database
        self._kinds: dict[str, TriggerKind] = {}
        self._last: datetime | None = None
        # The quiet hours and zone when `follow_quiet_hours` was last called.
        self._quiet: object = None
        self._completed: datetime | None = None
        # Since when this process has been running without a gap.
        self.awake_since: datetime | None = None

    def register(self, *kinds: TriggerKind) -> None:
        self._kinds |= {kind.name: kind for kind in kinds}

    def install(self, now: datetime) -> None:
        with self._database.write() as tx:
            for kind in self._kinds.values():
                kind.install(tx, now)

    def kind_of(self, trigger: Trigger) -> TriggerKind:
        kind = self._kinds.get(trigger.kind)
        return kind if kind and not unreadable.is_salvaged(trigger) else unreadable.UnreadableTrigger(kind or _UNKNOWN)

    def id_of(self, trigger: Trigger) -> str:
        return self.kind_of(trigger).id_of(trigger)

    def id_for(self, kind: str, seq: int) -> str:
        """The id of a trigger whose row may not be readable."""
        return self.id_of(Trigger(seq, kind, 1, TriggerState.ACTIVE, "", False, EARLIEST, ""))

    def find(self, tx: Tx, public_id: str) -> Trigger | None:
        for kind in (*self._kinds.values(), _UNKNOWN):
            seq = kind.seq_of(public_id)
            if seq and (name := store.kind_at(tx, seq)) is not None and self._kinds.get(name, _UNKNOWN) is kind:
                return unreadable.salvage(tx, seq)
        return None

    def awake_for(self, now: datetime) -> timedelta:
        """How long the server has run without a gap. Work that is late after a shorter time is no sign of a fault."""
        progress = self.progress()
        if progress and not progress.advancing:
            return timedelta.max
        return timedelta(0) if self._was_away(now) else now - (self.awake_since or now)

    def _was_away(self, now: datetime) -> bool:
        # Tests and simulations step it only when something is due, so there a gap means nothing.
        return self._completed is None or (self.progress() is not None and abs(now - self._completed) > AWAY)

    def step(self, now: datetime) -> datetime | None:
        if self._was_away(now):
            self.awake_since = now
        due = self._step(now)
        self._completed = now
        return due

    def _step(self, now: datetime) -> datetime | None:
        if self._last is None or now < self._last - SKEW:
            with self._database.write() as tx:
                self.follow_zone(tx, now)  # Until the owner sets one it is the machine's, which may have changed.
                failures.log_fault(
                    failures.attempt(tx, partial(rewinding.revive_series, tx, now)), "correct for the clock"
                )
        self._last = now
        with self._database.read() as tx:
            due: datetime | None = tx.execute(_NEXT_DUE).scalar()
            quiet = Pacing.load(tx).quiet_hours, owner_zone(tx)
        if quiet != self._quiet:
            self._follow_quiet_hours(quiet, now)
            return self._step(now)
        if due is None or due > now:
            return due
        with self._database.write() as tx:
            self.catch_up(tx, _readable(tx, _DUE, now), now)
        return now

    def catch_up(self, tx: Tx, batch: Sequence[Trigger], now: datetime) -> list[Trigger]:
        """Fire or skip whatever is due, and return the triggers as they then are. Call it before any edit.

        A batch that hits a fault is undone and halved, until each trigger that causes it can be set aside.
        """
        if not any(each.due_at and each.due_at <= now for each in batch):
            return list(batch)
        after: list[Trigger] = []
        fault = failures.attempt(tx, lambda: after.extend(self._advance(tx, batch, now)))
        if fault is None:
            return after
        if half := len(batch) // 2:
            return self.catch_up(tx, batch[:half], now) + self.catch_up(tx, batch[half:], now)
        failures.set_aside(tx, batch[0].seq, fault, now)
        return list(batch)

    def _advance(self, tx: Tx, batch: Sequence[Trigger], now: datetime) -> list[Trigger]:
        advanced: dict[int, Trigger] = {}
        firing: defaultdict[str, list[DueTrigger]] = defaultdict(list)
        records = []
        for trigger in batch:
            if trigger.due_at is None or trigger.due_at > now:
                continue
            advanced[trigger.seq], fires_at, skipped = due_occurrences(trigger, now)
            if isinstance(self._kinds[trigger.kind], SelfTimed):
                store.save_progress(tx, [advanced.pop(trigger.seq)._replace(state=trigger.state, ended_at=None)])
            records += [
                _record(DueTrigger(trigger, at), now, OccurrenceResult(skipped=why))
                for at, why in skipped.items()
                if _is_new(tx, DueTrigger(trigger, at))
            ]
            if fires_at and _is_new(tx, DueTrigger(trigger, fires_at)):
                firing[trigger.kind].append(DueTrigger(trigger, fires_at))
        for name, dues in firing.items():
            outcomes = self._kinds[name].fire(tx, dues, now)
            records += [_record(due, now, fired) for due, fired in zip(dues, outcomes, strict=True)]
        _RECORD.run_each(tx, records)
        store.save_progress(tx, list(advanced.values()))
        return [advanced.get(trigger.seq, trigger) for trigger in batch]

    def follow_zone(self, tx: Tx, now: datetime) -> None:
        """Move the series that name no zone of their own to the owner's."""
        zone, timed = owner_zone(tx), SchedulerZone.load(tx)
        if timed.zone == zone.key:
            return
        timed.change(tx, zone=zone.key)
        moves = []
        for trigger in self.catch_up(tx, _readable(tx, _SERIES, now), now):
            # One that is still due has been set aside, and moving it would drop its due occurrence.
            if not trigger.ended_at and not (trigger.due_at and trigger.due_at <= now):
                try:
                    moves.append((moved_to_zone(trigger, zone, now), trigger))
                except Exception as fault:  # noqa: BLE001 - it is set aside when it comes due
                    failures.log_fault(fault, f"move trigger {trigger.seq} to the new zone")
        store.save_progress(tx, [after for after, before in moves if after != before])
        tx.hint(TRIGGERS)

    def _follow_quiet_hours(self, quiet: object, now: datetime) -> None:
        with self._database.write() as tx:
            for kind in self._kinds.values():
                fault = failures.attempt(tx, partial(kind.follow_quiet_hours, tx, now))
                failures.log_fault(fault, f"tell {kind.name} of the quiet hours")
        self._quiet = quiet


def _readable(tx: Tx, query: Select[Any], now: datetime) -> list[Trigger]:
    """The readable triggers that a query finds. A damaged one that is due is set aside."""
    with suppress(*unreadable.UNREADABLE):
        return store.load(tx, query, {"now": now})
    found = []
    for row in tx.execute(query.with_only_columns(triggers.c.seq, triggers.c.due_at), {"now": now}).all():
        try:
            found += store.load(tx, TRIGGER_ROWS.where(triggers.c.seq == row.seq))
        except unreadable.UNREADABLE as fault:
            if row.due_at and row.due_at <= now:
                failures.set_aside(tx, row.seq, fault, now)
    return found


def _is_new(tx: Tx, due: DueTrigger) -> bool:
    """False if it has already happened, which is possible after a change of the clock or the zone."""
    if not due.trigger.recurring:
        return True
    earlier = tx.execute(_RECORDED, {"seq": due.trigger.seq, "at": due.at}).all()
    return not any(row.skipped not in _NEVER_FIRED or row.version == due.trigger.version for row in earlier)


def _record(due: DueTrigger, now: datetime, fired: OccurrenceResult) -> dict[str, Any]:
    key = {"trigger_seq": due.trigger.seq, "due_at": due.at, "version": due.trigger.version}
    return key | {"recorded_at": now} | fired._asdict()
