"""The arguments and results of the monitors operations."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator

from bellpull.core.operations.fields import Arguments, Label, Result
from bellpull.scheduling.triggers.models import TriggerState


def _as_words(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


class CheckInArguments(Arguments):
    name: Label
    """What is being watched, such as `nightly backup`. The same name again is the same monitor."""
    every: Annotated[Label, BeforeValidator(_as_words)]
    """The longest time until the next check-in, such as `15m`, `2 hours` or `daily`. A bare number is minutes."""


class CheckedIn(Result):
    id: str
    name: str
    every: str
    state: TriggerState
    """`paused` if the owner has paused it."""
    alarm_at: datetime | None
    """When the owner is alarmed unless another check-in has come."""
    sentence: str
