"""What a kind of action must provide. `server/actions.py` lists the kinds, and says how to add one."""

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
from bellpull.core.operations import Call, invalid_arguments
from bellpull.core.operations.fields import Arguments
from bellpull.decisions.models import RESERVING, Decision, DecisionState, Json, Risk
from bellpull.decisions.tables import decisions

ALLOWANCE_WINDOW = timedelta(hours=24)


@dataclass(frozen=True)
class Assessment:
    """The result of checking a proposal that is not refused."""

    # Exactly what would be done, which may differ from what was proposed.
    payload: Json
    context: Json = field(default_factory=dict)
    # Shown on the card. Any remark keeps the action from being automatic.
    remarks: Sequence[str] = ()
    would_pass: bool | None = None


@dataclass(frozen=True)
class ActionDone:
    """The write happened."""

    result: Json
    # This was one step, and another follows.
    more: bool = False


@dataclass(frozen=True)
class ActionDeferred:
    """Nothing happened, and a later try may work."""

    cause: str
    wait: timedelta = timedelta(0)


@dataclass(frozen=True)
class ActionStopped:
    """Nothing happened, and another try would not help."""

    cause: str
    # The action is no longer needed, as opposed to being blocked by something that the owner must fix.
    stale: bool = False
    # What was approved no longer exists, so it lapses, and cannot be tried again.
    lapses: bool = False


@dataclass(frozen=True)
class ActionInDoubt:
    """The write may or may not have happened."""

    cause: str


ActionOutcome = ActionDone | ActionDeferred | ActionStopped | ActionInDoubt


class ActionKind(ABC):
    """An action that needs approval but that bellpull does not execute."""

    name: ClassVar[str]
    payload: ClassVar[type[Arguments]]
    # The payload's fields that hold a JSON object.
    objects: ClassVar[tuple[str, ...]] = ()
    risk_floor: ClassVar[Risk] = Risk.LOW
    # Among kinds with the same value, a new proposal replaces its source's open one on the same target.
    redrafts: ClassVar[str | None] = None
    # None for a kind that is always a card.
    autonomy: ActionConfig | None = None

    def read_target(self, text: str) -> str:
        """Normalise a target for storing. Raises `Invalid`."""
        return text

    def read_payload(self, raw: Any) -> Json:
        try:
            return self.payload.model_validate(raw).model_dump(exclude_none=True)
        except ValidationError as error:
            raise invalid_arguments(error, self.payload, prefix="payload.") from None

    def assess(self, call: Call, target: str, payload: Json) -> Assessment:
        """Check a new proposal, and raise `ChecksFailed` with every fault. It may use `call.fetch`."""
        return Assessment(payload)

    @abstractmethod
    def describe(self, decision: Decision) -> Sequence[tuple[str, str | None]]:
        """The card's text: bellpull's own sentences, each with the exact content that it introduces, if any."""

    def over_allowance(self, tx: Tx, now: datetime, *, besides: int = 0) -> str | None:
        """Why another one may not be automatic now, or None. `besides` is the number of a decision not to count."""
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
    """A kind that bellpull executes. Methods that take a transaction must not use the network; the others may."""

    @abstractmethod
    def stale(self, decision: Decision) -> str | None:
        """Why an open card no longer makes sense, or None."""

    @abstractmethod
    def inspect(self, decision: Decision) -> ActionDone | ActionDeferred | ActionStopped | None:
        """Check again just before acting. None means go ahead, and `ActionDone` that it has been done already."""

    @abstractmethod
    def reserve(self, tx: Tx, decision: Decision, now: datetime) -> ActionDeferred | ActionStopped | None:
        """Check bellpull's own records, in the transaction that commits `executing`. None means go ahead."""

    @abstractmethod
    def perform(self, decision: Decision) -> ActionOutcome:
        """Make exactly one write."""

    @abstractmethod
    def verify(self, decision: Decision) -> ActionDone | None:
        """Look for the effect of a write that is in doubt. Only reads."""

    def after_executed(self, tx: Tx, decision: Decision, now: datetime) -> None:
        """Called in the transaction that records success, to lapse other cards for example."""


class ActionKinds:
    """The kinds that are set up, by name."""

    def __init__(self, kinds: Sequence[ActionKind]) -> None:
        self.by_name = {kind.name: kind for kind in kinds}

    def family_of(self, kind: ActionKind) -> list[str]:
        """The kinds whose drafts replace this kind's, itself included. Empty if it has no `redrafts`."""
        return [name for name, each in self.by_name.items() if kind.redrafts and each.redrafts == kind.redrafts]

    def named(self, name: str) -> ActionKind:
        if kind := self.by_name.get(name.lower()):
            return kind
        near = get_close_matches(name, self.by_name, n=1)
        hint = f"Did you mean {near[0]}?" if near else f"The kinds are: {', '.join(self.by_name)}."
        if name.lower().startswith("github.") and not any(each.startswith("github.") for each in self.by_name):
            hint = "GitHub is not set up; the owner adds a [github] table to config.toml."
        raise Invalid(f"There is no kind of action {name!r}.", hint)
