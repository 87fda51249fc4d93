"""Builds the loop that runs turns."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

from bellpull.agent.backends.interface import Agents
from bellpull.agent.turns import queue
from bellpull.agent.turns.checks import check_agent
from bellpull.agent.turns.executor import TurnExecutor
from bellpull.agent.turns.kinds import TurnKinds
from bellpull.agent.turns.loops import Spawn, TurnRunner
from bellpull.agent.turns.models import Turn
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.leases import Leases
from bellpull.core.feature import Feature


def build(
    *,
    database: Database,
    leases: Leases,
    agents: Agents,
    turn_kinds: TurnKinds,
    executor: TurnExecutor,
    spawn: Spawn,
    concluding: Callable[[Tx, Turn], AbstractContextManager[None]],
) -> Feature:
    return Feature(
        loops=[TurnRunner(database, leases, turn_kinds, executor, spawn, concluding)],
        cleanups=[queue.delete_old],
        checks={"agent": partial(check_agent, agents)},
    )
