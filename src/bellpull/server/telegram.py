"""The operations that pair, list and unpair the owner's Telegram chats."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated, cast

from pydantic import Field

from bellpull.bot import pairing
from bellpull.bot.bots import Bot
from bellpull.core.callers import Role
from bellpull.core.errors import Conflict, Invalid, NotFound
from bellpull.core.operations import Call, operation
from bellpull.core.operations.fields import WHOLE, Arguments, Label, Result
from bellpull.core.zone import owner_zone

if TYPE_CHECKING:
    from bellpull.channels.telegram.channel import TelegramChannel, TelegramProfile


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
        self._bots = [bot for bot in bots if bot.kind == "telegram"]

    @operation(Role.OWNER)
    def pair_telegram(self, call: Call, args: PairArguments) -> PairingLink:
        """Make a link that pairs a private Telegram chat as the owner's. From now on the bot's messages are read."""
        bot = self._named(args.channel)
        if bot.send_only:
            raise Conflict(f"`{bot.name}` has `receive = false`, so it only sends.", "Remove that key and restart.")
        state, channel = bot.state(call.tx), cast("TelegramChannel", bot.channel)
        careful = not (args.take_waiting or bot.is_receiving(state, call.now))

        def inspect() -> "TelegramProfile":
            profile = channel.profile(call.now)
            channel.require_unshared(call.now, partial(pairing.is_ours, state) if careful else None)
            return profile

        profile = call.fetch(inspect)
        code, until = pairing.issue_code(call.tx, bot, call.now)
        return PairingLink(
            channel=bot.name,
            url=f"https://t.me/{profile.username}?start={code}",
            expires_at=until.astimezone(owner_zone(call.tx)),
            privacy_mode=profile.privacy_mode,
            group_advice=profile.group_advice,
        )

    @operation(Role.OWNER, read_only=True)
    def list_telegram_chats(self, call: Call, args: Arguments) -> BotList:
        """List the Telegram bots, each with the chats that are the owner's and whether it is receiving."""
        return BotList(bots=[_view(call, bot) for bot in self._bots])

    @operation(Role.OWNER)
    def unpair_telegram(self, call: Call, args: UnpairArguments) -> BotList:
        """Unpair one chat or all, and list what remains. With none left, the bot only sends again."""
        chat = str(args.chat_id) if args.chat_id else None
        if any(chat in bot.configured_owners for bot in self._bots):
            raise Conflict("That chat is yours by `chat_id` and `receive = true`.", "Change those and restart.")
        if chat and not any(each.chat == chat for bot in self._bots for each in bot.state(call.tx).pairings):
            raise NotFound("No such chat is paired.", "`bellpull telegram list` shows those that are.")
        for bot in self._bots:
            pairing.unpair(call.tx, bot, chat)
        return self.list_telegram_chats(call, Arguments())

    def _named(self, name: str | None) -> Bot:
        if not self._bots:
            raise Invalid("No Telegram channel is configured.", "`bellpull init --channel telegram` adds one.")
        found = [bot for bot in self._bots if name is None or name.lower() in map(str.lower, bot.names)]
        if len(found) != 1:
            fault = "There are several bots." if found else f"There is no Telegram channel named {name!r}."
            raise Invalid(fault, f"Name one of: {', '.join(bot.name for bot in self._bots)}.")
        return found[0]


def _view(call: Call, bot: Bot) -> BotView:
    state, zone = bot.state(call.tx), owner_zone(call.tx)
    chats = {chat: OwnerChat(chat_id=int(chat), name=None, paired_at=None) for chat in bot.configured_owners}
    for each in state.pairings:
        chats[each.chat] = OwnerChat(chat_id=int(each.chat), name=each.name, paired_at=each.at.astimezone(zone))
    failure = state.other_reader(call.now) or (state.trouble if bot.should_receive(state, call.now) else None)
    code = state.live_code(call.now)
    return BotView(
        channel=bot.name,
        receiving=bot.is_receiving(state, call.now),
        problem=failure.cause if failure else None,
        link_expires_at=code.until.astimezone(zone) if code else None,
        chats=list(chats.values()),
    )
