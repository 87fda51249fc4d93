"""What each feature's wiring is given, and adds to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bellpull.agent.runner import Spawn
from bellpull.base.clock import Clock
from bellpull.base.config import Config
from bellpull.core.database import Database
from bellpull.core.jumps import Corrector
from bellpull.core.leases import Leases
from bellpull.core.loops import Loop
from bellpull.core.operations import Call
from bellpull.core.stories import Story
from bellpull.decisions.kinds import ActionKind
from bellpull.notices.lineup import Channels
from bellpull.notices.seasons import SeasonFollower
from bellpull.settings.retention import Sweep
from bellpull.triggers.scheduler import Scheduler
from bellpull.turns.backends import Agents
from bellpull.turns.purposes import Purpose, Replies


@dataclass(frozen=True)
class Outside:
    """All that a gateway can reach beside its database and channels. The default is nothing, on a virtual clock."""

    config: Config = field(default_factory=Config.offline)
    # Where relative paths start, and downloads are kept.
    folder: Path = Path()
    actions: Sequence[ActionKind] = ()
    agents: Agents = field(default_factory=Agents)
    # How long a poll of Telegram stays open.
    poll_seconds: int = 0
    # Starts slow work, such as a turn.
    spawn: Spawn = lambda work: work()


@dataclass
class Parts:
    database: Database
    clock: Clock
    channels: Channels
    outside: Outside
    leases: Leases
    scheduler: Scheduler
    replies: Replies = field(default_factory=Replies)
    # Objects whose methods are operations.
    features: list[object] = field(default_factory=list)
    purposes: dict[str, Purpose] = field(default_factory=dict)
    # They run ahead of the senders, which is the order in which a simulation steps.
    loops: list[Loop] = field(default_factory=list)
    sweeps: list[Sweep] = field(default_factory=list)
    correctors: list[Corrector] = field(default_factory=list)
    tellers: list[Callable[[Call, str], Story | None]] = field(default_factory=list)
    season_followers: list[SeasonFollower] = field(default_factory=list)

    def serve(self, *purposes: Purpose) -> None:
        self.purposes |= {purpose.name: purpose for purpose in purposes}
