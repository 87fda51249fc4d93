"""The operations that pair, list and unpair the owner's chats, on every service where that is how they are known."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import TypeVar

from bellpull.bot import pairing
from bellpull.bot.bots import Bot
from bellpull.core.callers import Role
from bellpull.core.errors import Conflict, Invalid, NotFound
from bellpull.core.interfaces.interactive_channel import Incoming
from bellpull.core.operations import Call, operation
from bellpull.core.operations.fields import Arguments, Label, Result
from bellpull.core.zone import owner_zone

T = TypeVar("T")


class ServiceArguments(Arguments):
    type: Label | None = None
    """Only the bots of this service: `telegram`, `slack` or `discord`."""


class PairChatArguments(ServiceArguments):
    channel: Label | None = None
    """The channel's name. Needed only if there are several bots."""
    take_waiting: bool = False
    """Pair even though messages are waiting for a Telegram bot. No other program will then get them."""


class PairingOffer(Result):
    channel: str
    type: str
    url: str
    """Opens the chat with the bot."""
    message: str | None
    """Whoever sends this to the bot becomes the owner. `null` if pressing Start at `url` does that."""
    expires_at: datetime


class UnpairChatArguments(ServiceArguments):
    chat_id: Label | None = None
    """The chat. Without it, every chat is unpaired and any unused code is cancelled."""


class PairedChat(Result):
    chat_id: str
    name: str | None
    paired_at: datetime | None
    """`null` for a chat that is the owner's by the configuration."""


class PairableBot(Result):
    channel: str
    type: str
    receiving: bool
    problem: str | None
    """Why its messages are not being read, if they should be."""
    link_expires_at: datetime | None
    """Set while an unused code is live."""
    chats: list[PairedChat]


class PairableBots(Result):
    bots: list[PairableBot]


class PairingOperations:
    def __init__(self, bots: Sequence[Bot]) -> None:
        self._bots = [bot for bot in bots if bot.channel.pairs]

    @operation(Role.OWNER)
    def pair_chat(self, call: Call, args: PairChatArguments) -> PairingOffer:
        """Make a single-use code that pairs a private chat as the owner's. From now on the bot's messages are read."""
        bot = self.named(args.type, args.channel)
        link, code, until = issue_code(call, bot, partial(bot.channel.pairing_link, call.now), args.take_waiting)
        return PairingOffer(
            channel=bot.name,
            type=bot.kind,
            url=link.url + code * link.takes_code,
            message=None if link.takes_code else f"{bot.channel.command_prefix}start {code}",
            expires_at=until,
        )

    @operation(Role.OWNER, read_only=True)
    def list_chats(self, call: Call, args: ServiceArguments) -> PairableBots:
        """List the bots that can be paired, each with the chats that are the owner's and whether it is receiving."""
        return PairableBots(bots=[_view(call, bot) for bot in self._of(args.type)])

    @operation(Role.OWNER)
    def unpair_chat(self, call: Call, args: UnpairChatArguments) -> PairableBots:
        """Unpair one chat or all, and list what remains. With none left, the bot's messages are no longer read."""
        bots, chat = self._of(args.type), args.chat_id
        if any(chat in bot.configured_owners for bot in bots):
            raise Conflict("That chat is yours by `chat_id` and `receive = true`.", "Change those and restart.")
        if chat and not any(each.chat == chat for bot in bots for each in bot.state(call.tx).pairings):
            listing = f"bellpull {args.type} list" if args.type else "list_chats"
            raise NotFound("No such chat is paired.", f"`{listing}` shows those that are.")
        for bot in bots:
            pairing.unpair(call.tx, bot, chat)
        return self.list_chats(call, args)

    def named(self, kind: str | None, name: str | None) -> Bot:
        service = kind.title() if kind else "Telegram, Slack or Discord"
        if not (bots := self._of(kind)):
            adding = f"bellpull init --channel {kind}" if kind else "bellpull init"
            raise Invalid(f"No {service} channel is configured.", f"`{adding}` adds one.")
        found = [bot for bot in bots if name is None or name.lower() in map(str.lower, bot.names)]
        if len(found) != 1:
            fault = "There are several bots." if found else f"There is no {service} channel named {name!r}."
            raise Invalid(fault, f"Name one of: {', '.join(bot.name for bot in bots)}.")
        return found[0]

    def _of(self, kind: str | None) -> list[Bot]:
        return [bot for bot in self._bots if kind is None or bot.kind == kind.lower()]


def issue_code(
    call: Call, bot: Bot, inspect: Callable[[Callable[[Incoming], bool] | None], T], take_waiting: bool
) -> tuple[T, str, datetime]:
    """What `inspect` learns from the service, a new code, and when that expires. `inspect` is as `pairing_link`."""
    if bot.send_only:
        raise Conflict(f"`{bot.name}` has `receive = false`, so it only sends.", "Remove that key and restart.")
    state = bot.state(call.tx)
    careful = not (take_waiting or bot.is_receiving(state, call.now))
    found = call.fetch(partial(inspect, partial(pairing.is_ours, state) if careful else None))
    code, until = pairing.issue_code(call.tx, bot, call.now)
    return found, code, until.astimezone(owner_zone(call.tx))


def _view(call: Call, bot: Bot) -> PairableBot:
    state, zone = bot.state(call.tx), owner_zone(call.tx)
    chats = {chat: PairedChat(chat_id=chat, name=None, paired_at=None) for chat in bot.configured_owners}
    for each in state.pairings:
        chats[each.chat] = PairedChat(chat_id=each.chat, name=each.name, paired_at=each.at.astimezone(zone))
    failure = state.other_reader(call.now) or (state.trouble if bot.should_receive(state, call.now) else None)
    code = state.live_code(call.now)
    return PairableBot(
        channel=bot.name,
        type=bot.kind,
        receiving=bot.is_receiving(state, call.now),
        problem=failure.cause if failure else None,
        link_expires_at=code.until.astimezone(zone) if code else None,
        chats=list(chats.values()),
    )
