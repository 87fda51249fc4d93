"""Builds the briefs and the heartbeat."""

from bellpull.agent.backends.interface import Agents
from bellpull.agent.turns.kinds import Audience, TurnKinds
from bellpull.assistant.briefs.daily import DAILY_BRIEFS, BriefTurn
from bellpull.assistant.briefs.heartbeat import HeartbeatKind
from bellpull.assistant.briefs.heartbeat_turn import HeartbeatTurn
from bellpull.assistant.briefs.operations import BriefOperations, HeartbeatOperations
from bellpull.assistant.briefs.runs import SeasonEndRecorder
from bellpull.core.db.database import Database
from bellpull.core.feature import Feature
from bellpull.core.interfaces.calendar_and_weather import Sources
from bellpull.notices.seasons import SeasonFollower
from bellpull.scheduling.triggers.scheduler import Scheduler


def build(
    *,
    database: Database,
    scheduler: Scheduler,
    turn_kinds: TurnKinds,
    season_followers: list[SeasonFollower],
    agents: Agents,
    sources: Sources,
) -> Feature:
    plain = agents.serving(Audience.PLAIN) is not None
    heartbeat = HeartbeatKind(has_agent=agents.owners is not None, has_calendar=sources.calendar is not None)
    heartbeat_turn = HeartbeatTurn(database, sources.calendar, plain=plain)
    scheduler.register(*DAILY_BRIEFS.values(), heartbeat)
    turn_kinds.register(BriefTurn(database, sources, use_model=plain), heartbeat_turn)
    season_followers.append(SeasonEndRecorder())
    return Feature(operations=[BriefOperations(sources), HeartbeatOperations(heartbeat)])
