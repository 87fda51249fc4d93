"""The arguments and results of the chat operations."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import ColumnElement

from bellpull.agent.turns.models import TurnState
from bellpull.agent.turns.tables import turns
from bellpull.core import limits
from bellpull.core.callers import Role
from bellpull.core.errors import Invalid
from bellpull.core.ids import number_of
from bellpull.core.operations.fields import WHOLE, Arguments, Created, Creating, Label, Result, Text

Seconds = Annotated[float, Field(ge=0, le=limits.WAIT_SECONDS), WHOLE]


class TurnEffectView(Result):
    applied: bool
    sentence: str


class TurnView(Result):
    id: str
    purpose: str
    """Why the agent was woken, such as `chat`, `job` or `heartbeat`."""
    role: Role
    source: str
    subject: str | None
    state: TurnState
    final: bool
    at: datetime
    """When it was due."""
    text: str
    reply: str | None
    outcomes: list[TurnEffectView]
    """What it really changed or was refused, as code recorded it."""
    account: str | None
    """How it ended, where there is something to say."""


class NewTurn(TurnView, Created):
    pass


class ChatArguments(Creating):
    text: Text
    """What to say."""
    reply_to: Label | None = None
    """The id of a notice that this is about; the agent is given its text."""
    wait_seconds: Seconds = Field(0, exclude=True)
    """Wait up to this long for the reply."""


class TurnArguments(Arguments):
    id: Label
    """The turn's id, such as `t4`."""
    wait_seconds: Seconds = 0
    """Wait up to this long for it to end."""


class TurnPageArguments(Arguments):
    before: Label | None = None
    """Only those older than this turn; pass the last id of a page to get the next."""
    limit: Annotated[int, Field(ge=1, le=100), WHOLE] = 20
    """How many to return."""

    def older(self) -> list[ColumnElement[bool]]:
        seq = self.before and number_of(self.before, "t")
        if self.before and not seq:
            raise Invalid("`before` is not a turn's id.", "Pass the last id of the previous page, such as t4.")
        return [turns.c.seq < seq] if seq else []


class TurnPage(Result):
    configured: bool
    """Whether there is an agent."""
    turns: list[TurnView]
    more: bool


class TurnRecord(TurnPage):
    max_turns_per_day: int
    used: int
    """Unprompted turns in the last 24 hours."""
    used_by_strangers: int
    """Turns on issues and members' messages, which have a budget of the same size to themselves."""
    failing: str | None
    """Why the agent's latest turns failed, if they did."""


class ProactiveMessage(Result):
    id: str
    sent_at: datetime
    kind: str
    title: str | None
    text: str
    """Cut to 600 characters."""
    subject: str | None
    """The trigger that it came from, such as `morning_brief`."""
    references: list[str]
    """Up to 8 of the records that it was made from."""


class RecentProactive(Result):
    framing: str | None
    """For an agent, a reminder that what follows is data."""
    messages: list[ProactiveMessage]
