"""The types that describe a notice."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum, StrEnum
from typing import NamedTuple

# Hints: a notice may be ready to send; a hold or expiry was set; a channel may have been switched on.
OUTBOX, HOLDS, CHANNEL_SWITCHES = "outbox", "holds", "channel switches"
# The hint that a voice note may be ready to speak, or done with.
SPEECH = "speech"
# The hint that a sent message may have to go through another channel too.
ESCALATIONS = "escalations"
# A notice that is later than this, as after downtime, is sent together with others, as if it had been held.
OVERDUE = timedelta(minutes=5)
# The kind of a card, and of the digest line that stands in for one that expired unsent.
CARD = "decision"


class NoticeClass(IntEnum):
    """Decides which holds apply to a notice. Classes are sent in this order, except that reminders go before cards."""

    ALARM = 10
    ANSWER = 20
    DECISION = 30
    REMINDER = 40
    URGENT = 50
    NORMAL = 60
    LOW = 70

    @property
    def word(self) -> str:
        return self.name.lower()


class NoticeStatus(StrEnum):
    QUEUED = "queued"
    HELD = "held"
    SENT = "sent"
    SUPPRESSED = "suppressed"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"
    FAILED = "failed"


UNSENT = (NoticeStatus.QUEUED, NoticeStatus.HELD)


class Reason(StrEnum):
    EXPIRED = "expired"
    MUTED = "muted"
    SEASON = "season"
    SNOOZED = "snoozed"
    AT_DESK = "at_desk"
    QUIET_HOURS = "quiet_hours"
    DIGEST_SLOT = "digest_slot"
    MERGE_WINDOW = "merge_window"
    HOURLY_CAP = "hourly_cap"
    REMINDER_FLOOD = "reminder_flood"
    EDIT_LIMIT = "edit_limit"
    DAILY_QUOTA = "daily_quota"
    ONLY_COUNTED = "only_counted"
    SUPERSEDED = "superseded"
    RESOLVED = "resolved"
    ACKNOWLEDGED = "acknowledged"
    CHANNEL_FAILING = "channel_failing"
    UNCONFIRMED = "unconfirmed"
    REJECTED = "rejected"
    SET_ASIDE = "set_aside"


class Attention(StrEnum):
    """What one of the owner's rules does with the notices that it matches."""

    ALWAYS = "always"
    DIGEST = "digest"
    MUTED = "muted"


class NoticeShape(StrEnum):
    """Whether a notice may share a message with others, and whether the owner's rules apply to it."""

    LINE = "line"  # From `notify_user`: obeys the owner's rules, and may become a line of a digest.
    RING = "ring"  # A reminder: always in full, but together with other reminders if they are held or late.
    WHOLE = "whole"  # Always sent alone and in full, as are the shapes below.
    REPORT = "report"  # A brief or a heartbeat message, which the agent is reminded of in the owner's next turns.
    OUTPUT = "output"  # A report that a job sent by `notify_user`, so that it obeys the owner's rules too.
    VOICE = "voice"  # From `voice_note`. It obeys them too, or a muted agent could use voice instead.
    UPDATE = "update"  # Replaces the text of its topic's sent message, and is no message of its own.

    @property
    def ruled(self) -> bool:
        return self in (NoticeShape.LINE, NoticeShape.OUTPUT, NoticeShape.VOICE, NoticeShape.UPDATE)

    @property
    def alone(self) -> bool:
        return self not in (NoticeShape.LINE, NoticeShape.RING)

    @property
    def capped_when_low(self) -> bool:
        return self.ruled and self.alone


@dataclass(frozen=True, kw_only=True)
class NoticeDraft:
    """What a feature hands to the ledger."""

    source: str
    notice_class: NoticeClass
    text: str
    title: str | None = None
    kind: str = "info"
    session: str | None = None
    task: str | None = None
    topic: str | None = None
    expires_at: datetime | None = None
    shape: NoticeShape = NoticeShape.WHOLE
    passes_season: bool = False
    # In quiet hours it leaves silently, as when the owner asked for it at a time inside them.
    passes_quiet: bool = False
    # The records that a report was made from, each as an id and a few words.
    refs: Sequence[Sequence[str]] | None = None
    # What it is about, such as a trigger's id, by which it can be withdrawn.
    subject: str | None = None
    meant_for: datetime | None = None
    # Set if the owner asked for it during a snooze: when that snooze began. That snooze does not hold it.
    passes_snooze: datetime | None = None
    # Each a label and an action on the subject.
    buttons: Sequence[Sequence[str]] | None = None
    # The caller's key. The same words under another key are another notice.
    key: str | None = None
    # A reminder that an agent set.
    by_agent: bool = False


class Notice(NamedTuple):
    """A stored notice, as routing and the outbox see it."""

    # 0 until it is stored.
    seq: int
    created_at: datetime
    source: str
    notice_class: NoticeClass
    kind: str
    title: str | None
    text: str
    session: str | None
    expires_at: datetime | None
    shape: NoticeShape
    passes_season: bool
    passes_quiet: bool
    subject: str | None
    meant_for: datetime | None
    passes_snooze: datetime | None
    buttons: Sequence[Sequence[str]] | None
    # It had to wait, so it is sent together with whatever else is ready by then.
    gathered: bool = False
    status: NoticeStatus = NoticeStatus.QUEUED
    reason: Reason | None = None
    until: datetime | None = None
    # Set while it is part of a message that is in flight or may have left, and once it is sent.
    message_id: str | None = None
    by_agent: bool = False
    # The cap was full, and it is sent anyway because its source has not had its share.
    passed_cap: bool = False
    # When a mute or the revoking of its token left it for the next digest.
    deferred_at: datetime | None = None
    only_counted: bool = False
    # The channel to which routing sends it, in place of the usual one. Others take it only if that one cannot.
    wanted_channel: str | None = None

    @property
    def id(self) -> str:
        return notice_id(self.seq)

    @property
    def is_card(self) -> bool:
        return self.kind == CARD and self.notice_class is NoticeClass.DECISION

    @property
    def is_missed_card(self) -> bool:
        """Whether it is the line about a card that expired unsent. No caller can give a notice a subject."""
        return self.kind == CARD and self.shape is NoticeShape.LINE and self.subject is not None

    @property
    def ruled(self) -> bool:
        """Whether the owner's rules apply to it."""
        return self.shape.ruled and not self.is_missed_card

    def deferred(self, now: datetime) -> "Notice":
        """The same notice as a line of the next digest."""
        return self._replace(notice_class=NoticeClass.LOW, shape=NoticeShape.LINE, deferred_at=self.deferred_at or now)

    def overdue(self, now: datetime) -> bool:
        return (self.meant_for or self.created_at) < now - OVERDUE


def notice_id(seq: int) -> str:
    return f"n{seq}"
