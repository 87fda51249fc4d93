"""A permission request as a `confirm` card. Only the owner's approval of that very card allows it."""

import json
import os
import secrets
import time
from collections.abc import Iterator
from typing import Any

from bellpull.client.connection import Connection, NotRunning
from bellpull.connect.hooks.sessions import HookSession, call_mark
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
SEEN = "seen"
# With the card's own words, this fits one message on a phone.
MOST_CHARACTERS = 3000
# Their prompts collect an answer, which a yes cannot give.
_DIALOGUES = ("AskUserQuestion", "ExitPlanMode")


def ask(
    event: dict[str, Any], project: str, name: str, session: HookSession, server: Connection
) -> dict[str, str] | None:
    """The owner's decision, or None to leave it to the terminal's own prompt, which shows meanwhile."""
    description = describe(event)
    if event["tool_name"] in _DIALOGUES or len(description) + 2 * description.count("\n") > MOST_CHARACTERS:
        return None
    request = {
        "kind": "confirm",
        "target": project,
        "session": name,
        "payload": {"description": description},
        "summary": f"Claude Code asks for permission in {project}.",
        "risk": "medium",  # Claude Code saw cause to ask, so the card must not call it low.
        "expires_at": f"{WAIT_SECONDS}s",
        "key": secrets.token_hex(16),
    }
    note = f"ask-{'sub' if event.get('agent_id') else 'main'}-{call_mark(event)}-{request['key']}"
    parent, card, unsure = os.getppid(), None, False

    def wanted() -> bool:
        return os.getppid() == parent and session.renew(note, card["id"] if card else "")

    session.write(note)
    try:
        start = monotonic() + (HEAD_START_SECONDS if session.within(SEEN, PRESENT_SECONDS) else 0)
        while monotonic() < start and wanted():
            time.sleep(POLL_SECONDS / 4)
        if not wanted():
            return None
        unsure = True
        card = server.call("request_action", request)
        end = monotonic() + WAIT_SECONDS
        while wanted() and not card["final"] and monotonic() < end:
            card = _poll(card, server)
        return _verdict(card, description) if wanted() else None
    except BellpullError as error:
        unsure = isinstance(error, Unavailable) and not isinstance(error, NotRunning)
        raise
    finally:
        session.take(note)
        if card is None and unsure:  # The reply was lost, and the key brings the card back.
            card = server.call("request_action", request)
        if card and not card["final"]:
            _withdraw(card["id"], server)


def _poll(card: Any, server: Connection) -> Any:
    """The card as it now stands. It outlasts a restart of the server, and so does the wait for it."""
    try:
        return server.call("get_decisions", {"ids": [card["id"]], "wait_seconds": POLL_SECONDS})["decisions"][0]
    except (Unavailable, RateLimited):
        time.sleep(POLL_SECONDS)
        return card


def is_asking(session: HookSession) -> bool:
    """Whether a living hook has a card out, or is about to."""
    return any(session.within(note, _ALIVE_SECONDS) for note in session.notes("ask-*"))


def give_up(pattern: str, session: HookSession, server: Connection) -> None:
    """End the requests that the terminal has settled. Their hooks may be dead, so the cards are withdrawn here."""
    cards = [session.take(note) for note in session.notes(f"ask-{pattern}-*")]
    if cards:
        session.write(SEEN)
    for card in filter(None, cards):
        _withdraw(card, server)


def describe(event: dict[str, Any]) -> str:
    """The tool, its folder and all of its input. No value can pass for another field."""
    fields = [("tool", event["tool_name"]), ("folder", event["cwd"]), *event["tool_input"].items()]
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


def _verdict(card: dict[str, Any], description: str) -> dict[str, str] | None:
    if card["state"] == "approved" and card["payload"] == {"description": description}:
        return {"behavior": "allow"}
    if card["state"] in ("edited", "approved"):  # An older server calls an edit approved.
        version = (card["result"] or card)["payload"]["description"]
        message = f"The owner did not allow this as it stands, and changed it to:\n{version}"
    elif card["state"] == "rejected":
        message = "The owner rejected this."
    else:
        return None
    return {"behavior": "deny", "message": message + (f"\nTheir note: {card['note']}" if card["note"] else "")}


def _withdraw(card: str, server: Connection) -> None:
    try:
        server.call("withdraw_decision", {"id": card})
    except BellpullError:
        failures.note("hook")  # It has just been settled, or it will expire.
