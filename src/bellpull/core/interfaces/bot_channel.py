"""What a Telegram channel offers to the side that receives. Importing this loads no HTTP library."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from bellpull.core.interfaces.channel import Part, SendResult, SendStatus
from bellpull.core.interfaces.interactive_channel import InteractiveChannel

NOT_PAIRED = "no chat is paired yet; `bellpull telegram pair` pairs one"


def receipts_begin(chat: int) -> str:
    """What the receipt of every message in this chat begins with."""
    return f"{chat}:"


def receipt_of(chat: int, message: int) -> str:
    return f"{receipts_begin(chat)}{message}"


def address_of(receipt: str) -> dict[str, int]:
    """The arguments that name a sent message."""
    chat, _, message = receipt.partition(":")
    return {"chat_id": int(chat), "message_id": int(message)}


@dataclass(frozen=True)
class TelegramPairing:
    """What pairing has settled."""

    # Where messages go when no `chat_id` is configured.
    chat: int | None = None
    # Whether a tap would be heard.
    receiving: bool = False


@dataclass(frozen=True)
class TelegramResponse:
    outcome: SendResult
    result: Any = field(default=None, repr=False)
    # Set on a 409: who else has the bot's updates.
    rival: str | None = None

    @property
    def ok(self) -> bool:
        return self.outcome.status is SendStatus.SENT


class BotChannel(InteractiveChannel[Part]):
    def __init__(
        self, name: str, bot: str, chat_id: int | str | None, receive: bool | None, members: frozenset[int]
    ) -> None:
        super().__init__(name)
        # The bot's own user id, which begins its token and is no secret.
        self.bot = bot
        self.chat_id = chat_id
        self.receive = receive
        self.members = members
        self.send_only = receive is False
        # Pairings are in the database, which channels do not know. Whoever does replaces this.
        self.reach: Callable[[datetime], TelegramPairing] = lambda _now: TelegramPairing()

    def has_destination(self, now: datetime) -> bool:
        return bool(self.chat_id or self.reach(now).chat)

    def probe(self, now: datetime) -> SendResult:
        return self.ask("getMe", {}, now).outcome

    @abstractmethod
    def write(self, method: str, arguments: dict[str, Any], now: datetime) -> SendResult:
        """Try once to send or edit a message in any chat. An edit that changes nothing has succeeded."""

    @abstractmethod
    def ask(self, method: str, arguments: dict[str, Any], now: datetime) -> TelegramResponse:
        """Try any other method once. A `timeout` among the arguments lengthens the attempt."""
