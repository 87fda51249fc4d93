"""The interface of every channel, and the functions that make one attempt to send through one."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from functools import lru_cache, partial
from typing import Any, ClassVar, Generic, TypeVar

from bellpull.core import clock
from bellpull.core.errors import own_fault
from bellpull.core.ids import number_of
from bellpull.core.interfaces.attachment import Attachment, FileSupport
from bellpull.core.text.masking import mask
from bellpull.core.text.origins import with_origin

log = logging.getLogger(__name__)

REPEAT_NOTE = "(This may be a repeat.)"
ATTEMPT_SECONDS = 15.0
# The `reason` of a send that failed because the channel has no chat yet.
NOT_PAIRED = "not_paired"

Part = TypeVar("Part")
# Most messages have the same few sources, kinds and buttons.
_mask_label = lru_cache(maxsize=256)(mask)


@dataclass(frozen=True)
class NoticeRef:
    id: str
    kind: str
    source: str


@dataclass(frozen=True)
class Button:
    """Shown by channels that receive taps. `subject` is an id such as `d3`, and `action` a short word."""

    label: str
    subject: str
    action: str

    @property
    def data(self) -> str:
        """What a tap on this button reports. Buttons that are already in chats hold it, so it cannot change."""
        return f"{self.subject}:{self.action}"


def answer_hint(buttons: Sequence[Button]) -> str:
    """A last paragraph with the command that answers a card, for where its buttons cannot be shown."""
    subject = buttons[0].subject if buttons else ""
    if number_of(subject, "d") is None:
        return ""
    if buttons[0].action == "approve":
        session = f", `bellpull approve {subject} --for-session`" * (buttons[-1].action == "allow_session")
        return f"\n\n`bellpull approve {subject}`{session} or `bellpull reject {subject}`"
    return f"\n\n`bellpull answer {subject} …`"


@dataclass(frozen=True)
class Speech:
    """A message's text, spoken, as OGG/Opus."""

    audio: bytes = field(repr=False)
    seconds: int


@dataclass(frozen=True)
class Message:
    """One interruption of the owner. `title` is one line of plain text; `text` is Markdown."""

    id: str
    title: str | None
    text: str
    silent: bool = False
    urgent: bool = False
    notices: tuple[NoticeRef, ...] = ()
    buttons: tuple[Button, ...] = ()
    # Given only to a channel that `sends_voice`.
    speech: Speech | None = None
    # Who it is from, such as `ci` or `Reminder (due 10:00)`. A program gets it at the start of `text`.
    origin: str | None = None
    # The origin and the matter in one line. A person gets it in place of `title`.
    headline: str | None = None
    # The files to send inside the first part: at most as many as the channel's `files.embedded`.
    attachments: tuple[Attachment, ...] = ()

    def masked(self) -> "Message":
        """With the secrets masked in every field that an agent can write."""
        return replace(
            self,
            title=self.title and mask(self.title),
            headline=self.headline and _mask_label(self.headline),
            origin=self.origin and _mask_label(self.origin),
            text=mask(self.text),
            notices=tuple(
                NoticeRef(each.id, _mask_label(each.kind), _mask_label(each.source)) for each in self.notices
            ),
            buttons=tuple(Button(_mask_label(each.label), each.subject, each.action) for each in self.buttons),
            attachments=tuple(each.masked() for each in self.attachments),
        )

    def to_json(self, *, repeat: bool = False) -> dict[str, Any]:
        """The message as a webhook gets it."""
        return {
            "id": self.id,
            "title": self.title,
            "text": f"{REPEAT_NOTE}\n\n{self.text}" if repeat else self.text,
            "silent": self.silent,
            "notices": [vars(notice).copy() for notice in self.notices],
            **({"attachments": [each.to_json() for each in self.attachments]} if self.attachments else {}),
        }


class SendStatus(StrEnum):
    SENT = "sent"
    TEMPORARY = "temporary"  # It did not arrive, and may next time. Also any failure that is not recognised.
    RATE_LIMITED = "rate_limited"  # It did not arrive; nothing may be sent for `wait`.
    REJECTED = "rejected"  # This message will never be taken; others may.
    GONE = "gone"  # No message will be taken until a person fixes something.
    UNKNOWN = "unknown"  # The request left and no answer came, so it may have arrived.


@dataclass(frozen=True)
class SendResult:
    """How one attempt went. Agents may read `detail`, so it holds no secret, address or chat id."""

    status: SendStatus
    detail: str = ""
    wait: timedelta = timedelta(0)
    # Identifies the sent message, from a channel that can edit it or receive replies to it.
    receipt: str | None = field(default=None, compare=False, repr=False)
    # The service was not reached, so the failure cannot be due to the message.
    unreached: bool = field(default=False, compare=False)
    # A code for callers that treat one failure specially, such as `NOT_PAIRED`.
    reason: str | None = field(default=None, compare=False)

    @property
    def ok(self) -> bool:
        return self.status is SendStatus.SENT

    @property
    def may_be_message_fault(self) -> bool:
        """Whether the failure could be due to this one message, and not to an outage."""
        return self.status in (SendStatus.TEMPORARY, SendStatus.UNKNOWN) and not self.unreached


SENT = SendResult(SendStatus.SENT)
_UNRENDERABLE = SendResult(SendStatus.REJECTED, "bellpull could not render the message")


def attempt_deadline() -> float:
    """When, on the monotonic clock, an attempt that starts now must end."""
    return clock.monotonic() + ATTEMPT_SECONDS


class Channel(ABC, Generic[Part]):
    """One destination. Calls may come from several threads."""

    # A local channel shows things on this machine, so it reaches nobody who is away.
    local: ClassVar[bool] = False
    # It sends a message that has `speech` as one part, a voice message. If that is rejected, it is given the text.
    sends_voice: ClassVar[bool] = False
    # A program reads its messages, so their `text` must say everything and their `title` is the sender's own.
    for_programs: ClassVar[bool] = False
    # It can show buttons. On other channels a card ends with the command that answers it.
    shows_buttons: ClassVar[bool] = False
    files: FileSupport = FileSupport()
    # It has `update`, and returns a receipt for each part that it sends.
    can_update: bool = False
    # How many messages its service takes in a day that ends at midnight UTC, if that is limited.
    daily_quota: int | None = None
    # Its service has no silent messages. So in quiet hours it is not given what should be silent.
    always_rings: bool = False

    def __init__(self, name: str) -> None:
        self.name = name

    def parts(self, message: Message) -> Sequence[Part]:
        """The parts to send, with secrets masked. Only the first may ring. Whatever sends a message calls this."""
        message = self._laid_out(message.masked())
        parts = self.split(message)
        if len(parts) < 2:
            return parts
        return [parts[0], *self.split(replace(message, silent=True, urgent=False))[1:]]

    def _laid_out(self, message: Message) -> Message:
        text = message.text if self.shows_buttons else message.text + answer_hint(message.buttons)
        if self.for_programs:
            return replace(message, text=with_origin(message.origin, text))
        return replace(message, title=message.headline or message.title, text=text)

    @abstractmethod
    def split(self, message: Message) -> Sequence[Part]:
        """Render the message as one or more parts that each fit, with room for `REPEAT_NOTE`, and lose nothing.

        The same message always gives the same parts, because an interrupted delivery resumes by number.
        Where it is cut must not depend on `silent`, `urgent` or `attachments`.
        """

    @abstractmethod
    def send(self, part: Part, *, repeat: bool, now: datetime) -> SendResult:
        """Try once, for about `ATTEMPT_SECONDS` at most. With `repeat`, the part carries `REPEAT_NOTE`."""

    def send_file(self, file: Attachment, caption: str, now: datetime) -> SendResult:
        """Try once to send a file silently, as a message of its own. It is masked, and `caption` is plain text."""
        raise NotImplementedError

    def update(self, receipt: str, part: Part, now: datetime) -> SendResult:
        """Try once to silently replace a sent part, buttons and all. `REJECTED` means that it can never be done."""
        raise NotImplementedError

    def has_destination(self, now: datetime) -> bool:
        """False while the channel waits to be paired."""
        return True

    def close(self) -> None:
        """Close any open connections."""


def try_send(send: Callable[[], SendResult]) -> SendResult:
    """Make one attempt. An exception becomes `UNKNOWN`, since the request may have left, and never stops a loop."""
    try:
        return send()
    except Exception as fault:  # noqa: BLE001 - only its type is reported, since its text may hold a secret
        return SendResult(SendStatus.UNKNOWN, own_fault(fault))


def send_part(
    channel: Channel[Any], message: Message, number: int, now: datetime, *, repeat: bool
) -> tuple[SendResult, bool]:
    """Try once to send the part with this index. Also returns whether it is the last part."""
    parts = _render(channel, message)
    if not parts:
        return _UNRENDERABLE, True
    number = min(number, len(parts) - 1)
    return try_send(partial(channel.send, parts[number], repeat=repeat, now=now)), number == len(parts) - 1


def send_attachment(
    channel: Channel[Any], message: Message, file: Attachment, now: datetime, *, repeat: bool = False
) -> SendResult:
    """Try once to send a file ahead of its message."""
    caption = f"{REPEAT_NOTE} " * repeat + mask(f"{message.notices[0].source}: {file.name}")
    return try_send(lambda: channel.send_file(file.masked(), caption, now))


def send_whole(channel: Channel[Any], message: Message, now: datetime, *, repeat: bool = False) -> SendResult:
    """Try each part once, and stop at the first that fails."""
    result = _UNRENDERABLE
    for part in _render(channel, message):
        if not (result := try_send(partial(channel.send, part, repeat=repeat, now=now))).ok:
            break
    return result


def _render(channel: Channel[Any], message: Message) -> Sequence[Any]:
    try:
        return channel.parts(message)
    except Exception:
        log.exception("%s could not render %s", channel.name, message.id)
        return ()
