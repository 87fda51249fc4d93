"""Builds jobs."""

from bellpull.agent.turns.kinds import TurnKinds
from bellpull.core.db.database import Database
from bellpull.core.feature import Feature
from bellpull.notices.seasons import SeasonFollower
from bellpull.scheduling.jobs.kind import JobKind, JobRun, RunAfterSeason
from bellpull.scheduling.jobs.operations import JobOperations
from bellpull.scheduling.triggers.scheduler import Scheduler


def build(
    *,
    database: Database,
    scheduler: Scheduler,
    turn_kinds: TurnKinds,
    season_followers: list[SeasonFollower],
    has_agent: bool,
) -> Feature:
    scheduler.register(JobKind(has_agent))
    turn_kinds.register(JobRun(database))
    season_followers.append(RunAfterSeason())
    return Feature(operations=[JobOperations(scheduler, has_agent)])
