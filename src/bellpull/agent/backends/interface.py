"""What a way of waking the agent must provide."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from bellpull.agent.turns.kinds import Audience, Prompt
from bellpull.core.operations import Operation


class AgentFailed(Exception):
    """Its one argument is a clause for the owner, such as "the command exited with 1". It holds no secret."""


@dataclass(frozen=True)
class AgentRequest:
    ask: Prompt
    tools: Sequence[Operation]
    # Calls one of them as the turn. Raises `BellpullError`, whose JSON is for the model to read.
    call: Callable[[str, dict[str, Any]], dict[str, Any]]
    # For an agent in another process: this server, and a credential that ends with the turn. None without tools.
    url: str | None
    token: str | None = field(repr=False)
    # Set once the turn is over, as at its time limit. Whatever is still running must then stop.
    over: threading.Event


class Backend(ABC):
    # It holds bellpull's tools alone: no shell, and no memory of its own.
    plain: bool = False

    @abstractmethod
    def run(self, request: AgentRequest) -> str:
        """The agent's reply. Raises `AgentFailed`. Several threads may call this at once."""


@dataclass(frozen=True)
class Agents:
    owners: Backend | None = None
    # Configured for strangers' text.
    strangers: Backend | None = None
    # A turn's time limit.
    seconds: int = 300

    def is_plain(self, audience: Audience) -> bool:
        backend = self.serving(audience)
        return backend is not None and backend.plain

    def serving(self, audience: Audience) -> Backend | None:
        plain = self.owners if self.owners and self.owners.plain else None
        match audience:
            case Audience.OWNERS:
                return self.owners
            case Audience.PLAIN:
                return plain
            case Audience.STRANGERS:
                return self.strangers or plain
            case Audience.NOBODY:
                return None
