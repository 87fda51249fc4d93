"""Rows that cannot be read, or whose kind this release lacks. They are still listed, and can be cancelled."""

from contextlib import suppress
from datetime import datetime

from sqlalchemy import select

from bellpull.core.db.database import Tx
from bellpull.scheduling.triggers import store
from bellpull.scheduling.triggers.models import Trigger, TriggerAction, TriggerKind, TriggerState
from bellpull.scheduling.triggers.tables import triggers

UNREADABLE = ValueError, LookupError, TypeError, AttributeError
_MARK = "_damaged"
_BASIC_COLUMNS = select(*(triggers.c[name] for name in ("kind", "version", "source", "by_agent", "created_at", "text")))


class UnknownKind(TriggerKind):
    name = prefix = "trigger"


class UnreadableTrigger(TriggerKind):
    """Stands in for the kind of a salvaged trigger."""

    caveat = "Its stored form cannot be read, so it does not fire. It has to be set afresh."

    def __init__(self, kind: TriggerKind) -> None:
        self._kind = kind

    def id_of(self, trigger: Trigger) -> str:
        return self._kind.id_of(trigger)

    def actions(self, tx: Tx, trigger: Trigger) -> list[TriggerAction]:
        if trigger.seq < 0:  # Switching a built-in one writes it afresh.
            return [TriggerAction.ENABLE, TriggerAction.DISABLE]
        return [] if trigger.ended_at else [TriggerAction.CANCEL]

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        self._kind.switched(tx, trigger, now)


def is_salvaged(trigger: Trigger) -> bool:
    return _MARK in (trigger.details or {})


def is_readable(trigger: Trigger) -> bool:
    try:
        trigger.load_schedule()
    except UNREADABLE:
        return False
    return isinstance(trigger.details or {}, dict)


def salvage(tx: Tx, seq: int) -> Trigger:
    """The trigger, or if it is damaged, its text and source with no times."""
    with suppress(*UNREADABLE):
        if (trigger := store.get(tx, seq)) and is_readable(trigger):
            return trigger
    row = tx.execute(_BASIC_COLUMNS.add_columns(triggers.c.ended_at).where(triggers.c.seq == seq)).one()
    return Trigger(
        seq, state=TriggerState.DONE if row.ended_at else TriggerState.ACTIVE, details={_MARK: True}, **row._asdict()
    )
