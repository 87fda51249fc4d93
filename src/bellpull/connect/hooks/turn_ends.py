"""Reports the end of a turn, and waits for the owner's reply to that notice."""

import secrets
import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from bellpull.client.connection import Connection
from bellpull.connect.hooks import cards
from bellpull.connect.hooks.events import WAIT_SECONDS, Interrupted, NextPrompt, Stopped, TurnEnded, TurnFailed
from bellpull.connect.hooks.sessions import (
    ANSWER_SECONDS,
    AWAITING_REPLY,
    BLOCKED,
    LAST_REPLY,
    PROMPTED,
    TURN_ENDED,
    HookSession,
    shorten,
)
from bellpull.connect.presence.probes import at_desk
from bellpull.connect.presence.processes import is_running, runtime_process
from bellpull.core import limits
from bellpull.core.clock import SKEW, SystemClock, monotonic
from bellpull.core.errors import RateLimited, Unavailable

# Background work may never end, as with a development server. After this long the owner is told that it still runs.
BACKGROUND_SECONDS = 900
# Each poll's length: for a hook that holds the terminal and so must let go soon, and for any other.
HOLDING_POLL_SECONDS, POLL_SECONDS = 1.0, 5.0
# Holds the agent's last message, while the notice about it waits for background work or for the turn's end.
UNREPORTED = "unreported"
_FOLLOWING = "following"


def report_end(event: TurnEnded, session: HookSession) -> None:
    notes = session.notes
    text = shorten(event.text, limits.TEXT_CHARACTERS) or notes.read(UNREPORTED) or ""
    for note in (BLOCKED, UNREPORTED):
        notes.take(note)
    try:
        match event:
            case Interrupted():
                session.report("finished", "It was interrupted at the terminal.")
            case TurnFailed():
                cause = text or f"{session.runtime} stopped on an error, and did not say which."
                session.report("failed", cause)
                session.notify("failed", "failed", cause)
            case Stopped(background=[first, *_]):
                notes.write(UNREPORTED, text)
                session.report("working", f"In the background: {first}")
            case _:
                session.report("finished")
                session.notify("done", "finished", text or f"{session.runtime} has finished.")
        notes.write(TURN_ENDED)  # Only now, so that if this hook is killed, the session's end reports for it.
    finally:
        # Last, since with a frozen server this could use up all of the hook's time.
        cards.settle_all(session, "denied" if isinstance(event, Interrupted) else "unknown")


def follow_turn(read_end: Callable[[], TurnEnded | None], session: HookSession) -> NextPrompt | None:
    """For a runtime that fires no hook when a turn fails: wait for the turn's end, and then for a reply."""
    is_wanted = _take_over(_FOLLOWING, session)
    while is_wanted():
        if event := read_end():
            if isinstance(event, TurnFailed):
                report_end(event, session)
            return await_reply(event, session)
        time.sleep(HOLDING_POLL_SECONDS)
    return None


def await_reply(event: TurnEnded, session: HookSession) -> NextPrompt | None:
    """Wait until the owner replies or the session goes on. A hook that holds the terminal lets go when they return."""
    if isinstance(event, Interrupted) or not event.session.interactive:
        return None
    is_wanted, start = _take_over(AWAITING_REPLY, session), monotonic()
    seconds = HOLDING_POLL_SECONDS if event.holds_terminal else POLL_SECONDS
    while is_wanted() and monotonic() < start + WAIT_SECONDS and not (event.holds_terminal and at_desk()):
        if isinstance(event, Stopped) and event.background and monotonic() > start + BACKGROUND_SECONDS:
            _report_background(event, session)
        try:
            # The runtime may exit during the wait. The owner is told of a reply that was only peeked at.
            has_reply = _get_replies(session, seconds, peek=True)
            if has_reply and is_wanted() and (texts := _take_replies(session)):
                return NextPrompt("\n\n".join(texts))
        except (Unavailable, RateLimited):
            if event.holds_terminal:
                return None
            time.sleep(seconds)
    return None


def _report_background(event: Stopped, session: HookSession) -> None:
    if (text := session.notes.take(UNREPORTED)) is not None:
        session.report()
        running = shorten("; ".join(event.background), 200)
        session.notify("info", "waits for background work", f"Still running: {running}\n\n{text}")


def _get_replies(session: HookSession, seconds: float = 0, *, peek: bool = False) -> Any:
    query = {"session": session.name, "after": session.notes.read(LAST_REPLY) or None, "wait_seconds": seconds}
    return Connection(timeout=seconds + ANSWER_SECONDS).call("get_replies", query | {"peek": peek})["replies"]


def _take_replies(session: HookSession) -> list[str]:
    """The replies that no hook has taken. One from before the owner's latest prompt is left out, as out of date."""
    notes, replies = session.notes, _get_replies(session)
    # A hook that has just been replaced may have been given the same replies.
    new = [reply for reply in replies if notes.claim(f"reply-{reply['id']}")]
    if replies:
        notes.write(LAST_REPLY, replies[-1]["id"])
    oldest = SystemClock().now().timestamp() - notes.age(PROMPTED) - SKEW.total_seconds()
    stale = [reply for reply in new if datetime.fromisoformat(reply["at"]).timestamp() <= oldest]
    for reply in stale:
        session.mention("reply not delivered", f"You have given it another prompt since you wrote: {reply['text']}")
    return [reply["text"] for reply in new if reply not in stale]


def _take_over(note: str, session: HookSession) -> Callable[[], bool]:
    """Replace any hook that waits under this note. Returns a test of whether this one should still wait."""
    token, runtime = secrets.token_hex(8), runtime_process(session.link_file)
    session.notes.write(note, token)
    return lambda: session.notes.read(note) == token and is_running(runtime)
