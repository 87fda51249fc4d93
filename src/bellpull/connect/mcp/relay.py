"""Relays MCP from standard input and output to the server's `/mcp`, which does all the authorisation."""

import json
import threading
from importlib.metadata import version
from pathlib import Path

from bellpull.client.connection import Connection
from bellpull.connect.mcp import stdio
from bellpull.connect.mcp.stdio import Json, McpHost, RequestId
from bellpull.core.errors import BellpullError, Invalid, Unavailable
from bellpull.core.json_input import require_storable

# The server's instructions and a worker's tools, written by scripts/generate.py.
GENERATED = Path(__file__).with_name("generated.json")
HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSIONS = ("2026-07-28",)
_UNSUPPORTED_VERSION = -32022
_NOT_CACHED = {"ttlMs": 0, "cacheScope": "private"}


class StdioRelay:
    def __init__(self, host: McpHost) -> None:
        self._host = host
        self._generated = json.loads(GENERATED.read_bytes())
        self._in_flight: dict[RequestId | None, Connection] = {}

    def run(self) -> None:
        """Serve until the host closes standard input."""
        for message in self._host.messages():
            if message.get("method") == stdio.CANCELLED:
                if connection := self._in_flight.pop(stdio.id_in(stdio.params_of(message), "requestId"), None):
                    connection.hang_up()
            elif "method" in message and "id" in message:
                try:
                    self._handle(message)
                except Invalid as error:
                    self._host.refuse(message["id"], stdio.INVALID_PARAMS, error)

    def _handle(self, request: Json) -> None:
        if (stated := stdio.stated_version(request)) not in (None, *STATELESS_VERSIONS):
            error = Invalid("This protocol version is not supported.", "Use another.")
            versions = {"supported": STATELESS_VERSIONS, "requested": stated}
            self._host.refuse(request["id"], _UNSUPPORTED_VERSION, error, versions)
            return
        offer = {"capabilities": {"tools": {"listChanged": False}}, "instructions": self._generated["instructions"]}
        match request["method"]:
            case "initialize":
                asked = stdio.params_of(request).get("protocolVersion")
                agreed = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
                self._host.answer(request, offer | {"protocolVersion": agreed, "serverInfo": _server_info()})
            case "server/discover":
                meta = {"io.modelcontextprotocol/serverInfo": _server_info()}
                discovered = {"supportedVersions": STATELESS_VERSIONS, "_meta": meta}
                self._host.answer(request, offer | discovered | _NOT_CACHED)
            case "ping":
                self._host.answer(request, {})
            case "tools/list":
                self._start(request, {})
            case "tools/call":
                name, arguments = stdio.read_tool_call(request)
                require_storable(arguments)
                self._start(request, {"name": name, "arguments": arguments})
            case _:
                error = Invalid("Method not found", "bellpull offers only tools.")
                self._host.refuse(request["id"], stdio.METHOD_NOT_FOUND, error)

    def _start(self, request: Json, params: Json) -> None:
        connection = self._in_flight[request["id"]] = Connection()
        threading.Thread(target=self._relay, args=(connection, request, params), daemon=True).start()

    def _relay(self, connection: Connection, request: Json, params: Json) -> None:
        is_list = request["method"] == "tools/list"
        try:
            result = _ask(connection, request["method"], params)
        except BellpullError as error:
            # Runtimes list tools once, often before bellpull is up. A call will then say what is wrong.
            refusal = stdio.tool_error(json.dumps(error.to_json(), ensure_ascii=False))
            result = {"tools": self._generated["tools"]} if is_list else refusal
        if self._in_flight.pop(request["id"], None):  # A cancelled request gets no answer.
            self._host.answer(request, result | (_NOT_CACHED if is_list and stdio.stated_version(request) else {}))


def _ask(connection: Connection, method: str, params: Json) -> Json:
    match connection.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}):
        case {"result": dict(result)}:
            return result
        case {"error": {"message": message}}:
            raise BellpullError(f"The server refused the request: {message}.", "Correct it.")
    raise Unavailable("What answers at the server's address is not bellpull.", "Check BELLPULL_URL.")


def _server_info() -> Json:
    return {"name": "bellpull", "version": version("bellpull")}
