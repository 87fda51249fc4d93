"""Audits each call, and counts what it stored toward its source's allowance."""

from datetime import datetime, timedelta

from bellpull.core import limits
from bellpull.core.callers import Caller, Role
from bellpull.core.errors import BellpullError
from bellpull.core.operations import Awaited, Call, Operation, audit, quota
from bellpull.core.operations.attaching import Attaching
from bellpull.core.operations.fields import Arguments, Created

# Past this share of its allowance, a source's calls are left out of the audit trail.
AUDITED_SHARE = 1.02
# A poll or a check-in that is repeated within this time is audited once, or a year of them would use up the allowance.
REPEAT_WINDOW = timedelta(minutes=10)
_MOST_REMEMBERED = 10_000


def is_limited(caller: Caller, op: Operation | None) -> bool:
    """Whether a call counts toward its source's storage. A looping script may use the owner's credential too."""
    return not caller.is_owner or (op is not None and Role.WORKER.covers(op.role) and op.recall is not None)


def created_id(result: object) -> str | None:
    present = result.present if isinstance(result, Awaited) else result
    return present.id if isinstance(present, Created) else None


class Meter:
    """Used only inside write transactions, and so by one thread at a time."""

    def __init__(self, alarm: quota.Alarm) -> None:
        self._alarm = alarm
        self._audited_at: dict[int, datetime] = {}

    def succeeded(
        self, call: Call, op: Operation, args: Arguments, result: object, used: int | None, *, stores: bool
    ) -> None:
        """`used` is the source's count before the call, or None if the call is not limited."""
        if op.name == "report_presence":  # It comes every few seconds, and counts for itself the little that it stores.
            return
        if used is None:
            audit.record(call, op.name, "ok", args, created_id(result))
            return
        if used >= limits.STORED_BYTES * AUDITED_SHARE:
            return
        source, arguments = call.caller.source, args.model_dump_json(exclude_unset=True)
        if op.name in ("get_decisions", "get_replies", "check_in"):
            call_hash = hash((source, op.name, arguments))
            last = self._audited_at.get(call_hash)
            if last and last <= call.now < last + REPEAT_WINDOW:
                return
            if len(self._audited_at) >= _MOST_REMEMBERED:
                self._audited_at.clear()
            self._audited_at[call_hash], stores = call.now, stores and last is None
        size = audit.record(call, op.name, "ok", args, created_id(result))
        if stores and not (isinstance(result, Created) and result.duplicate):
            # The JSON holds only a digest of a private text, such as a memory.
            texts = "".join(value for _, value in args if isinstance(value, str))
            size += max(quota.cost(arguments), quota.cost(texts))
            size += sum(len(file.content.data) for file in args.files) if isinstance(args, Attaching) else 0
        quota.charge(call.tx, source, size, call.now, self._alarm, used)

    def refused(self, call: Call, name: str, op: Operation | None, refusal: BellpullError) -> bool:
        """Returns whether there was room to record it."""
        source = call.caller.source
        used = quota.used(call.tx, source) if is_limited(call.caller, op) else None
        if (used or 0) >= limits.STORED_BYTES * AUDITED_SHARE:
            return False
        size = audit.record(call, ascii(name[:60])[1:-1], refusal.code)
        if used is not None:
            quota.charge(call.tx, source, size, call.now, self._alarm, used)
        return True
