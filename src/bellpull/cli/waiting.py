"""Long polls for the commands that wait for the owner."""

import time
from typing import Any

from bellpull.cli.access import invoke
from bellpull.cli.output import remark
from bellpull.core.clock import monotonic
from bellpull.core.errors import Invalid, RateLimited, Unauthorized, Unavailable
from bellpull.core.text.times import read_duration

# The exit code when the owner has not answered in time.
UNANSWERED = 4
POLL_SECONDS = 60
# How long a wait goes on while the server is down, so that it survives a restart.
OUTAGE_SECONDS = 120


def poll(operation: str, arguments: dict[str, Any]) -> Any:
    """Call an operation that only reads, trying again while the server is busy or restarting."""
    failures = 0
    while True:
        try:
            return invoke(operation, arguments)
        except RateLimited:  # Other commands hold all the long polls that this token may have.
            pass
        except (Unavailable, Unauthorized):  # The local credential changes with each start.
            failures += 1
            if failures > OUTAGE_SECONDS:
                raise
        time.sleep(1)


def read_wait(length: str) -> float:
    """In seconds."""
    try:
        return read_duration(length).total_seconds()
    except ValueError as error:
        raise Invalid(f"The wait cannot be read: {error}.", "Nothing was done.") from None


def wait_for_reply(filters: dict[str, Any], seconds: float) -> Any:
    """The result of `get_replies` once it has any. Ends the command if none comes in time."""
    deadline = monotonic() + seconds
    while True:
        left = max(deadline - monotonic(), 0)
        if (result := poll("get_replies", filters | {"wait_seconds": min(left, POLL_SECONDS)}))["replies"]:
            return result
        if not left:
            remark("No reply came in time.")
            raise SystemExit(UNANSWERED)
