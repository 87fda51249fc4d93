"""The audit trail: who called what, and how it ended."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import insert, select

from bellpull.core.callers import Role
from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.db.prepared import PreparedWrite
from bellpull.core.db.tables import audit
from bellpull.core.errors import NotFound
from bellpull.core.operations import Call, operation, quota
from bellpull.core.operations.fields import WHOLE, Arguments, Label, Result
from bellpull.core.zone import owner_zone

ARGUMENT_CHARACTERS = 500
# A row with its index entries, less its arguments.
ROW_BYTES = 200
_INSERT = PreparedWrite(insert(audit))


def record(call: Call, name: str, outcome: str, args: Arguments | None = None, created_id: str | None = None) -> int:
    """Add a row, and return roughly how many bytes it takes."""
    kept = None if args is None else args.model_dump_json(exclude_unset=True)[:ARGUMENT_CHARACTERS]
    row = {
        "at": call.now,
        "source": call.caller.source,
        "role": call.caller.role.value,
        "surface": call.caller.surface,
        "operation": name,
        "arguments": kept,
        "outcome": outcome,
        "created_id": created_id,
    }
    _INSERT.run(call.tx, row)
    return ROW_BYTES + len((kept or "").encode())


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    return max(delete_batch(tx, audit.c.seq, batch, audit.c.at < before), quota.delete_old(tx, before, batch))


class AuditArguments(Arguments):
    source: Label | None = None
    """Only this caller's."""
    before: Annotated[int, Field(ge=1, lt=2**63), WHOLE] | None = None
    """Only entries older than the one with this `seq`; pass the last of a page to get the next."""
    limit: Annotated[int, Field(ge=1, le=200), WHOLE] = 50
    """How many to return."""


class AuditEntry(Result):
    seq: int
    at: datetime
    source: str
    role: Role
    surface: str
    operation: str
    arguments: str | None
    """The first 500 characters of the arguments as JSON. A refused call's are not kept."""
    outcome: str
    """`ok`, or the error's code."""
    created_id: str | None


class AuditPage(Result):
    entries: list[AuditEntry]
    more: bool


class SourceName(Arguments):
    source: Label
    """A token's name, or `local agent` or `command line`."""


class StorageReset(Result):
    sentence: str


class AuditOperations:
    @operation(Role.OWNER)
    def reset_storage(self, call: Call, args: SourceName) -> StorageReset:
        """Give a source its whole storage allowance again. Nothing is deleted."""
        if not quota.reset(call.tx, args.source):
            raise NotFound(f"No storage is counted for {args.source!r}.", "`bellpull token list` shows the names.")
        return StorageReset(sentence=f"{args.source} has its whole storage allowance again.")

    @operation(Role.OWNER, read_only=True)
    def audit(self, call: Call, args: AuditArguments) -> AuditPage:
        """List the calls that were made, refused ones included, newest first."""
        query = select(audit).order_by(audit.c.seq.desc()).limit(args.limit + 1)
        if args.source:
            query = query.where(audit.c.source == args.source)
        if args.before:
            query = query.where(audit.c.seq < args.before)
        rows = call.tx.execute(query).all()
        zone = owner_zone(call.tx)
        entries = [AuditEntry(**row._asdict() | {"at": row.at.astimezone(zone)}) for row in rows[: args.limit]]
        return AuditPage(entries=entries, more=len(rows) > args.limit)
