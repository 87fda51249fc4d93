"""A model on loopback that says what the test tells it to, in the streaming formats of three providers."""

import json
import queue
import secrets
from contextlib import contextmanager, suppress
from typing import NamedTuple

from tests.support.webhook import HANG_UP, Reply, webhook_sink


class Call(NamedTuple):
    tool: str
    input: dict
    # The Responses API names an MCP server apart from its tool.
    namespace: str | None = None


class _Refusal(NamedTuple):
    message: str


class ScriptedModel:
    """Each request of an agent's turn waits for `answer`. Side requests, such as for a title, get a word at once."""

    def __init__(self, sink):
        self.origin, self._closing = sink.origin, sink.closing
        self._requests, self._answers = queue.Queue(), queue.Queue()
        self._retry_answer = None
        sink.hook = self._serve

    def answer(self, answer, *, seconds=90):
        """Answer the next request with a text or a `Call`. Returns what was new in it, as JSON text."""
        request = self._requests.get(timeout=seconds)
        self._retry_answer = answer if isinstance(answer, _Refusal) else None
        self._answers.put(answer)
        return json.dumps(_since_last_answer(request))

    @contextmanager
    def refusing(self, message):
        """Refuse the next request, and any retry within the block. Yields what was new in it."""
        yield self.answer(_Refusal(message))
        self._retry_answer = None

    def _serve(self, request):
        body = request.json
        if "count" in request.path.lower():
            return Reply(200, {"input_tokens": 1, "totalTokens": 1})
        answer = (self._retry_answer or self._await_answer(body)) if _is_turn(body) else "Title"
        if answer is None:
            return HANG_UP
        if isinstance(answer, _Refusal):
            error = {"type": "invalid_request_error", "code": 400, "message": answer.message}
            return Reply(400, {"type": "error", "error": error}, {"Content-Type": "application/json"})
        events = _gemini(answer) if "contents" in body else _responses(answer) if "input" in body else _messages(answer)
        if ":generateContent" in request.path:
            return Reply(200, events[0], {"Content-Type": "application/json"})
        return Reply(200, "".join(map(_streamed, events)).encode(), {"Content-Type": "text/event-stream"})

    def _await_answer(self, body):
        self._requests.put(body)
        while not self._closing.is_set():
            with suppress(queue.Empty):
                return self._answers.get(timeout=0.1)
        return None


def _streamed(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _is_turn(body):
    return bool(body.get("tools")) and "format" not in (body.get("text") or {})


def _since_last_answer(body):
    items = body.get("messages") or body.get("contents") or body["input"]
    own = [
        place
        for place, item in enumerate(items)
        if item.get("role") in ("assistant", "model") or item.get("type") in ("function_call", "custom_tool_call")
    ]
    return items[own[-1] + 1 :] if own else items


def _messages(answer):
    if isinstance(answer, Call):
        block = {"type": "tool_use", "id": f"toolu_{secrets.token_hex(8)}", "name": answer.tool, "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(answer.input)}, "tool_use"
    else:
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}, "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{secrets.token_hex(8)}", "type": "message", "role": "assistant", "model": "scripted"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(answer):
    if isinstance(answer, Call):
        item = {"type": "function_call", "call_id": f"call_{secrets.token_hex(8)}", "name": answer.tool}
        item |= {"arguments": json.dumps(answer.input), "namespace": answer.namespace}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]}
    response = {"id": f"resp_{secrets.token_hex(8)}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _gemini(answer):
    part = (
        {"functionCall": {"name": answer.tool, "args": answer.input}} if isinstance(answer, Call) else {"text": answer}
    )
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


@contextmanager
def scripted_model():
    with webhook_sink() as sink:
        yield ScriptedModel(sink)
