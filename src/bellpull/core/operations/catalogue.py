"""The one way in: every surface hands its calls to `Catalogue.call`."""

import logging
import math
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from difflib import get_close_matches
from typing import Any, Protocol, cast

from bellpull.core import failures, limits
from bellpull.core.callers import Caller, Role
from bellpull.core.clock import SKEW, Clock
from bellpull.core.db.database import Database, DiskFull, Tx
from bellpull.core.errors import BellpullError, Forbidden, NotFound, RateLimited, Unavailable, unexpected
from bellpull.core.operations import AfterCommit, Awaited, Call, Fetch, Operation, declared, keys, quota
from bellpull.core.operations.fields import Arguments, Creating, Result
from bellpull.core.operations.metering import Meter, created_id, is_limited

log = logging.getLogger(__name__)
MINUTE = timedelta(minutes=1)
Hook = Callable[[Call], None]
# Takes out of a result what its caller may not read.
Screen = Callable[[Call, Arguments, Any], Any]


class CallObserver(Protocol):
    """Follows the calls that are made with a turn's credential, each in the call's own transaction."""

    def admit(self, call: Call, op: Operation, args: Arguments) -> None:
        """Raise if the turn is over, or may not make this call."""

    def done(self, call: Call, op: Operation, args: Arguments, result: Result) -> None: ...

    def refused(self, call: Call, op: Operation, refusal: BellpullError) -> None: ...


class Catalogue:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        before_each: Hook,
        witness: CallObserver,
        alarm: quota.Alarm = lambda *_: None,
        *,
        screen: Screen,
    ) -> None:
        self._screen = screen
        self._meter = Meter(alarm)
        self._witness = witness
        self._database = database
        self._clock = clock
        self._before_each = before_each
        self._entries: dict[str, tuple[Operation, object]] = {}
        self._pace = _Pace()

    def register(self, features: Iterable[object]) -> None:
        self._entries |= {op.name: (op, feature) for feature in features for op in declared(type(feature))}

    def offered(self, caller: Caller) -> list[Operation]:
        return [op for op, _ in self._entries.values() if caller.may(op.name, op.role)]

    def call(self, caller: Caller, name: str, raw: Any, alongside: Hook | None = None) -> dict[str, Any]:
        """Check, run and record one call, with no waiting. Returns JSON, and raises nothing but `BellpullError`.

        `alongside` runs first in the call's transaction, so what it writes commits with the effect or not at all.
        """
        result = self.begin(caller, name, raw, alongside)
        return (result.present if isinstance(result, Awaited) else result).model_dump(mode="json")

    def look(self, caller: Caller, name: str, raw: Any) -> dict[str, Any]:
        """A call that only reads, made without the write lock. It is not audited, and is no sign that anyone is there.

        For a page that refreshes itself. An operation whose arguments are `Changes` only reads when given none.
        """
        op, feature = self._find(caller, name)
        if not (caller.is_owner and op.only_reads(raw)):
            raise RuntimeError(f"{name} must be called, so that it is audited")
        result = self._read(caller, op, feature, op.parse(raw))
        return (result.present if isinstance(result, Awaited) else result).model_dump(mode="json")

    def _read(self, caller: Caller, op: Operation, feature: object, args: Arguments) -> Result | Awaited[Result]:
        fetched: list[Any] = []
        while True:
            try:
                with self._database.read() as tx:
                    call = Call(tx, self._clock.now(), caller, tuple(fetched))
                    result = self._screen(call, args, op.run(feature, call, args))
                break
            except Fetch as needed:
                fetched.append(needed.read())
        return cast("Result | Awaited[Result]", result.finish() if isinstance(result, AfterCommit) else result)

    def look_again(self, caller: Caller, awaited: Awaited[Result]) -> tuple[Result, bool]:
        with self._database.read() as tx:
            return awaited.look(Call(tx, self._clock.now(), caller))

    def begin(
        self, caller: Caller, name: str, raw: Any, alongside: Hook | None = None, late: timedelta | None = None
    ) -> Result | Awaited[Result]:
        """Like `call`, for a surface that can wait. `late` is how long the call has lain in a spool."""
        if not caller.is_owner:
            self._pace.admit(caller.source, self._clock.now())
        try:
            return self._run_on_any_disk(caller, name, raw, alongside, late)
        except Unavailable:
            failures.note("database")
            raise
        except BellpullError as refusal:
            self._record_refusal(caller, name, refusal)
            raise
        except Exception as fault:
            failures.note("operation")
            log.exception("%s failed", name)
            self._record_refusal(caller, name, unexpected())
            raise unexpected() from fault

    def _run_on_any_disk(
        self, caller: Caller, name: str, raw: Any, alongside: Hook | None, late: timedelta | None
    ) -> Result | Awaited[Result]:
        """On a full disk a read goes unaudited, and the owner's changes use the space that was set aside."""
        op, feature = self._find(caller, name)
        while True:
            try:
                return self._run(caller, name, raw, alongside, late)
            except DiskFull:
                failures.note("database")
                if op.only_reads(raw) and not (caller.grant or alongside):
                    return self._read(caller, op, feature, op.parse(raw))
                if is_limited(caller, op) or not self._database.make_room():
                    raise

    def _run(
        self,
        caller: Caller,
        name: str,
        raw: Any,
        alongside: Hook | None,
        late: timedelta | None,
        fetched: tuple[Any, ...] = (),
    ) -> Result | Awaited[Result]:
        op, feature = self._find(caller, name)
        args = op.parse(raw)
        if op.detached and not (caller.grant or alongside):
            return cast(Result, op.run(feature, Call(cast(Tx, None), self._clock.now(), caller), args).finish())
        try:
            with self._database.write() as tx:
                now = self._clock.now()
                call = Call(tx, now, caller, fetched, None if late is None else now - late)
                if caller.grant:
                    self._witness.admit(call, op, args)
                for hook in filter(None, (self._before_each, alongside)):
                    hook(call)
                used = quota.used(tx, caller.source) if is_limited(caller, op) else None
                stores = op.stores(raw)
                full = stores and (used or 0) >= limits.STORED_BYTES
                result: Result | AfterCommit[Result] | Awaited[Result] = _once(op, feature, call, args, full=full)
                result = self._screen(call, args, result)
                self._meter.succeeded(call, op, args, result, used, stores=stores)
                if caller.grant and isinstance(result, Result):
                    self._witness.done(call, op, args, result)
        except Fetch as needed:
            read = needed.read
        else:
            return result.finish() if isinstance(result, AfterCommit) else result
        return self._run(caller, name, raw, alongside, late, (read(),))

    def _find(self, caller: Caller, name: str) -> tuple[Operation, object]:
        op, feature = self._entries.get(name, (None, None))
        if op is not None and caller.may(name, op.role):
            return op, feature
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
                self._witness.refused(call, op, refusal)


def _once(op: Operation, feature: object, call: Call, args: Arguments, *, full: bool) -> Any:
    """Run the operation, unless its key has been used. With `full`, only such a repeat is answered."""
    keyed = args if op.recall and isinstance(args, Creating) and args.key is not None else None
    if op.recall and keyed and (first := keys.find(call, op.name, keyed)):
        return op.recall(feature, call, first).model_copy(update={"duplicate": True})
    if full:
        raise quota.refusal()
    result = op.run(feature, call, args)
    if keyed:
        keys.remember(call, op.name, keyed, created_id(result) or "")
    return result


class _Pace:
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
