"""What a kind of action must provide. Adding one takes a module and a line in the wiring."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from difflib import get_close_matches
from typing import Any, ClassVar

from pydantic import ValidationError
from sqlalchemy import func, select

from bellpull.core.config.github import ActionConfig
from bellpull.core.db.database import Tx
from bellpull.core.errors import Invalid
from bellpull.core.operations import Call, refusal_of
from bellpull.core.operations.fields import Arguments
from bellpull.decisions.models import RESERVING, Decision, DecisionState, Json, Risk
from bellpull.decisions.tables import decisions

ALLOWANCE_WINDOW = timedelta(hours=24)


@dataclass(frozen=True)
class Assessment:
    """What a kind makes of a proposal that it does not refuse."""

    # Exactly what would be done, which may differ from what was proposed.
    payload: Json
    context: Json = field(default_factory=dict)
    # Each is a reason for which it may not be automatic, or something that the owner should know.
    remarks: Sequence[str] = ()
    would_pass: bool | None = None


@dataclass(frozen=True)
class ActionDone:
    result: Json
    # This was one step, and another follows.
    more: bool = False


@dataclass(frozen=True)
class ActionDeferred:
    """Nothing happened, and it may work another time."""

    cause: str
    wait: timedelta = timedelta(0)


@dataclass(frozen=True)
class ActionStopped:
    """Nothing happened, and nothing will."""

    cause: str
    # The world moved on, as against something being wrong that the owner must mend.
    stale: bool = False


@dataclass(frozen=True)
class ActionInDoubt:
    cause: str


class ActionKind(ABC):
    """An action that needs approval but that bellpull does not execute."""

    name: ClassVar[str]
    payload: ClassVar[type[Arguments]]
    # The payload's fields that hold a JSON object.
    objects: ClassVar[tuple[str, ...]] = ()
    risk_floor: ClassVar[Risk] = Risk.LOW
    # A new proposal lapses its source's open one on the same target, among kinds that share this.
    redrafts: ClassVar[str | None] = None
    # None for a kind that is always a card.
    autonomy: ActionConfig | None = None

    def read_target(self, text: str) -> str:
        """The one form in which a target is stored. Raises `Invalid`."""
        return text

    def read_payload(self, raw: Any) -> Json:
        try:
            return self.payload.model_validate(raw).model_dump(exclude_none=True)
        except ValidationError as error:
            raise refusal_of(error, self.payload, f"The payload of {self.name}", prefix="payload.") from None

    def assess(self, call: Call, target: str, payload: Json) -> Assessment:
        """Raises `ChecksFailed` with every fault. It may use `call.fetch`."""
        return Assessment(payload)

    @abstractmethod
    def describe(self, decision: Decision) -> Sequence[tuple[str, str | None]]:
        """For the card: sentences of bellpull's, each with the exact text that it introduces, if any."""

    def over_allowance(self, tx: Tx, now: datetime, *, besides: int = 0) -> str | None:
        """Why one more may not be automatic now, if so."""
        if self.autonomy is None or not self.autonomy.auto:
            return "Automatic posting is switched off."
        recent = decisions.c.attempted_at > now - ALLOWANCE_WINDOW
        # A proposal also counts those that are about to go; an attempt, only those that have gone.
        counted = recent if besides else recent | (decisions.c.state == DecisionState.APPROVED)
        same = decisions.c.kind == self.name, decisions.c.automatic, decisions.c.state.in_(RESERVING)
        used = tx.execute(select(func.count()).where(*same, counted, decisions.c.seq != besides)).scalar_one()
        limit = self.autonomy.daily_limit
        return f"The daily limit of {limit} automatic ones is used up." if used >= limit else None


class ExecutedKind(ActionKind):
    """A kind that bellpull carries out. Only the methods that take a transaction may not use the network."""

    @abstractmethod
    def stale(self, decision: Decision) -> str | None:
        """Why an open card no longer makes sense, if that can be seen now."""

    @abstractmethod
    def inspect(self, decision: Decision) -> ActionDone | ActionDeferred | ActionStopped | None:
        """The checks again, just before acting. None lets it go ahead; `ActionDone` means that it is found done."""

    @abstractmethod
    def reserve(self, tx: Tx, decision: Decision, now: datetime) -> ActionDeferred | ActionStopped | None:
        """The checks against bellpull's own records, in the transaction that commits `executing`."""

    @abstractmethod
    def perform(self, decision: Decision) -> ActionDone | ActionDeferred | ActionStopped | ActionInDoubt:
        """Make exactly one write."""

    @abstractmethod
    def verify(self, decision: Decision) -> ActionDone | None:
        """Look for the effect of a write that is in doubt. Only reads."""

    def settled(self, tx: Tx, decision: Decision, now: datetime) -> None:
        """Follow its being executed, in the same transaction."""


class ActionKinds:
    def __init__(self, kinds: Sequence[ActionKind]) -> None:
        self.by_name = {kind.name: kind for kind in kinds}

    def family_of(self, kind: ActionKind) -> list[str]:
        """The kinds whose drafts replace one another with this one's, itself included; none if it has no redrafts."""
        return [name for name, each in self.by_name.items() if kind.redrafts and each.redrafts == kind.redrafts]

    def named(self, name: str) -> ActionKind:
        if kind := self.by_name.get(name.lower()):
            return kind
        near = get_close_matches(name, self.by_name, n=1)
        hint = f"Did you mean {near[0]}?" if near else f"The kinds are: {', '.join(self.by_name)}."
        if name.lower().startswith("github.") and not any(each.startswith("github.") for each in self.by_name):
            hint = "GitHub is not set up; the owner adds a [github] table to config.toml."
        raise Invalid(f"There is no kind of action {name!r}.", hint)
