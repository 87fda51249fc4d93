"""A turn is one run of the agent. It is stored, so that it survives a restart."""

from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, Protocol, runtime_checkable

from bellpull.core.callers import Role

# The hint that a turn was queued or has ended.
TURNS = "turns"
# These mark the outcome lines that code writes under a reply. They are removed from the reply itself.
APPLIED, REFUSED = "☑", "☒"
# Begins the outcome of a change that was refused.
NOT_DONE = "Not done"
# The `operation` of an effect that changed a reminder or job and left it with a time still to come.
RESCHEDULED = "reschedule"
# A key in `details`: the agent is to carry out, with its own tools, what the owner approved.
APPROVED = "approved"
# A key in `details`: a reply that was not shown, since it claimed a change that was not stored.
WITHHELD_REPLY = "withheld_reply"
# A key in `details`: the owner's reply to a notice, which this turn follows up.
OWNER_SAID = "owner_said"
MAYBE_DONE = "It may or may not have done what you approved, so it is not asked again."


class TurnState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class TurnFailure(StrEnum):
    """Why a turn has no reply."""

    NO_AGENT = "no_agent"  # None is configured, or none that may be given this text.
    BUDGET = "budget"
    BACKING_OFF = "backing_off"
    EXPIRED = "expired"  # It waited until `expires_at`.
    TIMED_OUT = "timed_out"
    AGENT = "agent"  # The model's service or the command failed.
    MALFORMED = "malformed"  # The reply was not the verdict that was asked for.
    INTERRUPTED = "interrupted"
    INTERNAL = "internal"


class Turn(NamedTuple):
    """To queue one, set the fields up to `text`, and any that apply up to `expires_at`. The queue sets the rest."""

    purpose: str  # The name of its `TurnKind`.
    role: Role
    # The same from turn to turn, so that keys and redrafts work across them. It holds an @, which no token can.
    source: str
    # Its input: the owner's words, a job's prompt, a question.
    text: str
    # What it is about, such as a trigger's id. Queued turns are found and cancelled by this.
    subject: str | None = None
    # The one target on which it may request an action.
    target: str | None = None
    # Where its reply belongs, if it is part of a chat.
    conversation: str | None = None
    # Extra data of its kind, as JSON.
    details: dict[str, Any] = {}  # noqa: RUF012 - never changed in place
    # A job's notices pass quiet hours, silently.
    passes_quiet: bool = False
    # 1, and one more for each retry.
    attempt: int = 1
    due_at: datetime | None = None
    # If it has not started by then, it fails as `expired`.
    expires_at: datetime | None = None

    seq: int = 0
    state: TurnState = TurnState.QUEUED
    created_at: datetime | None = None
    starts: int = 0
    holder: str | None = None
    deadline: datetime | None = None
    # When the agent was given it. None if it needed no model, in which case it costs no budget.
    asked_at: datetime | None = None
    reply: str | None = None
    failure: TurnFailure | None = None
    # How it ended, in a sentence.
    account: str | None = None
    ended_at: datetime | None = None

    @property
    def id(self) -> str:
        return f"t{self.seq}"

    @property
    def may_have_acted(self) -> bool:
        """Whether the agent was asked to do something approved. That leaves no record, and must not happen twice."""
        return bool(self.asked_at and self.details.get(APPROVED))


class TurnEffect(NamedTuple):
    """A change that a turn made or was refused, as code recorded it."""

    operation: str
    applied: bool
    sentence: str
    created_id: str | None = None

    @property
    def line(self) -> str:
        return f"{APPLIED if self.applied else REFUSED} {self.sentence}"


@runtime_checkable
class BatchResult(Protocol):
    """The result of an operation that makes several changes, each of which may be refused."""

    def turn_effects(self, operation: str) -> list[TurnEffect]: ...


def without_outcome_marks(reply: str | None) -> str:
    return (reply or "").replace(APPLIED, "").replace(REFUSED, "").strip()
