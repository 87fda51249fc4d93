"""The configuration, agents and action kinds that a gateway is built with."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bellpull.agent.backends.interface import Agents
from bellpull.agent.turns.loops import Spawn
from bellpull.core.config.loading import Config
from bellpull.decisions.kinds import ActionKind


@dataclass(frozen=True)
class Environment:
    """Everything that a gateway needs beside its database, clock and channels. The defaults touch no network."""

    config: Config = field(default_factory=Config.offline)
    # Where relative paths start, and downloads are kept.
    folder: Path = Path()
    actions: Sequence[ActionKind] = ()
    agents: Agents = field(default_factory=Agents)
    # How long a channel's long poll stays open.
    poll_seconds: int = 0
    # Starts slow work, such as a turn.
    spawn: Spawn = lambda work: work()
