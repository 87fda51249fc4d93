"""One rig for each interactive channel, through which the contract suite plays the people on the far side.

A rig has `owner` and `stranger` (user ids), and `shown`: the bot's messages, each with `text` and button `labels`.
`open()` builds a new channel, as a restart does. `tap` returns a function that gives the answer to that tap.
"""

from contextlib import ExitStack, contextmanager
from functools import partial

from bellpull.channels.ntfy.answers import READER
from bellpull.channels.registry import build_channels
from tests.bot.chat import STRANGER
from tests.bot.memory_channel import MemoryChannel, MemoryService
from tests.support.ntfy import Phone, ntfy_server
from tests.support.programs import free_port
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


def answer_by_message(rig):
    """Where there are no toasts, the answer to a tap is the last message that follows it."""
    before = len(rig.shown)
    return lambda: "".join(each.text for each in rig.shown[before:][-1:])


class MatrixRig(ServiceRig):
    def __init__(self, fixture):
        super().__init__(fixture("matrix"))

    def tap(self, user, message, label):
        self.service.tap(user, message, label)
        return answer_by_message(self)


class NtfyShown:
    """The present state of the phone's message with this number."""

    def __init__(self, phone, number):
        self._phone, self._number = phone, number

    def __getattr__(self, name):
        return getattr(self._phone.shown[self._number], name)

    @property
    def text(self):
        return self.message.removesuffix(f"\n\nTo reply, start with {self.code}")


class NtfyRig:
    """It has a server of its own, which an outage stops."""

    owner = READER

    def __init__(self, fixture):
        folder, self._running = fixture("tmp_path"), ExitStack()
        fixture("request").addfinalizer(self._running.close)
        self._server = partial(ntfy_server, folder, port=free_port(), cache=folder / "ntfy.db", files=True)
        self.phone = Phone(self._running.enter_context(self._server()))

    @property
    def shown(self):
        return [NtfyShown(self.phone, number) for number in range(len(self.phone.shown))]

    def open(self):
        (channel,) = build_channels([self.phone.entry], {})
        return channel

    def say(self, user, text, to=None):
        self.phone.type(f"{to.code} {text}" if to else text)

    def tap(self, user, message, label):
        self.phone.tap(message, label)
        return answer_by_message(self)

    @contextmanager
    def outage(self):
        self._running.close()
        yield
        self._running.enter_context(self._server())


# These services tell someone whose tap finds no bot connected that it failed, and do not keep it.
LOSE_TAPS = ("slack", "discord")
RIGS = {
    "ntfy": NtfyRig,
    "matrix": MatrixRig,
    "slack": lambda fixture: ServiceRig(fixture("slack")),
    "discord": lambda fixture: ServiceRig(fixture("discord")),
    "telegram": TelegramRig,
    "memory": MemoryRig,
}
