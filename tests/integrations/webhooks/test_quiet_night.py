"""Alertmanager, a cron line, a LangGraph agent and a gated MCP server, all real, against one bellpull."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from importlib.util import find_spec

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.client.test_framework_examples import EXAMPLES, MAIL, ModelWithoutStreams
from tests.connect.gate.test_filesystem import INSTALLED
from tests.integrations.webhooks.test_real_senders import raise_alert, run, start_alertmanager
from tests.support.installation import COMMAND
from tests.support.programs import free_port, require, wait_for
from tests.support.scripted_model import Call
from tests.support.sealed import sealed
from tests.support.site import serving
from tests.support.webhook import webhook_sink
from tests.support.world import World


@contextmanager
def langgraph_agent(environ, folder):
    """Yields the example's process, and its model."""
    with webhook_sink() as provider:
        model = ModelWithoutStreams(provider)
        command = [sys.executable, EXAMPLES / "with_langgraph.py", "openai:scripted", "Invite", "2 days"]
        environ |= {"OPENAI_BASE_URL": f"{model.origin}/v1", "OPENAI_API_KEY": "unused", "LANGSMITH_TRACING": "false"}
        with subprocess.Popen(command, cwd=folder, env=environ, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process, model
            finally:
                process.kill()


@contextmanager
def gated_filesystem(environ, folder):
    """Yields a function that calls a tool, as the official client does."""
    program = require("mcp-server-filesystem", also=[INSTALLED])
    words = [*COMMAND[1:], "gate", "--wait", "0", "--", program, str(folder)]
    client = Client(StdioServerParameters(command=COMMAND[0], args=words, env=environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield lambda tool, arguments: portal.call(client.call_tool, tool, arguments)


def test_the_morning_brings_one_digest_and_the_open_cards(sqlite_url, tmp_path):
    if not find_spec("langchain"):
        pytest.skip("needs the `dev-frameworks` extra")
    note = tmp_path / "note.txt"
    writing = "write_file", {"path": str(note), "content": "Written once"}
    with sealed(), ExitStack() as stack:
        world = World(sqlite_url, folder=tmp_path)
        stack.callback(world.close)
        url, port = stack.enter_context(serving(world)), free_port()

        def token(name, role):
            return world.call("owner", "create_token", name=name, role=role)["token"]

        def environ(name):
            own = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
            return own | {"BELLPULL_URL": url, "BELLPULL_TOKEN": token(name, "worker")}

        def alerts():
            return world.call("owner", "notices", source="prometheus", rest=False)["notices"]

        def cards():
            return world.call("owner", "get_decisions", state="open", rest=False)["decisions"]

        world.go("23:30")
        agent, model = stack.enter_context(langgraph_agent(environ("mailer"), tmp_path))
        call_tool = stack.enter_context(gated_filesystem(environ("writer"), tmp_path))
        webhook = url.replace("//", f"//sender:{token('prometheus', 'sender')}@") + "/in/alertmanager"
        with start_alertmanager(tmp_path, port, webhook, None):
            raise_alert(port)
            wait_for(lambda: len(alerts()) == 1)
            raise_alert(port, endsAt=datetime.now(UTC).isoformat())
            wait_for(lambda: len(alerts()) == 2)
        world.go("02:30")
        ping = f"{url}/in/ping/{token('nas', 'sender')}/backup"
        line = f"ls /no/such/disk >log 2>&1; {require('curl')} -fsS --retry 3 --data-binary @log {ping}/$?"
        run("sh", "-c", f"cd; {line}", home=tmp_path)
        at_night = [call_tool(*writing), call_tool(*writing)]
        model.answer(Call("send_mail", MAIL), seconds=60)
        wait_for(lambda: len(cards()) == 2)
        world.go("06:00")
        by_dawn = list(world.phone.arrivals)
        world.go("08:55")
        morning, written_early = world.phone.texts[len(by_dawn) :], note.exists()
        for card in (still_open := cards()):
            world.decide(card, "approve")
        approved = call_tool(*writing)
        model.answer("Done.", seconds=60)
        output = agent.communicate(timeout=60)[0]
    assert [each.message.silent for each in by_dawn] == [True, True]
    assert [each.is_error for each in at_night] == [True, True]
    assert not written_early
    [digest] = morning
    assert "Resolved: DiskFull — 97% of /data" in digest
    assert "backup failed with exit code 2" in digest
    assert "Firing" not in digest
    assert sorted(card["payload"]["description"] for card in still_open) == ["send_mail", "write_file"]
    assert not approved.is_error
    assert note.read_text() == "Written once"
    assert output == "To team@example.org: Lunch at noon\nDone.\n"
