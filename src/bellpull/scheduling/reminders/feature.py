"""Builds reminders and their conditions."""

from bellpull.agent.turns.kinds import TurnKinds
from bellpull.core.db.database import Database
from bellpull.core.feature import Feature
from bellpull.core.interfaces.calendar_and_weather import Weather
from bellpull.notices.active_channels import Channels
from bellpull.scheduling.reminders.condition_changes import ConditionJudges
from bellpull.scheduling.reminders.condition_turns import AgentCheck, WaitingCheck, WeatherCheck
from bellpull.scheduling.reminders.kind import ReminderKind
from bellpull.scheduling.reminders.operations import PreviewOperations, ReminderOperations
from bellpull.scheduling.reminders.rings import RingRepeater
from bellpull.scheduling.triggers.scheduler import Scheduler


def build(
    *,
    database: Database,
    channels: Channels,
    scheduler: Scheduler,
    turn_kinds: TurnKinds,
    weather: Weather | None,
    has_agent: bool,
) -> Feature:
    judges = ConditionJudges(has_agent, has_weather=weather is not None)
    scheduler.register(ReminderKind(judges))
    turn_kinds.register(AgentCheck(database), WaitingCheck(database), WeatherCheck(database, weather))
    reminders = ReminderOperations(scheduler, channels, judges)
    return Feature(operations=[reminders, PreviewOperations(scheduler)], loops=[RingRepeater(database)])
