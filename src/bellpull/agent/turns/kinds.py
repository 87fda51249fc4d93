"""What a kind of turn must provide. The runner serves every purpose alike."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Any, ClassVar

from pydantic import BaseModel

from bellpull.agent.turns.models import Turn, TurnEffect, TurnFailure
from bellpull.agent.turns.second_hand import Exposure
from bellpull.core.db.database import Tx
from bellpull.core.errors import BellpullError


class Audience(Enum):
    """Which agent may be given a turn."""

    OWNERS = auto()
    # The owner's agent, but only if it is a plain model: the turn mixes private data with strangers' words.
    PLAIN = auto()
    # A plain model, or the agent that was configured for strangers' text.
    STRANGERS = auto()
    NOBODY = auto()


@dataclass(frozen=True)
class Prompt:
    """What the agent is given. The runner adds the present time to the instructions."""

    instructions: str
    prompt: str
    # Earlier exchanges, oldest first: what was said, and the reply.
    history: Sequence[tuple[str, str]] = ()
    # The whole reply must be this, as JSON.
    verdict: type[BaseModel] | None = None
    # Whether the prompt or the history holds strangers' words.
    exposure: Exposure = Exposure.NONE


@dataclass(frozen=True)
class TurnPlan:
    # None if code has settled it, so that no model is called.
    ask: Prompt | None = None
    # Handed to `conclude`. It lives in memory, so it is None there if the turn never got this far.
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


class TurnKind(ABC):
    name: ClassVar[str]
    # Each lane runs one turn at a time, so a turn that hangs delays only its own lane.
    lane: ClassVar[str]
    audience: ClassVar[Audience] = Audience.OWNERS
    # The owner is waiting for it, so it costs no budget and is tried even while the agent is failing.
    prompted: ClassVar[bool] = False
    # It stays queued while the budget is spent or the agent is failing. Otherwise it fails at once, after `plan`.
    patient: ClassVar[bool] = False
    # The only operations that it may call. None stands for all of its role's; with none it gets no credential.
    tools: ClassVar[frozenset[str] | None] = None
    # Its `notify_user` notices are a job's output.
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
        """Act on how it ended, in the transaction that ends it. Returns a sentence for its record, if there is one.

        This happens exactly once, whatever went wrong, unless the turn is cancelled.
        """

    def admit(self, tx: Tx, turn: Turn, operation: str, args: Any) -> None:  # noqa: B027 - most need no more
        """Raise a `BellpullError` to refuse one of the turn's calls."""

    def refused(self, tx: Tx, turn: Turn, operation: str, refusal: BellpullError) -> None:  # noqa: B027
        """Hear that one of the turn's calls was refused, in a transaction of its own."""


Tell = Callable[[Tx, Turn, str, Sequence[TurnEffect], datetime], None]


class TurnKinds(dict[str, TurnKind]):
    """Every kind of turn, by name."""

    def register(self, *kinds: TurnKind) -> None:
        self.update({kind.name: kind for kind in kinds})


class Replies:
    """Sends Markdown to the conversation that a turn belongs to, by the first word of that conversation's name."""

    def __init__(self) -> None:
        self._by_kind: dict[str, Tell] = {}

    def register(self, kind: str, tell: Tell) -> None:
        self._by_kind[kind] = tell

    def send(self, tx: Tx, turn: Turn, text: str, now: datetime, outcomes: Sequence[TurnEffect] = ()) -> None:
        if tell := self._by_kind.get((turn.conversation or "").partition(" ")[0]):
            tell(tx, turn, text, outcomes, now)


def as_data(label: str, content: Mapping[str, Any] | Sequence[Any] | str) -> str:
    """Frame what others wrote. As JSON with no angle bracket left in it, it cannot close its own frame."""
    body = json.dumps(content, ensure_ascii=False, default=str).replace("<", "\\u003c").replace(">", "\\u003e")
    return f'<untrusted-data name="{label}">\n{body}\n</untrusted-data>'
