"""The interface that each kind of turn implements, and the registries of kinds and of reply senders."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from typing import Any, ClassVar, Self

from pydantic import BaseModel

from bellpull.agent.turns.models import Turn, TurnEffect, TurnFailure
from bellpull.agent.turns.second_hand import Exposure
from bellpull.core.db.database import Tx
from bellpull.core.errors import BellpullError


class Audience(Enum):
    """Which of the configured agents may be given a turn."""

    OWNERS = auto()
    # The owner's agent, but only if it is a plain model: the turn mixes private data with strangers' words.
    PLAIN = auto()
    # A plain model, or the agent that was configured for strangers' text.
    STRANGERS = auto()
    NOBODY = auto()


@dataclass(frozen=True)
class Prompt:
    """What the agent is given."""

    instructions: str
    text: str
    # Earlier exchanges, oldest first: what was said, and the reply.
    history: Sequence[tuple[str, str]] = ()
    # If set, the whole reply must be a JSON object of this model.
    verdict: type[BaseModel] | None = None
    # Whether the prompt or the history holds strangers' words.
    exposure: Exposure = Exposure.NONE
    # The tools that a model is shown at first, each with its usual arguments. None shows all that the turn may call.
    usual_tools: Mapping[str, Sequence[str]] | None = None
    # A sentence with the present time, which the runner sets.
    present: str = ""


@dataclass(frozen=True)
class TurnPlan:
    # None if no model is needed.
    prompt: Prompt | None = None
    # Whatever `plan` gathered for `conclude`. It is not stored, so it is None there if `plan` never finished.
    found: Any = None


@dataclass(frozen=True)
class TurnEnding:
    found: Any = None
    reply: str | None = None
    verdict: Any = None
    failure: TurnFailure | None = None
    # The failure as a clause, such as "the agent did not answer in time". It holds no secret.
    cause: str = ""
    effects: Sequence[TurnEffect] = ()

    def failed(self, failure: TurnFailure, cause: str) -> Self:
        return replace(self, failure=failure, cause=cause)


class TurnKind(ABC):
    name: ClassVar[str]
    # Each lane runs one turn at a time, so a turn that hangs delays only its own lane.
    lane: ClassVar[str]
    audience: Audience = Audience.OWNERS
    # The owner is waiting for it, so it costs no budget and is tried even while the agent is failing.
    prompted: ClassVar[bool] = False
    # If true, it stays queued while the budget is spent or the agent is failing. Otherwise it fails after `plan`.
    waits_for_budget: ClassVar[bool] = False
    # The only operations that it may call. None stands for all of its role's; with none it gets no credential.
    tools: frozenset[str] | None = None
    # If true, its `notify_user` notices count as a job's output.
    reports: ClassVar[bool] = False
    # Its time limit, planning included, where that is shorter than the configured one.
    seconds: ClassVar[int | None] = None

    @abstractmethod
    def plan(self, turn: Turn, now: datetime) -> TurnPlan:
        """Gather what is needed, and say whether to ask the agent. No transaction is open, so it may use the network.

        It runs again after a restart, so it changes nothing.
        """

    @abstractmethod
    def conclude(self, tx: Tx, turn: Turn, ending: TurnEnding, now: datetime) -> str | None:
        """Act on the result, in the transaction that ends the turn. May return a sentence for the turn's record.

        It is called exactly once, whatever went wrong, unless the turn is cancelled.
        """

    def objection(self, tx: Tx, turn: Turn, reply: str, now: datetime) -> str | None:
        """What to tell the agent if its reply will not do. It then gets one more try, within the same turn."""
        return None

    def admit(self, tx: Tx, turn: Turn, operation: str, args: Any) -> None:  # noqa: B027 - most need no more
        """Raise a `BellpullError` to refuse one of the turn's calls."""

    def refused(self, tx: Tx, turn: Turn, operation: str, refusal: BellpullError) -> None:  # noqa: B027
        """Called, in a transaction of its own, after one of the turn's calls was refused."""


SendReply = Callable[[Tx, Turn, str, Sequence[TurnEffect], datetime], None]


class TurnKinds(dict[str, TurnKind]):
    """Every kind of turn, by name."""

    def register(self, *kinds: TurnKind) -> None:
        self.update({kind.name: kind for kind in kinds})


class Replies:
    """Sends a turn's reply to its conversation. The first word of the conversation's name selects the sender."""

    def __init__(self) -> None:
        self._senders: dict[str, SendReply] = {}

    def register(self, prefix: str, send: SendReply) -> None:
        self._senders[prefix] = send

    def send(self, tx: Tx, turn: Turn, text: str, now: datetime, outcomes: Sequence[TurnEffect] = ()) -> None:
        if send := self._senders.get((turn.conversation or "").partition(" ")[0]):
            send(tx, turn, text, outcomes, now)


def as_data(label: str, content: Mapping[str, Any] | Sequence[Any] | str) -> str:
    """Wrap untrusted text for a prompt, as JSON with escaped angle brackets so that it cannot close the wrapper."""
    body = json.dumps(content, ensure_ascii=False, default=str).replace("<", "\\u003c").replace(">", "\\u003e")
    return f'<untrusted-data name="{label}">\n{body}\n</untrusted-data>'
