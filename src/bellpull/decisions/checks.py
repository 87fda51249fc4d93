"""The health check for actions whose result is unknown."""

from sqlalchemy import select

from bellpull.core.checks import Check, CheckContext, count_of
from bellpull.core.db.database import Tx
from bellpull.core.text.display import counted
from bellpull.decisions.models import DecisionState
from bellpull.decisions.tables import decisions


def check_actions(tx: Tx, context: CheckContext) -> Check:
    unknown = count_of(tx, select(decisions.c.seq).where(decisions.c.state == DecisionState.UNKNOWN))
    problem = (
        f"{counted(unknown, 'action')} may or may not have been done. Look for yourself, "
        "then run `bellpull retry` or `bellpull reject` with the id."
    )
    summary = f"{unknown:,} in doubt" if unknown else "none is in doubt"
    return Check(summary=summary, problems=[problem] if unknown else [], figures={"unknown": unknown})
