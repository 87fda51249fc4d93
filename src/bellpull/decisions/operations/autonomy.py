"""`autonomy`: counts how proposals ended, to help the owner decide whether to turn `auto` on."""

from collections import Counter, defaultdict
from datetime import date, time, timedelta

from sqlalchemy import select

from bellpull.core.callers import Role
from bellpull.core.operations import Call, operation
from bellpull.core.text.times import wall_instant
from bellpull.core.zone import owner_zone
from bellpull.decisions.models import QUESTION, DecisionState
from bellpull.decisions.schemas import Autonomy, AutonomyArguments, WeekOfCards
from bellpull.decisions.tables import decisions

_UNAPPROVED = (DecisionState.OPEN, DecisionState.REJECTED, DecisionState.LAPSED, DecisionState.EXPIRED)


class AutonomyOperations:
    @operation(Role.OWNER, read_only=True)
    def autonomy(self, call: Call, args: AutonomyArguments) -> Autonomy:
        """Count how proposed actions fared, by week, kind and source. It changes nothing."""
        zone = owner_zone(call.tx)
        first = _monday(call.now.astimezone(zone).date()) - timedelta(weeks=args.weeks - 1)
        columns = decisions.c["created_at", "kind", "source", "state", "carded", "would_pass"]
        query = select(*columns, decisions.c.drafted.is_not(None).label("edited")).where(
            decisions.c.created_at >= wall_instant(first, time(0), zone), decisions.c.kind != QUESTION
        )
        counts_by_week: defaultdict[tuple[date, str, str], Counter[str]] = defaultdict(Counter)
        for row in call.tx.execute(query).all():
            counts = counts_by_week[_monday(row.created_at.astimezone(zone).date()), row.kind, row.source]
            if not row.carded:
                counts["automatic"] += row.state is DecisionState.EXECUTED
                continue
            outcome = row.state.value if row.state in _UNAPPROVED else "edited" if row.edited else "approved"
            counts[outcome] += 1
            if row.would_pass is not None:
                counts["checks_passed" if row.would_pass else "checks_stopped"] += 1
                counts["passed_but_unwanted"] += row.would_pass and outcome in ("edited", "rejected")
        rows = sorted(counts_by_week.items())
        return Autonomy(
            weeks=[WeekOfCards(week=week, kind=kind, source=source, **counts) for (week, kind, source), counts in rows]
        )


def _monday(day: date) -> date:
    return day - timedelta(days=day.weekday())
