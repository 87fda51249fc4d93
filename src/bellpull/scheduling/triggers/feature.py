"""Builds the list of triggers, and the owner's rules."""

from functools import partial

from bellpull.core.clock_jumps import ClockWatch, Corrector
from bellpull.core.db.database import Database
from bellpull.core.feature import Feature
from bellpull.scheduling.triggers import rewinding, store
from bellpull.scheduling.triggers.checks import check_reminders
from bellpull.scheduling.triggers.operations import RuleOperations, TriggerOperations
from bellpull.scheduling.triggers.rules import RuleKind
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.story import trigger_story


def build(*, database: Database, scheduler: Scheduler, correctors: list[Corrector]) -> Feature:
    scheduler.register(RuleKind())
    correctors.append(partial(rewinding.move_back, scheduler.id_of))
    return Feature(
        operations=[TriggerOperations(scheduler), RuleOperations(scheduler)],
        loops=[scheduler, ClockWatch(database, correctors)],
        cleanups=[store.delete_old],
        explainers=[partial(trigger_story, scheduler)],
        checks={"reminders": partial(check_reminders, scheduler)},
    )
