"""Deciding takes a terminal and a yes with every credential, and so does `login`."""

import json
import stat

import pytest

from bellpull.cli.stored_login import Login, login_path
from bellpull.client import Client
from bellpull.connect.links import Link, link_path
from tests.cli.test_decisions import CONFIRM
from tests.support.installation import Installation
from tests.support.mcp import converse, over_stdio


@pytest.fixture
def laptop(tmp_path):
    """Another home, with no server."""
    return Installation(tmp_path / "laptop")


@pytest.fixture
def logged_in(laptop, served):
    Login(served.url, served.token("laptop", "owner")).write(laptop.home)
    return laptop


def states(served):
    return [each["state"] for each in served.call("get_decisions")["decisions"]]


@pytest.mark.parametrize("credential", ["local", "exported", "login"])
def test_nothing_decides_or_grants_deciding_without_a_terminal(served, logged_in, credential):
    Client(served.url, served.token("agent")).request_action(**CONFIRM)
    environ = {"BELLPULL_TOKEN": served.token("me", "owner")} if credential == "exported" else {}
    for arguments in (
        ["approve", "d1"],
        ["reject", "d1"],
        ["reject", "--source", "agent"],
        ["answer", "d1", "approve"],
        ["call", "decide", '{"id": "d1", "choice": "approve"}'],
        ["call", "dismiss_decisions", '{"source": "agent"}'],
        ["token", "create", "mine", "--role", "OWNER"],
        ["open", "--print"],
        ["telegram", "pair"],
        ["login", served.url],
    ):
        done = (logged_in if credential == "login" else served).run(*arguments, stdin="y\n", **environ)
        assert done.returncode == 1
        assert "needs a terminal" in done.stderr
    assert states(served) == ["open"]


def test_login_asks_for_the_token_and_a_yes_and_commands_then_use_it(served, laptop):
    token = served.token("laptop", "owner")
    Client(served.url, served.token("agent")).request_action(**CONFIRM)
    done = laptop.converse(["login", served.url.removeprefix("http://") + "/"], {"token:": f" {token}", "[y/N]": "y"})
    assert done.returncode == 0
    assert token not in done.stdout
    assert stat.S_IMODE(login_path(laptop.home).stat().st_mode) == 0o600
    assert "Drop the tables" in laptop.output("pending")
    assert "agent" in laptop.output("token", "list")
    assert not laptop.home.database.exists()
    edited = laptop.in_terminal("approve", "d1", "--payload", '{"description": "Drop the logs"}')
    assert edited.returncode == 0
    assert states(served) == ["edited"]
    laptop.output("logout")
    assert not login_path(laptop.home).exists()
    signed_out = laptop.run("pending")
    assert signed_out.returncode == 3


@pytest.mark.parametrize(
    ("role", "typed", "said"), [("owner", "n\n", "Nothing was changed"), ("assistant", "y\n", "not an owner token")]
)
def test_login_stores_nothing_without_a_yes_and_an_owner_token(served, laptop, role, typed, said):
    done = laptop.in_terminal("login", served.url, typed=typed, BELLPULL_TOKEN=served.token("mine", role))
    assert done.returncode == 1
    assert said in done.stderr
    assert not login_path(laptop.home).exists()


def test_notify_and_run_use_the_login(served, logged_in):
    logged_in.output("notify", "Hello")
    logged_in.output("run", "--", "true")
    assert [each["source"] for each in served.call("notices")["notices"]] == ["laptop", "laptop"]


def test_hooks_and_the_relay_never_use_the_login(served, logged_in):
    event = {"hook_event_name": "Stop", "session_id": "s", "cwd": "/project", "last_assistant_message": "Done"}
    logged_in.environ["BELLPULL_URL"] = served.url
    _, relayed = converse(over_stdio(logged_in, None), ("notify_user", {"text": "Hello"}))
    link = link_path(logged_in.home, "claude-code")
    Link("claude-code", "worker", served.token("claude-code"), "", served.url, {}).write(link)
    logged_in.run("hook", "claude-code", str(link), stdin=json.dumps(event))
    assert "no token for it" in relayed["error"]["message"]
    assert [each["source"] for each in served.call("notices")["notices"]] == ["claude-code"]
    assert served.call("audit", source="laptop")["entries"] == []


def test_the_environment_comes_first_and_the_login_goes_to_no_other_server(served, logged_in, sink):
    as_agent = logged_in.run("token", "list", BELLPULL_URL=served.url, BELLPULL_TOKEN=served.token("agent"))
    elsewhere = logged_in.run("pending", BELLPULL_URL=sink.url)
    assert "worker role may not" in as_agent.stderr
    assert "no token for it" in elsewhere.stderr
    assert sink.received == []


def test_a_revoked_or_damaged_login_names_the_way_out(served, logged_in):
    served.call("revoke_token", name="laptop")
    revoked = logged_in.run("pending")
    login_path(logged_in.home).write_text("{")
    damaged = logged_in.run("pending")
    wrapped = logged_in.run("run", "--", "echo", "ran")
    assert "bellpull login" in revoked.stderr
    assert "bellpull logout" in damaged.stderr
    assert wrapped.stdout == "ran\n"
    assert wrapped.returncode == 0


def test_reject_source_lists_the_cards_before_it_asks(served):
    Client(served.url, served.token("agent")).request_action(**CONFIRM)
    declined = served.in_terminal("reject", "--source", "Agent", typed="n\n")
    assert "d1  Clean up" in declined.stderr
    assert states(served) == ["open"]
    agreed = served.in_terminal("reject", "--source", "Agent")
    assert agreed.stdout == "Rejected 1 card from agent.\n"
    assert states(served) == ["rejected"]


def test_an_empty_edit_does_not_approve_the_draft(served):
    served.call("request_action", **CONFIRM)
    done = served.in_terminal("approve", "d1", "--payload", "")
    assert done.returncode == 1
    assert states(served) == ["open"]
