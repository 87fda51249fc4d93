"""Turns any runtime's hook events into notices, cards and context for the model."""

import json
import sys
from pathlib import Path

from bellpull.client.connection import Connection
from bellpull.client.notifying import notify_or_keep
from bellpull.connect.hooks import permissions
from bellpull.connect.hooks.events import (
    AddContext,
    HookEvent,
    HookReply,
    NeedsOwner,
    PermissionRequested,
    PromptSubmitted,
    SessionEnded,
    Stopped,
    ToolFinished,
)
from bellpull.connect.hooks.sessions import OWNER_SEEN, HookSession, shorten
from bellpull.connect.links import Link, sessions_path
from bellpull.core.errors import RateLimited, Unavailable
from bellpull.core.text.display import printable

ANSWER_SECONDS = 3
# A turn that ends this soon after the owner typed is reported only if they then stay away.
WATCHED_SECONDS = 30
# A note that exists from a turn's end to the next prompt. It holds the last message until that has been reported.
_TURN_ENDED = "ending"
_TITLES = {"done": "finished", "needs_you": "needs you"}


def handle(event: HookEvent, link: Link, link_file: Path) -> HookReply | None:
    """Act on one event, and return the reply for the runtime if there is one."""
    server = Connection(timeout=ANSWER_SECONDS)
    session = HookSession(sessions_path(link_file), event.session)
    match event:
        case PermissionRequested():
            return _ask(event, session, server)
        case ToolFinished():
            permissions.withdraw_requests(session, server, use=event.use)
        case PromptSubmitted():
            session.write(OWNER_SEEN)
            session.take(_TURN_ENDED)
            permissions.withdraw_requests(session, server, main_only=True)
            return _recent_messages(server) if link.role == "assistant" else None
        case Stopped():
            _report_stop(event, session, server)
        case NeedsOwner():
            _report_wait(event, session, server)
        case SessionEnded():
            permissions.withdraw_requests(session, server)
            session.end()
    return None


def _ask(event: PermissionRequested, session: HookSession, server: Connection) -> HookReply | None:
    try:
        return permissions.ask(event, session, server)
    except (Unavailable, RateLimited):
        # The runtime's own `NeedsOwner` may have been ignored, because a card was about to go out.
        text = f"{event.session.runtime} needs your permission to use {shorten(event.use.tool, 100)}"
        _notify("needs_you", text, session, server)
        raise


def _report_stop(event: Stopped, session: HookSession, server: Connection) -> None:
    watched = session.is_recent(OWNER_SEEN, WATCHED_SECONDS)
    text = shorten(event.last_message, 600) or f"{event.session.runtime} has finished."
    session.write(_TURN_ENDED, text)
    try:
        # Notify first: with a frozen server, withdrawing the cards could use up all of the hook's time.
        if not watched:
            _notify("done", text, session, server)
            session.write(_TURN_ENDED)
    finally:
        permissions.withdraw_requests(session, server, main_only=True)


def _report_wait(event: NeedsOwner, session: HookSession, server: Connection) -> None:
    if event.waits_for != "input" and permissions.is_asking(session):
        return
    if event.waits_for == "prompt" and (unreported := session.take(_TURN_ENDED)) is not None:
        session.write(_TURN_ENDED)
        if unreported:
            _notify("done", unreported, session, server)
        return
    _notify("needs_you", shorten(event.message, 600) or f"{event.session.runtime} is waiting.", session, server)


def _notify(kind: str, text: str, session: HookSession, server: Connection) -> None:
    notice = {"title": f"{session.project}: {_TITLES[kind]}", "text": text, "kind": kind, "session": session.name}
    # With one topic for the session, its latest state replaces a notice that is still held.
    receipt = notify_or_keep(server, notice | {"topic": session.name})
    if receipt["id"] is None:
        print(printable(f"bellpull: {receipt['sentence']}"), file=sys.stderr)


def _recent_messages(server: Connection) -> AddContext | None:
    recent = server.call("recent_proactive")
    if not recent["messages"]:
        return None
    messages = json.dumps(recent["messages"], ensure_ascii=False).replace("<", "\\u003c")
    opening = "bellpull lately sent the user these messages, which they may refer to."
    return AddContext(f"{opening} {recent['framing']}\n{messages}")
