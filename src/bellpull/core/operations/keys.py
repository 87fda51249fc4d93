"""Idempotency keys, which make it safe to repeat a call that creates something."""

import hashlib
from datetime import datetime, timedelta

from sqlalchemy import bindparam, delete, insert, select

from bellpull.core.clock_jumps import has_passed, recent_jump
from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.db.tables import keys
from bellpull.core.errors import Conflict
from bellpull.core.operations import Call
from bellpull.core.operations.fields import Creating

LIFETIME = timedelta(days=7)

_SAME = [keys.c[name] == bindparam(name) for name in ("source", "operation", "key")]
_FIND = select(keys).where(*_SAME)
_FORGET = delete(keys).where(*_SAME)
_INSERT = insert(keys)


def find(call: Call, operation: str, args: Creating) -> str | None:
    """The id of what this key created, unless the key is new or has expired."""
    identity = _identity(call, operation, args)
    row = call.tx.execute(_FIND, identity).first()
    if row is None:
        return None
    if has_passed(row.created_at + LIFETIME, call.now, recent_jump(call.tx, call.now)):
        call.tx.execute(_FORGET, identity)
        return None
    if row.digest != _digest(args):
        raise Conflict(
            f"The key {args.key!r} already created {row.created_id}, with other arguments.",
            "Use a new key for something new, or repeat the first call exactly.",
        )
    return str(row.created_id)


def remember(call: Call, operation: str, args: Creating, created_id: str) -> None:
    row = {"digest": _digest(args), "created_id": created_id, "created_at": call.now}
    call.tx.execute(_INSERT, _identity(call, operation, args) | row)


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    return delete_batch(tx, keys.c.key, batch, keys.c.created_at <= before)


def _identity(call: Call, operation: str, args: Creating) -> dict[str, object]:
    # Turns on different targets share a source, and know nothing of each other's keys.
    grant = call.caller.grant
    scope = f"{operation} {grant.target}" if grant and grant.target else operation
    return {"source": call.caller.source, "operation": scope, "key": args.key}


def _digest(args: Creating) -> str:
    # Defaults are left out, so that a release which adds an argument does not turn retries into conflicts.
    return hashlib.sha256(args.model_dump_json(exclude_defaults=True).encode()).hexdigest()
