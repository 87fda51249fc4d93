"""The health check of the agent."""

from bellpull.agent.backends.interface import Agents
from bellpull.agent.turns.budget import ALARM_AFTER, STRANGERS, Budget
from bellpull.core.checks import RECENT, Check, CheckContext
from bellpull.core.db.database import Tx
from bellpull.core.text.display import counted


def check_agent(agents: Agents, tx: Tx, context: CheckContext) -> Check:
    if not (agents.owners or agents.strangers):
        return Check(summary="none is configured")
    outages = Budget.load(tx).outages
    problems = [
        f"The agent{' for strangers' * (pool == STRANGERS)} has failed on its last "
        f"{counted(outage.failures, 'turn').removeprefix('1 ')}{context.detail(outage.cause)}. "
        "Check `[agent]` and the service behind it; the next turn that works clears this."
        for pool, outage in outages.items()
        if outage.failures >= ALARM_AFTER or context.now - outage.failed_at < RECENT
    ]
    figures = {"failures_in_a_row": max((outage.failures for outage in outages.values()), default=0)}
    return Check(summary="its last turn failed" if outages else "no failure", problems=problems, figures=figures)
