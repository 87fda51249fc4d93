"""Notices when the clock jumps far ahead, so that nothing is deleted or expired until the jump has lasted.

A wrong clock cannot be told from a long sleep or downtime. So everything else goes by the clock at once.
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

# A shorter gap is taken for sleep or downtime, and believed at once.
LONGEST_GAP = timedelta(days=7)
# How long a jump must last to be believed.
WAIT = timedelta(days=1)
# How soon to look again at a deadline that is waiting for a jump to last.
RECHECK = timedelta(minutes=1)
# How often the time is stored. After a jump it also measures how wrong the clock was, so it is stored more often.
_USUALLY, _AFTER_A_JUMP = timedelta(minutes=10), timedelta(seconds=10)
_LONGEST_REST = timedelta(hours=6)
_LAST_CALL = select(audit.c.at).order_by(audit.c.seq.desc()).limit(1)


class Jump(NamedTuple):
    left: datetime
    landed: datetime


class Correction(NamedTuple):
    """The clock has been put right. What is dated `since` or later was written while it was `ahead`."""

    since: datetime
    ahead: timedelta


class LastSeen(StoredState):
    stored_as = "clock"

    # The furthest that the clock has come.
    at: datetime | None = None
    # Since when it has been far behind that.
    behind_since: datetime | None = None
    # The latest one, which is kept after it has lasted in case the clock is put right later.
    jump: Jump | None = None


def _latest_jump(tx: Tx, now: datetime) -> Jump | None:
    """Includes one that nothing has stored yet."""
    seen = LastSeen.load(tx)
    last = seen.at or tx.execute(_LAST_CALL).scalar()
    if last is None or now - last <= LONGEST_GAP:
        return seen.jump
    unproven = seen.jump and last < seen.jump.landed + WAIT
    return Jump(seen.jump.left if seen.jump and unproven else last, now)


def recent_jump(tx: Tx, now: datetime) -> Jump | None:
    """The jump that has not lasted long enough to be believed, if there is one."""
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
    return now >= (seen + (_AFTER_A_JUMP if recent_jump(tx, now) else _USUALLY) if seen else EARLIEST)


def note_time(tx: Tx, now: datetime) -> None:
    """Store how far the clock has come."""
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
    """What to store, if anything. A step back that is no correction is believed only once it has lasted."""
    if seen.at is None or now > seen.at - WAIT or now < EARLIEST:
        return None
    if _correction(seen, now):
        return LastSeen(at=now)
    if seen.behind_since is None or abs(now - seen.behind_since) > LONGEST_GAP:
        return seen.model_copy(update={"behind_since": now})
    return LastSeen(at=now) if now - seen.behind_since >= WAIT else None


# Moves back what was written under the wrong clock, in the transaction that finds the clock put right.
Corrector = Callable[[Tx, Correction, datetime], None]


class ClockWatch(Loop):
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
        return now + _LONGEST_REST

    def _follow_step_back(self, tx: Tx, now: datetime) -> None:
        seen = LastSeen.load(tx)
        if after := _after_step_back(seen, now):
            seen.change(tx, **dict(after))
            if correction := _correction(seen, now):
                for correct in self._correctors:
                    correct(tx, correction, now)
