"""The interface of a backend, and which backend gets which turns."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from bellpull.agent.turns.kinds import Audience, Prompt
from bellpull.core.operations import Operation


class FailureReason(StrEnum):
    # It could not be reached or used, which says nothing about the model.
    SERVICE = "service"
    # The service is limiting requests, or is overloaded.
    BUSY = "busy"
    CONTEXT = "context"
    SLOW = "slow"


class AgentFailed(Exception):
    """The agent gave no reply. The message is a clause without secrets, such as "the command exited with 1"."""

    def __init__(self, message: str, reason: FailureReason | None = None) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass
class TokenUsage:
    """What a model's service has counted."""

    input_tokens: int = 0
    # Those of the input that were read from the service's cache.
    cached_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class AgentRequest:
    prompt: Prompt
    tools: Sequence[Operation]
    # Calls a tool with the turn's authority. Raises `BellpullError`, whose JSON is for the model to read.
    call: Callable[[str, dict[str, Any]], dict[str, Any]]
    # For an agent in another process: this server's address and the turn's token. Both are None without tools.
    url: str | None
    token: str | None = field(repr=False)
    # Set once the turn is over, as at its time limit. Whatever is still running must then stop.
    over: threading.Event


class Backend(ABC):
    # True for a bare model, which has only bellpull's tools: no shell, and no memory of its own.
    plain: bool = False

    @abstractmethod
    def run(self, request: AgentRequest) -> str:
        """The agent's reply. Raises `AgentFailed`. Several threads may call this at once."""


@dataclass(frozen=True)
class Agents:
    owners: Backend | None = None
    # `[agent.strangers]`, which is given the turns on strangers' text.
    strangers: Backend | None = None
    # A turn's time limit.
    seconds: int = 300

    def is_plain(self, audience: Audience) -> bool:
        backend = self.serving(audience)
        return backend is not None and backend.plain

    def serving(self, audience: Audience) -> Backend | None:
        """The backend that may be given turns for this audience, if one is configured."""
        plain = self.owners if self.owners and self.owners.plain else None
        backends = {Audience.OWNERS: self.owners, Audience.PLAIN: plain, Audience.STRANGERS: self.strangers or plain}
        return backends.get(audience)
