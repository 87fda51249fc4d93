"""Turns any runtime's hook events into notices, cards, and text for the model."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

from bellpull.connect.hooks import cards, turn_ends
from bellpull.connect.hooks.events import (
    AddContext,
    HookEvent,
    HookReply,
    MessageWritten,
    NeedsOwner,
    NextPrompt,
    OwnerRequest,
    PromptSubmitted,
    ReplyUndelivered,
    RequestSettled,
    SessionEnded,
    Stopped,
    TurnEnded,
)
from bellpull.connect.hooks.sessions import AWAITING_REPLY, BLOCKED, PROMPTED, TURN_ENDED, HookSession, shorten
from bellpull.connect.hooks.turn_ends import UNREPORTED
from bellpull.connect.links import Link
from bellpull.connect.presence.probes import at_desk
from bellpull.core import limits

_COMMAND_SECONDS = 60


def handle(event: HookEvent, link: Link, link_file: Path) -> HookReply | None:
    """Act on one event, and return the reply for the runtime if there is one."""
    session = HookSession(link_file, event.session)
    match event:
        case OwnerRequest():
            return cards.CardRequest(event, session).ask()
        case RequestSettled():
            cards.settle_request(event, session)
        case PromptSubmitted():
            _begin_turn(session, is_automatic=event.is_automatic)
            return _recent_messages(session) if link.role == "assistant" else None
        case MessageWritten():
            session.notes.write(UNREPORTED, shorten(event.text, limits.TEXT_CHARACTERS))
        case TurnEnded():
            turn_ends.report_end(event, session)
            if event.holds_terminal and (reply := turn_ends.await_reply(event, session)):
                _begin_turn(session)  # Such a runtime may not say that it has a new prompt.
                return reply
        case NeedsOwner():
            _report_wait(event, session)
        case ReplyUndelivered():
            session.report_undelivered_reply()
        case SessionEnded():
            _end_session(event, session)
    return None


def await_reply(event: HookEvent, link_file: Path) -> NextPrompt | None:
    """What a second hook does, which the runtime runs in the background beside the one that calls `handle`."""
    session = HookSession(link_file, event.session)
    match event:
        case TurnEnded():
            return turn_ends.await_reply(event, session)
        case PromptSubmitted() if event.read_end:
            return turn_ends.follow_turn(event.read_end, session)
    return None


def pass_on_reply(command: Sequence[str], event: HookEvent, link_file: Path) -> None:
    """Run the program that gives a session its next prompt. The reply counts as picked up, so a failure is told."""
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_COMMAND_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):
        HookSession(link_file, event.session).report_undelivered_reply()


def _begin_turn(session: HookSession, *, is_automatic: bool = False) -> None:
    if not is_automatic:
        session.notes.write(PROMPTED)
    for note in (TURN_ENDED, UNREPORTED, AWAITING_REPLY):
        session.notes.take(note)
    session.resume()
    cards.settle_all(session, "unknown")


def _report_wait(event: NeedsOwner, session: HookSession) -> None:
    """Say "needs you", unless a card or an earlier notice is about the same wait."""
    notes = session.notes
    if event.waits_for != "input" and cards.is_asking(session):
        return
    if event.waits_for == "prompt" and notes.read(TURN_ENDED) is not None:
        return
    if notes.read(BLOCKED) is None or event.command:
        session.needs_owner(event.message, command=event.command)


def _end_session(event: SessionEnded, session: HookSession) -> None:
    by_owner, has_ended = event.session.interactive and at_desk(), session.notes.read(TURN_ENDED) is not None
    try:
        if event.failure and not has_ended and session.notes.read(PROMPTED) is not None:
            turn_ends.report_end(event.failure, session)
        elif has_ended and not by_owner and session.notes.read(UNREPORTED) is not None:
            turn_ends.report_end(Stopped(event.session), session)  # Its background work ends with it.
        cards.announce_end(session)
        session.report("ended", by_owner=by_owner)
    finally:
        session.notes.clear()


def _recent_messages(session: HookSession) -> AddContext | None:
    recent = session.server.call("recent_proactive")
    if not recent["messages"]:
        return None
    messages = json.dumps(recent["messages"], ensure_ascii=False).replace("<", "\\u003c")
    opening = "bellpull lately sent the user these messages, which they may refer to."
    return AddContext(f"{opening} {recent['framing']}\n{messages}")
