"""Tries each part of a connection, for `bellpull connect NAME --check`."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from bellpull.client.connection import Connection
from bellpull.connect.config_files.hook_entries import HookEdit
from bellpull.connect.connector import Connector
from bellpull.connect.links import Link, sessions_path
from bellpull.connect.presence.probes import idle_seconds
from bellpull.core.errors import BellpullError, Unauthorized

_SECONDS = 30
_CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "check", "version": "1"}}
_INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _CLIENT}
# No runtime has this event, so the hook reads its link and its input, and then does nothing.
_UNKNOWN_EVENT = {"hook_event_name": "Check", "session_id": "check", "conversation_id": "check", "cwd": ""}


class PartCheck(NamedTuple):
    part: str
    ok: bool
    # What was found, and if that is wrong, what to do.
    sentence: str


def check_connection(connector: Connector, test_channels: Callable[[], Any]) -> Iterator[PartCheck]:
    """`test_channels` calls that operation as the owner."""
    reconnect = f"Run `bellpull connect {connector.runtime.name}`."
    if connector.link is None:
        yield PartCheck("entry", False, f"{connector.runtime.title} is not connected. {reconnect}")
        return
    yield PartCheck("entry", *_entry(connector, reconnect))
    yield PartCheck("token", *_token(connector.link, reconnect))
    if hooks := _hooks(connector, reconnect):
        yield PartCheck("hooks", *hooks)
        known = idle_seconds() is not None
        yield PartCheck("presence", True, "Known here." if known else "Unknown here, so you count as away.")
    yield PartCheck("channel", *_channels(test_channels))


def _entry(connector: Connector, reconnect: str) -> tuple[bool, str]:
    config, entry = connector.files[0].current, connector.runtime.server_entry
    if entry.link_in(config) is None:
        return False, f"bellpull is missing from {config.path}. {reconnect}"
    edits = ((file.current, edit) for file in connector.files for edit in file.edits if not isinstance(edit, HookEdit))
    if outdated := next((file for file, edit in edits if edit.add(file, connector.path) != file), None):
        return False, f"What bellpull needs in {outdated.path} is missing or out of date. {reconnect}"
    if entry.is_switched_off(config):
        return False, f"It is switched off in {config.path}. Switch it on there."
    if not _speaks_mcp(entry.command_in(config)):
        return False, f"The command in {config.path} does not answer. Run it to see why, or install bellpull again."
    return True, f"In {config.path}, and its command answers."


def _speaks_mcp(command: list[str]) -> bool:
    with suppress(OSError, subprocess.SubprocessError, ValueError):
        done = subprocess.run(
            command, input=json.dumps(_INITIALIZE) + "\n", capture_output=True, text=True, timeout=_SECONDS, check=False
        )
        return "result" in json.loads(done.stdout.partition("\n")[0])
    return False


def _token(link: Link, reconnect: str) -> tuple[bool, str]:
    try:
        vitals = Connection(link.url, link.token, timeout=_SECONDS).call("self_vitals")
    except Unauthorized:
        return False, f"The server refuses the token {link.name!r}. {reconnect}"
    except BellpullError as error:
        return False, f"{error.message} {error.hint}"
    trouble = "" if vitals["ok"] else " Something else is wrong there: see `bellpull status`."
    return True, f"The server accepts the {link.role} token {link.name!r}.{trouble}"


def _hooks(connector: Connector, reconnect: str) -> tuple[bool, str] | None:
    found = [(file.current, edit) for file in connector.files for edit in file.edits if isinstance(edit, HookEdit)]
    if not found:
        return None
    [(file, edit)], runtime = found, connector.runtime
    if not edit.is_in(file):
        return False, f"They are missing from {file.path}. {reconnect}"
    if edit.add(file, connector.path) != file:
        return False, f"Those in {file.path} are out of date. {reconnect}"
    if obstacle := runtime.hook_obstacle(connector.files[0].current, file):
        return False, obstacle
    if fault := _hook_fault(edit.words(connector.path)):
        return False, f"Their command fails: {fault} Install bellpull again."
    if not any(sessions_path(connector.path).glob("*")):
        return True, f"Their command runs. {runtime.title} has not called it yet: restart it, and give it a prompt."
    return True, f"Their command runs, and {runtime.title} has called it."


def _hook_fault(command: list[str]) -> str:
    try:
        done = subprocess.run(
            command, input=json.dumps(_UNKNOWN_EVENT), capture_output=True, text=True, timeout=_SECONDS, check=False
        )
    except (OSError, subprocess.SubprocessError) as error:
        return f"{error}."
    return done.stderr.strip().rpartition("\n")[2] or (f"it exits with {done.returncode}." if done.returncode else "")


def _channels(test_channels: Callable[[], Any]) -> tuple[bool, str]:
    try:
        tests = test_channels()["channels"]
    except BellpullError as error:
        return False, f"{error.message} {error.hint}"
    if failed := [f"{test['name']} failed: {test['problem']}" for test in tests if not test["ok"]]:
        return False, f"{'; '.join(failed)}. Correct it in config.toml, or run `bellpull init`."
    sent = f"A test message went to {', '.join(test['name'] for test in tests)}."
    if any(test["two_way"] for test in tests):
        return True, sent
    return True, f"{sent} You cannot answer there: `bellpull init` adds a channel on which you can."
