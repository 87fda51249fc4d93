"""Telegram's own forms of the pairing operations, with numbers for chats and advice on groups."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated, cast

from pydantic import Field

from bellpull.bot.bots import Bot
from bellpull.core.callers import Role
from bellpull.core.operations import Call, operation
from bellpull.core.operations.fields import WHOLE, Arguments, Label, Result
from bellpull.server.pairing import PairingOperations, ServiceArguments, UnpairChatArguments, issue_code

if TYPE_CHECKING:
    from bellpull.channels.telegram.channel import TelegramChannel


class PairArguments(Arguments):
    channel: Label | None = None
    """The Telegram channel's name. Needed only if there are several bots."""
    take_waiting: bool = False
    """Pair even though messages are waiting for the bot. No other program will then get them."""


class PairingLink(Result):
    channel: str
    url: str
    """Whoever opens this and presses Start becomes the owner. It works once, and replaces any earlier link."""
    expires_at: datetime
    privacy_mode: bool
    """Whether Telegram gives the bot only commands and replies in groups. Private chats are not affected."""
    group_advice: str
    """How to reach the bot in a group."""


class UnpairArguments(Arguments):
    chat_id: Annotated[int, Field(ge=1), WHOLE] | None = None
    """The chat. Without it, every chat is unpaired and any unused link is cancelled."""


class OwnerChat(Result):
    chat_id: int
    name: str | None
    paired_at: datetime | None
    """`null` for a configured `chat_id` that is the owner's because of `receive = true`."""


class BotView(Result):
    channel: str
    receiving: bool
    problem: str | None
    """Why its updates are not being read, if they should be."""
    link_expires_at: datetime | None
    """Set while an unused link is live."""
    chats: list[OwnerChat]


class BotList(Result):
    bots: list[BotView]


class TelegramOperations:
    def __init__(self, bots: Sequence[Bot]) -> None:
        self._shared = PairingOperations(bots)

    @operation(Role.OWNER)
    def pair_telegram(self, call: Call, args: PairArguments) -> PairingLink:
        """Make a link that pairs a private Telegram chat as the owner's. From now on the bot's messages are read."""
        bot = self._shared.named("telegram", args.channel)
        inspect = partial(cast("TelegramChannel", bot.channel).pairable_profile, call.now)
        profile, code, until = issue_code(call, bot, inspect, args.take_waiting)
        return PairingLink(
            channel=bot.name,
            url=profile.link.url + code,
            expires_at=until,
            privacy_mode=profile.privacy_mode,
            group_advice=profile.group_advice,
        )

    @operation(Role.OWNER, read_only=True)
    def list_telegram_chats(self, call: Call, args: Arguments) -> BotList:
        """List the Telegram bots, each with the chats that are the owner's and whether it is receiving."""
        return BotList.model_validate(self._shared.list_chats(call, ServiceArguments(type="telegram")).model_dump())

    @operation(Role.OWNER)
    def unpair_telegram(self, call: Call, args: UnpairArguments) -> BotList:
        """Unpair one chat or all, and list what remains. With none left, the bot only sends again."""
        chat = str(args.chat_id) if args.chat_id else None
        left = self._shared.unpair_chat(call, UnpairChatArguments(type="telegram", chat_id=chat))
        return BotList.model_validate(left.model_dump())
