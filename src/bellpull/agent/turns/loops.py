"""The loop that starts turns, enforces their time limits, and records how they end."""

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
_ANY = select(turns.c.seq).where(queue.IS_UNFINISHED).limit(1)
_SOONEST = func.min(turns.c.due_at).label("due_at")
_WAITING = select(turns.c.purpose, _SOONEST).where(_QUEUED).group_by(turns.c.purpose).order_by(_SOONEST)
_NEXT_EXPIRY = select(func.min(turns.c.expires_at)).where(_QUEUED)
_HEAD = TURN_ROWS.where(_QUEUED, turns.c.purpose == bindparam("purpose")).order_by(turns.c.due_at, turns.c.seq).limit(1)

_INTERRUPTED = TurnEnding(failure=TurnFailure.INTERRUPTED, cause="bellpull was interrupted")

# Starts slow work outside the calling loop.
Spawn = Callable[[Callable[[], None]], None]


def in_thread(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name="turn", daemon=True).start()


class TurnRunner(Loop):
    """Never waits for an agent, so a turn that hangs is ended on time and delays only its own lane."""

    name = "turns"
    follows = TURNS

    def __init__(
        self,
        database: Database,
        leases: Leases,
        kinds: Mapping[str, TurnKind],
        executor: TurnExecutor,
        spawn: Spawn,
        concluding: Callable[[Tx, Turn], AbstractContextManager[None]],
    ) -> None:
        """`concluding` gives the context manager that is entered around each kind's `conclude`."""
        self._concluding = concluding
        self._database = database
        self._leases = leases
        self._kinds = kinds
        self._executor = executor
        self._spawn = spawn
        self._running_here: dict[int, TurnWork] = {}

    @property
    def _is_known_kind(self) -> ColumnElement[bool]:
        """Matches turns of the registered kinds. Others wait for a server that has their feature configured."""
        return turns.c.purpose.in_(list(self._kinds))

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            if not self._running_here and tx.execute(_ANY.where(self._is_known_kind)).first() is None:
                return None
            ending, later = self._next_ending(tx, now)
        if ending:
            self._end(*ending, now)
            return now
        with self._database.write() as tx:
            _adjust_to_clock(tx, now)
            work, next_start = self._start(tx, now)
        if work is None:
            return earliest([later, next_start])
        self._running_here[work.turn.seq] = work
        self._spawn(partial(self._executor.run, work, partial(self._database.announce, {TURNS})))
        return now

    def finish(self, now: datetime) -> None:
        """Record the turns that have finished, and stop the rest. The next server to run finds those interrupted."""
        for work in [work for work in self._running_here.values() if work.finished]:
            self._end(work.turn, work.ending, now)
        for work in self._running_here.values():
            work.over.set()
        for thread in threading.enumerate() if self._running_here else ():
            if thread.name == "turn":
                thread.join(STOP_SECONDS)

    def _next_ending(self, tx: Tx, now: datetime) -> tuple[tuple[Turn, TurnEnding] | None, datetime | None]:
        """A turn that has finished, timed out or expired; if there is none, when to check again."""
        running = {turn.seq: turn for turn in queue.where(tx, _RUNNING, self._is_known_kind)}
        for work in self._running_here.values():
            turn = work.turn
            assert turn.deadline is not None
            if work.finished or turn.seq not in running or running[turn.seq].starts != turn.starts:
                return (turn, work.ending), None
            if not turn.deadline - self._time_limit(work.kind) - SKEW <= now < turn.deadline:
                cause = f"it did not finish within {self._time_limit(work.kind).seconds} seconds"
                return (turn, TurnEnding(work.ending.found, failure=TurnFailure.TIMED_OUT, cause=cause)), None
        for turn in queue.load(tx, TURN_ROWS.where(_QUEUED, self._is_known_kind, turns.c.expires_at <= now).limit(1)):
            block = budget.block_for(tx, self._kinds[turn.purpose], now)
            cause = block.cause if block else "it could not be started in time"
            return (turn, TurnEnding(failure=TurnFailure.EXPIRED, cause=cause)), None
        deadlines = (work.turn.deadline for work in self._running_here.values())
        return None, earliest([*deadlines, tx.execute(_NEXT_EXPIRY.where(self._is_known_kind)).scalar()])

    def _end(self, turn: Turn, ending: TurnEnding, now: datetime) -> None:
        try:
            with self._database.write() as tx:
                self._record_ending(tx, turn, ending, now)
        except Unavailable:
            raise
        except Exception:
            # If it stayed running, every step would fail on it again.
            log.exception("%s (%s) could not be concluded", turn.id, turn.purpose)
            failures.record("turn")
            with self._database.write() as tx:
                self._leases.release(tx, _lease(turn))
                account = "Failed: bellpull hit a fault of its own."
                queue.end(tx, turn, TurnState.FAILED, now, failure=TurnFailure.INTERNAL, account=account)
        if work := self._running_here.pop(turn.seq, None):
            work.over.set()

    def _record_ending(self, tx: Tx, claimed: Turn, ending: TurnEnding, now: datetime) -> None:
        """Queue the turn again if it can safely be repeated. Otherwise store its result and conclude it."""
        self._leases.release(tx, _lease(claimed))
        turn = queue.get(tx, claimed.seq)
        # It may have been cancelled, or taken over while this process was frozen.
        if turn is None or (turn.state, turn.starts) != (claimed.state, claimed.starts):
            return
        kind, effects = self._kinds[turn.purpose], queue.effects_of(tx, turn)
        harmless = not any(effect.applied for effect in effects) and turn.starts < MOST_STARTS
        restarts = ending.failure is TurnFailure.INTERRUPTED and harmless and not self._may_have_acted(turn, kind)
        if restarts or (kind.waits_for_budget and ending.failure in (TurnFailure.BUDGET, TurnFailure.BACKING_OFF)):
            queue.change(tx, turn, state=TurnState.QUEUED, holder=None, deadline=None, digest=None)
            return
        if turn.asked_at and ending.failure in (TurnFailure.AGENT, TurnFailure.TIMED_OUT):
            log.warning("%s (%s) failed: %s", turn.id, turn.purpose, ending.cause)
            failures.record("agent")
            budget.note_failure(tx, kind, ending.cause, now)
        elif ending.reply is not None:
            budget.note_success(tx, kind, now)
        state = TurnState.FAILED if ending.failure else TurnState.DONE
        turn = queue.end(tx, turn, state, now, reply=ending.reply, failure=ending.failure)
        with self._concluding(tx, turn):
            remark = kind.conclude(tx, turn, replace(ending, effects=effects), now)
        sentences = [f"Failed: {ending.cause}." if ending.failure else None, remark]
        queue.change(tx, turn, account=" ".join(filter(None, sentences)) or None)

    def _may_have_acted(self, turn: Turn, kind: TurnKind) -> bool:
        """Whether it may have acted through a shell, which leaves no record here. If so, it is not repeated."""
        acts = kind.reports or kind.name.startswith(CHAT)
        return turn.may_have_acted or bool(turn.asked_at and acts and not self._executor.agents.is_plain(kind.audience))

    def _start(self, tx: Tx, now: datetime) -> tuple[TurnWork | None, datetime | None]:
        """Claim the longest-waiting turn whose lane is free, or say when there may be one."""
        leased, busy = self._leases.held_by_other_processes(tx, now), set()
        later: list[datetime | None] = []
        for turn in queue.where(tx, _RUNNING, self._is_known_kind):
            if turn.seq not in self._running_here and _lease(turn) not in leased:
                self._record_ending(tx, turn, _INTERRUPTED, now)
                return None, now
            busy.add(self._kinds[turn.purpose].lane)
            later.append(leased.get(_lease(turn)))
        for waiting in tx.execute(_WAITING.where(self._is_known_kind)).all():
            name, due = waiting.purpose, waiting.due_at
            kind = self._kinds[name]
            if kind.lane in busy:
                continue
            head = Turn._make(tx.execute(_HEAD, {"purpose": name}).one())
            # One that was meant to start at once still does after the clock is set back a little.
            if due > now and due != head.created_at:
                later.append(due)
            elif kind.waits_for_budget and (block := budget.block_for(tx, kind, now)):
                later.append(block.until)
            else:
                claim = {"holder": self._leases.holder, "deadline": now + self._time_limit(kind)}
                turn = queue.change(tx, head, state=TurnState.RUNNING, starts=head.starts + 1, **claim)
                self._leases.take(tx, _lease(turn), now)
                return TurnWork(turn, kind, threading.Event(), TurnEnding()), None
        return None, earliest(later)

    def _time_limit(self, kind: TurnKind) -> timedelta:
        configured = self._executor.agents.seconds
        return timedelta(seconds=min(kind.seconds or configured, configured))


def _adjust_to_clock(tx: Tx, now: datetime) -> None:
    """After the clock is set back, move queued turns back too, so that each keeps its intended delay."""
    for turn in queue.where(tx, _QUEUED, turns.c.created_at > now + SKEW):
        assert turn.created_at and turn.due_at
        ahead = turn.created_at - now
        expiry = turn.expires_at and turn.expires_at - ahead
        queue.change(tx, turn, created_at=now, due_at=turn.due_at - ahead, expires_at=expiry)


def _lease(turn: Turn) -> str:
    return f"turn {turn.seq}"
