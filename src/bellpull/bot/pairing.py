"""Pairing, by which a private chat becomes the owner's: they send `/start` and a single-use code."""

import secrets
from datetime import datetime

from bellpull.bot import posts
from bellpull.bot.bots import CODE_LIFETIME, POLLING, Bot, BotState, Pairing, PairingCode
from bellpull.core.db.database import Tx
from bellpull.core.interfaces.channel import SENT
from bellpull.core.interfaces.interactive_channel import Incoming
from bellpull.core.operations.tokens import digest_of
from bellpull.core.text.display import cut
from bellpull.notices import channel_failures


def issue_code(tx: Tx, bot: Bot, now: datetime) -> tuple[str, datetime]:
    """A code that replaces any earlier one, and when it expires. The bot starts receiving."""
    code, until = secrets.token_urlsafe(24), now + CODE_LIFETIME
    bot.change(tx, code=PairingCode(digest=digest_of(code), until=until), rivalry=None)
    tx.hint(POLLING)
    return code, until


def redeem(tx: Tx, bot: Bot, code: str, event: Incoming, now: datetime) -> bool:
    """Pair the sender's chat if the code is the live one, which is then used up."""
    state = bot.state(tx)
    if not ((live := state.live_code(now)) and secrets.compare_digest(live.digest, digest_of(code))):
        return False
    pairing = Pairing(chat=event.user, name=cut("".join(filter(str.isprintable, event.user_name)), 64), at=now)
    known = any(each.chat == pairing.chat for each in state.pairings)
    bot.change(tx, code=None, pairings=state.pairings if known else (*state.pairings, pairing))
    for channel in bot.channels:
        if not (channel.chat or state.pairings):
            # It had no chat until now, so what was waiting for one may leave at once.
            channel_failures.note_result(tx, channel.name, SENT, now, now)
    return True


def is_ours(state: BotState, event: Incoming) -> bool:
    """Whether an unread event is surely meant for bellpull: it was handled, or it holds the last code, sent late."""
    late = state.code is not None and digest_of(event.text.removeprefix("/start ")) == state.code.digest
    return late or event.id in state.handled


def unpair(tx: Tx, bot: Bot, chat: str | None) -> None:
    """Unpair one chat. With None, unpair all and cancel any unused code."""
    state = bot.state(tx)
    removed = {each.chat for each in state.pairings if chat in (None, each.chat)}
    kept = tuple(each for each in state.pairings if each.chat not in removed)
    bot.change(tx, pairings=kept, code=state.code if chat else None)
    for each in removed - {channel.chat for channel in bot.channels}:
        posts.forget_chat(tx, bot, each)
    tx.hint(POLLING)
