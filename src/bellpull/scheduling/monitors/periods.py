"""Looks up a monitor's period."""

from sqlalchemy import select

from bellpull.core.db.database import Tx
from bellpull.scheduling.monitors.tables import monitors
from bellpull.scheduling.triggers import store


def period_of(tx: Tx, source: str, name: str) -> str | None:
    """In a form that `check_in` reads. None if the source has no monitor of this name."""
    query = select(monitors.c.trigger_seq).where(monitors.c.source == source, monitors.c.name == name.casefold())
    seq = tx.execute(query).scalar()
    trigger = store.get(tx, seq) if seq else None
    return f"{trigger.detail('_seconds')} seconds" if trigger else None
