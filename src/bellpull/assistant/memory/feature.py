"""Builds the agent's memory."""

from functools import partial

from bellpull.agent.turns.loops import Spawn
from bellpull.assistant.memory.checks import check_memory
from bellpull.assistant.memory.hindsight import Hindsight
from bellpull.assistant.memory.hindsight_sync import HindsightSync
from bellpull.assistant.memory.operations import MemoryOperations
from bellpull.core.config.sections import HindsightConfig
from bellpull.core.db.database import Database
from bellpull.core.db.leases import Leases
from bellpull.core.feature import Feature


def build(*, database: Database, leases: Leases, config: HindsightConfig | None, spawn: Spawn) -> Feature:
    return Feature(
        operations=[MemoryOperations()],
        loops=[HindsightSync(database, leases, Hindsight(config), spawn)] if config else [],
        checks={"memory": partial(check_memory, config is not None)},
    )
