"""Reminders, their conditions, and jobs."""

from bellpull.app.parts import Parts
from bellpull.reminders.job_operations import JobOperations
from bellpull.reminders.jobs import JobKind, JobRun, RunAfterSeason
from bellpull.reminders.judges import AgentCheck, WaitingCheck, WeatherCheck
from bellpull.reminders.kind import ReminderKind
from bellpull.reminders.operations import ReminderOperations
from bellpull.reminders.preview import PreviewOperations
from bellpull.sources.reports import Sources

FEATURES = (ReminderOperations, PreviewOperations, JobOperations)


def wire(parts: Parts, sources: Sources) -> None:
    has_agent = parts.outside.agents.owners is not None
    parts.scheduler.register(ReminderKind(), JobKind(has_agent))
    parts.season_followers.append(RunAfterSeason())
    database = parts.database
    parts.serve(JobRun(database), AgentCheck(database), WaitingCheck(database), WeatherCheck(database, sources.weather))
    parts.features += [
        ReminderOperations(
            parts.scheduler, parts.channels, has_agent=has_agent, has_weather=sources.weather is not None
        ),
        PreviewOperations(),
        JobOperations(parts.scheduler, has_agent),
    ]
