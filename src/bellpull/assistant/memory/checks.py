"""The health check of memory: how far Hindsight is behind."""

from sqlalchemy import select

from bellpull.assistant.memory.hindsight_sync import HindsightState
from bellpull.assistant.memory.tables import backlog
from bellpull.core.checks import Check, CheckContext, count_of
from bellpull.core.db.database import Tx
from bellpull.core.text.display import counted


def check_memory(has_hindsight: bool, tx: Tx, context: CheckContext) -> Check:
    if not has_hindsight:
        return Check(summary="kept in the database")
    state, behind = HindsightState.load(tx), count_of(tx, select(backlog.c.seq))
    problem = (
        f"Hindsight is {counted(behind, 'change')} behind{context.detail(state.cause)}. Memories are safe in the "
        "database and are still offered; check that server and `[hindsight]`."
    )
    return Check(
        summary=f"{behind:,} waiting for Hindsight" if behind else "Hindsight is up to date",
        problems=[problem] if behind and state.failures else [],
        figures={"backlog": behind},
    )
