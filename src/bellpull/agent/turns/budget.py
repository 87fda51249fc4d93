"""Limits the turns that the owner is not waiting for: a daily budget, and back-off while the agent fails."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import select

from bellpull.agent.turns.kinds import Audience, TurnKind
from bellpull.agent.turns.models import TurnFailure
from bellpull.agent.turns.tables import turns
from bellpull.core.callers import BELLPULL
from bellpull.core.clock import SKEW
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.retry import Backoff
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft

WINDOW = timedelta(hours=24)
ALARM_AFTER = 3
# The two budgets. Strangers' turns are counted apart, so that a flood of issues cannot use up the owner's.
OWN, STRANGERS = "own", "strangers"


class AgentOutage(Backoff):
    first_wait, longest_wait = timedelta(minutes=1), timedelta(hours=2)


class Budget(StoredState):
    stored_as = "budget"

    max_turns_per_day: int = 50
    outages: dict[str, AgentOutage] = {}  # noqa: RUF012 - pydantic copies it
    # When the owner was last told that each budget is spent.
    told_at: dict[str, datetime] = {}  # noqa: RUF012


class BudgetBlock(NamedTuple):
    failure: TurnFailure
    cause: str
    until: datetime | None


def pool_of(kind: TurnKind) -> str:
    return STRANGERS if kind.audience is Audience.STRANGERS else OWN


def spent(tx: Tx, pool: str, now: datetime) -> list[datetime]:
    """When each turn of the last 24 hours that counts against this budget was given to the agent, newest first."""
    recent = turns.c.asked_at > now - WINDOW, turns.c.asked_at <= now + SKEW, turns.c.budget == pool
    return list(tx.execute(select(turns.c.asked_at).where(*recent).order_by(turns.c.asked_at.desc())).scalars())


def block_for(tx: Tx, kind: TurnKind, now: datetime) -> BudgetBlock | None:
    """Why a turn of this kind may not be given to the agent now, or None if it may."""
    if kind.prompted:
        return None
    pool, budget = pool_of(kind), Budget.load(tx)
    outage, most = budget.outages.get(pool), budget.max_turns_per_day
    if outage and outage.waiting(now):
        return BudgetBlock(TurnFailure.BACKING_OFF, f"the agent has been failing ({outage.cause})", outage.retry_at)
    used = spent(tx, pool, now)
    if len(used) < most:
        return None
    cause = f"the daily budget of {most} turns is spent"
    return BudgetBlock(TurnFailure.BUDGET, cause, used[most - 1] + WINDOW if most else None)


def notify_if_spent(tx: Tx, kind: TurnKind, now: datetime) -> None:
    """Tell the owner, at most once a day, that a turn has used the last of a budget."""
    pool, budget = pool_of(kind), Budget.load(tx)
    told = budget.told_at.get(pool)
    if (told and abs(now - told) < WINDOW) or len(spent(tx, pool, now)) < budget.max_turns_per_day:
        return
    budget.change(tx, told_at=budget.told_at | {pool: now})
    waiting = "New issues and members' messages wait" if pool == STRANGERS else "Jobs and the heartbeat wait"
    text = (
        f"The agent has been woken {budget.max_turns_per_day} times in 24 hours, which is its budget. {waiting}; "
        "reminders and your own chat go on. The setting is `max_turns_per_day`."
    )
    ledger.accept(tx, NoticeDraft(source=BELLPULL, notice_class=NoticeClass.NORMAL, kind="budget", text=text), now)


def note_success(tx: Tx, kind: TurnKind, now: datetime) -> None:
    pool, budget = pool_of(kind), Budget.load(tx)
    if pool in budget.outages:
        budget.change(tx, outages={name: each for name, each in budget.outages.items() if name != pool})
        ledger.withdraw(tx, f"agent {pool}", now)


def note_failure(tx: Tx, kind: TurnKind, cause: str, now: datetime) -> None:
    """Back off, and raise one alarm for the whole run of failures."""
    pool, budget = pool_of(kind), Budget.load(tx)
    outage = AgentOutage.after_failure(budget.outages.get(pool), cause, now)
    budget.change(tx, outages=budget.outages | {pool: outage})
    if outage.failures == ALARM_AFTER:
        which = "The agent that reads strangers' text" if pool == STRANGERS else "The agent"
        text = (
            f"{which} has failed {ALARM_AFTER} times in a row: {cause}. It is still tried, less and less often. "
            "Reminders and notices do not depend on it."
        )
        ledger.raise_alarm(tx, text, now, f"agent {pool}")
