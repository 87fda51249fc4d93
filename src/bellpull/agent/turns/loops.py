"""The loop that starts turns, holds them to their time limits, and records how they end."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import ColumnElement, bindparam, func, select

from bellpull.agent.chat.conversations import CHAT
from bellpull.agent.turns import budget, queue
from bellpull.agent.turns.executor import TurnExecutor, TurnWork
from bellpull.agent.turns.kinds import TurnEnding, TurnKind
from bellpull.agent.turns.models import TURNS, Turn, TurnFailure, TurnState
from bellpull.agent.turns.tables import TURN_ROWS, turns
from bellpull.core import failures
from bellpull.core.clock import SKEW
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.leases import Leases
from bellpull.core.errors import Unavailable
from bellpull.core.loops import Loop, earliest

log = logging.getLogger(__name__)

# A turn that was interrupted before it changed anything starts again, but not for ever.
MOST_STARTS = 3
# How long a stopping server waits for its agents' processes to end.
STOP_SECONDS = 5.0

_QUEUED = turns.c.state == TurnState.QUEUED
_RUNNING = turns.c.state == TurnState.RUNNING
_ANY = select(turns.c.seq).where(queue.UNDER_WAY).limit(1)
_SOONEST = func.min(turns.c.due_at).label("due_at")
_WAITING = select(turns.c.purpose, _SOONEST).where(_QUEUED).group_by(turns.c.purpose).order_by(_SOONEST)
_NEXT_EXPIRY = select(func.min(turns.c.expires_at)).where(_QUEUED)
_HEAD = TURN_ROWS.where(_QUEUED, turns.c.purpose == bindparam("purpose")).order_by(turns.c.due_at, turns.c.seq).limit(1)

Spawn = Callable[[Callable[[], None]], None]


def in_thread(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name="turn", daemon=True).start()


class TurnRunner(Loop):
    """No step waits for an agent, so one that hangs is ended on time and delays nothing outside its lane."""

    name = "turns"
    follows = TURNS

    def __init__(
        self,
        database: Database,
        leases: Leases,
        purposes: Mapping[str, TurnKind],
        asker: TurnExecutor,
        spawn: Spawn,
        concluding: Callable[[Tx, Turn], AbstractContextManager[None]],
    ) -> None:
        """Each turn is concluded inside `concluding`."""
        self._concluding = concluding
        self._database = database
        self._leases = leases
        self._purposes = purposes
        self._asker = asker
        self._spawn = spawn
        self._mine: dict[int, TurnWork] = {}

    @property
    def _served(self) -> ColumnElement[bool]:
        """A turn of a feature that is no longer configured waits for a server that has it."""
        return turns.c.purpose.in_(list(self._purposes))

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            if not self._mine and tx.execute(_ANY.where(self._served)).first() is None:
                return None
            ending, later = self._endings(tx, now)
        if ending:
            self._end(*ending, now)
            return now
        with self._database.write() as tx:
            _follow_clock(tx, now)
            work, next_start = self._start(tx, now)
        if work is None:
            return earliest([later, next_start])
        self._mine[work.turn.seq] = work
        self._spawn(partial(self._asker.carry_out, work, partial(self._database.announce, {TURNS})))
        return now

    def finish(self, now: datetime) -> None:
        """What has ended is recorded. The rest is stopped, and is taken up by whichever server runs next."""
        for work in [work for work in self._mine.values() if work.finished]:
            self._end(work.turn, work.ending, now)
        for work in self._mine.values():
            work.over.set()
        for thread in threading.enumerate() if self._mine else ():
            if thread.name == "turn":
                thread.join(STOP_SECONDS)

    def _endings(self, tx: Tx, now: datetime) -> tuple[tuple[Turn, TurnEnding] | None, datetime | None]:
        """A turn that is over, or else when one may be."""
        running = {turn.seq: turn for turn in queue.where(tx, _RUNNING, self._served)}
        for work in self._mine.values():
            turn = work.turn
            assert turn.deadline is not None
            if work.finished or turn.seq not in running or running[turn.seq].starts != turn.starts:
                return (turn, work.ending), None
            if not turn.deadline - self._limit(work.purpose) - SKEW <= now < turn.deadline:
                cause = f"it did not finish within {self._limit(work.purpose).seconds} seconds"
                return (turn, TurnEnding(work.ending.found, failure=TurnFailure.TIMED_OUT, cause=cause)), None
        for turn in queue.load(tx, TURN_ROWS.where(_QUEUED, self._served, turns.c.expires_at <= now).limit(1)):
            bar = budget.bar_to(tx, self._purposes[turn.purpose], now)
            cause = bar.cause if bar else "it could not be started in time"
            return (turn, TurnEnding(failure=TurnFailure.EXPIRED, cause=cause)), None
        deadlines = (work.turn.deadline for work in self._mine.values())
        return None, earliest([*deadlines, tx.execute(_NEXT_EXPIRY.where(self._served)).scalar()])

    def _end(self, turn: Turn, ending: TurnEnding, now: datetime) -> None:
        try:
            with self._database.write() as tx:
                self._close(tx, turn, ending, now)
        except Unavailable:
            raise
        except Exception:
            # Left as it is, the turn would hold up every other.
            log.exception("%s (%s) could not be concluded", turn.id, turn.purpose)
            failures.note("turn")
            with self._database.write() as tx:
                self._leases.release(tx, _lease(turn))
                account = "Failed: bellpull hit a fault of its own."
                ended = {"state": TurnState.FAILED, "failure": TurnFailure.INTERNAL, "ended_at": now, "digest": None}
                queue.change(tx, turn, account=account, **ended)
        if work := self._mine.pop(turn.seq, None):
            work.over.set()

    def _close(self, tx: Tx, claimed: Turn, ending: TurnEnding, now: datetime) -> None:
        self._leases.release(tx, _lease(claimed))
        turn = queue.get(tx, claimed.seq)
        # It may have been cancelled, or taken over while this process was frozen.
        if turn is None or (turn.state, turn.starts) != (claimed.state, claimed.starts):
            return
        purpose, effects = self._purposes[turn.purpose], queue.effects_of(tx, turn)
        harmless = not any(effect.applied for effect in effects) and turn.starts < MOST_STARTS
        if ending.failure is TurnFailure.INTERRUPTED and harmless and not self._may_have_acted(turn, purpose):
            queue.change(tx, turn, state=TurnState.QUEUED, holder=None, deadline=None, digest=None)
            return
        if purpose.patient and ending.failure in (TurnFailure.BUDGET, TurnFailure.BACKING_OFF):
            queue.change(tx, turn, state=TurnState.QUEUED, holder=None, deadline=None)
            return
        if turn.asked_at and ending.failure in (TurnFailure.AGENT, TurnFailure.TIMED_OUT):
            log.warning("%s (%s) failed: %s", turn.id, turn.purpose, ending.cause)
            failures.note("agent")
            budget.note_failure(tx, purpose, ending.cause, now)
        elif ending.reply is not None:
            budget.note_success(tx, purpose, now)
        state = TurnState.FAILED if ending.failure else TurnState.DONE
        turn = queue.change(
            tx, turn, state=state, reply=ending.reply, failure=ending.failure, ended_at=now, digest=None
        )
        with self._concluding(tx, turn):
            said = purpose.conclude(tx, turn, replace(ending, effects=effects), now)
        sentences = [f"Failed: {ending.cause}." if ending.failure else None, said]
        queue.change(tx, turn, account=" ".join(filter(None, sentences)) or None)
        tx.hint(TURNS)

    def _may_have_acted(self, turn: Turn, purpose: TurnKind) -> bool:
        """What a chat or a job did with a shell leaves no record here, so the owner is told and it is not repeated."""
        acts = purpose.reports or purpose.name.startswith(CHAT)
        return turn.may_have_acted or bool(turn.asked_at and acts and not self._asker.agents.is_plain(purpose.audience))

    def _start(self, tx: Tx, now: datetime) -> tuple[TurnWork | None, datetime | None]:
        """Claim the longest-waiting turn whose lane is free, or say when there may be one."""
        leased, busy = self._leases.of_others(tx, now), set()
        later: list[datetime | None] = []
        for turn in queue.where(tx, _RUNNING, self._served):
            if turn.seq not in self._mine and _lease(turn) not in leased:
                self._close(
                    tx, turn, TurnEnding(failure=TurnFailure.INTERRUPTED, cause="bellpull was interrupted"), now
                )
                return None, now
            busy.add(self._purposes[turn.purpose].lane)
            later.append(leased.get(_lease(turn)))
        for waiting in tx.execute(_WAITING.where(self._served)).all():
            name, due = waiting.purpose, waiting.due_at
            purpose = self._purposes[name]
            if purpose.lane in busy:
                continue
            head = Turn._make(tx.execute(_HEAD, {"purpose": name}).one())
            # One that was meant to start at once still does after the clock is set back a little.
            if due > now and due != head.created_at:
                later.append(due)
            elif purpose.patient and (bar := budget.bar_to(tx, purpose, now)):
                later.append(bar.until)
            else:
                claim = {"holder": self._leases.holder, "deadline": now + self._limit(purpose)}
                turn = queue.change(tx, head, state=TurnState.RUNNING, starts=head.starts + 1, **claim)
                self._leases.take(tx, _lease(turn), now)
                return TurnWork(turn, purpose, threading.Event(), TurnEnding()), None
        return None, earliest(later)

    def _limit(self, purpose: TurnKind) -> timedelta:
        configured = self._asker.agents.seconds
        return timedelta(seconds=min(purpose.seconds or configured, configured))


def _follow_clock(tx: Tx, now: datetime) -> None:
    """A turn that was queued under a clock that ran ahead waits as long as it was meant to, from now."""
    for turn in queue.where(tx, _QUEUED, turns.c.created_at > now + SKEW):
        assert turn.created_at and turn.due_at
        ahead = turn.created_at - now
        expiry = turn.expires_at and turn.expires_at - ahead
        queue.change(tx, turn, created_at=now, due_at=turn.due_at - ahead, expires_at=expiry)


def _lease(turn: Turn) -> str:
    return f"turn {turn.seq}"
