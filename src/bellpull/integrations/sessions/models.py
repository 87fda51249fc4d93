"""A coding agent's session and its states."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class SessionState(StrEnum):
    """In the order in which they are listed."""

    BLOCKED = "blocked"
    FAILED = "failed"
    FINISHED = "finished"
    WORKING = "working"
    # Its machine has stopped reporting. It returns to its earlier state if reports resume.
    LOST = "lost"
    ENDED = "ended"


class RuntimeSession(NamedTuple):
    seq: int
    source: str
    # The label that its cards and notices carry.
    session: str
    runtime: str
    project: str
    # Tells the runtime's process from a later one that resumes the session.
    process: str | None
    # As last reported, so never `LOST`.
    state: SessionState
    since: datetime
    detail: str | None
    seen_at: datetime
    lost: bool
    # The subject of its "needs you" notice, while that is true.
    needs_you: str | None

    @property
    def id(self) -> str:
        return f"s{self.seq}"
