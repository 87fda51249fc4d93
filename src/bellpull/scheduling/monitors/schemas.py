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
    """What is watched, such as `nightly backup`. Keep it the same. Details: each name is one monitor."""
    every: Annotated[Label, BeforeValidator(_as_words)]
    """Such as `15m` or `daily`. Details: the longest time until the next check-in. A bare number is minutes."""


class CheckedIn(Result):
    id: str
    name: str
    every: str
    state: TriggerState
    """`paused` if the owner has paused it."""
    alarm_at: datetime | None
    """When the owner is alarmed unless another check-in has come."""
    sentence: str
