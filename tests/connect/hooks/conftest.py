"""One real server for the tests of the shared hook behaviour, and a session whose hooks run in this process."""

import json
import os
import shlex
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from bellpull.connect.hooks import cards, handler, sessions, turn_ends
from bellpull.connect.links import Link, link_path
from bellpull.connect.presence import reporting
from bellpull.connect.runtimes.registry import load_runtime
from tests.support.installation import Installation
from tests.support.programs import wait_for
from tests.support.webhook import webhook_sink

BASH = {"tool_name": "Bash", "tool_input": {"command": "rm -rf build &&\n  make", "timeout": 5}}


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("o'hara $HOME")
    with webhook_sink() as sink, Installation(folder) as server:
        server.configure({"type": "webhook", "url": sink.url})
        server.start()
        server.call("notification_settings", timezone="UTC", quiet_hours=None, max_per_hour=None)
        server.output("connect", "claude-code", "--role", "assistant", HOME=str(folder), CLAUDE_CONFIG_DIR=str(folder))
        server.entry = json.loads((folder / ".claude.json").read_text())["mcpServers"]["bellpull"]
        server.hooks = json.loads((folder / "settings.json").read_text())["hooks"]
        yield server
        link_path(server.home, "claude-code").unlink()  # Its watcher then ends.


class Agent:
    """It speaks as Claude Code, unless a test sets another `runtime`."""

    def __init__(self, server, pool):
        self.server, self.pool, self.id, self.runtime = server, pool, str(uuid.uuid4()), "claude-code"
        self.path = link_path(server.home, "claude-code")
        self.link = Link.read(self.path)

    def event(self, name, **fields):
        return json.dumps({"hook_event_name": name, "session_id": self.id, "cwd": "/code/shop"} | fields).encode()

    def parse(self, name, **fields):
        return load_runtime(self.runtime).parse_hook(self.event(name, **fields))

    def fire(self, name, **fields):
        event = self.parse(name, **fields)
        return event and handler.handle(event, self.link, self.path)

    def ask(self, **fields):
        return self.pool.submit(self.fire, "PermissionRequest", **BASH | fields), self.card()

    def await_reply(self, name="Stop", **fields):
        return self.pool.submit(handler.await_reply, self.parse(name, **fields), self.path)

    def spawn(self, event, **environ):
        words = shlex.split(self.server.hooks["Stop"][0]["hooks"][0]["command"])
        clean = {name: value for name, value in os.environ.items() if name not in ("BELLPULL_TOKEN", "BELLPULL_URL")}
        reader, writer = os.pipe()
        os.write(writer, event)
        os.close(writer)
        with os.fdopen(reader) as stdin:
            return subprocess.Popen(words, stdin=stdin, stdout=subprocess.PIPE, env=clean | environ)

    def cards(self):
        return self.server.call("get_decisions", state="open")["decisions"]

    def card(self):
        """The id of the open card, once its hook has noted it."""
        [card] = wait_for(self.cards)
        wait_for(lambda: any(note.read_text() == card["id"] for note in self.path.parent.rglob("open-asking-*")))
        return card["id"]

    def decision(self, card):
        return self.server.call("get_decisions", ids=[card])["decisions"][0]

    def records(self):
        found = self.server.call("notices", session=f"shop {self.id}")["notices"]
        return [notice for notice in reversed(found) if notice["kind"] != "decision"]

    def notices(self):
        return [(notice["title"], notice["text"]) for notice in self.records()]

    def reply(self, text):
        self.server.call("reply", id=wait_for(self.records)[-1]["id"], text=text)

    def state(self):
        listed = self.server.call("list_sessions", ended=True)["sessions"]
        return next(each["state"] for each in listed if each["session"] == f"shop {self.id}")


@pytest.fixture
def agent(server, monkeypatch):
    for module, name in [(cards, "POLL_SECONDS"), (turn_ends, "POLL_SECONDS"), (turn_ends, "HOLDING_POLL_SECONDS")]:
        monkeypatch.setattr(module, name, 0.2)
    monkeypatch.setattr(sessions, "ANSWER_SECONDS", 20)
    monkeypatch.setattr(reporting, "_start_watcher", lambda *_: None)
    with ThreadPoolExecutor() as pool:
        agent = Agent(server, pool)
        monkeypatch.setenv("BELLPULL_URL", server.url)
        monkeypatch.setenv("BELLPULL_TOKEN", agent.link.token)
        yield agent
        left, agent.runtime = agent.cards(), "claude-code"
        agent.fire("SessionEnd")
        assert not left
