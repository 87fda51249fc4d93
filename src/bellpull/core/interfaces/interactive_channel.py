"""The interface of a channel on which the owner can answer.

A channel only translates, and makes one attempt at each call. The `bot` package decides who may act, and owns pairing,
retries and all that is stored. Ids are strings without spaces, and a channel maps its service's ids to two rules:

- A user's private chat has that user's id.
- A sent message's receipt begins with `receipt_prefix(chat)`.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeVar

from bellpull.core.errors import Conflict, Unavailable
from bellpull.core.interfaces.attachment import Attachment
from bellpull.core.interfaces.channel import NOT_PAIRED, Button, Channel, SendResult, SendStatus, answer_hint

if TYPE_CHECKING:
    from bellpull.core.text.markdown import StyledText

# The most events that one call of `receive` may return.
MOST_EVENTS = 20
# The action of the button that asks for those which did not fit.
MORE = "more"


def receipt_prefix(chat: str) -> str:
    return f"{chat}:"


@dataclass(frozen=True, kw_only=True)
class ChatPart:
    """One message in a chat. A channel's subclass adds its own fields. Queued replies store them all as JSON."""

    text: str
    silent: bool = False
    buttons: tuple[Button, ...] = ()


AnyChatPart = TypeVar("AnyChatPart", bound=ChatPart)


@dataclass(frozen=True, kw_only=True)
class Incoming:
    """A message that someone wrote, or a tap on a button."""

    # The same each time that the service delivers this event, and never that of another event.
    id: str
    chat: str
    user: str
    user_name: str = ""
    private: bool = True
    # The user did not write it themselves: it was forwarded, or sent through another bot.
    forwarded: bool = False
    sent_at: datetime | None = None
    # A command is written `/name words`, however it is typed on the service.
    text: str = ""
    # The `Button.data` of a tap. None for a message.
    button: str | None = None
    # The receipt of the bot's message that was tapped or replied to.
    reply_to: str | None = None
    # The text of the message that was replied to, whoever wrote it, and whether that one was forwarded.
    quote: str | None = None
    quote_forwarded: bool = False
    mentions_bot: bool = False
    # The topic or thread of the chat, in which an answer belongs.
    topic: str | None = None
    # The kinds of content that it has besides text, such as `photo`.
    attachments: tuple[str, ...] = ()
    # An id that it shares with the other pictures or files that were sent together with it.
    album: str | None = None

    @property
    def is_tap(self) -> bool:
        return self.button is not None


@dataclass(frozen=True)
class Received:
    """`cursor` is stored once every event has committed, and is given to the next `receive`, even after a restart."""

    events: Sequence[Incoming]
    cursor: str | None


@dataclass(frozen=True)
class ReceiveFailed:
    result: SendResult
    # Another program is reading this bot's messages, and `result.detail` says how.
    contested: bool = False


class WaitingUpdates(Conflict):
    """Pairing was refused because the bot has unread messages, which may be meant for another program."""


class PairingStatus(NamedTuple):
    # The first paired chat, which gets the messages when none is configured.
    chat: str | None = None
    # Whether a tap would be received. If not, buttons are left off.
    receiving: bool = False
    # The user ids of every chat that is the owner's.
    owners: tuple[str, ...] = ()


class ChatLink(NamedTuple):
    """Opens a chat with the bot. If it `takes_code`, the pairing code is appended, and need not be typed."""

    url: str
    takes_code: bool = False


class InteractiveChannel(Channel[AnyChatPart]):
    # Its `type` in the configuration. Sources in the audit trail end with it, as in `owner@slack`.
    kind: ClassVar[str]
    part_type: type[AnyChatPart]
    shows_buttons = True
    # False where the service cannot tell who wrote a message. Then there are no commands and no chat, and an event
    # counts only if its `reply_to` is the receipt of a sent message. Such a channel's receipts must be unguessable.
    identifies_users: ClassVar[bool] = True
    # How many messages of its `daily_quota` a call of `edit` uses.
    edit_cost: ClassVar[int] = 1
    # The owner makes themselves known by sending a code. Such a channel has `pairing_link`.
    pairs: ClassVar[bool] = False
    has_groups: ClassVar[bool] = False
    # What the owner types before a command's name.
    command_prefix: ClassVar[str] = "/"
    # False where `acknowledge` cannot show its text. A tap that does nothing is then answered by a message.
    shows_toasts: ClassVar[bool] = True
    # How many buttons one message can show, if that is few. The channel shows what `arrange_buttons` says.
    most_buttons: ClassVar[int | None] = None
    # How to switch receiving on, for `bellpull status`.
    send_only_advice: ClassVar[str] = ""

    def __init__(
        self,
        name: str,
        *,
        bot_id: str,
        chat: str | None = None,
        receive: bool | None = None,
        owner: str | None = None,
        members: frozenset[str] = frozenset(),
    ) -> None:
        """Channels with the same `bot_id` share one stream of events. It is no secret, and unique across services.

        With `receive`, events are always read and `owner` needs no pairing. With None, pairing starts the reading.
        """
        super().__init__(name)
        self.bot_id, self.chat, self.members = bot_id, chat, members
        self.send_only, self.always_receives = receive is False, receive is True
        self.owner = owner if receive else None
        # Channels have no database, so the bot or the watchdog replaces this.
        self.pairing_status: Callable[[datetime], PairingStatus] = lambda _now: PairingStatus()

    def has_destination(self, now: datetime) -> bool:
        return bool(self.chat or self.pairing_status(now).chat)

    def arrange_buttons(self, buttons: Sequence[Button]) -> tuple[Sequence[Button], Sequence[Button]]:
        """The buttons to show, and the others, which the bot sends when `MORE` is tapped."""
        most = self.most_buttons
        if most is None or len(buttons) <= most:
            return buttons, ()
        # To show every option is worth more than Dismiss, which can be typed.
        if len(buttons) == most + 1 and buttons[-1].action == "reject":
            return buttons[:most], ()
        return [*buttons[: most - 1], Button("More…", buttons[0].subject, MORE)], buttons[most - 1 :]

    def send(self, part: AnyChatPart, *, repeat: bool, now: datetime) -> SendResult:
        if isinstance(status := self._destination(now), SendResult):
            return status
        if not status.receiving:
            # The hint takes the room that a part with buttons keeps for its status.
            part = replace(part, text=part.text + answer_hint(part.buttons), buttons=())
        return self.reply(status.chat or "", part, repeat=repeat, now=now)

    def send_file(self, file: Attachment, caption: str, now: datetime) -> SendResult:
        status = self._destination(now)
        return status if isinstance(status, SendResult) else self.upload(status.chat or "", file, caption, now)

    def update(self, receipt: str, part: AnyChatPart, now: datetime) -> SendResult:
        if isinstance(status := self._destination(now), SendResult):
            return status
        return self.rewrite(receipt, part if status.receiving else replace(part, buttons=()), now)

    def upload(self, chat: str, file: Attachment, caption: str, now: datetime) -> SendResult:
        """`send_file`, to this chat. Needed if `files` says that it carries any."""
        raise NotImplementedError

    def rewrite(self, receipt: str, part: AnyChatPart, now: datetime) -> SendResult:
        """`update`, with only the buttons that would work. Needed with `can_update`."""
        raise NotImplementedError

    def _destination(self, now: datetime) -> PairingStatus | SendResult:
        """The chat that gets the messages, or why there is none."""
        try:
            status = self.pairing_status(now)
        except Unavailable:
            return SendResult(SendStatus.TEMPORARY, "the paired chats could not be read")
        if (chat := self.chat or status.chat) is None:
            detail = f"no chat is paired yet; `bellpull {self.kind} pair` pairs one"
            return SendResult(SendStatus.GONE, detail, reason=NOT_PAIRED)
        return status._replace(chat=chat)

    @abstractmethod
    def split_text(self, body: "StyledText", buttons: tuple[Button, ...] = ()) -> Sequence[AnyChatPart]:
        """Like `split`, for text with no markup. Both give at least one part, and put the buttons on the last."""

    @abstractmethod
    def reply(
        self, chat: str, part: AnyChatPart, *, repeat: bool, now: datetime, topic: str | None = None, remark: str = ""
    ) -> SendResult:
        """Send to any chat, and return the receipt. `remark` goes above the text, if there is room."""

    @abstractmethod
    def edit(self, receipt: str, part: AnyChatPart, status: str, now: datetime) -> SendResult:
        """Remove a sent part's buttons, and show `status` below its text. An edit that changes nothing succeeds."""

    @abstractmethod
    def receive(self, cursor: str | None, wait: float, now: datetime) -> Received | ReceiveFailed:
        """Return the events after `cursor`, waiting up to `wait` seconds for the first. Events may come twice.

        Calls never overlap, so a stream or socket may stay open between them, until `stop_receiving`.
        """

    def stop_receiving(self) -> None:
        """Close any stream or socket, because this process no longer reads the events. A `receive` may be waiting."""

    @abstractmethod
    def acknowledge(self, event: Incoming, text: str, now: datetime) -> None:
        """Called once each event has committed. `text` is for whoever tapped, and may be empty."""

    @abstractmethod
    def probe(self, now: datetime) -> SendResult:
        """Check the connection and the credentials, without sending or receiving a message."""

    def pairing_link(self, now: datetime, is_ours: Callable[[Incoming], bool] | None) -> ChatLink:
        """Raises if the bot cannot be paired, or if it has unread events for which `is_ours` is given and false."""
        raise NotImplementedError

    def group_advice(self, now: datetime) -> str | None:
        """A sentence or two on how to address the bot in a group, if there is a way besides replying to it."""
        return None
