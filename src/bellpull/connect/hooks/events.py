"""Turns Claude Code's events into notices, cards and context."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from bellpull.client.connection import Connection
from bellpull.client.notifying import notify_or_keep
from bellpull.connect.hooks import permissions
from bellpull.connect.hooks.permissions import SEEN
from bellpull.connect.hooks.sessions import HookSession, call_mark
from bellpull.connect.links import Link, sessions_path
from bellpull.core.errors import RateLimited, Unavailable
from bellpull.core.json_input import read_object
from bellpull.core.text.display import printable
from bellpull.core.text.masking import cut_safely

ANSWER_SECONDS = 3
# A turn that ends this soon after the owner typed is reported only if they then stay away.
WATCHED_SECONDS = 30
_ENDING = "ending"
_NEEDS_OWNER = ("permission_prompt", "idle_prompt", "elicitation_dialog", "elicitation_url_dialog", "agent_needs_input")


def respond(raw: bytes, link: Link, path: Path) -> dict[str, Any] | None:
    """The hook's own part of the reply, if it has anything to say."""
    event = read_object(raw, "The hook's input")
    name, server = event["hook_event_name"], Connection(timeout=ANSWER_SECONDS)
    session = HookSession(sessions_path(path), event["session_id"])
    match name:
        case "PermissionRequest":
            if decision := _ask(event, session, server):
                return {"hookEventName": name, "decision": decision}
        case "PostToolUse" | "PostToolUseFailure":
            permissions.give_up(f"*-{call_mark(event)}", session, server)
        case "UserPromptSubmit":
            session.write(SEEN)
            session.take(_ENDING)
            permissions.give_up("main", session, server)
            if link.role == "assistant" and (context := _recent(server)):
                return {"hookEventName": name, "additionalContext": context}
        case "Stop":
            _stopped(event, session, server)
        case "Notification":
            _notified(event, session, server)
        case "SessionEnd":
            permissions.give_up("*", session, server)
            session.end()
    return None


def _ask(event: dict[str, Any], session: HookSession, server: Connection) -> dict[str, str] | None:
    try:
        return permissions.ask(event, _project(event), _session_name(event), session, server)
    except (Unavailable, RateLimited):
        # Claude Code's own notification may have been passed over, since a card was about to go out.
        text = f"Claude needs your permission to use {_fit(event['tool_name'], 100)}"
        _notify(event, "needs you", "needs_you", text, server)
        raise


def _stopped(event: dict[str, Any], session: HookSession, server: Connection) -> None:
    watched = session.within(SEEN, WATCHED_SECONDS)
    last_words = _fit(event.get("last_assistant_message") or "", 600) or "Claude Code has finished."
    session.write(_ENDING, last_words)
    try:
        # This comes first, since a frozen server could use up the hook's time with each card.
        if not watched:
            _notify(event, "finished", "done", last_words, server)
            session.write(_ENDING)
    finally:
        permissions.give_up("main", session, server)


def _notified(event: dict[str, Any], session: HookSession, server: Connection) -> None:
    kind = event.get("notification_type", "permission_prompt")
    if kind not in _NEEDS_OWNER or (kind in ("permission_prompt", "idle_prompt") and permissions.is_asking(session)):
        return
    if kind == "idle_prompt" and (unsaid := session.take(_ENDING)) is not None:
        session.write(_ENDING)
        if unsaid:
            _notify(event, "finished", "done", unsaid, server)
        return
    _notify(event, "needs you", "needs_you", _fit(event.get("message") or "", 600) or "Claude Code is waiting.", server)


def _notify(event: dict[str, Any], news: str, kind: str, text: str, server: Connection) -> None:
    project, session = _project(event), _session_name(event)
    # One topic, so that a notice still held gives way to the session's latest state.
    notice = {"title": f"{project}: {news}", "text": text, "kind": kind, "session": session, "topic": session}
    receipt = notify_or_keep(server, notice)
    if receipt["id"] is None:
        print(printable(f"bellpull: {receipt['sentence']}"), file=sys.stderr)


def _recent(server: Connection) -> str | None:
    recent = server.call("recent_proactive")
    if not recent["messages"]:
        return None
    messages = json.dumps(recent["messages"], ensure_ascii=False).replace("<", "\\u003c")
    return f"bellpull lately sent the user these messages, which they may refer to. {recent['framing']}\n{messages}"


def _session_name(event: dict[str, Any]) -> str:
    return f"{_project(event)} {_fit(event['session_id'], 60)}"


def _project(event: dict[str, Any]) -> str:
    # `cwd` follows the agent into subfolders.
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or event.get("cwd") or ""
    return _fit(Path(folder).name, 100) or "Claude Code"


def _fit(text: str, most: int) -> str:
    return cut_safely(printable(text).encode(errors="replace").decode().strip(), most)
