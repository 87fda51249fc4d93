"""How long to wait before trying again."""

from datetime import datetime, timedelta
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, model_validator

from bellpull.core.clock import SKEW

# What some records of 0.1.0 call these fields.
_OLDER_NAMES = {"at": "failed_at", "until": "retry_at", "detail": "cause"}


def back_off(first: timedelta, earlier_failures: int, longest: timedelta) -> timedelta:
    """`first`, doubled for each failure in a row before this one, and at most `longest`."""
    # The doublings are bounded too, or a long run would overflow.
    return min(first * (1 << min(earlier_failures, 10)), longest)


def back_off_since(first: timedelta, failing_for: timedelta, longest: timedelta) -> timedelta:
    """The same doubling for a caller that stores when its failures began, and not how many there were."""
    return min(max(failing_for, first), longest)


class Backoff(BaseModel):
    """A storable record of failures in a row, and of when to try again. A subclass sets the two waits."""

    model_config = ConfigDict(frozen=True)
    first_wait: ClassVar[timedelta]
    longest_wait: ClassVar[timedelta]

    since: datetime
    failed_at: datetime
    retry_at: datetime
    failures: int = 0
    cause: str = ""

    @classmethod
    def after_failure(cls, before: Self | None, cause: str, now: datetime, at_least: timedelta = timedelta()) -> Self:
        """The record with one more failure. `at_least` is a wait that the other side asked for."""
        before = before or cls(since=now, failed_at=now, retry_at=now)
        wait = max(at_least, back_off(cls.first_wait, before.failures, cls.longest_wait))
        changes = {"failed_at": now, "retry_at": now + wait, "failures": before.failures + 1, "cause": cause}
        return before.model_copy(update=changes)

    def waiting(self, now: datetime) -> bool:
        """Whether it is too early to try again. Setting the clock back ends the wait, rather than stretching it."""
        return self.failed_at - SKEW <= now < self.retry_at

    @model_validator(mode="before")
    @classmethod
    def _read_older_format(cls, stored: Any) -> Any:
        if not isinstance(stored, dict):
            return stored
        fields = {_OLDER_NAMES.get(name, name): value for name, value in stored.items()}
        fields.setdefault("since", fields.get("failed_at"))
        failed_at = fields.setdefault("failed_at", fields["since"])
        if "retry_at" not in fields and failed_at:
            wait = back_off(cls.first_wait, max(fields.get("failures", 0) - 1, 0), cls.longest_wait)
            fields["retry_at"] = datetime.fromisoformat(str(failed_at)) + wait
        return fields
