"""Long polls are limited, and end with their callers. A place is free when a short poll is not refused."""

import json
import socket
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from bellpull.client import BellpullError, Client
from bellpull.core import limits
from bellpull.server.api.calls import Calls
from tests.support.installation import COMMAND
from tests.support.programs import wait_for
from tests.support.site import serving


class Agent:
    def __init__(self, world, url, stack, name, role="worker"):
        self.token = world.call("owner", "create_token", name=name, role=role)["token"]
        self.card = world.call(f"worker:{name}", "ask_user", question=f"{name}?")["id"]
        self.url, self.stack = url, stack
        self.arguments = {"ids": [self.card], "wait_seconds": 300}
        self.tool_call = {
            "jsonrpc": "2.0",
            "id": 7,
            "method": "tools/call",
            "params": {"name": "get_decisions", "arguments": self.arguments},
        }

    def poll(self, path="/v1/get_decisions"):
        body = json.dumps(self.tool_call if path == "/mcp" else self.arguments)
        line = self.stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(self.url).port), 30))
        line.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self.token}\r\n"
            "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        return line

    def refusal(self):
        try:
            Client(self.url, self.token).get_decisions(ids=[self.card], wait_seconds=0.01)
        except BellpullError as error:
            return error.code
        return None


@pytest.fixture
def waits(monkeypatch):
    """The server's open waits."""
    made, init = [], Calls.__init__
    monkeypatch.setattr(Calls, "__init__", lambda self, *parts: made.append(self) or init(self, *parts))
    return lambda: len(made[0]._waiting)


@pytest.fixture
def agent(world, waits, monkeypatch):
    monkeypatch.setattr(limits, "WAITS_PER_SOURCE", 2)
    monkeypatch.setattr(limits, "WAITS_OF_AGENTS", 3)
    with serving(world) as url, ExitStack() as stack:
        yield lambda *who: Agent(world, url, stack, *who)


@pytest.mark.parametrize("path", ["/v1/get_decisions", "/mcp"])
def test_a_token_has_so_many_places_and_a_caller_that_goes_frees_its_own(agent, waits, path):
    looping = agent("looping")
    lines = [looping.poll(path) for _ in range(2)]
    wait_for(lambda: waits() == 2)
    when_full = looping.refusal()
    lines[0].close()
    wait_for(lambda: waits() == 1)
    assert when_full == "rate_limited"
    assert looping.refusal() is None


def test_with_every_place_taken_a_newcomer_and_the_owner_still_wait(agent, waits):
    first, second, third, owner = agent("a"), agent("b"), agent("c"), agent("me", "owner")
    for each in (first, first, second, owner):
        each.poll()
    wait_for(lambda: waits() == 4)
    assert [each.refusal() for each in (second, third, owner)] == ["rate_limited", None, None]


def test_a_settled_card_is_read_even_with_no_place(agent, waits, world):
    looping = agent("looping")
    for _ in range(2):
        looping.poll()
    wait_for(lambda: waits() == 2)
    looping.card = world.call("worker:looping", "ask_user", question="Another?")["id"]
    world.decide({"id": looping.card}, "Yes")
    assert looping.refusal() is None


def test_revoking_a_token_ends_its_polls(agent, waits, world):
    line = agent("looping").poll()
    wait_for(waits)
    world.call("owner", "revoke_token", name="looping")
    received = line.recv(100)
    assert received.startswith(b"HTTP/1.1 401")


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_the_relay_ends_a_poll_that_its_runtime_cancels_or_leaves(agent, waits, installation):
    looping = agent("looping")
    environ = installation.environ | {"BELLPULL_URL": looping.url, "BELLPULL_TOKEN": looping.token}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with subprocess.Popen([*COMMAND, "mcp"], env=environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as relay:

        def say(**message):
            relay.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            relay.stdin.flush()

        try:
            say(id=1, method="initialize", params=hello)
            relay.stdout.readline()
            say(method="notifications/initialized")
            say(**looping.tool_call)
            wait_for(waits)
            say(method="notifications/cancelled", params={"requestId": 7})
            wait_for(lambda: not waits())
            say(**looping.tool_call | {"id": 8})
            wait_for(waits)
            relay.stdin.close()
            wait_for(lambda: not waits())
            code = relay.wait(30)
        finally:
            relay.kill()
    assert code == 0


def test_a_poll_over_mcp_returns_before_hosts_give_up(agent, monkeypatch):
    monkeypatch.setattr(limits, "MCP_WAIT_SECONDS", 0.05)
    looping = agent("looping")
    reply = Client(looping.url, looping.token, timeout=20).post("/mcp", looping.tool_call)
    (card,) = reply["result"]["structuredContent"]["decisions"]
    assert card["state"] == "open"
