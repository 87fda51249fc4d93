import json
import subprocess

import anyio
import httpx2
import pytest

from bellpull.core.callers import Role
from bellpull.core.operations.json_schema import tool_schema
from bellpull.server.operations import OPERATIONS
from tests.support.installation import COMMAND
from tests.support.mcp import converse, over_http, over_stdio

transports = pytest.mark.parametrize("connect", [over_http, over_stdio])


def names(*roles):
    return {op.name for op in OPERATIONS if op.role in roles and not op.for_hooks}


@transports
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_worker_sees_and_can_call_only_its_own_tools(server, connect, mode):
    source = f"{connect.__name__} {mode}"
    tools, receipt, hidden, unknown, blank = converse(
        connect(server, server.token(source), mode=mode),
        ("notify_user", {"text": "Héllo 😀"}),
        ("notices", {}),
        ("notify_user", {"text": "Hi", "role": "owner"}),
        ("notify_user", {"text": " "}),
    )
    assert set(tools) == names(Role.MEMBER, Role.WORKER)
    assert not tools["notify_user"].annotations.destructive_hint
    assert "$ref" not in str(tools)
    assert [each["error"]["code"] for each in (hidden, unknown, blank)] == ["forbidden", "invalid", "invalid"]
    notice = server.call("notices", limit=1)["notices"][0]
    assert notice["id"] == receipt["id"]
    assert notice["source"] == source
    assert notice["text"] == "Héllo 😀"


@transports
def test_a_workers_tool_list_is_short_and_names_every_argument(server, connect):
    async def list_tools():
        async with connect(server, server.token(f"short {connect.__name__}")) as client:
            return await client.list_tools()

    listed = anyio.run(list_tools)

    arguments = {op.name: set(op.arguments.model_fields) for op in OPERATIONS}
    assert {tool.name for tool in listed.tools} == names(Role.MEMBER, Role.WORKER)
    assert len(json.dumps(listed.model_dump(mode="json", by_alias=True, exclude_none=True))) < 8000
    assert all(set(tool.input_schema["properties"]) == arguments[tool.name] for tool in listed.tools)


def test_a_tool_offers_null_only_where_it_differs_from_leaving_the_argument_out():
    tools = {op.name: tool_schema(op)["properties"] for op in OPERATIONS}
    assert tools["notify_user"]["title"] == {"type": "string"}
    assert {"type": "null"} in tools["notification_settings"]["snooze"]["anyOf"]


@transports
def test_an_owner_token_acts_as_assistant(server, connect):
    tools, page, settings, leave, mint = converse(
        connect(server, server.token(f"mine {connect.__name__}", "owner")),
        ("notices", {}),
        ("notification_settings", {"snooze": None}),
        ("season", {"action": "leave"}),
        ("create_token", {"name": "more", "role": "owner"}),
    )
    assert set(tools) == names(*set(Role) - {Role.OWNER})
    assert "untrusted" in page["framing"]
    assert settings["merge_minutes"] == 10
    assert leave["error"]["code"] == mint["error"]["code"] == "forbidden"


def test_stdio_without_a_token_is_a_worker(server):
    tools, refused = converse(over_stdio(server, None), ("notices", {}))
    assert set(tools) == names(Role.MEMBER, Role.WORKER)
    assert refused["error"]["code"] == "forbidden"


def test_stdio_with_a_wrong_token_is_refused_and_is_no_worker(server):
    _, refused = converse(over_stdio(server, "bp_wrong"), ("notify_user", {"text": "Hi"}))
    assert refused["error"]["code"] == "unauthorized"


def test_stdio_lists_tools_and_says_so_when_the_server_is_not_running(installation):
    tools, refused = converse(over_stdio(installation, None), ("notify_user", {"text": "Hi"}))
    assert "notify_user" in tools
    assert "not running" in refused["error"]["message"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_tools_listed_without_the_server_are_a_workers(server, installation, mode):
    (offline,) = converse(over_stdio(installation, None, mode=mode))
    (online,) = converse(over_http(server, server.token(f"lister {mode}"), mode=mode))
    assert offline == online


HALF_AN_EMOJI = {
    "jsonrpc": "2.0",
    "id": 7,
    "method": "tools/call",
    "params": {"name": "notify_user", "arguments": {"text": "cut \ud83d"}},
}


def test_a_lone_surrogate_over_http_is_named(server):
    headers = {
        "Authorization": f"Bearer {server.token('raw')}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
    }
    reply = httpx2.post(f"{server.url}/mcp", content=json.dumps(HALF_AN_EMOJI), headers=headers).json()
    assert reply["id"] == 7, reply
    assert "lone surrogate" in str(reply), reply


def test_a_lone_surrogate_and_malformed_json_over_stdio_are_named(server):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    lines = [
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        HALF_AN_EMOJI,
        {"jsonrpc": "2.0", "id": 8, "method": "tools/list"},
    ]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": server.environ, "text": True}
    with subprocess.Popen([*COMMAND, "mcp"], **options) as relay:
        print("{oops", *map(json.dumps, lines), sep="\n", file=relay.stdin, flush=True)
        replies = {}
        while 8 not in replies:
            reply = json.loads(relay.stdout.readline())
            replies[reply["id"]] = reply
    assert "lone surrogate" in str(replies.get(7)), replies
    assert "not valid JSON" in str(replies[None])
