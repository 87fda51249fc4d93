"""A real runtime, connected to a real server, with nothing but loopback around them."""

import base64
import shutil
from contextlib import ExitStack

import pytest

from tests.support.installation import Installation
from tests.support.programs import wait_for
from tests.support.scripted_model import scripted_model
from tests.support.sealed import sealed
from tests.support.webhook import webhook_sink


class Owner:
    """The owner's side: what reaches their phone, and their answers."""

    def __init__(self, server, sink):
        self.server, self._sink, self._read = server, sink, 0

    def next_message(self):
        wait_for(lambda: len(self._sink.received) > self._read, seconds=60, what="a message")
        self._read += 1
        return self._sink.received[self._read - 1]

    def unread(self):
        return self._sink.received[self._read :]

    def next_card(self):
        """The next message, and the id of the open card that it is."""
        message = self.next_message()
        cards = self.server.call("get_decisions", state="open")["decisions"]
        assert len(cards) == 1, message
        return message, cards[0]["id"]

    def decide(self, card, choice, **more):
        self.server.call("decide", id=card, choice=choice, **more)

    def reply(self, text):
        [latest] = self.server.call("notices", limit=1)["notices"]
        self.server.call("reply", id=latest["id"], text=text)

    def ending_of(self, card):
        [found] = self.server.call("get_decisions", ids=[card], wait_seconds=60)["decisions"]
        return found["sentence"]

    def attached(self, card):
        [shown] = self.server.call("review_decisions", which="named", ids=[card])["cards"]
        [file] = shown["attachments"]
        return base64.b64decode(self.server.call("read_attachment", id=file["id"])["content"]).decode()

    def sessions(self):
        return self.server.call("list_sessions")["sessions"]

    def wait_for_state(self, state):
        wait_for(lambda: [each["state"] for each in self.sessions()] == [state], what=f"a {state} session")

    def check(self, terminal):
        done = self.server.run("connect", terminal.name, "--check", HOME=str(terminal.account))
        assert "This is a test" in self.next_message()["text"]
        return done


@pytest.fixture
def connected(tmp_path_factory, sqlite_template):
    """Connects a `Terminal` class, and returns its terminal, its model and its owner."""
    with sealed(), ExitStack() as stack:

        def serve(folder, channel):
            sink, server = stack.enter_context(webhook_sink()), stack.enter_context(Installation(folder))
            server.plain = True  # The process that forks servers is outside the namespace.
            server.configure(channel or {"type": "webhook", "url": sink.url})
            shutil.copy(sqlite_template, server.home.database)
            server.start()
            server.call("notification_settings", timezone="UTC", quiet_hours=None, max_per_hour=None)
            return Owner(server, sink)

        def connect(kind, *, owner=None, channel=None):
            folder = tmp_path_factory.mktemp("real")  # Short, since a socket's path has a limit.
            terminal = kind(folder, stack.enter_context(scripted_model()))
            owner = owner or serve(folder, channel)
            owner.server.output("connect", kind.name, HOME=str(terminal.account))
            stack.callback(lambda: print(terminal.screen()))  # Shown if the test fails.
            return terminal, terminal.model, owner

        yield connect
