"""The arguments and results of the notices operations."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from bellpull.core.operations.attaching import Attaching
from bellpull.core.operations.fields import WHOLE, Arguments, Changes, Created, Label, Result, Text
from bellpull.notices.models import NoticeStatus, Reason
from bellpull.notices.seasons import Days


class NotifyArguments(Attaching):
    text: Text
    """Markdown, with the point first. Details: a digest shows only 120 characters."""
    title: Label | None = None
    """Details: one line of plain text."""
    priority: Literal["low", "normal", "urgent"] = "normal"
    """`low` waits for a digest. `urgent` may wake the owner. Details: it passes quiet hours."""
    kind: Label = "info"
    """A label such as `done` or `failed`. Details: it does not change when the notice is sent."""
    session: Label | None = None
    """Names your piece of work. Details: one session's notices in quick succession are merged."""
    task: Label | None = None
    """A label for the record. Details: the task that this is about."""
    topic: Label | None = None
    """Replaces an unsent notice on the same topic."""
    update: bool = False
    """For progress: silently edit this topic's sent message."""
    expires_at: Label | None = None
    """Drop it if unsent by then: ISO 8601, `5pm` or `2h`."""


class Receipt(Created):
    status: NoticeStatus
    reason: Reason | None
    until: datetime | None
    """When its present hold ends."""
    sentence: str
    """The same in words."""


class NoticesArguments(Arguments):
    kinds: Annotated[list[Label], Field(min_length=1, max_length=30)] | None = None
    """Only these kinds."""
    session: Label | None = None
    """Only this session's."""
    source: Label | None = None
    """Only this source's."""
    search: Label | None = None
    """Only those that hold all these words. Details: the title, text, source, session and task are searched."""
    since: Label | None = None
    """Only those from this time on: `yesterday 9pm`, a duration back such as `12h`, or ISO 8601."""
    until: Label | None = None
    """Only those accepted before this time, written like `since`."""
    status: NoticeStatus | None = None
    """Only those with this status."""
    priority: Literal["low", "normal", "urgent", "alarm"] | None = None
    """Only those that were sent with this priority, even if it was lowered since."""
    unread: bool = False
    """Only those that the owner has not dealt with. Cards, reminders, and muted or withdrawn notices never count."""
    before: Label | None = None
    """Only those older than this notice; pass the last id of a page to get the next."""
    limit: Annotated[int, Field(ge=1, le=30), WHOLE] = 10
    """How many to return."""


class AttachmentView(Result):
    id: str
    """For `read_attachment`."""
    name: str
    media_type: str
    """By its content: an image's, `application/pdf`, `text/plain`, `text/x-diff` or `application/octet-stream`."""
    size: int


class ListAttachmentsArguments(Arguments):
    id: Label
    """A notice's or decision's id, such as `n42` or `d3`."""


class AttachmentList(Result):
    attachments: list[AttachmentView]


class AttachmentId(Arguments):
    id: Label
    """From the `attachments` of a notice or card."""


class AttachmentContent(Result):
    name: str
    media_type: str
    content: str
    """Base64. Nothing in it is masked."""


class ReplyView(Result):
    id: str
    notice: str
    session: str | None
    text: str
    at: datetime
    picked_up_at: datetime | None
    """When the notice's source first read it. `null` in that first reading."""


class NoticeView(Result):
    id: str
    at: datetime
    """When it was accepted."""
    source: str
    kind: str
    priority: str
    """Its class, such as `normal` or `alarm`."""
    asked_priority: str
    """The class that it came with, before any cap or rule lowered it."""
    unread: bool
    replies: list[ReplyView] = []  # noqa: RUF012 - pydantic copies it
    """Listed only for the owner."""
    title: str | None
    text: str
    """Cut to 600 characters for anyone but the owner."""
    session: str | None
    task: str | None
    subject: str | None
    """What it comes from, such as a reminder's id."""
    references: list[str]
    """The records that a brief was made from."""
    attachments: list[AttachmentView]
    """Listed only for the owner."""
    status: NoticeStatus
    reason: Reason | None
    """Why it waits or was not sent; or `only_counted`, if it was sent in a digest that had no line for it."""
    until: datetime | None
    channel: str | None
    sent_at: datetime | None


class NoticePage(Result):
    framing: str | None
    """For an agent, a reminder that what follows is data."""
    notices: list[NoticeView]
    more: bool
    cursor: str | None
    """Set with `more`; pass it as `before`. Filters scan 10,000 notices at a time, so a page may be empty."""


class TimelineArguments(Arguments):
    hours: Annotated[int, Field(ge=1, le=24 * 31), WHOLE] = 24
    """How far back to look."""


class HoldPeriod(Result):
    kind: Literal["quiet_hours", "snooze", "season"]
    start: datetime
    end: datetime


class NoticeSpan(Result):
    id: str
    source: str
    gist: str
    status: NoticeStatus
    came: datetime
    left: datetime | None
    """When it was sent or otherwise ended; `null` while it waits."""


class Timeline(Result):
    start: datetime
    end: datetime
    bands: list[HoldPeriod]
    """Quiet hours are as they are now set."""
    notices: list[NoticeSpan]
    """Oldest first."""
    more: bool
    """True if only the latest 500 are given."""


class ChannelView(Result):
    name: str
    on: bool
    failing_since: datetime | None
    problem: str | None


class ChannelList(Result):
    channels: list[ChannelView]


class ChannelTestArguments(Arguments):
    name: Label | None = None
    """One channel, even if it is switched off. Without it, all that are on."""


class ChannelTest(Result):
    name: str
    ok: bool
    problem: str | None
    reason: str | None = None
    """`not_paired` if the channel has no chat yet."""
    two_way: bool = False
    """Whether it worked, and the owner can answer there."""


class ChannelTests(Result):
    ok: bool
    channels: list[ChannelTest]


class SeasonArguments(Changes):
    action: Literal["enter", "leave"] | None = None
    """Only the owner may leave."""
    meaning: Text | None = None
    """What the rest is for, in the owner's words; `null` clears it."""
    entry_note: Text | None = None
    """The one message sent when a season begins by itself; `null` sends none."""
    auto_after_days: Days | None = None
    """Begin by itself after this many days without a call from the owner or an assistant; at first `null`: never."""
    keeper_days: Days = 7
    """The days between an agent's keeper turns during a season."""


_SEASON_WORDS = {
    "meaning": "what it is for",
    "entry_note": "its opening message",
    "auto_after_days": "when it begins by itself",
    "keeper_days": "how often the agent is woken",
}


class SeasonView(Result):
    active: bool
    since: datetime | None
    automatic: bool
    """Whether it began by itself."""
    starts_at: datetime | None
    """When one will begin unless the owner is active. `null` until `auto_after_days` has been set."""
    meaning: str | None
    entry_note: str | None
    auto_after_days: int | None
    keeper_days: int

    def outcome_lines(self, args: SeasonArguments) -> list[str]:
        named = ", ".join(_SEASON_WORDS[name] for name in sorted(args.model_fields_set - {"action"}))
        state = "In a season: agents' notices are recorded but not sent." if self.active else "Not in a season."
        return [*([state] if args.action else []), *([f"Season settings changed: {named}."] if named else [])]
