"""Passes chat messages to the agent, and queues its replies."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from bellpull.agent.chat import conversations
from bellpull.agent.chat.conversations import ChatFilter, ChatMessage
from bellpull.agent.turns.kinds import Audience
from bellpull.agent.turns.models import Turn, TurnEffect
from bellpull.bot import posts
from bellpull.bot.bots import Bot
from bellpull.bot.posts import Reply
from bellpull.bot.request import BotRequest
from bellpull.core.db.database import Tx
from bellpull.core.interfaces.interactive_channel import receipt_prefix

# Ends the name of a conversation that is not the owner's, even where it takes place in the owner's own chat.
_SHARED = "shared"
_WITHHELD = "(A forwarded message. Its text is withheld from an agent with a shell, unless the owner pastes it.)"


def _text(request: BotRequest) -> str:
    """The words without any /ask. The agent is told of an attachment, so that it does not guess what is in it."""
    if attached := ", ".join(request.event.attachments):
        return f"{request.words}\n\n(This is the caption of an attachment that you cannot see: {attached}.)"
    return request.words


def from_owner(tx: Tx, request: BotRequest) -> None:
    bot, event, post = request.bot, request.event, request.post
    withheld = event.quote_forwarded and bot.agents.serving(Audience.PLAIN) is None
    quote = post.part.text if post else _WITHHELD if withheld else event.quote
    notices = (post.notices or ((post.subject,) if post.subject else ())) if post else ()
    in_chat = ChatFilter(bot.names, receipt_prefix(event.chat))
    message = ChatMessage(request.conversation, _text(request), quote, notices, request.delayed_since, in_chat)
    conversations.queue_owner_message(tx, message, request.now)


def from_member(tx: Tx, request: BotRequest) -> None:
    bot, event = request.bot, request.event
    # Each member has a source, and so decisions, of their own. An agent never sees the id itself.
    source = f"member-{hashlib.sha256(f'{bot.id} {event.user}'.encode()).hexdigest()[:8]}@{bot.kind}"
    message = ChatMessage(f"{request.conversation} {_SHARED}", _text(request), event.quote)
    conversations.queue_member_message(tx, message, source, request.now)


def reply(bots: Sequence[Bot], tx: Tx, turn: Turn, text: str, effects: Sequence[TurnEffect], now: datetime) -> None:
    """Queue a turn's reply, with a line for each of its effects, for the chat that `turn.conversation` names."""
    conversation = turn.conversation or ""
    shared = conversation.endswith(f" {_SHARED}")
    _, bot_id, chat, *topic = conversation.removesuffix(f" {_SHARED}").split()
    for bot in bots:
        # The chat may have been unpaired while the agent was thinking.
        if bot.id == bot_id and (shared or chat in bot.owners(bot.state(tx))) and (text or effects):
            written = posts.compose(bot, [effect.line for effect in effects], markdown=text)
            posts.enqueue(tx, bot, [Reply(chat, post, *topic) for post in written], now)
