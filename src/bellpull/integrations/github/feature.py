"""Builds intake, which wakes the agent for new issues and pull requests."""

from collections.abc import Sequence
from datetime import timedelta

from bellpull.agent.backends.interface import Agents
from bellpull.agent.turns.kinds import Audience, TurnKinds
from bellpull.core.clock import Clock
from bellpull.core.config.github import GitHubConfig
from bellpull.core.db.database import Database
from bellpull.core.db.leases import Leases
from bellpull.core.errors import Invalid
from bellpull.core.feature import Feature
from bellpull.decisions.kinds import ActionKind
from bellpull.integrations.github.checks import check_intake
from bellpull.integrations.github.intake import store
from bellpull.integrations.github.intake.poller import IntakePoller
from bellpull.integrations.github.intake.reporter import IntakeReporter
from bellpull.integrations.github.intake.turn import IntakeTurn


def build(
    *,
    database: Database,
    clock: Clock,
    leases: Leases,
    turn_kinds: TurnKinds,
    agents: Agents,
    config: GitHubConfig | None,
    actions: Sequence[ActionKind],
) -> Feature:
    """The loops also run with intake off, to finish what it left."""
    turn, poller = IntakeTurn(), IntakePoller(database, clock, leases)
    if config and config.intake:
        if agents.serving(Audience.STRANGERS) is None:
            raise Invalid(
                "`github.intake` is on, but no agent is configured that may read strangers' text.",
                "Give [agent] a plain `model`, or add [agent.strangers]; or set `intake = false`.",
            )
        # Imported here, so that a server without GitHub does not pay for it.
        from bellpull.integrations.github.actions.base import GitHubAction

        # The actions' own client, so that a rate limit pauses both.
        client = next(kind.client for kind in actions if isinstance(kind, GitHubAction))
        turn = IntakeTurn(client, config.repos)
        poller = IntakePoller(database, clock, leases, client, config.repos, timedelta(seconds=config.poll_seconds))
    turn_kinds.register(turn)
    return Feature(
        loops=[poller, IntakeReporter(database)], cleanups=[store.delete_ended], checks={"intake": check_intake}
    )
