"""The people's side of the Telegram stand-in: what stands in their chats, and what they type and tap."""

import re
import threading
from dataclasses import dataclass
from itertools import count

BOT = {"id": 7000001, "is_bot": True, "first_name": "Bell", "username": "stand_in_bot"}
# The owner's user id, which is also that of their private chat.
CHAT_ID = 4_503_599_627_370_001
SERVICES = {"new_chat_members", "left_chat_member", "pinned_message", "forum_topic_created", "new_chat_title"}


@dataclass
class Post:
    """A message of the bot's, as it now stands. `buttons` are pairs of label and data."""

    chat: int
    id: int
    text: str
    entities: list
    buttons: tuple
    topic: int | None = None

    def __post_init__(self):
        self.first_buttons = self.buttons

    @property
    def labels(self):
        return [label for label, _ in self.buttons]

    def to_json(self):
        message = {"message_id": self.id, "from": BOT, "chat": _chat(self.chat), "date": 1, "text": self.text}
        return message | _in_topic(self.topic)


@dataclass
class Tap:
    """`answer` is None until the bot has answered it."""

    answer: str | None = None


def _chat(number):
    return {"id": number, "type": "private" if number > 0 else "supergroup"}


def _in_topic(topic):
    return {"message_thread_id": topic, "is_topic_message": True} if topic else {}


def _passes_privacy_mode(message):
    """A command that is not for another bot, a reply to the bot, or a service message. A mention does not."""
    command = re.match(r"/\w+(?:@(\w+))?", message.get("text") or message.get("caption", ""))
    if command:
        return (command[1] or BOT["username"]).lower() == BOT["username"]
    return message.get("reply_to_message", {}).get("from") == BOT or not SERVICES.isdisjoint(message)


def _user(number):
    return {"id": number, "is_bot": False, "first_name": "Ada"}


class Users:
    """`posts` holds the bot's messages in every chat, and `updates` those that the bot has not confirmed."""

    def __init__(self):
        self.changed = threading.Condition()
        self.chats = {str(CHAT_ID)}
        self.posts = []
        self.updates = []
        self.taps = {}
        self.allowed_updates = None
        self.next_update_id = 1000
        self.numbers = count(1)
        # On for every new bot, as on Telegram.
        self.privacy_mode = True
        # By chat and topic, the service message that created it.
        self.topics = {}
        self.closed_topics = set()

    def find(self, words):
        """The latest of the bot's messages that holds these words, or None."""
        return next((post for post in reversed(self.posts) if words in post.text), None)

    def press_start(self, link="", **who):
        """Open a pairing link, or give just its code, and press Start."""
        self.say(f"/start {link.rpartition('?start=')[2]}".strip(), **who)

    def say(self, text, *, user=CHAT_ID, chat=None, topic=None, **fields):
        """Send text, by default in the user's private chat. `fields` are added to the message, as `via_bot` is.

        With None for the text, they are all its content, such as a `photo` with a `caption`.
        """
        chat = chat or user
        self.chats.add(str(chat))
        message = {"message_id": next(self.numbers), "from": _user(user), "chat": _chat(chat), "date": 1}
        if text is not None:
            message["text"] = text
        if topic:
            message |= _in_topic(topic) | {"reply_to_message": self.topics[str(chat), topic]}
        elif chat < 0 and "reply_to_message" in fields:
            message["message_thread_id"] = fields["reply_to_message"]["message_id"]
        message |= fields
        if chat > 0 or not self.privacy_mode or _passes_privacy_mode(message):
            self.push("message", message)

    def create_topic(self, chat, *, user=CHAT_ID):
        """Returns the topic's number, which is that of the service message that announces it."""
        number = next(self.numbers)
        message = {"message_id": number, "from": _user(user), "chat": _chat(chat), "date": 1}
        self.topics[str(chat), number] = message | _in_topic(number) | {"forum_topic_created": {"name": "Plans"}}
        self.push("message", self.topics[str(chat), number])
        return number

    def reply(self, post, text, *, user=CHAT_ID, **fields):
        self.say(text, user=user, chat=post.chat, topic=post.topic, reply_to_message=post.to_json(), **fields)

    def tap(self, post, label=None, *, user=CHAT_ID, data=None, **fields):
        """Tap a button, even one that has since been removed, as a slow phone can; or send any `data` instead."""
        identifier = str(next(self.numbers))
        tap = self.taps[identifier] = Tap()
        query = {"id": identifier, "from": _user(user), "message": post.to_json() | fields, "chat_instance": "1"}
        self.push("callback_query", query | {"data": data or dict(post.first_buttons)[label]})
        return tap

    def push(self, kind, content):
        """Queue any update, unless the bot's `allowed_updates` leave its kind out."""
        with self.changed:
            if not self.allowed_updates or kind in self.allowed_updates:
                self.updates.append({"update_id": self.next_update_id, kind: content})
                self.next_update_id += 1
                self.changed.notify_all()
