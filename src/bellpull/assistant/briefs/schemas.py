"""The arguments and results of the briefs operations."""

from datetime import datetime
from typing import Literal

from bellpull.core.operations.fields import Arguments, Created, Creating, Label, Result, Text


class BriefArguments(Arguments):
    which: Literal["morning", "evening"] = "morning"
    """The morning's looks at today, and the evening's at tomorrow."""


class BriefView(Result):
    framing: str | None
    """For an agent, a reminder that what follows is data."""
    title: str
    text: str
    """Markdown."""
    would_send: bool
    """False when it holds nothing that is cause for a message."""


class AddArguments(Creating):
    text: Text
    """What the agent should look into, such as `Tell me if tomorrow starts before 9`. Up to 500 characters."""
    when: Label | None = None
    """How often, in the owner's words, such as `every weekday at 17:00`. Left out: daily, as active hours begin."""


class ItemId(Arguments):
    id: Label
    """The item's id, such as `check2`."""


class ItemView(Result):
    id: str
    text: str
    description: str
    """Its schedule."""
    due: datetime | None
    """It is judged at the first beat from then on. A time at which the heartbeat rests is moved to its next beat."""


class NewItem(ItemView, Created):
    assumed: list[str]
    """Each choice that was made in reading `when`. Tell the owner."""
    sentence: str


class RemovedItem(Result):
    id: str
    sentence: str


class BeatRun(Result):
    first: datetime
    last: datetime
    beats: int
    sentence: str
    """What came of each, or why it was silent."""


class HeartbeatStatus(Result):
    enabled: bool
    description: str
    """When it beats."""
    next: datetime | None
    agent_configured: bool
    judgements_today: int
    max_judgements: int
    messages_today: int
    max_messages: int
    checklist: list[ItemView]
    recent: list[BeatRun]
    """The latest beats, newest first."""
    sentence: str
