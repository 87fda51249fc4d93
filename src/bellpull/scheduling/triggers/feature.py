"""Builds the list of triggers, and the owner's rules."""

from functools import partial

from bellpull.core.clock_jumps import ClockWatch, Corrector
from bellpull.core.db.database import Database
from bellpull.core.feature import Feature
from bellpull.notices.active_channels import Channels
from bellpull.scheduling.triggers import rewinding, rules, store
from bellpull.scheduling.triggers.checks import check_reminders
from bellpull.scheduling.triggers.operations import TriggerOperations
from bellpull.scheduling.triggers.rule_operations import RuleOperations
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.story import trigger_story


def build(*, database: Database, channels: Channels, scheduler: Scheduler, correctors: list[Corrector]) -> Feature:
    scheduler.register(rules.RuleKind())
    correctors.append(partial(rewinding.move_back, scheduler.id_of))
    return Feature(
        operations=[TriggerOperations(scheduler), RuleOperations(scheduler, channels)],
        loops=[scheduler, ClockWatch(database, correctors)],
        cleanups=[store.delete_old, rules.delete_old],
        explainers=[partial(trigger_story, scheduler)],
        checks={"reminders": partial(check_reminders, scheduler)},
    )
