"""The ledger's and the outbox's tables."""

from enum import StrEnum

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    exists,
    false,
    func,
    literal_column,
    select,
    text,
)

from bellpull.core.db.tables import Instant, Serial, StoredEnum, metadata, sparse_index
from bellpull.notices.models import CARD, Attention, Notice, NoticeClass, NoticeShape, NoticeStatus, Reason


class Numbered(StoredEnum):
    impl = Integer
    cache_ok = True


def _notice_key() -> Column[int]:
    return Column("notice_seq", Serial, ForeignKey("notices.seq", ondelete="CASCADE"), primary_key=True)


class Skip(StrEnum):
    """Why a channel skips a notice."""

    REJECTED = "rejected"
    SHOWN = "shown"
    ASIDE = "aside"  # Only until its next try.
    BROKEN = "broken"  # The notice is the alarm about this very channel.


class Stage(StrEnum):
    """Where a message of a lineup stands, unless it is the one in flight."""

    WAITING = "waiting"
    ARRIVED = "arrived"


class UploadState(StrEnum):
    SENT = "sent"
    FAILED_ONCE = "failed_once"
    GIVEN_UP = "given_up"
    REJECTED = "rejected"


_CARD = f"notice_class = {NoticeClass.DECISION:d} AND kind = '{CARD}'"
_OPEN_CARD = f"{_CARD} AND settled_at IS NULL"
_STARTS_TOPIC = "topic IS NOT NULL AND shape != 'update'"
_ASKED_URGENT = f"asked_class = {NoticeClass.URGENT:d}"
# Cards and reminders have states of their own. Progress, and what was withdrawn or muted, needs no reading.
_UNMARKED = (
    f"acknowledged_by IS NULL AND shape NOT IN ('ring', 'update') AND NOT ({_CARD}) "
    "AND status != 'withdrawn' AND coalesce(reason, '') != 'muted'"
)
_SENT_WITH_PASSES = f"sent_at IS NOT NULL AND notice_class IN ({NoticeClass.DECISION:d}, {NoticeClass.URGENT:d})"

notices = Table(
    "notices",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("created_at", Instant, nullable=False),
    Column("source", Text, nullable=False),
    Column("asked_class", Numbered(NoticeClass), nullable=False),
    Column("notice_class", Numbered(NoticeClass), nullable=False),
    Column("kind", Text, nullable=False),
    Column("title", Text),
    Column("text", Text, nullable=False),
    # A hash of source and text, by which repeats are found.
    Column("fingerprint", Text, nullable=False),
    Column("session", Text),
    Column("task", Text),
    Column("topic", Text),
    Column("expires_at", Instant),
    Column("shape", StoredEnum(NoticeShape), nullable=False),
    Column("passes_season", Boolean, nullable=False),
    Column("subject", Text),
    Column("meant_for", Instant),
    Column("passes_snooze", Instant),
    Column("buttons", JSON(none_as_null=True)),
    Column("gathered", Boolean, nullable=False),
    Column("status", StoredEnum(NoticeStatus), nullable=False),
    Column("reason", StoredEnum(Reason)),
    Column("until", Instant),
    # When it must be routed again: the end of its hold or its expiry, whichever is first.
    Column("due_at", Instant),
    Column("message_id", Text),
    Column("channel", Text),
    Column("sent_at", Instant),
    Column("passes_quiet", Boolean, nullable=False, server_default=false()),
    Column("refs", JSON(none_as_null=True)),
    Column("key", Text),
    Column("deferred_at", Instant),
    # When a card's decision stopped being open, and whether that was by the owner's answer.
    Column("settled_at", Instant),
    Column("answered", Boolean, nullable=False, server_default=false()),
    Column("by_agent", Boolean, nullable=False, server_default=false()),
    Column("passed_cap", Boolean, nullable=False, server_default=false()),
    # The digest that carried it had no line for it.
    Column("only_counted", Boolean, nullable=False, server_default=false()),
    # The acknowledgement that named it, or 0 if it was sent before there were any. See also `acknowledgements.up_to`.
    Column("acknowledged_by", BigInteger, server_default=text("0")),
    # The channel to which one of the owner's rules sends it.
    Column("wanted_channel", Text),
    sparse_index("notices_by_acknowledgement", "acknowledged_by", where="acknowledged_by > 0"),
    sparse_index("notices_by_queued_source", "status", "notice_class", "source", "seq", where="status = 'queued'"),
    sparse_index("notices_by_sending", "sent_at", "notice_class", where=_SENT_WITH_PASSES),
    sparse_index("notices_by_share", "source", "notice_class", "sent_at", where="sent_at IS NOT NULL"),
    sparse_index("notices_by_urgency", "source", "created_at", where=_ASKED_URGENT),
    sparse_index("notices_by_open_card", "sent_at", where=_OPEN_CARD),
    sparse_index("notices_by_report", "sent_at", where="shape IN ('report', 'output')"),
    sparse_index("notices_by_turn", "status", "notice_class", "seq", where="status = 'queued'"),
    sparse_index("notices_by_topic", "source", "topic", "seq", where=_STARTS_TOPIC),
    sparse_index("notices_by_due", "due_at"),
    sparse_index("notices_by_source", "source", "topic", where="status IN ('queued', 'held')"),
    Index("notices_by_fingerprint", "fingerprint", "created_at"),
    sparse_index("notices_by_merge", "session", "source", "sent_at"),
    sparse_index("notices_by_message", "message_id"),
    sparse_index("notices_by_subject", "subject"),
    # These serve the owner's lists, newest first.
    Index("notices_by_age", "created_at", "seq"),
    Index("notices_by_status", "status", "seq"),
    Index("notices_by_kind", "kind", "seq"),
    Index("notices_by_priority", "asked_class", "seq"),
    sparse_index("notices_unmarked", "seq", where=_UNMARKED),
    Index("notices_by_origin", "source", "seq"),
    sparse_index("notices_by_session", "session", "seq"),
    sqlite_autoincrement=True,
)

# A notice's history, except for its being sent, which its own row records.
events = Table(
    "events",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("notice_seq", Serial, ForeignKey("notices.seq", ondelete="CASCADE"), nullable=False),
    Column("at", Instant, nullable=False),
    Column("status", StoredEnum(NoticeStatus), nullable=False),
    Column("reason", StoredEnum(Reason)),
    Column("until", Instant),
    Column("detail", Text),
    Index("events_by_notice", "notice_seq"),
)

skips = Table(
    "skips",
    metadata,
    _notice_key(),
    Column("channel", Text, primary_key=True),
    Column("why", StoredEnum(Skip), nullable=False),
)

# The unsent notices on which a channel has failed.
setbacks = Table(
    "setbacks",
    metadata,
    _notice_key(),
    Column("channel", Text, primary_key=True),
    Column("failures", Integer, nullable=False),
    # How many notices were in the smallest message in which it failed.
    Column("batch", Integer, nullable=False),
    Column("first_at", Instant, nullable=False),
    # When it last failed in a message that small.
    Column("narrowed_at", Instant, nullable=False),
    # It may have arrived, so whichever message carries it next is marked as a possible repeat.
    Column("in_doubt", Boolean, nullable=False),
    # The channel has taken another message since it failed.
    Column("overtaken", Boolean, nullable=False),
    Column("aside", Boolean, nullable=False),
)

# One for each unsent voice note that is to leave as speech.
recordings = Table(
    "recordings",
    metadata,
    _notice_key(),
    # How often speaking has begun.
    Column("starts", Integer, nullable=False),
    # Set once it has been spoken. The audio is in `attachments`.
    Column("seconds", Integer),
)

# A file of a notice, of a decision or of a recording, which is deleted with it.
attachments = Table(
    "attachments",
    metadata,
    # Unguessable, since the page's address for the file holds it.
    Column("id", Text, primary_key=True),
    Column("notice_seq", Serial, ForeignKey("notices.seq", ondelete="CASCADE")),
    Column("decision_seq", Serial, ForeignKey("decisions.seq", ondelete="CASCADE")),
    *(Column(name, Integer, nullable=False) for name in ("position", "size")),
    *(Column(name, Text, nullable=False) for name in ("name", "media_type", "digest")),
    Column("recording_seq", Serial, ForeignKey("recordings.notice_seq", ondelete="CASCADE")),
    # It is last, so that SQLite reads the other columns without it.
    Column("content", LargeBinary, nullable=False),
    sparse_index("attachments_by_recording", "recording_seq"),
    sparse_index("attachments_by_notice", "notice_seq"),
    sparse_index("attachments_by_decision", "decision_seq"),
)

# How the sending of a file through a channel has gone.
uploads = Table(
    "uploads",
    metadata,
    Column("attachment_id", Text, ForeignKey("attachments.id", ondelete="CASCADE"), primary_key=True),
    Column("channel", Text, primary_key=True),
    Column("state", StoredEnum(UploadState), nullable=False),
)

# A message is open until `closed_at`: in flight while it has a holder, and otherwise frozen.
messages = Table(
    "messages",
    metadata,
    Column("id", Text, primary_key=True),
    Column("notice_class", Numbered(NoticeClass), nullable=False),
    Column("origin", Text),
    Column("title", Text),
    Column("text", Text, nullable=False),
    Column("channel", Text),
    Column("holder", Text),
    Column("parts_sent", Integer, nullable=False),
    # The next part may have arrived already.
    Column("uncertain", Boolean, nullable=False),
    # Shown on this machine while its notices go on waiting for a channel that reaches further.
    Column("preview", Boolean, nullable=False),
    Column("tried_at", Instant, nullable=False),
    Column("closed_at", Instant),
    # When it goes to the next channel too, unless the owner has dealt with it, and how often that has been tried.
    Column("escalate_at", Instant),
    Column("escalation_tries", Integer, nullable=False, server_default=text("0")),
    Column("stage", StoredEnum(Stage)),
    Index("messages_by_close", "closed_at"),
    sparse_index("messages_to_escalate", "escalate_at"),
)

# The id of each part of a message, on a platform that can edit it or receive replies to it.
deliveries = Table(
    "deliveries",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("receipt", Text, primary_key=True),
    Column("message_id", Text, ForeignKey("messages.id", ondelete="CASCADE"), nullable=False),
    Column("part", Integer, nullable=False),
    # Set on the last part of a message that has buttons, which is the part that carries them.
    Column("subject", Text),
    # When it should be edited to show its subject's amendment.
    Column("amend_at", Instant),
    Index("deliveries_by_message", "message_id"),
    sparse_index("deliveries_by_subject", "subject"),
    sparse_index("deliveries_to_amend", "amend_at"),
)

# The line that a sent card should show once it is no longer open.
amendments = Table(
    "amendments",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Index("amendments_by_age", "at"),
)

# Each belongs to the trigger with the same number, which holds its version and history.
rules = Table(
    "rules",
    metadata,
    Column("seq", Serial, primary_key=True, autoincrement=False),
    Column("source", Text),
    Column("session", Text),
    Column("kind", Text),
    Column("attention", StoredEnum(Attention)),
    Column("in_force", Boolean, nullable=False),
    Column("channel", Text),
    # Set for a rule with an end. It is kept after that, for `replay`.
    Column("since", Instant),
    Column("until", Instant),
    sparse_index("rules_by_end", "until"),
)

# One for each time that the owner marked something as read or done, so that it can be undone.
acknowledgements = Table(
    "acknowledgements",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("at", Instant, nullable=False),
    # If set, it covers every notice up to this number, without their rows being written.
    Column("up_to", BigInteger),
    Index("acknowledgements_by_age", "at"),
    sparse_index("acknowledgements_of_all", "up_to"),
    sqlite_autoincrement=True,
)

# The owner's replies to notices. A reply may outlive its notice.
replies = Table(
    "replies",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("notice_seq", BigInteger, nullable=False),
    Column("source", Text, nullable=False),
    Column("session", Text),
    Column("text", Text, nullable=False),
    Column("at", Instant, nullable=False),
    # The turn that was queued to read it.
    Column("turn_seq", BigInteger),
    Column("picked_up_at", Instant),
    # When the owner is told, unless it has been picked up by then.
    Column("check_at", Instant),
    Index("replies_by_source", "source", "seq"),
    Index("replies_by_age", "at"),
    Index("replies_by_notice", "notice_seq"),
    sparse_index("replies_to_check", "check_at"),
    sqlite_autoincrement=True,
)

# Snoozes and seasons, past and present.
rests = Table(
    "rests",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("began", Instant, nullable=False),
    # A snooze has its planned end from the start; a season has none while it lasts.
    Column("ended", Instant),
    Index("rests_by_end", "ended"),
)

# Spelled out rather than bound, which is what lets a planner choose the indexes that have the same condition.
IS_QUEUED = notices.c.status == literal_column("'queued'")
IS_UNSENT = notices.c.status.in_([literal_column("'queued'"), literal_column("'held'")])
IS_SENT_OR_WILL_BE = IS_UNSENT | (notices.c.status == NoticeStatus.SENT)
IS_UNMARKED: ColumnElement[bool] = literal_column(f"({_UNMARKED})")
IS_CARD, IS_OPEN_CARD = text(_CARD), text(_OPEN_CARD)
IS_ASKED_URGENT, IS_SENT_CARD_OR_URGENT = text(_ASKED_URGENT), text(_SENT_WITH_PASSES)
# It has a topic, and is no edit.
STARTS_TOPIC = text(_STARTS_TOPIC)
IS_HELD_BY_CARD_CAP = (
    (notices.c.status == NoticeStatus.HELD)
    & (notices.c.reason == Reason.HOURLY_CAP)
    & (notices.c.notice_class == NoticeClass.DECISION)
)
IS_REPORT = notices.c.shape.in_([literal_column("'report'"), literal_column("'output'")])
IS_UNSPOKEN = recordings.c.seconds.is_(None)
IS_BEING_SPOKEN = exists().where(recordings.c.notice_seq == notices.c.seq, IS_UNSPOKEN)
LAST_EVENT_AT = select(func.max(events.c.at)).where(events.c.notice_seq == notices.c.seq).scalar_subquery()
NOTICES = select(*(notices.c[name] for name in Notice._fields))
