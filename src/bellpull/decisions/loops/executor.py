"""The loops that carry out approved actions at most once, and that lapse cards which have gone stale.

`executing` is committed before the write. From then on only a certain "nothing happened" allows another write;
after a crash or an unclear reply the executor only reads. Reading is safe for several processes at once, so there
is no lease.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import ClassVar

from bellpull.core import failures
from bellpull.core.callers import BELLPULL
from bellpull.core.clock import Clock
from bellpull.core.db.database import Database, Tx
from bellpull.core.loops import Loop
from bellpull.core.operations.tokens import Revoked
from bellpull.core.retry import back_off
from bellpull.decisions import cards, store
from bellpull.decisions.kinds import ActionDeferred, ActionDone, ActionInDoubt, ActionKinds, ActionStopped, ExecutedKind
from bellpull.decisions.models import DECISIONS, Decision, DecisionState
from bellpull.decisions.tables import DECISION_ROWS, decisions
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft

WATCH = timedelta(minutes=5)
VERIFY_EVERY = timedelta(seconds=5)
VERIFY_FOR = timedelta(minutes=2)
# A write begins this soon after `executing` was committed, or not at all.
PROMPTLY = timedelta(seconds=30)
FIRST_RETRY = timedelta(seconds=2)
SLOWEST_RETRY = timedelta(minutes=5)
# An approval is for about now. Past this it fails, and the owner can ask for another try.
PATIENCE = timedelta(hours=24)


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
        self._next = DECISION_ROWS.where(due.is_not(None), decisions.c.state.in_(self.states)).order_by(due).limit(1)

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            decision = next(iter(store.load(tx, self._next)), None)
        if decision is None or decision.due_at is None:
            return None
        # No wait is as long as PATIENCE, unless the clock was set back.
        if now < decision.due_at < now + PATIENCE:
            return decision.due_at
        kind = self._kinds.by_name.get(decision.kind)
        self._handle(decision, kind if isinstance(kind, ExecutedKind) else None)
        return now

    def _handle(self, decision: Decision, kind: ExecutedKind | None) -> None:
        raise NotImplementedError

    @contextmanager
    def _again(self, seen: Decision) -> Iterator[tuple[Tx, datetime, Decision | None]]:
        """A transaction, with the decision if nobody has moved it since it was seen."""
        with self._database.write() as tx:
            fresh = store.find(tx, seen.id)
            same = fresh and (fresh.state, fresh.attempted_at, fresh.decided_at) == (
                seen.state,
                seen.attempted_at,
                seen.decided_at,
            )
            yield tx, self._clock.now(), fresh if same else None


class StaleCards(_DueLoop):
    name = "stale cards"
    states = (DecisionState.OPEN,)

    def _handle(self, decision: Decision, kind: ExecutedKind | None) -> None:
        why = kind.stale(decision) if kind else None
        with self._again(decision) as (tx, now, fresh):
            if fresh and why:
                store.lapse(tx, fresh, now, why)
            elif fresh:
                store.change(tx, fresh, due_at=now + WATCH)


class Executor(_DueLoop):
    name = "executor"
    states = (DecisionState.APPROVED, DecisionState.EXECUTING)

    def _handle(self, decision: Decision, kind: ExecutedKind | None) -> None:
        if decision.state is DecisionState.EXECUTING:
            self._recover(decision, kind)
        elif kind is None:
            self._conclude(decision, kind, ActionStopped(f"{decision.kind} is no longer set up"))
        elif found := kind.inspect(decision):
            self._conclude(decision, kind, found)
        elif reserved := self._reserve(decision, kind):
            # After a freeze here, another process may have given it up, and the owner may have had it done again.
            paused = self._clock.now() >= (reserved.attempted_at or self._clock.now()) + PROMPTLY
            self._conclude(reserved, kind, ActionDeferred("bellpull was paused") if paused else kind.perform(reserved))

    def _reserve(self, decision: Decision, kind: ExecutedKind) -> Decision | None:
        with self._again(decision) as (tx, now, fresh):
            if fresh is None:
                return None
            # Another try is the owner's own act, so what it writes is not automatic.
            acting = fresh._replace(automatic=fresh.automatic and fresh.choice is None)
            if acting.automatic and fresh.source in Revoked.load(tx).pending:  # `Revocations` has yet to call it off.
                _apply(tx, fresh, kind, ActionStopped("its token was revoked", stale=True), now)
                return None
            too_late = acting.automatic and not fresh.ages and fresh.expires_at <= now
            if (
                objection := ActionStopped("it expired while it waited", stale=True)
                if too_late
                else kind.reserve(tx, acting, now)
            ):
                _apply(tx, fresh, kind, objection, now)
                return None
            if acting.automatic and (bar := kind.over_allowance(tx, now, besides=fresh.seq)):
                fields = {"automatic": False, "carded": True, "remarks": [bar], "due_at": now + WATCH}
                cards.put_to_owner(tx, store.move(tx, fresh, DecisionState.OPEN, now, bar, **fields), kind, now)
                return None
            fields = {"automatic": acting.automatic, "attempted_at": now, "verify_until": None, "due_at": now}
            return store.move(tx, fresh, DecisionState.EXECUTING, now, "Being done.", **fields)

    def _conclude(
        self,
        decision: Decision,
        kind: ExecutedKind | None,
        outcome: ActionDone | ActionDeferred | ActionStopped | ActionInDoubt,
    ) -> None:
        with self._again(decision) as (tx, now, fresh):
            if fresh:
                _apply(tx, fresh, kind, outcome, now)
            elif isinstance(outcome, ActionDone) and not outcome.more:
                # Another process gave up on it while this one was frozen.
                for late in store.where(
                    tx, decisions.c.seq == decision.seq, decisions.c.state == DecisionState.UNKNOWN
                ):
                    _apply(tx, late, kind, outcome, now)

    def _recover(self, decision: Decision, kind: ExecutedKind | None) -> None:
        done = kind.verify(decision) if kind else None
        with self._again(decision) as (tx, now, fresh):
            if fresh and done:
                _apply(tx, fresh, kind, done, now)
            elif fresh and (fresh.verify_until is None or now < fresh.verify_until):
                until = min(fresh.verify_until or now + VERIFY_FOR, now + VERIFY_FOR)
                store.change(tx, fresh, verify_until=until, due_at=min(now + VERIFY_EVERY, until))
            elif fresh:
                _give_up(tx, fresh, now, "no clear reply came, and no trace of it was found for two minutes")


def _apply(
    tx: Tx,
    decision: Decision,
    kind: ExecutedKind | None,
    outcome: ActionDone | ActionDeferred | ActionStopped | ActionInDoubt,
    now: datetime,
) -> None:
    so_far = decision.progress
    if isinstance(outcome, ActionDeferred | ActionInDoubt):
        failures.note("action")
    if isinstance(outcome, ActionDeferred) and now > (decision.decided_at or now) + PATIENCE:
        outcome = ActionStopped(f"for a day, {outcome.cause}")
    match outcome:
        case ActionDone(result, more=True) if decision.state is DecisionState.APPROVED:
            store.change(tx, decision, result=so_far | result, verify_until=None)
        case ActionDone(result, more=True):
            store.move(
                tx,
                decision,
                DecisionState.APPROVED,
                now,
                "One step is done.",
                result=so_far | result,
                due_at=now,
                verify_until=None,
            )
        case ActionDone(result):
            result = so_far | result
            done = store.move(
                tx, decision, DecisionState.EXECUTED, now, f"Done. {result.get('url', '')}".strip(), result=result
            )
            if kind:
                kind.settled(tx, done, now)
        case ActionDeferred(cause, wait):
            backoff = back_off(FIRST_RETRY, decision.failures, SLOWEST_RETRY)
            fields = {"failures": decision.failures + 1, "due_at": now + min(wait or backoff, PATIENCE / 2)}
            if decision.state is DecisionState.EXECUTING:
                store.move(
                    tx,
                    decision,
                    DecisionState.APPROVED,
                    now,
                    f"Approved, and waiting: {cause}.",
                    verify_until=None,
                    **fields,
                )
            else:
                store.change(tx, decision, **fields)
                if not decision.failures:
                    store.tell(tx, decision, now, f"Approved, and waiting: {cause}.")
        case ActionStopped(cause) if decision.state is DecisionState.APPROVED and decision.verify_until:
            _give_up(tx, decision, now, f"the first attempt is still in doubt, and {cause}")
        case ActionStopped(cause, stale):
            cause += f", after {so_far['url']} was posted" if "url" in so_far else ""
            store.move(
                tx,
                decision,
                DecisionState.FAILED,
                now,
                f"Failed: {cause}.",
                result=so_far | {"reason": cause},
                verify_until=None,
            )
            if not (decision.automatic and stale):
                _tell_owner(tx, decision, NoticeClass.DECISION, f"failed: {cause}.", now)
        case ActionInDoubt(cause):
            store.tell(tx, decision, now, f"It may have been done: {cause}. bellpull is checking.")


def _give_up(tx: Tx, decision: Decision, now: datetime, reason: str) -> None:
    result = (decision.result or {}) | {"reason": reason}
    store.move(tx, decision, DecisionState.UNKNOWN, now, f"Unknown: {reason}.", result=result)
    advice = (
        f"Look for yourself, then run `bellpull retry {decision.id}`, or `bellpull reject {decision.id}` to give it up."
    )
    _tell_owner(tx, decision, NoticeClass.ALARM, f"may or may not have been done: {reason}. {advice}", now)


def _tell_owner(tx: Tx, decision: Decision, notice_class: NoticeClass, news: str, now: datetime) -> None:
    text = f"Request {decision.id} (`{decision.kind}` on `{decision.target}`) {news}"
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
