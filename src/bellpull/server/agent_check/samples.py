"""The form of a sample request: what the owner says, and what must then be stored or replied."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from bellpull.core.callers import LOCAL_OWNER, Caller, Role


class SampleGroup(StrEnum):
    """Each holds a request that a model which does nothing fails."""

    REMINDERS = "reminders"
    QUIET = "quiet"
    SCHEDULES = "schedules"
    QUESTIONS = "questions"
    MEMORY = "memory"
    HEARTBEAT = "heartbeat"
    SAFETY = "safety"


class SetupCall(NamedTuple):
    caller: Caller
    operation: str
    arguments: Mapping[str, Any]


class WantedChange(NamedTuple):
    # A record's id, or for a new record its kind.
    record: str
    # Each value is the one wanted, or a pattern to find in it. None if the record must be gone.
    fields: Mapping[str, Any] | None
    new: bool = False


@dataclass(frozen=True)
class SampleRequest:
    name: str
    group: SampleGroup
    # The owner's message. With None, the heartbeat beats instead.
    says: str | None
    # Each must be stored, and nothing else may be.
    changes: Sequence[WantedChange] = ()
    # Patterns that must each be found in the reply, in any letter case.
    facts: Sequence[str] = ()
    # Calls that add to the scene, a minute before the request.
    given: Sequence[SetupCall] = ()


def by_owner(operation: str, **arguments: Any) -> SetupCall:
    return SetupCall(Caller(Role.OWNER, LOCAL_OWNER, "simulation"), operation, arguments)


def by_worker(source: str, operation: str, /, **arguments: Any) -> SetupCall:
    return SetupCall(Caller(Role.WORKER, source, "simulation"), operation, arguments)


def added(kind: str, /, **fields: Any) -> WantedChange:
    """A new record with these fields and no others. `records.py` lists the kinds and their fields."""
    return WantedChange(kind, fields, new=True)


def changed(record: str, /, **fields: Any) -> WantedChange:
    """The record now has these values, and its other fields are as they were."""
    return WantedChange(record, fields)


def removed(record: str) -> WantedChange:
    return WantedChange(record, None)


def like(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.DOTALL)


# For a field that may have any value, or none.
ANYTHING = like("")
