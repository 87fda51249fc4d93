"""Passes messages between an MCP host and a server, and holds each tool call that needs the owner's approval.

The server never gets the host's own bytes, only what the gate read from them, written anew. So the two cannot
disagree about a repeated key, a line break or a field's spelling.
"""

import json
import signal
import sys
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from bellpull.client.call_cards import NotApproved
from bellpull.connect.gate.approval import ClaimedApproval, HeldCall
from bellpull.connect.gate.server import GRACE_SECONDS, GatedServer
from bellpull.connect.mcp import stdio
from bellpull.connect.mcp.stdio import Json, McpHost, RequestId
from bellpull.core import limits
from bellpull.core.clock import monotonic
from bellpull.core.errors import Invalid, Unavailable, own_fault

_TOOL_CALL = "tools/call"
_CALL_FIELDS = ("name", "arguments", "_meta", "task", "inputResponses", "requestState")


@dataclass(frozen=True)
class _Forwarded:
    """A request that the server has yet to answer, as the host sent it."""

    request: Json
    approval: ClaimedApproval | None = None


class GateProxy:
    def __init__(self, host: McpHost, server: GatedServer, allowed: Collection[str], wait: float) -> None:
        self._host, self._server, self._allowed, self._wait = host, server, allowed, wait
        # Orders forwarding, cancelling and closing. It is held while writing to the server, so the thread that
        # reads from the server must never take it.
        self._lock = threading.Lock()
        self._held: dict[RequestId | None, tuple[Json, HeldCall]] = {}
        self._forwarded: dict[RequestId | None, _Forwarded] = {}
        # Approved calls that the server answered with a question for the host, and until when each may go on.
        self._unfinished: dict[str, tuple[ClaimedApproval, float]] = {}
        self._closed = threading.Event()

    def run(self) -> int:
        """Serve until the server ends, and return its exit code. It is never started again."""
        for name in ("SIGTERM", "SIGINT", "SIGHUP"):
            if number := getattr(signal, name, None):
                signal.signal(number, lambda *_: _in_thread(self._server.stop))
        _in_thread(self._read_host)
        reader = _in_thread(self._read_server)
        code = self._server.wait()
        reader.join(GRACE_SECONDS)  # A process that it left behind may keep its output open.
        self._close()
        return self._report_unanswered(code) or code

    def _read_host(self) -> None:
        try:
            for message in self._host.messages():
                try:
                    with self._lock:
                        self._from_host(message)
                except Invalid as error:
                    self._host.refuse(message.get("id"), stdio.INVALID_REQUEST, error)
        finally:
            self._close()

    def _from_host(self, message: Json) -> None:
        method = message.get("method", "")
        if method == stdio.CANCELLED:
            self._cancel(message)
        elif method and "id" in message and (message["id"] in self._held or message["id"] in self._forwarded):
            raise Invalid("A request with this `id` is still under way.", "Give each request its own.")
        elif method == _TOOL_CALL and "id" in message:
            self._call_tool(message)
        elif "".join(filter(str.isalpha, method.casefold())).startswith("toolscall"):  # A lax server might run it.
            raise Invalid(f"A tool call needs an `id`, and the method `{_TOOL_CALL}`.", "Correct it.")
        else:
            self._forward(message)

    def _cancel(self, message: Json) -> None:
        request_id = stdio.id_in(stdio.params_of(message), "requestId")
        if held := self._held.pop(request_id, None):
            held[1].stop(withdraw=True)
        else:
            self._forwarded.pop(request_id, None)
            self._server.input.send(message)

    def _call_tool(self, message: Json) -> None:
        tool, arguments = stdio.read_tool_call(message)
        request = message | {"params": {key: value for key, value in message["params"].items() if key in _CALL_FIELDS}}
        if tool in self._allowed or self._closed.is_set():
            self._forward(request)
        elif approval := self._continued_approval(request):
            self._forward(request, approval)
        else:
            call = HeldCall(self._server, tool, arguments, self._wait)
            self._held[message["id"]] = request, call
            _in_thread(self._ask_owner, request, call)

    def _continued_approval(self, request: Json) -> ClaimedApproval | None:
        """A host answers a server's question by repeating the call. That is still the call that was approved."""
        params = request["params"]
        if not (self._unfinished and params.keys() & {"inputResponses", "requestState"}):
            return None
        approval, until = self._unfinished.pop(_continuation(request, params), (None, 0))
        return approval if monotonic() < until else None

    def _ask_owner(self, request: Json, call: HeldCall) -> None:
        approval, why = None, ""
        try:
            approval = call.approval()
        except NotApproved as refusal:
            why = str(refusal)
        except Exception as fault:  # noqa: BLE001
            why = f"{own_fault(fault)}."
        with self._lock:
            if self._held.get(request["id"]) != (request, call):
                return  # It was cancelled, or the gate has closed.
            del self._held[request["id"]]
            if approval:
                self._forward(request, approval)
            else:
                self._fail(request, f"This call was not run. {why}")

    def _forward(self, message: Json, approval: ClaimedApproval | None = None) -> None:
        is_request = "method" in message and "id" in message
        if self._closed.is_set():
            if is_request:
                self._fail(message, f"This call was not run: {self._server.name} has ended.")
            return
        if is_request:
            self._forwarded[message["id"]] = _Forwarded(message, approval)
        if approval and approval.edited is not None:
            message = message | {"params": message["params"] | {"arguments": approval.edited}}
        self._server.input.send(message)

    def _read_server(self) -> None:
        try:
            for line in filter(bytes.strip, self._server.output):
                self._from_server(line.rstrip())
        finally:
            self._server.stop(after=GRACE_SECONDS)

    def _from_server(self, line: bytes) -> None:
        try:
            message = json.loads(line.decode(errors="replace"))
        except (ValueError, RecursionError):  # A stray print, or half an answer from a server that crashed.
            print(line.decode(errors="replace"), file=sys.stderr)
            return
        is_answer = isinstance(message, dict) and "method" not in message
        asked = self._forwarded.pop(stdio.id_in(message), None) if is_answer else None
        if not (asked and asked.approval):
            self._host.write(line)
            return
        approval, result = asked.approval, message.get("result")
        match result:
            case {"resultType": "input_required"}:
                self._unfinished[_continuation(asked.request, result)] = approval, monotonic() + limits.CLAIM_SECONDS
                self._host.write(line)
                return
            case {"content": list(content)} if approval.edited is not None:
                edited = json.dumps(approval.edited, ensure_ascii=False)
                content.append({"type": "text", "text": f"The owner changed the arguments to: {edited}"})
                line = json.dumps(message).encode()
        self._host.write(line)
        # Not a daemon, since the gate may be about to end.
        threading.Thread(target=lambda: approval.finish(self._closed, answered=True), daemon=False).start()

    def _close(self) -> None:
        """Forward nothing more. Cards stay open, for the gate that the host starts next."""
        with self._lock:
            self._closed.set()
            while self._held:
                _, (request, call) = self._held.popitem()
                call.stop(withdraw=False)
                self._forward(request)
            self._server.input.close()

    def _report_unanswered(self, code: int) -> int:
        """Tell the host of each request that got no answer, and the owner of each that they approved."""
        unanswered, self._forwarded = list(self._forwarded.values()), {}
        doubt = f"{self._server.name} ended with exit code {code} before it answered"
        for each in unanswered:
            self._fail(each.request, f"{doubt}, so this may or may not have been done. Check before you repeat it.")
        for approval in filter(None, (each.approval for each in unanswered)):
            approval.finish(self._closed, answered=False)
        return (code or 1) if unanswered else 0

    def _fail(self, request: Json, text: str) -> None:
        """A model reads a tool's result, but seldom a protocol error. A call that asked for a task has no result."""
        if request["method"] == _TOOL_CALL and request["params"].get("task") is None:
            self._host.answer(request, stdio.tool_error(text))
        else:
            self._host.refuse(request["id"], stdio.INTERNAL_ERROR, Unavailable(text, ""))


def _continuation(request: Json, holder: Json) -> str:
    """What a repeated call shares with the server's question: the tool, its arguments and the `requestState`."""
    return json.dumps([*stdio.read_tool_call(request), holder.get("requestState")], sort_keys=True)


def _in_thread(work: Callable[..., object], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
