"""The official client, and the reference filesystem server behind the gate."""

from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.support.installation import COMMAND
from tests.support.programs import require

INSTALLED = Path(__file__).parents[3] / ".tools/mcp-servers/node_modules/.bin"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_files_are_written_only_as_the_owner_says(server, next_card, tmp_path, mode):
    program = require("mcp-server-filesystem", also=[INSTALLED])
    words = [*COMMAND[1:], "gate", "--allow", "list_directory", "--", program, str(tmp_path)]
    gate = StdioServerParameters(command=COMMAND[0], args=words, env=server.environ)
    seen = {}

    def note(name, content="Héllo"):
        return {"path": str(tmp_path / name), "content": content}

    async def call(client, tool, arguments, **answer):
        async with anyio.create_task_group() as group:
            group.start_soon(anyio.to_thread.run_sync, lambda: server.call("decide", id=next_card()["id"], **answer))
            return await client.call_tool(tool, arguments)

    async def converse():
        async with Client(gate, mode=mode) as client:
            seen["tools"] = {tool.name: tool for tool in (await client.list_tools()).tools}
            seen["approved"] = await call(client, "write_file", note("yes"), choice="approve")
            edit = {"arguments": note("edited", "Mine")}
            seen["edited"] = await call(client, "write_file", note("draft"), choice="approve", payload=edit)
            seen["rejected"] = await call(client, "write_file", note("no"), choice="reject", note="Not there")
            seen["read"] = await call(client, "read_text_file", {"path": str(tmp_path / "yes")}, choice="reject")
            seen["allowed"] = await client.call_tool("list_directory", {"path": str(tmp_path)})

    anyio.run(converse)
    written = {path.name: path.read_text() for path in tmp_path.iterdir() if path.is_file()}
    assert written == {"yes": "Héllo", "edited": "Mine"}
    assert not seen["approved"].is_error
    assert "The owner changed the arguments" in seen["edited"].content[-1].text
    assert seen["rejected"].is_error
    assert "Not there" in seen["rejected"].content[0].text
    assert seen["tools"]["read_text_file"].annotations.read_only_hint
    assert seen["read"].is_error
    assert "[FILE] yes" in seen["allowed"].content[0].text
