"""Builds the agent's turns during a season, and on the owner's return."""

from bellpull.agent.turns.kinds import TurnKinds
from bellpull.assistant.away.turns import AwayFollower, AwayTurn, ReturnTurn
from bellpull.core.db.database import Database
from bellpull.core.feature import Feature
from bellpull.notices.seasons import SeasonFollower


def build(
    *, database: Database, turn_kinds: TurnKinds, season_followers: list[SeasonFollower], has_agent: bool
) -> Feature:
    turn_kinds.register(AwayTurn(database, has_agent), ReturnTurn(database))
    season_followers.append(AwayFollower())
    return Feature()
