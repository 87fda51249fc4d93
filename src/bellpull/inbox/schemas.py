"""The arguments and results of replying and acknowledging."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from bellpull.core import limits
from bellpull.core.callers import Role
from bellpull.core.operations.fields import WHOLE, Arguments, Created, Creating, Label, Result, Text
from bellpull.notices.schemas import ReplyView
from bellpull.scheduling.triggers.schemas import TriggerView

MOST_IDS = 10_000


class ReplyArguments(Creating):
    id: Label
    """The notice's id, such as `n42`."""
    text: Text
    """What its sender is told, word for word."""


class ReplyReceipt(Created):
    sentence: str


class GetRepliesArguments(Arguments):
    session: Label | None = None
    """Details: only this session's."""
    notice: Label | None = None
    """A notice's id. Details: only the replies to it."""
    after: Label | None = None
    """The id of the last reply that you used."""
    wait_seconds: Annotated[float, Field(ge=0, le=limits.WAIT_SECONDS), WHOLE] = 0
    """Wait this long for one."""
    peek: bool = False
    """Do not count them as picked up."""


class ReplyList(Result):
    replies: list[ReplyView]
    """Oldest first, and at most 100. Without `after` or `notice`, those picked up over a day ago are left out."""


class AcknowledgeArguments(Arguments):
    id: Label | None = None
    """A notice's id such as `n42`, or a reminder's such as `r7`."""
    ids: Annotated[list[Label], Field(min_length=1, max_length=MOST_IDS)] | None = None
    """Several such ids."""
    source: Label | None = None
    """Every unread notice of this source."""
    all: bool = False
    """Every unread notice."""
    up_to: Label | None = None
    """With `source` or `all`: the newest notice that was seen. Later ones stay unread."""
    undo: Label | None = None
    """Take back the call whose result had this `undo`."""

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if sum(map(bool, (self.id, self.ids, self.source, self.all, self.undo))) != 1:
            raise ValueError("give one of `id`, `ids`, `source`, `all` and `undo`")
        if self.up_to and not (self.source or self.all):
            raise ValueError("`up_to` goes only with `source` or `all`")
        return self


class Acknowledged(Result):
    count: int
    """How many notices and reminders were marked."""
    undo: str | None
    """Pass it as `undo` to take this back. `null` if there is nothing that can be."""
    sentence: str


class UndoneReminder(Result):
    id: str
    text: str
    source: str
    rang_at: datetime
    """When this occurrence first rang."""
    again_at: datetime | None
    """When it rings again, if it repeats until it is done."""


class UndoneReminders(Result):
    reminders: list[UndoneReminder]
    more: bool
    """True if only the latest 100 are given."""


class SourceView(Result):
    name: str
    role: Role | None
    """Its token's, if it has one."""
    last_at: datetime | None
    """When its latest notice or card came."""
    rules: list[TriggerView]
    """The rules that name it."""


class SourceList(Result):
    sources: list[SourceView]
