"""The loops that carry out approved actions at most once, and that lapse cards which have gone stale.

`executing` is committed before the write. From then on only a certain "nothing happened" allows another write;
after a crash or an unclear reply the executor only reads. Reading is safe for several processes at once, so there
is no lease.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from operator import attrgetter
from typing import ClassVar

from bellpull.core import failures
from bellpull.core.callers import BELLPULL
from bellpull.core.clock import Clock
from bellpull.core.db.database import Database, Tx
from bellpull.core.loops import Loop
from bellpull.core.operations.tokens import RevokedTokens
from bellpull.core.retry import back_off
from bellpull.decisions import cards, store
from bellpull.decisions.kinds import (
    ActionDeferred,
    ActionDone,
    ActionInDoubt,
    ActionKinds,
    ActionOutcome,
    ActionStopped,
    ExecutedKind,
)
from bellpull.decisions.models import DECISIONS, Decision, DecisionState
from bellpull.decisions.tables import DECISION_ROWS, decisions
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft

STALE_CHECK_EVERY = timedelta(minutes=5)
VERIFY_EVERY = timedelta(seconds=5)
VERIFY_FOR = timedelta(minutes=2)
# A write begins this soon after `executing` was committed, or not at all.
WRITE_WITHIN = timedelta(seconds=30)
FIRST_RETRY = timedelta(seconds=2)
SLOWEST_RETRY = timedelta(minutes=5)
# An action that could not be done within this time of its approval fails. The owner can ask for another try.
APPROVAL_LASTS = timedelta(hours=24)


class _DueLoop(Loop):
    """Takes decisions in some states one at a time, as they come due."""

    follows = DECISIONS
    step_seconds = 120.0  # It may read a thread of many pages before it acts.
    states: ClassVar[tuple[DecisionState, ...]]

    def __init__(self, database: Database, clock: Clock, kinds: ActionKinds) -> None:
        self._database = database
        self._clock = clock
        self._kinds = kinds
        due = decisions.c.due_at
        under_way = decisions.c.state.in_(self.states), decisions.c.ended_at.is_(None)
        self._next = DECISION_ROWS.where(due.is_not(None), *under_way).order_by(due).limit(1)

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            decision = store.first(tx, self._next)
        if decision is None or decision.due_at is None:
            return None
        # No wait is this long, unless the clock was set back.
        if now < decision.due_at < now + APPROVAL_LASTS:
            return decision.due_at
        kind = self._kinds.by_name.get(decision.kind)
        self._handle(decision, kind if isinstance(kind, ExecutedKind) else None)
        return now

    def _handle(self, decision: Decision, kind: ExecutedKind | None) -> None:
        raise NotImplementedError

    @contextmanager
    def _reloaded(self, seen: Decision) -> Iterator[tuple[Tx, datetime, Decision | None]]:
        """A transaction, the time, and the decision reloaded, or None if another process has changed it since."""
        with self._database.write() as tx:
            fresh = store.find(tx, seen.id)
            progress = attrgetter("state", "attempted_at", "decided_at")
            yield tx, self._clock.now(), fresh if fresh and progress(fresh) == progress(seen) else None


class StaleCards(_DueLoop):
    """Lapses open cards whose action no longer makes sense, as when the thread has been closed."""

    name = "stale cards"
    states = (DecisionState.OPEN,)

    def _handle(self, decision: Decision, kind: ExecutedKind | None) -> None:
        why = kind.stale(decision) if kind else None
        with self._reloaded(decision) as (tx, now, fresh):
            if fresh and why:
                store.lapse(tx, fresh, now, why)
            elif fresh:
                store.change(tx, fresh, due_at=now + STALE_CHECK_EVERY)


class Executor(_DueLoop):
    """Executes approved actions, and verifies attempts whose outcome is in doubt."""

    name = "executor"
    states = (DecisionState.APPROVED, DecisionState.EXECUTING)

    def _handle(self, decision: Decision, kind: ExecutedKind | None) -> None:
        if decision.state is DecisionState.EXECUTING:
            self._recover(decision, kind)
        elif kind is None:
            self._record(decision, kind, ActionStopped(f"{decision.kind} is no longer set up"))
        elif found := kind.inspect(decision):
            self._record(decision, kind, found)
        elif reserved := self._reserve(decision, kind):
            # After a freeze here, another process may have given it up, and the owner may have had it done again.
            paused = self._clock.now() >= (reserved.attempted_at or self._clock.now()) + WRITE_WITHIN
            self._record(reserved, kind, ActionDeferred("bellpull was paused") if paused else kind.perform(reserved))

    def _reserve(self, decision: Decision, kind: ExecutedKind) -> Decision | None:
        """Commit `executing`, unless a last check stops the action. Returns the decision if it may go ahead."""
        with self._reloaded(decision) as (tx, now, fresh):
            if fresh is None:
                return None
            # Another try is the owner's own act, so what it writes is not automatic.
            acting = fresh._replace(automatic=fresh.automatic and fresh.choice is None)
            if objection := _automatic_objection(tx, acting, now) or kind.reserve(tx, acting, now):
                _apply(tx, fresh, kind, objection, now)
                return None
            if acting.automatic and (reason := kind.over_allowance(tx, now, besides=fresh.seq)):
                fields = {"automatic": False, "carded": True, "remarks": [reason], "due_at": now + STALE_CHECK_EVERY}
                cards.send_card(tx, store.move(tx, fresh, DecisionState.OPEN, now, reason, **fields), kind, now)
                return None
            fields = {"automatic": acting.automatic, "attempted_at": now, "verify_until": None, "due_at": now}
            return store.move(tx, fresh, DecisionState.EXECUTING, now, "Being done.", **fields)

    def _record(self, decision: Decision, kind: ExecutedKind | None, outcome: ActionOutcome) -> None:
        with self._reloaded(decision) as (tx, now, fresh):
            if fresh:
                _apply(tx, fresh, kind, outcome, now)
            elif isinstance(outcome, ActionDone) and not outcome.more:
                # Another process gave up on it while this one was frozen.
                late = store.find(tx, decision.id)
                if late and late.state is DecisionState.UNKNOWN:
                    _apply(tx, late, kind, outcome, now)

    def _recover(self, decision: Decision, kind: ExecutedKind | None) -> None:
        """Look for the effect of an attempt that is in doubt. After `VERIFY_FOR` with no trace, it is unknown."""
        done = kind.verify(decision) if kind else None
        with self._reloaded(decision) as (tx, now, fresh):
            if fresh and done:
                _apply(tx, fresh, kind, done, now)
            elif fresh and (fresh.verify_until is None or now < fresh.verify_until):
                until = min(fresh.verify_until or now + VERIFY_FOR, now + VERIFY_FOR)
                store.change(tx, fresh, verify_until=until, due_at=min(now + VERIFY_EVERY, until))
            elif fresh:
                _mark_unknown(tx, fresh, now, "no clear reply came, and no trace of it was found for two minutes")


def _automatic_objection(tx: Tx, decision: Decision, now: datetime) -> ActionStopped | None:
    """Why an automatic action must no longer be done, if so."""
    if not decision.automatic:
        return None
    if decision.source in RevokedTokens.load(tx).pending:  # `Revocations` has not reached it yet.
        return ActionStopped("its token was revoked", stale=True)
    expired = not decision.ages and decision.expires_at <= now
    return ActionStopped("it expired while it waited", stale=True) if expired else None


def _apply(tx: Tx, decision: Decision, kind: ExecutedKind | None, outcome: ActionOutcome, now: datetime) -> None:
    """Move a decision to the state that an outcome calls for."""
    so_far, attempting = decision.progress, decision.state is not DecisionState.APPROVED
    move = partial(store.move, tx, decision)
    if isinstance(outcome, ActionDeferred | ActionInDoubt):
        failures.record("action")
    if isinstance(outcome, ActionDeferred) and now > (decision.decided_at or now) + APPROVAL_LASTS:
        outcome = ActionStopped(f"for a day, {outcome.cause}")
    match outcome:
        case ActionDone(result, more=True) if attempting:
            move(
                DecisionState.APPROVED, now, "One step is done.", result=so_far | result, due_at=now, verify_until=None
            )
        case ActionDone(result, more=True):
            store.change(tx, decision, result=so_far | result, verify_until=None)
        case ActionDone(result):
            result = so_far | result
            done = move(DecisionState.EXECUTED, now, f"Done. {result.get('url', '')}".strip(), result=result)
            if kind:
                kind.after_executed(tx, done, now)
        case ActionDeferred(cause, wait):
            wait = min(wait or back_off(FIRST_RETRY, decision.failures, SLOWEST_RETRY), APPROVAL_LASTS / 2)
            fields = {"failures": decision.failures + 1, "due_at": now + wait}
            if attempting:
                move(DecisionState.APPROVED, now, f"Approved, and waiting: {cause}.", verify_until=None, **fields)
            else:
                store.change(tx, decision, **fields)
                if not decision.failures:
                    store.add_history(tx, decision, now, f"Approved, and waiting: {cause}.")
        case ActionStopped(cause) if not attempting and decision.verify_until:
            _mark_unknown(tx, decision, now, f"the first attempt is still in doubt, and {cause}")
        case ActionStopped(cause, lapses=True):
            store.lapse(tx, decision, now, cause)
            _tell_owner(tx, decision, NoticeClass.DECISION, f"was not done, and has lapsed: {cause}.", now)
        case ActionStopped(cause, stale):
            cause += f", after {so_far['url']} was posted" if "url" in so_far else ""
            failed = store.fail(tx, decision, now, cause)
            if not (decision.automatic and stale):
                store.change(tx, failed, failure_waits=True)
                _tell_owner(tx, decision, NoticeClass.DECISION, f"failed: {cause}.", now)
        case ActionInDoubt(cause):
            store.add_history(tx, decision, now, f"It may have been done: {cause}. bellpull is checking.")


def _mark_unknown(tx: Tx, decision: Decision, now: datetime, reason: str) -> None:
    result = (decision.result or {}) | {"reason": reason}
    store.move(tx, decision, DecisionState.UNKNOWN, now, f"Unknown: {reason}.", result=result)
    advice = (
        f"Look for yourself, then run `bellpull retry {decision.id}`, or `bellpull reject {decision.id}` to give it up."
    )
    _tell_owner(tx, decision, NoticeClass.ALARM, f"may or may not have been done: {reason}. {advice}", now)


def _tell_owner(tx: Tx, decision: Decision, notice_class: NoticeClass, news: str, now: datetime) -> None:
    text = f"`{decision.kind}` on `{decision.target}` {news} ({decision.id})"
    kind = "alarm" if notice_class is NoticeClass.ALARM else "failed"
    draft = NoticeDraft(
        source=BELLPULL,
        notice_class=notice_class,
        kind=kind,
        subject=decision.id,
        text=text,
        passes_season=not decision.automatic,
    )
    ledger.accept(tx, draft, now)
