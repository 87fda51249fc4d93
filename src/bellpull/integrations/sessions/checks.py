"""The health check that names blocked sessions."""

from bellpull.core.checks import Check, CheckContext
from bellpull.core.db.database import Tx
from bellpull.integrations.sessions.models import SessionState
from bellpull.integrations.sessions.views import current, describe

MOST_NAMED = 3


def check_sessions(tx: Tx, context: CheckContext) -> Check:
    """A blocked session is no fault of bellpull's, so it is named but is not a problem."""
    live = [each for each in describe(tx, current(tx, context.now), context.now) if each.state != SessionState.LOST]
    blocked = [each for each in live if each.state is SessionState.BLOCKED]
    named = "; ".join(
        f"{each.runtime} in {each.project}, for {context.since(each.since)}" for each in blocked[:MOST_NAMED]
    )
    summary = f"{len(live):,} connected, {len(blocked) or 'none'} blocked{context.detail(named)}"
    return Check(summary=summary, figures={"connected": len(live), "blocked": len(blocked)})
