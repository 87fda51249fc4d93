"""Hook events, with the transcripts and the status file that hooks read, from their input to the reply."""

import json
import os
from contextlib import ExitStack
from importlib import import_module
from typing import Any, NamedTuple
from unittest.mock import patch

from bellpull.client import connection
from bellpull.connect.hooks import events, handler
from bellpull.connect.links import Link
from bellpull.connect.runtimes.registry import load_runtime
from bellpull.core.errors import Invalid, Unavailable

from .gateway import FuzzedGateway
from .mutations import Mutator
from .target import Place, Target, require

_TEXTS = [
    "rm -rf build && PASSWORD=hunter2 make 'all' | tee log",
    "## Plan\n1. **Cache** it\n```py\nx = 1\n```\n",
    'API Error: 400 {"error": {"message": "Too long"}}',
]
_FILE = "import os\n\nx = 1\n\n\ndef f():\n    return x\n"
_REPLACE_ALL: dict[str, Any] = {"old_string": "x", "new_string": "y", "replace_all": True}
_ASKED = {"type": "function_call", "call_id": "c2", "arguments": '{"cmd": "make", "shell": "/bin/sh"}'}
_TRANSCRIPTS: dict[str, list[dict[str, Any]]] = {
    "claude-code": [
        {"type": "user", "message": {"content": "Build it"}},
        {"type": "assistant", "isApiErrorMessage": True, "message": {"content": [{"text": _TEXTS[2]}]}},
    ],
    "codex": [
        {"type": "session_meta", "payload": {"source": "cli"}},
        {"type": "response_item", "payload": _ASKED},
        {"type": "response_item", "payload": {"type": "function_call_output", "call_id": "c1"}},
        {"type": "event_msg", "payload": {"type": "task_started", "turn_id": "t1"}},
        {"type": "event_msg", "payload": {"turn_id": "t1", "item": {"type": "Plan", "text": _TEXTS[1]}}},
        {"type": "event_msg", "payload": {"type": "turn_aborted", "turn_id": "t1"}},
        {"type": "event_msg", "payload": {"type": "task_complete", "turn_id": "t1"}},
        {"type": "event_msg", "payload": {"type": "task_complete", "turn_id": "t1", "error": {"message": _TEXTS[2]}}},
    ],
    "gemini": [{"type": kind, "content": _TEXTS[2]} for kind in ("user", "gemini", "error")],
}
# The contract's samples name no real file, and leave out some kinds of request.
_MORE_EVENTS: dict[str, list[dict[str, Any]]] = {
    "claude-code": [
        {"hook_event_name": "PermissionRequest", "tool_name": tool, "tool_input": {"file_path": "FOLDER/a.py", **given}}
        for tool, given in [("Write", {"content": _FILE + "y = 2\n"}), ("Edit", _REPLACE_ALL)]
    ],
    "gemini": [
        {"hook_event_name": "Notification", "notification_type": "ToolPermission", "details": details}
        for details in [{"filePath": "a.py", "fileDiff": "-a\n+b\n"}, {"title": "Fetch"}]
    ],
    "opencode": [
        {"hook_event_name": "permission.asked", "properties": {"permission": "edit", "patterns": ["a.py"]} | more}
        for more in [{"metadata": {"diff": "-a\n+b\n"}}, {"metadata": {"diff": "-a\n+b\n", "filepath": "a.py"}}]
    ]
    + [
        {"hook_event_name": "session.idle", "properties": {"error": {"name": "E", "data": {"message": _TEXTS[2]}}}},
        {"hook_event_name": "question.rejected", "properties": {"requestID": "q1"}, "interactive": False},
    ],
}


class Fired(NamedTuple):
    """In `event`, FOLDER stands for the folder that holds `files`."""

    event: bytes
    files: dict[str, bytes]
    # Whether the event is a sample as it stands, so that only the files are damaged.
    is_sound: bool
    in_script: bool


class Hooks(Target):
    """The server is in this process, and the owner answers each card at once, but dismisses a fourth question."""

    def __init__(self, name: str, place: Place) -> None:
        super().__init__(name, place)
        self._runtime = runtime = load_runtime(name.partition("-")[2])
        samples = import_module(f"tests.connect.runtimes.{runtime.name.replace('-', '_')}").EVENTS
        self._events = [given for given, _ in samples]
        self._events += [{"session_id": "s1", "cwd": "/shop"} | each for each in _MORE_EVENTS.get(runtime.name, ())]
        self._gateway = FuzzedGateway(place.database_url)
        token = self._gateway.call("create_token", name=runtime.name, role="assistant")["token"]
        self._link, self._refusals = Link(runtime.name, "assistant", token, "", None, {}), list[bytes]()
        home = str(place.folder)
        variables = dict.fromkeys(("BELLPULL_HOME", "CLAUDE_CONFIG_DIR"), home) | {"CLAUDE_PID": "1"}
        variables |= {"BELLPULL_PRESENCE": "away", "BELLPULL_URL": "http://127.0.0.1:9", "BELLPULL_TOKEN": token}
        self._patches, self._cards = ExitStack(), 0
        self._patches.enter_context(patch.dict(os.environ, variables, clear=True))
        self._patches.enter_context(patch.object(connection.Connection, "_post", self._post))
        self._patches.enter_context(patch("bellpull.connect.presence.reporting._start_watcher", lambda *_: None))
        (place.folder / "sessions").mkdir()

    def make(self, mutator: Mutator) -> Fired:
        chance, records = mutator.chance, _TRANSCRIPTS.get(self._runtime.name, [])
        event = chance.choice(self._events) | {"transcript_path": "FOLDER/log.jsonl", "turn_id": "t1"}
        is_sound = bool(records) and mutator.sometimes(0.35)
        for _ in () if is_sound else mutator.rounds():
            event = mutator.value(event, _TEXTS)
        kept = [record for record in records if mutator.sometimes(0.6)]
        lines = (mutator.json(mutator.value(each, _TEXTS) if mutator.sometimes(0.5) else each) for each in kept)
        status = {"sessionId": "s1", "status": "waiting"}
        files = {
            "log.jsonl": "\n".join(lines),
            "sessions/1.json": mutator.json(mutator.value(status, _TEXTS) if mutator.sometimes(0.5) else status),
            "a.py": mutator.texts([_FILE]) if mutator.sometimes(0.9) else _numbered_lines(mutator.repeats(16)),
        }
        raw = json.dumps(event).encode() if is_sound else mutator.encoded(mutator.json(event))
        return Fired(
            raw, {name: mutator.encoded(text) for name, text in files.items()}, is_sound, mutator.sometimes(0.3)
        )

    def check(self, given: Fired) -> bool:
        folder = self.place.folder
        for name, content in given.files.items():
            (folder / name).write_bytes(content)
        os.environ["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli" if given.in_script else "cli"
        raw = given.event.replace(b"FOLDER", json.dumps(str(folder))[1:-1].encode())
        try:
            event = self._runtime.parse_hook(raw)
        except Invalid:
            require(not given.is_sound, "a damaged file does not cost the event")
            return False
        if event is None:
            return False
        if isinstance(event, events.PromptSubmitted) and event.read_end:
            event.read_end()
        self._refusals.clear()
        self._cards = 0
        reply = handler.handle(event, self._link, folder / "link.json")
        require(reply or not self._cards, "the owner's answer comes back")
        self._runtime.render_reply(event, reply).stdout.encode()
        require(not self._refusals, f"the server takes what the hook sends: {self._refusals}")
        self._gateway.deliver()
        return True

    def _post(self, server: object, token: str, path: str, body: bytes, late: object) -> Any:
        if path.endswith("get_replies"):
            raise Unavailable("Nobody replies.", "Go on.")
        if path.endswith("get_decisions"):
            self._gateway.deliver(minutes=0)  # Later the card would lapse, since no watcher reports its session.
            [card] = self._gateway.call("get_decisions", ids=json.loads(body)["ids"])["decisions"]
            self._cards += 1
            choice = "approve" if card["kind"] == "confirm" else "1"
            self._gateway.call("decide", id=card["id"], choice=choice if self._cards <= 3 else "reject")
        status, reply = self._gateway.request("POST", path, {"Authorization": f"Bearer {token}".encode()}, body)
        if status not in (200, 429):
            self._refusals.append(reply)
        return connection._read_reply(status, reply, "this process")

    def close(self) -> None:
        self._patches.close()
        self._gateway.close()


def _numbered_lines(count: int) -> str:
    return "".join(f"x = {number}\n# {number}\n" for number in range(count))
