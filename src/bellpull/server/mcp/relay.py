"""Relays MCP from standard input and output to the server's `/mcp`, which does all the authorisation."""

import copy
import io
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TextIO

import anyio
from mcp import types
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from bellpull.client.connection import Connection
from bellpull.core.callers import Role
from bellpull.core.errors import BellpullError
from bellpull.core.operations import Operation
from bellpull.server.mcp.endpoint import Context, as_refusal, as_tools, malformed_request_reply, tool_server


class _CheckedStdin(anyio.AsyncFile[str]):
    """Standard input, with malformed lines answered here so that the MCP library never sees them."""

    def __init__(self, stream: TextIO, answer: Callable[[SessionMessage], Awaitable[None]]) -> None:
        super().__init__(io.TextIOWrapper(stream.buffer, encoding="utf-8", errors="surrogateescape"))
        self._answer = answer

    async def readline(self, size: int = -1, /) -> str:
        while reply := malformed_request_reply(line := await super().readline()):
            await self._answer(SessionMessage(reply))
        return line


def relay(connection: Connection, operations: Sequence[Operation]) -> None:
    async def ask(method: str, params: dict[str, Any]) -> Any:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        own = copy.copy(connection)
        try:
            reply = await anyio.to_thread.run_sync(own.post, "/mcp", request, abandon_on_cancel=True)
        finally:
            own.hang_up()  # The runtime may have cancelled the call, or gone.
        if "error" in reply:
            raise BellpullError(f"The server refused the request: {reply['error']['message']}.", "Correct it.")
        return reply["result"]

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        try:
            return types.ListToolsResult.model_validate(await ask("tools/list", {}))
        except BellpullError:
            # Runtimes list tools once, often before bellpull is up. A call will then say what is wrong.
            return as_tools(op for op in operations if Role.WORKER.covers(op.role) and not op.for_hooks)

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await ask("tools/call", {"name": params.name, "arguments": params.arguments or {}})
        except BellpullError as error:
            return as_refusal(error)
        return types.CallToolResult.model_validate(result)

    async def run() -> None:
        server = tool_server(list_tools, call_tool)
        async with stdio_server(_CheckedStdin(sys.stdin, lambda reply: writer.send(reply))) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
