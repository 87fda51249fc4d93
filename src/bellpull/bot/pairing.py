"""Making a private chat the owner's, listing such chats, and unpairing them."""

import re
import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from bellpull.bot import posts
from bellpull.bot.bots import CODE_LIFETIME, POLLING, Bot, BotState, Pairing, PairingCode, Profile
from bellpull.channels.telegram.updates import is_service
from bellpull.core.callers import Role
from bellpull.core.db.database import Tx
from bellpull.core.errors import Conflict, Invalid, NotFound, Unavailable
from bellpull.core.interfaces.bot_channel import NOT_PAIRED
from bellpull.core.interfaces.channel import SENT
from bellpull.core.operations import Call, operation
from bellpull.core.operations.fields import WHOLE, Arguments, Label, Result
from bellpull.core.operations.tokens import digest_of
from bellpull.core.zone import owner_zone
from bellpull.notices import channel_failures
from bellpull.notices.active_channels import ChannelState

_OWN_BOT = "Give bellpull a bot of its own, from @BotFather. It can go on sending through this one."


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


class PairingOperations:
    def __init__(self, bots: Sequence[Bot]) -> None:
        self._bots = bots

    @operation(Role.OWNER)
    def pair_telegram(self, call: Call, args: PairArguments) -> PairingLink:
        """Make a link that pairs a private Telegram chat as the owner's. From now on the bot's messages are read."""
        bot = self._named(args.channel)
        if bot.send_only:
            raise Conflict(f"`{bot.name}` has `receive = false`, so it only sends.", "Remove that key and restart.")
        state = bot.state(call.tx)
        careful = not (args.take_waiting or bot.receiving(state, call.now))
        profile = call.fetch(lambda: _inspect(bot, state, call.now, careful=careful))
        code, until = secrets.token_urlsafe(24), call.now + CODE_LIFETIME
        bot.change(call.tx, code=PairingCode(digest=digest_of(code), until=until), rivalry=None)
        call.tx.hint(POLLING)
        url = f"https://t.me/{profile.username}?start={code}"
        return PairingLink(
            channel=bot.name,
            url=url,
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
        if any(args.chat_id in bot.configured_owners for bot in self._bots):
            raise Conflict("That chat is the owner's by `chat_id` and `receive = true`.", "Change those and restart.")
        paired = {pairing.chat for bot in self._bots for pairing in bot.state(call.tx).pairings}
        if args.chat_id and args.chat_id not in paired:
            raise NotFound("No such chat is paired.", "`bellpull telegram list` shows those that are.")
        for bot in self._bots:
            state = bot.state(call.tx)
            kept = tuple(pairing for pairing in state.pairings if args.chat_id not in (None, pairing.chat))
            bot.change(call.tx, pairings=kept, code=state.code if args.chat_id else None)
            for chat in {each.chat for each in state.pairings if each not in kept} - {
                each.chat_id for each in bot.channels
            }:
                posts.forget_chat(call.tx, bot, chat)
        call.tx.hint(POLLING)
        return self.list_telegram_chats(call, Arguments())

    def _named(self, name: str | None) -> Bot:
        if not self._bots:
            raise Invalid("No Telegram channel is configured.", "`bellpull init --channel telegram` adds one.")
        found = [bot for bot in self._bots if name is None or name.lower() in map(str.lower, bot.names)]
        if len(found) != 1:
            fault = "There are several bots." if found else f"There is no Telegram channel named {name!r}."
            raise Invalid(fault, f"Name one of: {', '.join(bot.name for bot in self._bots)}.")
        return found[0]


def redeem(tx: Tx, bot: Bot, code: str, pairing: Pairing) -> bool:
    """Pair the chat if the code is the live one, which is then spent."""
    state = bot.state(tx)
    if not (state.code and state.code.live(pairing.at) and secrets.compare_digest(state.code.digest, digest_of(code))):
        return False
    known = any(each.chat == pairing.chat for each in state.pairings)
    bot.change(tx, code=None, pairings=state.pairings if known else (*state.pairings, pairing))
    for name in bot.names:
        # What was waiting for a chat may leave at once.
        if (trouble := ChannelState.load(tx).troubles.get(name)) and trouble.detail == NOT_PAIRED:
            channel_failures.note_outcome(tx, name, SENT, pairing.at, pairing.at)
    return True


def _inspect(bot: Bot, state: BotState, now: datetime, *, careful: bool) -> Profile:
    """The bot's profile, once nothing shows that its updates are another program's."""

    def ask(method: str, shape: type) -> Any:
        response = bot.api.ask(method, {}, now)
        if not response.ok or not isinstance(response.result, shape):
            cause = response.rival or response.outcome.detail or "the answer was not recognised"
            raise Unavailable(f"Telegram could not be asked about the bot: {cause}.", "Put that right and try again.")
        return response.result

    profile, webhook = Profile.of(ask("getMe", dict)), ask("getWebhookInfo", dict)
    if webhook.get("url"):
        raise Conflict("The bot has a webhook, so its messages belong to another program.", _OWN_BOT)
    if careful and (waiting := webhook.get("pending_update_count")):
        # With no offset, wait or `allowed_updates`, this confirms nothing and changes nothing.
        updates = ask("getUpdates", list)
        if len(updates) < waiting or not all(_is_spare(update, state) for update in updates):
            raise Conflict(
                f"The bot has waiting updates ({waiting}), which may be meant for another program.",
                f"{_OWN_BOT} If nothing else reads it, run `bellpull telegram pair --take-waiting`.",
            )
    return profile


def _is_spare(update: Any, state: BotState) -> bool:
    """Pressing Start, or adding the bot to a group, leaves updates that nobody will miss."""
    if is_service(update):
        return True
    match update:
        case {"message": {"text": str(text)}} if re.fullmatch(r"/start(@\w+)?", text):
            return True
        case {"message": {"text": str(text)}} if (
            state.code and digest_of(text.removeprefix("/start ")) == state.code.digest
        ):
            return True  # The owner opened the last link too late.
        case {"update_id": number}:
            return any(mark.startswith(f"{number} ") for mark in state.handled)
    return False


def _view(call: Call, bot: Bot) -> BotView:
    state, zone = bot.state(call.tx), owner_zone(call.tx)
    chats = {chat: OwnerChat(chat_id=chat, name=None, paired_at=None) for chat in bot.configured_owners}
    for each in state.pairings:
        chats[each.chat] = OwnerChat(chat_id=each.chat, name=each.name, paired_at=each.at.astimezone(zone))
    yielding = state.rivalry if state.rivalry and state.rivalry.waiting(call.now) else None
    trouble = yielding or (state.trouble if bot.listens(state, call.now) else None)
    return BotView(
        channel=bot.name,
        receiving=bot.receiving(state, call.now),
        problem=trouble.detail if trouble else None,
        link_expires_at=state.code.until.astimezone(zone) if state.code and state.code.live(call.now) else None,
        chats=list(chats.values()),
    )
