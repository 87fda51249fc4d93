"""One incoming event while it is handled: calls operations for it, and collects the answers to send."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from bellpull.agent.chat.conversations import LATE_AFTER
from bellpull.bot.bots import Bot, SenderRole
from bellpull.bot.posts import Edit, Outgoing, Post, Quoted, Reply, compose
from bellpull.core.db.database import Database, Tx
from bellpull.core.errors import Conflict
from bellpull.core.interfaces.interactive_channel import Incoming
from bellpull.core.operations.catalogue import Catalogue
from bellpull.core.text.times import show_moment
from bellpull.core.zone import owner_zone
from bellpull.notices import deliveries

_NAMED_COMMAND = re.compile(r"(?<!\S)/([a-z]+)(?=[\s,;]|\.?$|\.\s)")
_COMMAND = re.compile(r"/(\w+)(?:\s+|$)")


class BotRequest:
    def __init__(
        self,
        bot: Bot,
        catalogue: Catalogue,
        database: Database,
        event: Incoming,
        post: Post | None,
        now: datetime,
        claim: Callable[[Tx, Incoming], None],
        commands: Collection[str],
    ) -> None:
        """`post` is the message that was tapped or replied to, if it is known. `claim` runs in `act`'s transaction."""
        self.bot, self.database, self.event, self.post, self.now = bot, database, event, post, now
        self._catalogue, self._claim, self._commands = catalogue, claim, commands
        found = _COMMAND.match(event.text) if bot.channel.identifies_users else None
        # The name after a leading slash, or nothing; and the words that follow.
        self.command, self.words = (found[1].lower(), event.text[found.end() :]) if found else ("", event.text)
        # Each topic of a chat is a conversation of its own.
        self.conversation = " ".join(filter(None, [bot.kind, bot.id, event.chat, event.topic]))
        # When it was written, if it reached bellpull much later.
        self.delayed_since = event.sent_at if event.sent_at and now - event.sent_at > LATE_AFTER else None
        # Whether there is an agent that may read it, and whether it is to be passed on.
        self.has_agent = self.for_agent = False
        self.outgoing: list[Outgoing] = []
        # The answer to a tap.
        self.toast = ""

    def read(self, operation: str, **arguments: Any) -> Any:
        return self._catalogue.call(self.bot.caller(SenderRole.OWNER), operation, arguments)

    def act(self, operation: str, **arguments: Any) -> Any:
        """Call the one operation by which this event changes something. A replay of the event is refused."""
        caller = replace(self.bot.caller(SenderRole.OWNER), conversation=self.conversation)
        return self._catalogue.call(caller, operation, arguments, lambda call: self._claim(call.tx, self.event))

    def require_fresh(self) -> None:
        """Refuse a delayed message, in which words such as "tomorrow" or "20m" meant something else."""
        if self.delayed_since:
            raise Conflict(
                "That was written while bellpull could not hear it, so its time may no longer be what you meant.",
                "Nothing was done. Send it again if it still holds.",
            )

    def say(self, *lines: str) -> None:
        self.show(compose(self.bot, list(map(self._as_typed, lines))))

    def show(self, posts: Sequence[Post]) -> None:
        """Send to the sender's private chat, even if they wrote in a group."""
        topic = self.event.topic if self.event.private else None
        self.outgoing += [Reply(self.event.user, post, topic) for post in posts]

    def say_in_group(self, *lines: str) -> None:
        self.outgoing += [Reply(self.event.chat, post, self.event.topic) for post in compose(self.bot, lines)]

    def answer(self, sentence: str) -> None:
        """Answer a tap with a toast, where the channel has them, and anything else with a message."""
        if self.event.is_tap and self.bot.channel.shows_toasts:
            self.toast = self._as_typed(sentence)
        else:
            self.say(sentence)

    def settle(self, post: Post, line: str) -> None:
        """Replace the buttons of the message that was answered with this line, and answer with it."""
        if post.part.buttons and (receipt := self.event.reply_to):
            with self.database.read() as tx:
                if not deliveries.is_amended(tx, self.bot.names, receipt):
                    self.outgoing.append(Edit(receipt, post.part, line))
        if self.event.is_tap:
            self.toast = line
        else:
            self.say(line)

    def suggest(self, advice: str) -> str:
        """A sentence about a command, to append to another. Empty on a channel that takes no commands."""
        return f" {advice}" if self.bot.channel.identifies_users else ""

    def _as_typed(self, line: str) -> str:
        """With each command that it names written as the owner would type it on this channel."""
        prefix, known = self.bot.channel.command_prefix, {*self._commands, self.command}
        if isinstance(line, Quoted):
            return line
        return _NAMED_COMMAND.sub(lambda found: prefix + found[1] if found[1] in known else found[0], line)

    def local_time(self, moment: str) -> str:
        with self.database.read() as tx:
            return show_moment(datetime.fromisoformat(moment), self.now, owner_zone(tx))
