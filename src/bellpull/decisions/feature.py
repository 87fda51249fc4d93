"""Builds questions, cards and actions."""

from collections.abc import Callable, Sequence
from datetime import datetime

from sqlalchemy import select

from bellpull.agent.turns.kinds import Replies, TurnKinds
from bellpull.core.checks import Check, CheckContext, count_of
from bellpull.core.clock import Clock
from bellpull.core.clock_jumps import Corrector
from bellpull.core.db.database import Database, Tx
from bellpull.core.feature import Feature
from bellpull.core.operations.tokens import TokenOperations
from bellpull.core.text.display import counted
from bellpull.decisions import store
from bellpull.decisions.confirm import Confirm
from bellpull.decisions.follow_ups import FollowUpTurn
from bellpull.decisions.kinds import ActionKind, ActionKinds
from bellpull.decisions.loops.executor import Executor, StaleCards
from bellpull.decisions.loops.expiry import Expiry, PauseExpiry, move_back
from bellpull.decisions.loops.revocations import Revocations
from bellpull.decisions.models import DecisionState
from bellpull.decisions.operations.asking import AskingOperations
from bellpull.decisions.operations.autonomy import AutonomyOperations
from bellpull.decisions.operations.deciding import DecidingOperations
from bellpull.decisions.operations.following import FollowingOperations, decision_story
from bellpull.decisions.operations.gating import GatingOperations
from bellpull.decisions.operations.review import ReviewOperations
from bellpull.decisions.tables import decisions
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
            FollowingOperations(database),
            DecidingOperations(kinds),
            ReviewOperations(kinds),
            AutonomyOperations(),
        ],
        loops=[Expiry(database), Executor(database, clock, kinds), StaleCards(database, clock, kinds)],
        cleanups=[store.delete_ended],
        explainers=[decision_story],
        checks={"actions": check_actions},
    )


def register_follow_ups(*, turn_kinds: TurnKinds, replies: Replies) -> None:
    """Add a follow-up for each kind of turn that is registered so far."""
    turn_kinds.register(*(FollowUpTurn(kind, replies) for kind in turn_kinds.values()))


def build_tokens(*, database: Database, pause_triggers: Callable[[Tx, str, datetime], None]) -> Feature:
    """Tokens are built here, since revoking one ends its decisions."""
    revocations = Revocations(database, pause_triggers)
    return Feature(operations=[TokenOperations(revocations.step)], loops=[revocations])


def check_actions(tx: Tx, context: CheckContext) -> Check:
    unknown = count_of(tx, select(decisions.c.seq).where(decisions.c.state == DecisionState.UNKNOWN))
    problem = (
        f"{counted(unknown, 'action')} may or may not have been done. Look for yourself, "
        "then run `bellpull retry` or `bellpull reject` with the id."
    )
    summary = f"{unknown:,} in doubt" if unknown else "none is in doubt"
    return Check(summary=summary, problems=[problem] if unknown else [], figures={"unknown": unknown})
