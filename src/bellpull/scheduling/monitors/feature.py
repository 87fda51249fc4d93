"""Builds the monitors of outside agents."""

from bellpull.core.feature import Feature
from bellpull.scheduling.monitors.checks import check_monitors
from bellpull.scheduling.monitors.kind import MonitorKind
from bellpull.scheduling.monitors.operations import MonitorOperations
from bellpull.scheduling.triggers.scheduler import Scheduler


def build(*, scheduler: Scheduler) -> Feature:
    kind = MonitorKind(scheduler)
    scheduler.register(kind)
    return Feature(operations=[MonitorOperations(kind)], checks={"monitors": check_monitors})
