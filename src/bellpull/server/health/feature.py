"""Builds the vitals from every feature's health checks."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from bellpull.core.db.database import Database
from bellpull.core.feature import Feature
from bellpull.core.loops import Loop
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.server.health.checks import check_watchdog
from bellpull.server.health.operations import VitalsOperations


def build(
    *,
    database: Database,
    scheduler: Scheduler,
    features: Sequence[Feature],
    loops: Callable[[], Sequence[Loop]],
    home: Path | None,
) -> Feature:
    stored = {name: check for feature in features for name, check in feature.checks.items()}
    others = {name: check for feature in features for name, check in feature.checks_without_database.items()}
    others["watchdog"] = partial(check_watchdog, scheduler, home)
    return Feature(operations=[VitalsOperations(database, loops, stored, others)])
