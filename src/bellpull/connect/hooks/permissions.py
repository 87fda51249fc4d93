"""Sends a permission request to the owner as a `confirm` card. Only their approval of that card allows it."""

import json
import os
import secrets
import time
from collections.abc import Iterator
from typing import Any

from bellpull.client.connection import Connection, NotRunning
from bellpull.connect.hooks.events import Allow, Deny, PermissionRequested, ToolUse
from bellpull.connect.hooks.sessions import OWNER_SEEN, HookSession, fingerprint
from bellpull.core import failures
from bellpull.core.clock import monotonic
from bellpull.core.errors import BellpullError, RateLimited, Unavailable

WAIT_SECONDS = 600
POLL_SECONDS = 1.0
# A waiting hook renews its note at each poll.
_ALIVE_SECONDS = 5
# An owner who was at the terminal this recently gets a head start there before the phone rings.
PRESENT_SECONDS = 120
HEAD_START_SECONDS = 15
# With the card's own words, this fits one message on a phone.
MOST_CHARACTERS = 3000


def ask(event: PermissionRequested, session: HookSession, server: Connection) -> Allow | Deny | None:
    """Wait for the owner's decision. None leaves it to the terminal's own prompt, which shows meanwhile."""
    description = describe(event)
    if event.needs_answer or len(description) + 2 * description.count("\n") > MOST_CHARACTERS:
        return None
    request = {
        "kind": "confirm",
        "target": session.project,
        "session": session.name,
        "payload": {"description": description},
        "summary": f"{event.session.runtime} asks for permission in {session.project}.",
        "risk": "medium",  # The runtime chose to ask, so the card must not call it low.
        "expires_at": f"{WAIT_SECONDS}s",
        "key": secrets.token_hex(16),
    }
    note = f"ask-{'sub' if event.by_subagent else 'main'}-{_use_id(event.use)}-{request['key']}"
    parent, card, reply_lost = os.getppid(), None, False

    def still_waiting() -> bool:
        return os.getppid() == parent and session.renew(note, card["id"] if card else "")

    session.write(note)
    try:
        start = monotonic() + (HEAD_START_SECONDS if session.is_recent(OWNER_SEEN, PRESENT_SECONDS) else 0)
        while monotonic() < start and still_waiting():
            time.sleep(POLL_SECONDS / 4)
        if not still_waiting():
            return None
        reply_lost = True
        card = server.call("request_action", request)
        end = monotonic() + WAIT_SECONDS
        while still_waiting() and not card["final"] and monotonic() < end:
            card = _poll(card, server)
        return _reply(card, description) if still_waiting() else None
    except BellpullError as error:
        reply_lost = isinstance(error, Unavailable) and not isinstance(error, NotRunning)
        raise
    finally:
        session.take(note)
        if card is None and reply_lost:  # Repeating the request with its key returns the card, to withdraw it.
            card = server.call("request_action", request)
        if card and not card["final"]:
            _withdraw(card["id"], server)


def _poll(card: Any, server: Connection) -> Any:
    """Fetch the card's current state. A card survives a restart of the server, so an outage does not end the wait."""
    try:
        return server.call("get_decisions", {"ids": [card["id"]], "wait_seconds": POLL_SECONDS})["decisions"][0]
    except (Unavailable, RateLimited):
        time.sleep(POLL_SECONDS)
        return card


def is_asking(session: HookSession) -> bool:
    """Whether a running hook has sent a card, or is about to."""
    return any(session.is_recent(note, _ALIVE_SECONDS) for note in session.notes("ask-*"))


def withdraw_requests(
    session: HookSession, server: Connection, *, main_only: bool = False, use: ToolUse | None = None
) -> None:
    """Withdraw the requests that were answered at the terminal. Their own hooks may have been killed."""
    pattern = f"ask-{'main' if main_only else '*'}-{_use_id(use) if use else '*'}-*"
    cards = [session.take(note) for note in session.notes(pattern)]
    if cards:
        session.write(OWNER_SEEN)
    for card in filter(None, cards):
        _withdraw(card, server)


def _use_id(use: ToolUse) -> str:
    """Matches a permission request with the tool's result, since runtimes give the two no common id."""
    return fingerprint(json.dumps(use, sort_keys=True))


def describe(event: PermissionRequested) -> str:
    """The card's text: the tool, its folder and all of its input, written so that no value can imitate a field."""
    fields = [("tool", event.use.tool), ("folder", event.folder), *event.use.input.items()]
    return "\n".join(line for name, value in fields for line in _field(name, value))


def _field(name: str, value: Any) -> Iterator[str]:
    name = name if name.isidentifier() else _as_json(name)
    lines = value.split("\n") if isinstance(value, str) else []
    if not any(lines) or any(line != line.rstrip() or not line.replace("\t", "").isprintable() for line in lines):
        yield f"{name} (JSON): {_as_json(value)}"
    elif len(lines) == 1:
        yield f"{name}: {value}"
    else:
        yield f"{name}:"
        yield from (f"  {line}" for line in lines)


def _as_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in text)


def _reply(card: dict[str, Any], description: str) -> Allow | Deny | None:
    if card["state"] == "approved" and card["payload"] == {"description": description}:
        return Allow()
    if card["state"] in ("edited", "approved"):  # An older server calls an edit approved.
        version = (card["result"] or card)["payload"]["description"]
        message = f"The owner did not allow this as it stands, and changed it to:\n{version}"
    elif card["state"] == "rejected":
        message = "The owner rejected this."
    else:
        return None
    return Deny(message + (f"\nTheir note: {card['note']}" if card["note"] else ""))


def _withdraw(card: str, server: Connection) -> None:
    try:
        server.call("withdraw_decision", {"id": card})
    except BellpullError:
        failures.record("hook")  # It has just been settled, or it will expire.
