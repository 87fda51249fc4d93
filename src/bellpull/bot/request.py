"""One message or tap of the owner's: the way to the operations, and what is to be said in answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from bellpull.agent.chat.conversations import LATE
from bellpull.bot.posts import Errand, Post, Reply, ringing_once
from bellpull.channels.telegram.entities import split_plain
from bellpull.channels.telegram.updates import Incoming, SenderRole
from bellpull.core.db.database import Database
from bellpull.core.errors import Conflict
from bellpull.core.operations.catalogue import Catalogue, Hook
from bellpull.core.text.times import show_moment
from bellpull.core.zone import owner_zone

# Telegram keeps an update for a day, so a greater age means that a clock is wrong.
KEPT = timedelta(hours=25)


@dataclass
class BotRequest:
    catalogue: Catalogue
    database: Database
    heard: Incoming
    now: datetime
    # Records, in an effect's own transaction, that this update has had its effect.
    claim: Hook
    # The message that was tapped or replied to, if it is known.
    post: Post | None = None
    conversation: str | None = None
    # Whether there is an agent that may read this, and whether it is to.
    has_agent: bool = False
    for_agent: bool = False
    errands: list[Errand] = field(default_factory=list)
    # What answers a tap.
    toast: str = ""

    def look(self, operation: str, **arguments: Any) -> Any:
        return self.catalogue.call(SenderRole.OWNER.caller, operation, arguments)

    def act(self, operation: str, **arguments: Any) -> Any:
        """Call the one operation by which this update changes something. A replay of the update is refused."""
        caller = replace(SenderRole.OWNER.caller, conversation=self.conversation)
        return self.catalogue.call(caller, operation, arguments, self.claim)

    @property
    def written_earlier(self) -> datetime | None:
        """When it was written, if that was while bellpull could not hear it."""
        age = timedelta(seconds=self.now.timestamp() - self.heard.written)
        return self.now - age if LATE < age < KEPT else None

    def require_fresh(self) -> None:
        """For words such as "tomorrow" or "20m", which meant something else when they were written."""
        if self.written_earlier:
            raise Conflict(
                "That was written while bellpull could not hear it, so its time may no longer be what you meant.",
                "Nothing was done. Send it again if it still holds.",
            )

    def say(self, *lines: str) -> None:
        self.show([Post(part) for part in ringing_once(split_plain(lines))])

    def show(self, posts: Sequence[Post]) -> None:
        """In the sender's private chat, even if they wrote in a group."""
        topic = self.heard.topic if self.heard.private else None
        self.errands += [Reply(self.heard.user, post, topic) for post in posts]

    def say_in_group(self, *lines: str) -> None:
        self.errands += [Reply(self.heard.chat, Post(part), self.heard.topic) for part in split_plain(lines)]

    def tell(self, sentence: str) -> None:
        """Answer in the manner of the asking: a tap with a toast, and a message with a message."""
        if self.heard.tap:
            self.toast = sentence
        else:
            self.say(sentence)

    def time(self, moment: str) -> str:
        with self.database.read() as tx:
            return show_moment(datetime.fromisoformat(moment), self.now, owner_zone(tx))
