"""Holds every operation, and checks, runs and audits each call. All surfaces make their calls through it."""

import logging
import math
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from difflib import get_close_matches
from functools import partial
from typing import Any, Protocol, cast

from bellpull.core import failures, limits
from bellpull.core.callers import Caller, Role
from bellpull.core.clock import SKEW, Clock
from bellpull.core.db.database import Database, DiskFull, Tx
from bellpull.core.errors import BellpullError, Forbidden, NotFound, RateLimited, Unavailable, unexpected
from bellpull.core.operations import AfterCommit, Awaited, Call, Fetch, Operation, keys, operations_of, quota
from bellpull.core.operations.fields import Arguments, Creating, Result
from bellpull.core.operations.metering import Meter, created_id, is_limited
from bellpull.core.operations.quota import Alarm

log = logging.getLogger(__name__)
MINUTE = timedelta(minutes=1)
Hook = Callable[[Call], None]
# Removes from a result whatever its caller may not read.
Screen = Callable[[Call, Arguments, Any], Any]
PendingResult = Result | Awaited[Result]


class CallObserver(Protocol):
    """Is told of each call that is made with a turn's token, inside the call's transaction."""

    def admit(self, call: Call, op: Operation, args: Arguments) -> None:
        """Raise if the turn is over, or may not make this call."""

    def done(self, call: Call, op: Operation, args: Arguments, result: Result) -> None: ...

    def refused(self, call: Call, op: Operation, refusal: BellpullError) -> None: ...


class Catalogue:
    def __init__(
        self, database: Database, clock: Clock, before_each: Hook, observer: CallObserver, alarm: Alarm, screen: Screen
    ) -> None:
        self._database = database
        self._clock = clock
        self._before_each = before_each
        self._observer = observer
        self._meter = Meter(alarm)
        self._screen = screen
        self._entries: dict[str, tuple[Operation, object]] = {}
        self._rate_limit = _RateLimit()

    def register(self, features: Iterable[object]) -> None:
        self._entries |= {op.name: (op, feature) for feature in features for op in operations_of(type(feature))}

    def offered(self, caller: Caller) -> list[Operation]:
        return [op for op, _ in self._entries.values() if op.is_offered_to(caller)]

    def call(self, caller: Caller, name: str, raw: Any, alongside: Hook | None = None) -> dict[str, Any]:
        """Check, run and audit one call, without waiting. Returns JSON, and raises nothing but `BellpullError`.

        `alongside` runs first in the call's transaction, so what it writes commits with the effect or not at all.
        """
        return _as_json(self.begin(caller, name, raw, alongside))

    def read(self, caller: Caller, name: str, raw: Any) -> dict[str, Any]:
        """Make a read-only call for the owner without the write lock, as a page that refreshes itself does.

        It is not audited, and does not count as activity by the owner.
        """
        op, feature = self._find(caller, name)
        if not (caller.is_owner and op.only_reads(raw)):
            raise RuntimeError(f"{name} must be called, so that it is audited")
        return _as_json(_fetching(partial(self._read, caller, op, feature, op.parse(raw))))

    def recheck(self, caller: Caller, awaited: Awaited[Result]) -> tuple[Result, bool]:
        """The latest result of a call that is waiting, and whether it is final."""
        with self._database.read() as tx:
            return awaited.look(Call(tx, self._clock.now(), caller))

    def begin(
        self, caller: Caller, name: str, raw: Any, alongside: Hook | None = None, late: timedelta | None = None
    ) -> PendingResult:
        """Like `call`, for a surface that can wait for an `Awaited`. `late` is how long the call was in a spool."""
        if not caller.is_owner:
            self._rate_limit.admit(caller.source, self._clock.now())
        try:
            return self._run(caller, name, raw, alongside, late)
        except Unavailable:
            failures.record("database")
            raise
        except BellpullError as refusal:
            self._record_refusal(caller, name, refusal)
            raise
        except Exception as fault:
            failures.record("operation")
            log.exception("%s failed", name)
            self._record_refusal(caller, name, unexpected())
            raise unexpected() from fault

    def _run(
        self, caller: Caller, name: str, raw: Any, alongside: Hook | None, late: timedelta | None
    ) -> PendingResult:
        op, feature = self._find(caller, name)
        args, stores, must_audit = op.parse(raw), op.stores(raw), caller.grant or alongside
        if op.detached and not must_audit:
            return cast(Result, op.run(feature, Call(cast(Tx, None), self._clock.now(), caller), args).finish())

        def write(fetched: tuple[Any, ...]) -> Any:
            with self._database.write() as tx:
                now = self._clock.now()
                call = Call(tx, now, caller, fetched, None if late is None else now - late)
                if caller.grant:
                    self._observer.admit(call, op, args)
                for hook in filter(None, (None if op.for_hooks else self._before_each, alongside)):
                    hook(call)
                used = quota.used(tx, caller.source) if is_limited(caller, op) else None
                full = stores and (used or 0) >= limits.STORED_BYTES
                result = self._screen(call, args, _run_once(op, feature, call, args, full=full))
                self._meter.succeeded(call, op, args, result, used, stores=stores)
                if caller.grant and isinstance(result, Result):
                    self._observer.done(call, op, args, result)
            return result

        while True:
            try:
                return _fetching(write)
            except DiskFull:
                # A read then goes unaudited, and the owner's changes use the space that was set aside.
                failures.record("database")
                if op.only_reads(raw) and not must_audit:
                    return _fetching(partial(self._read, caller, op, feature, args))
                if is_limited(caller, op) or not self._database.make_room():
                    raise

    def _read(self, caller: Caller, op: Operation, feature: object, args: Arguments, fetched: tuple[Any, ...]) -> Any:
        with self._database.read() as tx:
            call = Call(tx, self._clock.now(), caller, fetched)
            return self._screen(call, args, op.run(feature, call, args))

    def _find(self, caller: Caller, name: str) -> tuple[Operation, object]:
        op, feature = self._entries.get(name, (None, None))
        if op is not None and op.is_offered_to(caller):
            return op, feature
        if op is not None and op.for_hooks and caller.role.covers(op.role):
            raise Forbidden(f"Only a runtime's hooks may call {name}.", "Use only the tools that are listed.")
        if op is not None and caller.role.covers(op.role):
            raise Forbidden(f"This turn may not call {name}.", "Use only the tools that are listed.")
        if op is not None:
            hint = "Only the owner can do this." if op.role is Role.OWNER else "Ask the owner to do it."
            raise Forbidden(f"The {caller.role} role may not call {name}; that takes {op.role}.", hint)
        names = [op.name for op in self.offered(caller)]
        near = get_close_matches(name[:60], names, n=1)
        hint = f"Did you mean {near[0]}?" if near else f"You may call: {', '.join(names) or 'nothing'}."
        raise NotFound(f"There is no operation {name[:60]!a}.", hint)

    def _record_refusal(self, caller: Caller, name: str, refusal: BellpullError) -> None:
        # The caller should learn why it was refused even when that cannot be recorded.
        with suppress(Unavailable), self._database.write() as tx:
            call = Call(tx, self._clock.now(), caller)
            op = self._entries[name][0] if name in self._entries else None
            if self._meter.refused(call, name, op, refusal) and caller.grant and op:
                self._observer.refused(call, op, refusal)


def _fetching(transaction: Callable[[tuple[Any, ...]], Any]) -> PendingResult:
    """Run an operation's transaction, and do outside it whatever needs the network."""
    try:
        result = transaction(())
    except Fetch as needed:
        result = transaction((needed.read(),))
    return cast(PendingResult, result.finish() if isinstance(result, AfterCommit) else result)


def _as_json(result: PendingResult) -> dict[str, Any]:
    return (result.present if isinstance(result, Awaited) else result).model_dump(mode="json")


def _run_once(op: Operation, feature: object, call: Call, args: Arguments, *, full: bool) -> Any:
    """Run the operation, unless its key has been used. With `full` storage, only such a repeat is answered."""
    keyed = args if op.recall and isinstance(args, Creating) and args.key is not None else None
    if op.recall and keyed and (first := keys.find(call, op.name, keyed)):
        return op.recall(feature, call, first).model_copy(update={"duplicate": True})
    if full:
        raise quota.refusal()
    result = op.run(feature, call, args)
    if keyed:
        keys.remember(call, op.name, keyed, created_id(result) or "")
    return result


class _RateLimit:
    """Counts calls in memory, so that refusing a flood costs no write."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls: defaultdict[str, deque[datetime]] = defaultdict(deque)

    def admit(self, source: str, now: datetime) -> None:
        with self._lock:
            calls = self._calls[source]
            while calls and not now - MINUTE < calls[0] <= now + SKEW:
                calls.popleft()
            if len(calls) >= limits.CALLS_PER_MINUTE:
                wait = math.ceil((calls[0] + MINUTE - now).total_seconds())
                raise RateLimited(
                    f"This token has made {limits.CALLS_PER_MINUTE} calls within a minute, which is the limit.",
                    f"Try again in {wait} s.",
                )
            calls.append(now)
