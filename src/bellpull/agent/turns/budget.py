"""What keeps unprompted turns in bounds: a daily budget, and back-off while the agent fails."""

from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict
from sqlalchemy import select

from bellpull.agent.turns.kinds import Audience, TurnKind
from bellpull.agent.turns.models import TurnFailure
from bellpull.agent.turns.tables import turns
from bellpull.core.callers import BELLPULL
from bellpull.core.clock import SKEW
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.retry import back_off
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft

WINDOW = timedelta(hours=24)
FIRST_WAIT = timedelta(minutes=1)
LONGEST_WAIT = timedelta(hours=2)
ALARM_AFTER = 3
# Strangers' turns are counted apart, so that a flood of issues cannot silence the owner's own.
OWN, STRANGERS = "own", "strangers"


class AgentOutage(BaseModel):
    """A run of failures."""

    model_config = ConfigDict(frozen=True)

    since: datetime
    failed_at: datetime
    failures: int
    cause: str

    @property
    def retry_at(self) -> datetime:
        return self.failed_at + back_off(FIRST_WAIT, self.failures - 1, LONGEST_WAIT)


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


def account_of(purpose: TurnKind) -> str:
    return STRANGERS if purpose.audience is Audience.STRANGERS else OWN


def spent(tx: Tx, account: str, now: datetime) -> list[datetime]:
    """When each turn that still counts was given to the agent, newest first."""
    recent = turns.c.asked_at > now - WINDOW, turns.c.asked_at <= now + SKEW, turns.c.budget == account
    return list(tx.execute(select(turns.c.asked_at).where(*recent).order_by(turns.c.asked_at.desc())).scalars())


def bar_to(tx: Tx, purpose: TurnKind, now: datetime) -> BudgetBlock | None:
    """Why a turn of this purpose may not be given to the agent now, if so."""
    if purpose.prompted:
        return None
    account, budget = account_of(purpose), Budget.load(tx)
    outage, most = budget.outages.get(account), budget.max_turns_per_day
    if outage and outage.failed_at - SKEW <= now < outage.retry_at:
        return BudgetBlock(TurnFailure.BACKING_OFF, f"the agent has been failing ({outage.cause})", outage.retry_at)
    used = spent(tx, account, now)
    if len(used) < most:
        return None
    cause = f"the daily budget of {most} turns is spent"
    return BudgetBlock(TurnFailure.BUDGET, cause, used[most - 1] + WINDOW if most else None)


def tell_if_spent(tx: Tx, purpose: TurnKind, now: datetime) -> None:
    """Once a day at most, after the turn that used the last of a budget."""
    account, budget = account_of(purpose), Budget.load(tx)
    told = budget.told_at.get(account)
    if (told and abs(now - told) < WINDOW) or len(spent(tx, account, now)) < budget.max_turns_per_day:
        return
    budget.change(tx, told_at=budget.told_at | {account: now})
    waiting = "New issues and members' messages wait" if account == STRANGERS else "Jobs and the heartbeat wait"
    text = (
        f"The agent has been woken {budget.max_turns_per_day} times in 24 hours, which is its budget. {waiting}; "
        "reminders and your own chat go on. The setting is `max_turns_per_day`."
    )
    ledger.accept(tx, NoticeDraft(source=BELLPULL, notice_class=NoticeClass.NORMAL, kind="budget", text=text), now)


def note_success(tx: Tx, purpose: TurnKind, now: datetime) -> None:
    account, budget = account_of(purpose), Budget.load(tx)
    if account in budget.outages:
        budget.change(tx, outages={name: each for name, each in budget.outages.items() if name != account})
        ledger.withdraw(tx, f"agent {account}", now)


def note_failure(tx: Tx, purpose: TurnKind, cause: str, now: datetime) -> None:
    """Back off, and raise one alarm for the whole run of failures."""
    account, budget = account_of(purpose), Budget.load(tx)
    before = budget.outages.get(account)
    since, count = (before.since, before.failures + 1) if before else (now, 1)
    budget.change(
        tx, outages=budget.outages | {account: AgentOutage(since=since, failed_at=now, failures=count, cause=cause)}
    )
    if count == ALARM_AFTER:
        which = "The agent that reads strangers' text" if account == STRANGERS else "The agent"
        text = (
            f"{which} has failed {count} times in a row: {cause}. It is still tried, less and less often. "
            "Reminders and notices do not depend on it."
        )
        ledger.raise_alarm(tx, text, now, f"agent {account}")
