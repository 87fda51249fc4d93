"""Reads and writes triggers. Every edit raises the version and adds a revision."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Executable, bindparam, func, insert, select, update

from bellpull.core import limits
from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.db.prepared import PreparedWrite
from bellpull.core.errors import RateLimited
from bellpull.core.operations import Call
from bellpull.scheduling.triggers.models import TRIGGERS, OccurrenceResult, Trigger, TriggerState
from bellpull.scheduling.triggers.tables import IS_LIVE, TRIGGER_ROWS, occurrences, revisions, triggers

_INSERT = PreparedWrite(insert(triggers).returning(triggers.c.seq))
_UPDATE = PreparedWrite(update(triggers).where(triggers.c.seq == bindparam("which")))
_REVISE = PreparedWrite(insert(revisions))
_ONE = TRIGGER_ROWS.where(triggers.c.seq == bindparam("seq"))
_KIND = select(triggers.c.kind).where(triggers.c.seq == bindparam("seq"))
_COUNT_AGENTS = select(func.count()).select_from(triggers).where(triggers.c.by_agent, IS_LIVE)
_PROGRESS = ("state", "schedule", "next_at", "extra_at", "due_at", "last_due", "ended_at")


def load(tx: Tx, query: Executable, parameters: dict[str, Any] | None = None) -> list[Trigger]:
    """Run a query that was built from `TRIGGER_ROWS`."""
    return [Trigger._make(row) for row in tx.execute(query, parameters).all()]


def get(tx: Tx, seq: int) -> Trigger | None:
    return next(iter(load(tx, _ONE, {"seq": seq})), None)


def kind_at(tx: Tx, seq: int) -> str | None:
    """The kind of the trigger of that number, even if its row is damaged."""
    return tx.execute(_KIND, {"seq": seq}).scalar()


def current(tx: Tx, trigger: Trigger) -> Trigger:
    """Reload a trigger that its kind may have written to."""
    return load(tx, _ONE, {"seq": trigger.seq})[0]


def blank(call: Call, kind: str, text: str) -> Trigger:
    """A trigger of this caller's that is not yet stored."""
    return Trigger(0, kind, 1, TriggerState.ACTIVE, call.caller.source, not call.caller.is_owner, call.now, text)


def create(call: Call, trigger: Trigger, sentence: str) -> Trigger:
    require_room(call)
    created = trigger._replace(seq=_INSERT.run(call.tx, _columns(trigger)).fetchall()[0][0])
    _add_revision(call.tx, created, call.now, f"{sentence} by {call.caller.source}.")
    return created


def require_room(call: Call) -> None:
    """Refuse an agent's call if agents already have as many triggers as they may."""
    if not call.caller.is_owner and call.tx.execute(_COUNT_AGENTS).scalar_one() >= limits.AGENT_TRIGGERS:
        raise RateLimited(
            f"Agents together have {limits.AGENT_TRIGGERS:,} active triggers, which is the limit.",
            "Cancel some, or use one series in place of many reminders.",
        )


def revise(tx: Tx, trigger: Trigger, now: datetime, sentence: str, *, is_snooze: bool = False) -> Trigger:
    """Store an edit."""
    revised = trigger._replace(version=trigger.version + 1)
    _UPDATE.run(tx, _columns(revised) | {"which": revised.seq})
    _add_revision(tx, revised, now, sentence, is_snooze=is_snooze)
    return revised


def save_progress(tx: Tx, advanced: Sequence[Trigger]) -> None:
    """Store what firing or a change of zone did, without raising the version."""
    _UPDATE.run_each(tx, [{name: getattr(each, name) for name in _PROGRESS} | {"which": each.seq} for each in advanced])


def annotate(tx: Tx, trigger: Trigger, **notes: Any) -> Trigger:
    """Change `details` without raising the version. None removes a key; callers never see a `_key`."""
    details = {name: value for name, value in ((trigger.details or {}) | notes).items() if value is not None}
    if details != (trigger.details or {}):
        _UPDATE.run(tx, {"details": details, "which": trigger.seq})
    return trigger._replace(details=details)


def install(tx: Tx, trigger: Trigger) -> None:
    """Store a built-in trigger, which has its number already."""
    tx.execute(insert(triggers), _columns(trigger) | {"seq": trigger.seq})
    _add_revision(tx, trigger, trigger.created_at, "Built in, and off until it is enabled.")


def came_due_since(tx: Tx, seq: int, moment: datetime) -> bool:
    later = select(occurrences.c.due_at).where(occurrences.c.trigger_seq == seq, occurrences.c.due_at >= moment)
    return tx.execute(later.limit(1)).first() is not None


def conclude(tx: Tx, seq: int, due_at: datetime, fired: OccurrenceResult) -> None:
    """Fill in the result of an occurrence whose work was queued."""
    this = occurrences.c.trigger_seq == seq, occurrences.c.due_at == due_at, occurrences.c.skipped.is_(None)
    tx.execute(update(occurrences).where(*this), fired._asdict())


def amend(tx: Tx, seq: int, due_at: datetime, fired: OccurrenceResult) -> None:
    """Like `conclude`, for an occurrence whose result changes more than once."""
    this = occurrences.c.trigger_seq == seq, occurrences.c.due_at == due_at
    version = tx.execute(select(func.max(occurrences.c.version)).where(*this)).scalar()
    tx.execute(update(occurrences).where(*this, occurrences.c.version == version), fired._asdict())


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    """Delete old occurrences, and once those are gone, the triggers that ended long ago."""
    deleted = delete_batch(tx, occurrences.c.trigger_seq, batch, occurrences.c.recorded_at < before)
    return deleted + delete_batch(tx, triggers.c.seq, batch - deleted, triggers.c.ended_at < before)


def _columns(trigger: Trigger) -> dict[str, Any]:
    return {name: getattr(trigger, name) for name in (*Trigger._fields[1:], "due_at")}


def _add_revision(tx: Tx, trigger: Trigger, now: datetime, sentence: str, *, is_snooze: bool = False) -> None:
    row = {"trigger_seq": trigger.seq, "version": trigger.version, "state": trigger.state}
    _REVISE.run(tx, row | {"at": now, "sentence": sentence, "is_snooze": is_snooze})
    tx.hint(TRIGGERS)
