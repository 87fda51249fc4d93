"""One rig for each interactive channel, through which the contract suite plays the people on the far side.

A rig has `owner` and `stranger` (user ids), and `shown`: the bot's messages, each with `text` and button `labels`.
`open()` builds a new channel, as a restart does. `tap` returns a function that gives the answer to that tap.
"""

from contextlib import contextmanager

from bellpull.channels.registry import build_channels
from tests.bot.chat import STRANGER
from tests.bot.memory_channel import MemoryChannel, MemoryService
from tests.support.socket_service import paired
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


class ServiceRig:
    """For a service in tests/support that plays the people itself."""

    def __init__(self, service):
        self.service = service

    def __getattr__(self, name):
        return getattr(self.service, name)

    def open(self):
        (channel,) = build_channels([self.service.entry], {})
        return paired(channel, self.owner)


class MatrixRig(ServiceRig):
    def __init__(self, fixture):
        super().__init__(fixture("matrix"))
        self._taps = 0

    def tap(self, user, message, label):
        """Matrix has no toasts, so the answer to a tap is a message."""
        self.service.tap(user, message, label)
        before, number = len(self.shown), self._taps
        self._taps += 1
        return lambda: "".join(each.text for each in self.shown[before + number :][:1])


# These services tell someone whose tap finds no bot connected that it failed, and do not keep it.
LOSE_TAPS = ("slack", "discord")
RIGS = {
    "matrix": MatrixRig,
    "slack": lambda fixture: ServiceRig(fixture("slack")),
    "discord": lambda fixture: ServiceRig(fixture("discord")),
    "telegram": TelegramRig,
    "memory": MemoryRig,
}
