"""Builds questions, cards and actions."""

from collections.abc import Callable, Sequence
from datetime import datetime

from bellpull.agent.backends.interface import Agents
from bellpull.agent.turns.kinds import Replies, TurnKinds
from bellpull.core.clock import Clock
from bellpull.core.clock_jumps import Corrector
from bellpull.core.db.database import Database, Tx
from bellpull.core.feature import Feature
from bellpull.core.operations.tokens import TokenOperations
from bellpull.decisions import store
from bellpull.decisions.checks import check_actions
from bellpull.decisions.confirm import Confirm
from bellpull.decisions.follow_ups import FollowUpTurn
from bellpull.decisions.kinds import ActionKind, ActionKinds
from bellpull.decisions.loops.executor import Executor, StaleCards
from bellpull.decisions.loops.expiry import Expiry, PauseExpiry, move_back
from bellpull.decisions.loops.revocations import Revocations
from bellpull.decisions.loops.unfinished_calls import UnfinishedCalls
from bellpull.decisions.operations.asking import AskingOperations
from bellpull.decisions.operations.autonomy import AutonomyOperations
from bellpull.decisions.operations.deciding import DecidingOperations
from bellpull.decisions.operations.gating import GatingOperations
from bellpull.decisions.operations.reading import DecisionReadingOperations, decision_story
from bellpull.decisions.operations.review import ReviewOperations
from bellpull.notices.active_channels import Channels
from bellpull.notices.seasons import SeasonFollower


def build(
    *,
    database: Database,
    clock: Clock,
    channels: Channels,
    actions: Sequence[ActionKind],
    season_followers: list[SeasonFollower],
    correctors: list[Corrector],
) -> Feature:
    kinds = ActionKinds([Confirm(), *actions])
    asking = AskingOperations(kinds, channels)
    season_followers.append(PauseExpiry())
    correctors.append(move_back)
    return Feature(
        operations=[
            asking,
            GatingOperations(asking),
            DecisionReadingOperations(database),
            DecidingOperations(kinds),
            ReviewOperations(kinds),
            AutonomyOperations(),
        ],
        loops=[
            Expiry(database),
            Executor(database, clock, kinds),
            StaleCards(database, clock, kinds),
            UnfinishedCalls(database),
        ],
        cleanups=[store.delete_ended],
        explainers=[decision_story],
        checks={"actions": check_actions},
    )


def register_follow_ups(*, turn_kinds: TurnKinds, replies: Replies, agents: Agents) -> None:
    """Add a follow-up for each kind of turn that is registered so far."""
    turn_kinds.register(*(FollowUpTurn(kind, replies, agents) for kind in turn_kinds.values()))


def build_tokens(*, database: Database, pause_triggers: Callable[[Tx, str, datetime], None]) -> Feature:
    """Tokens are built here, since revoking one ends its decisions."""
    revocations = Revocations(database, pause_triggers)
    return Feature(operations=[TokenOperations(revocations.step)], loops=[revocations])
