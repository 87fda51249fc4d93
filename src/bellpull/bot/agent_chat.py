"""Messages for the agent, and its replies."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bellpull.agent.chat import conversations
from bellpull.agent.chat.conversations import ChatFilter, ChatMessage
from bellpull.agent.turns.kinds import Audience
from bellpull.agent.turns.models import Turn, TurnEffect
from bellpull.bot import posts
from bellpull.bot.bots import Bot
from bellpull.bot.posts import Post, Reply
from bellpull.bot.request import BotRequest
from bellpull.channels.telegram.entities import MOST_ENTITIES, TEXT_UNITS, TelegramPart, split_for_telegram, split_plain
from bellpull.channels.telegram.updates import Incoming
from bellpull.core.db.database import Tx
from bellpull.core.interfaces.bot_channel import receipts_begin
from bellpull.core.interfaces.channel import Message
from bellpull.core.text.splitting import utf16_units

KIND = "telegram"
# Ends the name of a conversation that is not the owner's, even where it takes place in the owner's own chat.
_SHARED = "shared"
# Left free in a part, for the note that it may be a repeat.
_MARGIN = 100
_WITHHELD = "(A forwarded message. Its text is withheld from an agent with a shell, unless the owner pastes it.)"


def conversation_of(bot: Bot, heard: Incoming) -> str:
    """Each topic of a chat is a conversation of its own."""
    return f"{KIND} {bot.id} {heard.chat}" + (f" {heard.topic}" if heard.topic else "")


def _text(heard: Incoming) -> str:
    """The words without any /ask. The agent is told of an attachment, so that it does not guess what is in it."""
    words = heard.command[1]
    if heard.attachment is None:
        return words
    return f"{words}\n\n(This is the caption of an attachment that you cannot see: {heard.attachment}.)"


def from_owner(tx: Tx, bot: Bot, visit: BotRequest) -> None:
    heard, post = visit.heard, visit.post
    withheld = heard.quotes_stranger and bot.agents.serving(Audience.PLAIN) is None
    said = ChatMessage(
        conversation=conversation_of(bot, heard),
        text=_text(heard),
        quote=post.part.text if post else _WITHHELD if withheld else heard.quote,
        notices=(post.notices or ((post.subject,) if post.subject else ())) if post else (),
        written_at=visit.written_earlier,
        hearing=ChatFilter(bot.names, receipts_begin(heard.chat)),
    )
    conversations.by_owner(tx, said, visit.now)


def from_member(tx: Tx, bot: Bot, visit: BotRequest) -> None:
    heard = visit.heard
    # Each member has a source, and so decisions, of their own. An agent never sees the id itself.
    source = f"member-{hashlib.sha256(f'{bot.id} {heard.user}'.encode()).hexdigest()[:8]}@telegram"
    said = ChatMessage(f"{conversation_of(bot, heard)} {_SHARED}", _text(heard), heard.quote)
    conversations.by_member(tx, said, source, visit.now)


def reply(bots: Sequence[Bot], tx: Tx, turn: Turn, text: str, outcomes: Sequence[TurnEffect], now: datetime) -> None:
    conversation = turn.conversation or ""
    shared = conversation.endswith(_SHARED)
    _, bot_id, chat, *topics = conversation.removesuffix(_SHARED).split()
    topic = int(topics[0]) if topics else None
    for bot in bots:
        # The chat may have been unpaired while the agent was thinking.
        if bot.id == bot_id and (shared or int(chat) in bot.owners(bot.state(tx))):
            parts = posts.ringing_once(_parts(turn, text, outcomes))
            posts.enqueue(tx, bot, [Reply(int(chat), Post(part), topic) for part in parts], now)


def _fit_together(first: TelegramPart, second: TelegramPart) -> bool:
    short = utf16_units(first.text + second.text) <= TEXT_UNITS - _MARGIN
    return short and len(first.entities + second.entities) <= MOST_ENTITIES


def _parts(turn: Turn, text: str, outcomes: Sequence[TurnEffect]) -> list[TelegramPart]:
    """The two are rendered apart, so that no markup in the reply can hide or restyle the outcomes."""
    said = split_for_telegram(Message(turn.id, None, text)) if text else []
    done = split_plain([each.line for each in outcomes]) if outcomes else []
    if not (said and done and _fit_together(said[-1], done[0])):
        return said + done
    above = f"{said[-1].text}\n\n"
    moved = (replace(each, offset=each.offset + utf16_units(above)) for each in done[0].entities)
    return [*said[:-1], replace(said[-1], text=above + done[0].text, entities=(*said[-1].entities, *moved)), *done[1:]]
