"""Serves the operations as MCP tools over streamable HTTP. Callers are models, so none acts as the owner."""

import json
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from anyio import to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import Message, Receive, Scope, Send

from bellpull.core.callers import Caller
from bellpull.core.errors import BellpullError, Invalid
from bellpull.core.json_input import read_object, require_storable
from bellpull.core.operations import Operation
from bellpull.core.operations.json_schema import tool_description, tool_schema
from bellpull.core.operations.tokens import Credentials
from bellpull.server.api.calls import Calls
from bellpull.server.api.guard import bearer_token, open_request, read_body

INSTRUCTIONS = (
    "bellpull is how you reach your owner when they are not watching. Say what you want to tell them; bellpull "
    "decides when it is sent, and does the sending. Each result says what really happened, so report that and "
    "nothing more. A held notice is stored: never send it again or raise its priority to get it "
    "through. Do nothing that you asked approval for until its state is `approved`. "
    "Pass a `key` so that a retry is safe."
)

Context = ServerRequestContext[Any, Any]


def as_tools(operations: Iterable[Operation]) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=op.name,
                description=tool_description(op),
                input_schema=tool_schema(op),
                annotations=types.ToolAnnotations(
                    read_only_hint=op.read_only,
                    # What creates only adds; anything else that writes may replace what was there.
                    destructive_hint=not op.read_only and op.recall is None,
                    open_world_hint=False,
                ),
            )
            for op in operations
        ]
    )


def _malformed_request_reply(request: bytes) -> types.JSONRPCError | None:
    """The error for malformed JSON or a lone surrogate, which the MCP library reports with no cause or not at all."""
    if not request.strip():
        return None
    message: dict[str, Any] = {}
    try:
        message = read_object(request, "The request")
        require_storable(message["params"]["arguments"])
    except Invalid as error:
        code = types.INVALID_PARAMS if message else types.PARSE_ERROR
        asked = message["id"] if type(message.get("id")) in (int, str) else None
        details = types.ErrorData(code=code, message=error.message, data=error.to_json())
        return types.JSONRPCError(jsonrpc="2.0", id=asked, error=details)
    except (KeyError, TypeError):
        pass  # It is not a tool call.
    return None


def _text(result: dict[str, Any]) -> types.TextContent:
    return types.TextContent(text=json.dumps(result, ensure_ascii=False))


class McpEndpoint:
    def __init__(self, calls: Calls, credentials: Credentials) -> None:
        self._calls = calls
        self._credentials = credentials
        self._server = Server(
            "bellpull",
            version=version("bellpull"),
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        caller = await to_thread.run_sync(self._credentials.identify, bearer_token(request), "mcp")
        request.state.caller = caller.as_agent()
        body = await read_body(request, "/mcp")
        request.state.open_request = open_request(request, self._credentials, "mcp")
        if reply := _malformed_request_reply(body):
            await JSONResponse(reply.model_dump(mode="json"), 400 if reply.id is None else 200)(scope, receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        sessions = StreamableHTTPSessionManager(
            self._server, json_response=True, stateless=True, max_request_body_size=len(body) + 1
        )
        async with sessions.run():
            await sessions.handle_request(scope, receive_again, send)

    async def _list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        return as_tools(self._calls.catalogue.offered(_caller(context)))

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        assert isinstance(context.request, Request)
        request = context.request.state.open_request
        try:
            result = await self._calls.call(_caller(context), params.name, params.arguments or {}, request)
        except BellpullError as error:
            return types.CallToolResult(content=[_text(error.to_json())], is_error=True)
        return types.CallToolResult(content=[_text(result)], structured_content=result)


def _caller(context: Context) -> Caller:
    assert isinstance(context.request, Request)
    caller: Caller = context.request.state.caller
    return caller
