"""The arguments and results of the operations on sessions."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from bellpull.core import limits
from bellpull.core.operations.fields import WHOLE, Arguments, Label, Result, Text
from bellpull.decisions.schemas import DecisionId
from bellpull.integrations.sessions.models import SessionState


class PresenceReport(Arguments):
    session: Label
    """The label that the session's cards and notices carry."""
    idle_seconds: Annotated[float, Field(ge=0), WHOLE] | None = None
    """Since the owner's last input where the session runs. `null` if that is unknown or the screen is locked."""


class SessionReport(PresenceReport):
    runtime: Label
    """The runtime's name, as the owner knows it."""
    project: Label
    """The project's name."""
    process: Label | None = None
    """Identifies the runtime's process. When it changes, the session's allowances end."""
    state: Literal["working", "blocked", "finished", "failed", "ended"] | None = None
    """Without it, the state stays as it is."""
    detail: Label | None = None
    """What it waits for, or why it failed or ended."""
    needs_you: Text | None = None
    """With `blocked`: what to tell the owner, once. It is paced as a card, and cleared by any other state."""
    by_owner: bool = False
    """With `ended`: the owner closed it, so they need no notice that it had finished."""


class ReportedSession(Result):
    id: str
    state: SessionState


class PresenceArguments(Arguments):
    sessions: Annotated[list[PresenceReport], Field(max_length=limits.LIVE_SESSIONS)]
    """The sessions that are still running, or whose notices are still held."""
    after: Label | None = None
    """The newest held notice that you know of."""
    wait_seconds: Annotated[float, Field(ge=0, le=limits.WAIT_SECONDS), WHOLE] = 0
    """Wait up to this long for a newer one."""


class HeldNotice(Result):
    id: str
    session: str | None


class NoticePreview(Result):
    title: str
    text: str


class HeldAtDesk(Result):
    held: list[HeldNotice]
    """Your latest 100 cards and notices that wait because the owner is at the desk, oldest first."""
    newest: NoticePreview | None
    """The start of the last of them, as plain text with secrets masked."""


class SettleArguments(DecisionId):
    outcome: Literal["allowed", "denied", "answered", "unknown", "abandoned"]
    """What the owner did at the terminal; or `abandoned` if the hook stopped waiting and the prompt still stands."""


class ListSessionsArguments(Arguments):
    ended: bool = False
    """Also the 100 that ended last."""


class AllowanceView(Result):
    id: str
    """The card on which it was granted."""
    description: str
    at: datetime


class SessionView(Result):
    id: str
    source: str
    session: str
    runtime: str
    project: str
    state: SessionState
    """One with an open card is `blocked`. It is `lost` once its machine has been silent for five minutes."""
    since: datetime
    detail: str | None
    cards: list[str]
    """Its open decisions."""
    at_desk: bool
    """Whether the owner counts as present at it."""
    allowances: list[AllowanceView]


class SessionList(Result):
    sessions: list[SessionView]
    """Blocked ones first, and within a state those that have been in it longest."""


class RevokedAllowance(Result):
    sentence: str
