"""A decision and its states."""

from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from bellpull.core.callers import Role
from bellpull.core.text.display import readable_json

# The hint that a decision changed.
DECISIONS = "decisions"
QUESTION = "question"

Json = dict[str, Any]


def as_text(value: Any) -> str:
    """A payload's field for the owner to read or edit: a text as it is, and anything else as indented JSON."""
    return value if isinstance(value, str) else readable_json(value)


class DecisionState(StrEnum):
    OPEN = "open"
    APPROVED = "approved"
    # The owner approved a changed version of something that the agent does itself. It is no yes to the original.
    EDITED = "edited"
    EXECUTING = "executing"
    EXECUTED = "executed"
    FAILED = "failed"
    UNKNOWN = "unknown"
    ANSWERED = "answered"
    REJECTED = "rejected"
    LAPSED = "lapsed"
    EXPIRED = "expired"


# The allowed changes of state. Any other is a bug.
TRANSITIONS = {
    DecisionState.OPEN: {
        DecisionState.APPROVED,
        DecisionState.EDITED,
        DecisionState.ANSWERED,
        DecisionState.REJECTED,
        DecisionState.LAPSED,
        DecisionState.EXPIRED,
    },
    # Back to open when it may no longer be automatic; straight to executed when it is found to be done already.
    # Back to unknown when another try cannot settle the doubt.
    DecisionState.APPROVED: {
        DecisionState.EXECUTING,
        DecisionState.EXECUTED,
        DecisionState.FAILED,
        DecisionState.OPEN,
        DecisionState.UNKNOWN,
        DecisionState.LAPSED,
    },
    # Back to approved when the attempt certainly had no effect, or there is a further step.
    DecisionState.EXECUTING: {
        DecisionState.EXECUTED,
        DecisionState.FAILED,
        DecisionState.UNKNOWN,
        DecisionState.APPROVED,
        DecisionState.LAPSED,
    },
    DecisionState.UNKNOWN: {DecisionState.EXECUTED, DecisionState.APPROVED, DecisionState.FAILED},
    DecisionState.FAILED: {DecisionState.APPROVED},
}
# In these states an action has happened, or may have, or is about to.
RESERVING = (DecisionState.APPROVED, DecisionState.EXECUTING, DecisionState.EXECUTED, DecisionState.UNKNOWN)


class Risk(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    def at_least(self, floor: "Risk") -> "Risk":
        return max(self, floor, key=list(Risk).index)


class Decision(NamedTuple):
    seq: int
    kind: str
    state: DecisionState
    source: str
    role: Role
    created_at: datetime
    expires_at: datetime
    # It has the default expiry, which is paused during a season. A deadline that the caller set is never paused.
    ages: bool
    # The question, or what the agent says that the action is for.
    summary: str
    # Random, and hidden in what is posted, so that the post can be recognised.
    marker: str
    options: list[str]
    payload: Json
    # What its kind read about the target when it was proposed.
    context: Json
    # What bellpull itself says on the card, such as why it is not automatic.
    remarks: list[str]
    target: str | None = None
    session: str | None = None
    rationale: str | None = None
    risk: Risk = Risk.LOW
    automatic: bool = False
    # Whether a card was made for it.
    carded: bool = False
    # Whether the automatic checks would have let it through, where that could be judged.
    would_pass: bool | None = None
    choice: str | None = None
    note: str | None = None
    # The agent's own payload, once the owner has replaced it.
    drafted: Json | None = None
    result: Json | None = None
    replaced_by: str | None = None
    # When the executor should next look at it.
    due_at: datetime | None = None
    failures: int = 0
    decided_at: datetime | None = None
    attempted_at: datetime | None = None
    # Set while an attempt is in doubt, and kept during a retry.
    verify_until: datetime | None = None
    ended_at: datetime | None = None
    # The owner was told that it failed, and has not given it up.
    failure_waits: bool = False

    @property
    def id(self) -> str:
        return f"d{self.seq}"

    @property
    def may_be_retried(self) -> bool:
        return self.state in (DecisionState.UNKNOWN, DecisionState.FAILED) and not self.replaced_by

    @property
    def may_be_given_up(self) -> bool:
        """Its outcome is unknown, its failure waits for the owner, or it is stuck in retries with none in doubt."""
        stuck = self.state is DecisionState.APPROVED and self.failures > 0 and self.verify_until is None
        return stuck or self.state is DecisionState.UNKNOWN or (self.failure_waits and self.may_be_retried)

    @property
    def progress(self) -> Json:
        """The results of the steps that are already done."""
        return {name: value for name, value in (self.result or {}).items() if name != "reason"}
