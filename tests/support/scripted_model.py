"""A model on loopback that says what the test tells it to, in the streaming formats of three providers."""

import json
import queue
import secrets
from contextlib import contextmanager
from typing import NamedTuple

from tests.support.webhook import HANG_UP, Reply, webhook_sink


class Call(NamedTuple):
    tool: str
    input: dict
    # The Responses API names an MCP server apart from its tool.
    namespace: str | None = None


class Refusal(NamedTuple):
    message: str


class ScriptedModel:
    """Each request of an agent's turn waits for `answer`. Side requests, such as for a title, get a word at once."""

    def __init__(self, sink):
        self.origin, self._closing = sink.origin, sink.closing
        self._requests, self._answers = queue.Queue(), queue.Queue()
        sink.hook = self._serve

    def answer(self, answer, *, seconds=90):
        """Answer the next request with a text, a `Call` or a `Refusal`. Returns what was new in it, as JSON text."""
        self.request = self._requests.get(timeout=seconds)
        self._answers.put(answer)
        return json.dumps(_since_last_answer(self.request))

    def _serve(self, request):
        body, answer = request.json, "Title"
        if "count" in request.path.lower():
            return Reply(200, {"input_tokens": 1, "totalTokens": 1})
        if _is_turn(body):
            self._requests.put(body)
            answer = None
            while answer is None:
                try:
                    answer = self._answers.get(timeout=0.1)
                except queue.Empty:
                    if self._closing.is_set():
                        return HANG_UP
        if isinstance(answer, Refusal):
            error = {"type": "invalid_request_error", "code": 400, "message": answer.message}
            return Reply(400, {"type": "error", "error": error}, {"Content-Type": "application/json"})
        events = _gemini(answer) if "contents" in body else _responses(answer) if "input" in body else _messages(answer)
        lines = (f"event: {each['type']}\n" if "type" in each else "" for each in events)
        text = "".join(f"{name}data: {json.dumps(each)}\n\n" for name, each in zip(lines, events, strict=True))
        if ":generateContent" in request.path:
            return Reply(200, events[0], {"Content-Type": "application/json"})
        return Reply(200, text.encode(), {"Content-Type": "text/event-stream"})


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
