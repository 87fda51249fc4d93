"""One rig for each interactive channel, through which the contract suite plays the people on the far side.

A rig has `owner` and `stranger` (user ids), and `shown`: the bot's messages, each with `text` and button `labels`.
`open()` builds a new channel, as a restart does. `tap` returns a function that gives the answer to that tap.
"""

from contextlib import contextmanager

from bellpull.channels.registry import build_channels
from tests.bot.chat import STRANGER
from tests.bot.memory_channel import MemoryChannel, MemoryService
from tests.support.telegram import CHAT_ID


class TelegramRig:
    owner, stranger = str(CHAT_ID), str(STRANGER)

    def __init__(self, fixture):
        self.telegram = fixture("telegram")
        self.shown = self.telegram.posts

    def open(self):
        (channel,) = build_channels(
            [{key: value for key, value in self.telegram.entry.items() if key != "chat_id"}], {}
        )
        return channel

    def say(self, user, text, to=None):
        self.telegram.reply(to, text, user=int(user)) if to else self.telegram.say(text, user=int(user))

    def tap(self, user, message, label):
        tap = self.telegram.tap(message, label, user=int(user))
        return lambda: tap.answer

    @contextmanager
    def outage(self):
        usual, self.telegram.sink.hook = self.telegram.sink.hook, lambda _request: 502
        yield
        self.telegram.sink.hook = usual


class MemoryRig:
    owner, stranger = "@ada_l:home.test", "@adaXl:home.test"

    def __init__(self, fixture=None):
        self.service = MemoryService()
        self.shown = self.service.shown

    def open(self, **keys):
        return MemoryChannel(self.service, **keys)

    def say(self, user, text, to=None):
        self.service.push(user, text=text, reply_to=to and to.receipt)

    def tap(self, user, message, label):
        (button,) = (each for each in message.part.buttons if each.label == label)
        event = self.service.push(user, button=button.data, reply_to=message.receipt)
        return lambda: self.service.toasts.get(event.id)

    @contextmanager
    def outage(self):
        self.service.up = False
        yield
        self.service.up = True


RIGS = {"telegram": TelegramRig, "memory": MemoryRig}
