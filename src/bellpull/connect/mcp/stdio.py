"""Reads and writes MCP's messages: JSON-RPC objects, one to a line."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from bellpull.core.errors import BellpullError, Invalid
from bellpull.core.json_input import read_object

Json = dict[str, Any]
RequestId = int | str

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32601, -32602, -32603
CANCELLED = "notifications/cancelled"
_FIELDS = ("jsonrpc", "id", "method", "params", "result", "error")


class LineWriter:
    """Writes whole lines from any thread. What is written after the reader has gone is dropped."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._lock = threading.Lock()

    def send(self, message: Json) -> None:
        self.write(json.dumps(message, separators=(",", ":")).encode())

    def write(self, line: bytes) -> None:
        with self._lock, suppress(OSError, ValueError):
            self._stream.write(line + b"\n")
            self._stream.flush()

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._stream.close()


class McpHost(LineWriter):
    """The program that started this process."""

    def __init__(self) -> None:
        # Not `sys.stdin` and `sys.stdout`: Python aborts if a thread is still using those when it exits.
        super().__init__(open(1, "wb", closefd=False))  # noqa: SIM115
        self._input = open(0, "rb", closefd=False)  # noqa: SIM115

    def messages(self) -> Iterator[Json]:
        """Each well-formed message, with only JSON-RPC's own fields. Any other line is answered with an error."""
        for line in filter(bytes.strip, self._input):
            try:
                message = read_object(line.decode("utf-8-sig", "surrogateescape"), "The request")
            except Invalid as error:
                self.refuse(None, PARSE_ERROR, error)
                continue
            if fault := _fault_in(message):
                self.refuse(id_in(message), INVALID_REQUEST, Invalid(fault, "Send a JSON-RPC 2.0 message."))
            else:
                yield {name: message[name] for name in _FIELDS if name in message}

    def answer(self, request: Json, result: Json) -> None:
        complete = {"resultType": "complete"} if stated_version(request) else {}
        self.send({"jsonrpc": "2.0", "id": request["id"], "result": result | complete})

    def refuse(self, request_id: RequestId | None, code: int, error: BellpullError, data: Json | None = None) -> None:
        details = {"code": code, "message": error.message, "data": data or error.to_json()}
        self.send({"jsonrpc": "2.0", "id": request_id, "error": details})


def _fault_in(message: Json) -> str | None:
    if "method" not in message:
        return None if "result" in message or "error" in message else "The request has no `method`."
    if not isinstance(message["method"], str):
        return "The request's `method` must be a string."
    if "id" in message and id_in(message) is None:
        return "The request's `id` must be a string or a whole number."
    return None if isinstance(message.get("params"), dict | None) else "The request's `params` must be an object."


def id_in(fields: Json, name: str = "id") -> RequestId | None:
    return fields[name] if type(fields.get(name)) in (int, str) else None


def params_of(message: Json) -> Json:
    return message.get("params") or {}


def stated_version(request: Json) -> Any:
    """From 2026-07-28 on, each request states its protocol version. None for a request of an earlier version."""
    meta = params_of(request).get("_meta")
    return meta.get("io.modelcontextprotocol/protocolVersion") if isinstance(meta, dict) else None


def read_tool_call(request: Json) -> tuple[str, Json]:
    """The tool's name and arguments. Raises `Invalid`."""
    name, arguments = params_of(request).get("name"), params_of(request).get("arguments")
    if not (isinstance(name, str) and name.strip() and isinstance(arguments, dict | None)):
        raise Invalid("A tool call needs a `name`, and its `arguments` must be an object.", "Correct it.")
    return name, arguments or {}


def tool_error(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": True}
