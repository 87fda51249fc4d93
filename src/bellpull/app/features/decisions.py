"""Questions, cards and actions."""

from bellpull.app.parts import Parts
from bellpull.decisions import store
from bellpull.decisions.asking import AskingOperations
from bellpull.decisions.autonomy import AutonomyOperations
from bellpull.decisions.confirm import Confirm
from bellpull.decisions.deciding import DecidingOperations
from bellpull.decisions.executor import Executor, StaleCards
from bellpull.decisions.expiry import Expiry, StandStill, move_back
from bellpull.decisions.follow_ups import FollowUp
from bellpull.decisions.following import FollowingOperations, decision_story
from bellpull.decisions.kinds import Kinds
from bellpull.decisions.review import ReviewOperations

FEATURES = (AskingOperations, FollowingOperations, DecidingOperations, ReviewOperations, AutonomyOperations)


def wire(parts: Parts) -> None:
    database, kinds = parts.database, Kinds([Confirm(), *parts.outside.actions])
    parts.features += [
        AskingOperations(kinds, parts.channels),
        FollowingOperations(database),
        DecidingOperations(kinds),
        ReviewOperations(kinds),
        AutonomyOperations(),
    ]
    parts.loops += [Expiry(database), Executor(database, parts.clock, kinds), StaleCards(database, parts.clock, kinds)]
    parts.season_followers.append(StandStill())
    parts.correctors.append(move_back)
    parts.sweeps.append(store.sweep)
    parts.tellers.append(decision_story)


def wire_follow_ups(parts: Parts) -> None:
    """For each purpose that is served so far."""
    parts.serve(*(FollowUp(purpose, parts.replies) for purpose in parts.purposes.values()))
