"""Detects when the clock jumps far ahead, and delays deleting and expiring until the jump has lasted a day.

A wrong clock looks the same as a long sleep or downtime, so everything else follows the clock at once.
"""

import logging
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import select

from bellpull.core.clock import EARLIEST, SKEW
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.db.tables import audit
from bellpull.core.loops import Loop

log = logging.getLogger(__name__)

# A shorter gap is assumed to be sleep or downtime, and is trusted at once.
LONGEST_GAP = timedelta(days=7)
# How long a jump must last to be trusted.
WAIT = timedelta(days=1)
# How often to check a deadline that is waiting for a jump to be trusted.
RECHECK = timedelta(minutes=1)
# How often the time is stored. After a jump it also measures how wrong the clock was, so it is stored more often.
_STORE_EVERY, _STORE_EVERY_AFTER_JUMP = timedelta(minutes=10), timedelta(seconds=10)
_LONGEST_SLEEP = timedelta(hours=6)
_LAST_CALL = select(audit.c.at).order_by(audit.c.seq.desc()).limit(1)


class Jump(NamedTuple):
    """The clock went from `left` to `landed`."""

    left: datetime
    landed: datetime


class Correction(NamedTuple):
    """The clock was corrected. Records dated `since` or later were written while it was fast by `ahead`."""

    since: datetime
    ahead: timedelta


class LastSeen(StoredState):
    stored_as = "clock"

    # The latest time that the clock has shown.
    at: datetime | None = None
    # Since when the clock has been far behind `at`.
    behind_since: datetime | None = None
    # The latest jump. It is kept even once trusted, in case the clock is corrected later.
    jump: Jump | None = None


def _latest_jump(tx: Tx, now: datetime) -> Jump | None:
    """The latest jump, even if it has not been stored yet."""
    seen = LastSeen.load(tx)
    last = seen.at or tx.execute(_LAST_CALL).scalar()
    if last is None or now - last <= LONGEST_GAP:
        return seen.jump
    unproven = seen.jump and last < seen.jump.landed + WAIT
    return Jump(seen.jump.left if seen.jump and unproven else last, now)


def recent_jump(tx: Tx, now: datetime) -> Jump | None:
    """The jump that has not lasted long enough to be trusted, if there is one."""
    jump = _latest_jump(tx, now)
    return jump if jump and jump.landed - WAIT < now < jump.landed + WAIT else None


def without_jump(now: datetime, jump: Jump | None) -> datetime:
    """What the clock would show if it had not jumped."""
    return now - (jump.landed - jump.left) if jump else now


def has_passed(deadline: datetime, now: datetime, jump: Jump | None) -> bool:
    """A deadline that the jump skipped keeps the time that it had left. `jump` comes from `recent_jump`."""
    skipped = jump is not None and deadline <= jump.landed
    return deadline <= (without_jump(now, jump) if skipped else now)


def _has_advanced(tx: Tx, now: datetime) -> bool:
    seen = LastSeen.load(tx).at
    return now >= (seen + (_STORE_EVERY_AFTER_JUMP if recent_jump(tx, now) else _STORE_EVERY) if seen else EARLIEST)


def note_time(tx: Tx, now: datetime) -> None:
    """Store the present time, and any jump that led to it."""
    if _has_advanced(tx, now):
        seen, jump = LastSeen.load(tx), _latest_jump(tx, now)
        if jump and jump != seen.jump:
            days = (jump.landed - jump.left).days
            log.warning("The clock is %s days on since bellpull last ran. Deleting and expiring wait a day.", days)
        seen.change(tx, at=now, jump=jump, behind_since=None)


def _correction(seen: LastSeen, now: datetime) -> Correction | None:
    """Only a return to the time that a jump skipped is a correction. Any other step back may be the mistake."""
    if seen.at and seen.jump and seen.jump.left - WAIT <= now <= seen.jump.landed - WAIT:
        # Other loops may have written under the wrong clock just before the jump was stored.
        return Correction(seen.jump.landed - SKEW, seen.at - now)
    return None


def _after_step_back(seen: LastSeen, now: datetime) -> LastSeen | None:
    """What to store after the clock went back, if anything. Unless it corrects a jump, it must last a day first."""
    if seen.at is None or now > seen.at - WAIT or now < EARLIEST:
        return None
    if _correction(seen, now):
        return LastSeen(at=now)
    if seen.behind_since is None or abs(now - seen.behind_since) > LONGEST_GAP:
        return seen.model_copy(update={"behind_since": now})
    return LastSeen(at=now) if now - seen.behind_since >= WAIT else None


# Moves back the times that were written under the wrong clock. Runs in the transaction that detects the correction.
Corrector = Callable[[Tx, Correction, datetime], None]


class ClockWatch(Loop):
    """Stores the time regularly, and runs the correctors when a jump is undone."""

    name = "clock"

    def __init__(self, database: Database, correctors: Sequence[Corrector]) -> None:
        self._database = database
        self._correctors = correctors

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            changed = _has_advanced(tx, now) or _after_step_back(LastSeen.load(tx), now)
        if changed:
            with self._database.write() as tx:
                note_time(tx, now)
                self._follow_step_back(tx, now)
        return now + _LONGEST_SLEEP

    def _follow_step_back(self, tx: Tx, now: datetime) -> None:
        seen = LastSeen.load(tx)
        if after := _after_step_back(seen, now):
            seen.change(tx, **dict(after))
            if correction := _correction(seen, now):
                for correct in self._correctors:
                    correct(tx, correction, now)
