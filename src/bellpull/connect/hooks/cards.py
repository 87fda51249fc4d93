"""Puts a runtime's request on a card, and waits for the owner. Only their approval of that card allows anything."""

import secrets
import time
from contextlib import suppress
from typing import Any

from bellpull.client.connection import NotRunning
from bellpull.client.waiting import wait_for_card
from bellpull.connect.hooks import card_text
from bellpull.connect.hooks.events import (
    WAIT_SECONDS,
    Allow,
    Deny,
    GiveAnswers,
    HookReply,
    OwnerRequest,
    PermissionRequested,
    PlanProposed,
    QuestionsAsked,
    RequestSettled,
    TerminalOutcome,
)
from bellpull.connect.hooks.sessions import BLOCKED, TURN_ENDED, HookSession
from bellpull.connect.hooks.shortcut import OPEN
from bellpull.connect.presence.probes import at_desk
from bellpull.connect.presence.processes import children_running, is_running, runtime_process
from bellpull.connect.presence.reporting import waiting_for
from bellpull.core import failures
from bellpull.core.clock import monotonic
from bellpull.core.errors import BellpullError, Unavailable

# A script has no prompt to fall back on, so it is kept waiting for less long than `WAIT_SECONDS`.
SCRIPT_WAIT_SECONDS = 600
POLL_SECONDS = 1.0
# Notes that hold a card's id: while its hook waits, and after the owner has refused it.
_ASKING, _REFUSED = f"{OPEN}asking", f"{OPEN}refused"
# Written beside a waiting hook's note before another hook closes its card, so that it sends no "needs you".
_CLOSING = "closing"
# A waiting hook renews its note at each poll.
_ALIVE_SECONDS = 10


class CardRequest:
    """One request, from its hook's start to the reply."""

    def __init__(self, event: OwnerRequest, session: HookSession) -> None:
        self._event, self._session, self._notes = event, session, session.notes
        self._note = f"{_ASKING}-{'sub' if event.by_subagent else 'main'}-{event.call}-{secrets.token_hex(8)}"
        self._seconds = WAIT_SECONDS if event.session.interactive else SCRIPT_WAIT_SECONDS
        self._deadline = monotonic() + self._seconds
        self._runtime = runtime_process(session.link_file)
        command = event.use.input.get("command") if isinstance(event, PermissionRequested) else None
        self._command = command if isinstance(command, str) else None
        self._prompt_was_open = False
        # Set once the terminal has dealt with the request, or the runtime has gone.
        self._outcome: TerminalOutcome | None = None

    def ask(self) -> HookReply | None:
        """Wait for the owner. None leaves the request to the terminal's own prompt."""
        event, session, approved_before = self._event, self._session, f"approved-{self._event.call}"
        self._notes.take(f"{_REFUSED}-{event.call}")
        self._notes.write(self._note)
        reply = None
        try:
            if event.hides_prompt and self._notes.read(BLOCKED) is not None:
                session.resume()
            # One that was approved before may be allowed for the session, which only the server knows.
            may_ask = self._notes.read(approved_before) is not None or not self._must_show_prompt()
            if may_ask and session.report(None if event.by_subagent else "working"):
                reply = self._ask_on_cards()
        except BellpullError:
            failures.record("hook")
        finally:
            was_closed = self._notes.take(f"{_CLOSING}-{self._note}") is not None
            is_unsettled = self._notes.take(self._note) is not None and self._outcome is None and not was_closed
        if reply == Allow():
            self._notes.write(approved_before)
        if reply is None and is_unsettled and event.session.interactive:
            self._leave_to_terminal()
        return reply

    def _ask_on_cards(self) -> HookReply | None:
        match event := self._event:
            case QuestionsAsked():
                return self._ask_questions(event)
            case PermissionRequested() | PlanProposed():
                fields = card_text.confirm_fields(event, self._session.project)
                may_repeat = isinstance(event, PermissionRequested) and event.is_whole
                card = self._decide("request_permission" if may_repeat else "request_action", fields)
                return _verdict(card, fields["payload"]) if card else None
        return None

    def _ask_questions(self, event: QuestionsAsked) -> GiveAnswers | Deny | None:
        answers, count = [], len(event.questions)
        for number, question in enumerate(event.questions, start=1):
            place = self._session.project + (f", question {number} of {count}" if count > 1 else "")
            card = self._decide("ask_user", card_text.question_fields(question, place))
            if card and card["state"] == "rejected":
                return Deny(_with_note("The owner dismissed this question.", card))
            if not card or card["state"] != "answered":
                return None
            answers.append([*card_text.chosen(question, card["choice"]), *filter(None, [card["note"]])])
        return GiveAnswers(answers) if answers else None

    def _decide(self, operation: str, fields: dict[str, Any]) -> Any:
        """Send one card and return it once it is final, or None if this hook is no longer the one to answer."""
        card = self._send(operation, fields)
        try:
            with waiting_for(self._session.link_file, card["id"]):
                card = wait_for_card(self._session.server, card, self._next_poll)
        except SystemExit:
            self._settle_when_ended(card)
            raise
        if card["state"] in ("rejected", "edited"):
            self._notes.write(f"{_REFUSED}-{self._event.call}", card["id"])
        if self._outcome or not card["final"]:
            _settle(card["id"], self._outcome or "abandoned", self._session)
            return None
        return card

    def _settle_when_ended(self, card: Any) -> None:
        """The runtime has ended this hook: either the owner refused at the terminal, or the hook's time is up."""
        if self._event.is_prompt_open():
            time.sleep(POLL_SECONDS / 4)  # The runtime may end the hook first, and close its prompt after.
        was_refused = self._prompt_was_open and self._event.is_prompt_open() is False
        _settle(card["id"], "denied" if was_refused else "abandoned", self._session)
        if was_refused:
            self._notes.write(TURN_ENDED)
            self._session.report("finished", "Its request was refused at the terminal.")
        elif self._event.is_prompt_open():
            self._leave_to_terminal()

    def _leave_to_terminal(self) -> None:
        self._session.needs_owner(card_text.waiting_text(self._event), call=self._event.call, command=self._command)

    def _send(self, operation: str, fields: dict[str, Any]) -> Any:
        request = fields | {
            "session": self._session.name,
            "expires_at": f"{self._seconds}s",
            "key": secrets.token_hex(16),
        }
        try:
            return self._session.server.call(operation, request)
        except NotRunning:
            raise
        except Unavailable:  # It may have been accepted. With the same key, a repeat finds that card.
            return self._session.server.call(operation, request)

    def _next_poll(self, card: Any) -> float:
        return POLL_SECONDS if self._is_wanted(card) and not card["final"] and not self._must_show_prompt() else 0

    def _is_wanted(self, card: Any) -> bool:
        """Whether the runtime still waits for this hook."""
        is_open = self._event.is_prompt_open()
        if not self._notes.renew(self._note, card["id"]):
            self._outcome = "unknown"
        elif not is_running(self._runtime):
            self._outcome = "abandoned"
        elif self._prompt_was_open and is_open is False:
            time.sleep(POLL_SECONDS)  # Meanwhile a quick tool ends, or a plain no ends this hook.
            if self._has_command_started():
                self._outcome = "allowed"
            elif not self._event.is_prompt_open():  # Otherwise it may have been another request's prompt that closed.
                self._outcome = "unknown"
        self._prompt_was_open |= bool(is_open)
        return self._outcome is None and monotonic() < self._deadline

    def _has_command_started(self) -> bool:
        # A runtime quotes the command for its shell, which changes nothing before the first quote.
        start = (self._command or "").partition("'")[0].strip()
        return bool(start and children_running(self._runtime, start))

    def _must_show_prompt(self) -> bool:
        return self._event.hides_prompt and at_desk()


def is_asking(session: HookSession) -> bool:
    """Whether a running hook has sent a card, or is about to."""
    return any(session.notes.age(note) < _ALIVE_SECONDS for note in session.notes.matching(f"{_ASKING}-*"))


def settle_request(event: RequestSettled, session: HookSession) -> None:
    """Clear the card of a request that the terminal dealt with, or correct one whose refusal came too late."""
    for pattern in (f"{_ASKING}-*-{event.call}-*", f"{_REFUSED}-{event.call}"):
        _settle_notes(pattern, event.outcome, session)
    if session.notes.read(BLOCKED) in ("", event.call):
        session.resume()


def settle_all(session: HookSession, outcome: TerminalOutcome) -> None:
    """Clear the cards that a turn has left behind. Their own hooks may have been killed."""
    _settle_notes(f"{_ASKING}-main-*", outcome, session)
    for note in session.notes.matching(f"{_REFUSED}-*"):
        session.notes.take(note)


def announce_end(session: HookSession) -> None:
    """Call this before reporting the session's end, which closes all of its cards."""
    for note in session.notes.matching(f"{_ASKING}-*"):
        session.notes.write(f"{_CLOSING}-{note}")


def _settle_notes(pattern: str, outcome: TerminalOutcome, session: HookSession) -> None:
    for note in session.notes.matching(pattern):
        # The card comes first: once its note has gone, a hook that still waits settles it with less to say.
        session.notes.write(f"{_CLOSING}-{note}")
        if card := session.notes.read(note):
            _settle(card, outcome, session)
        session.notes.take(note)


def _settle(card: str, outcome: TerminalOutcome, session: HookSession) -> None:
    with suppress(BellpullError):  # If bellpull is down, the card ends with its session.
        session.server.call("settle_at_terminal", {"id": card, "outcome": outcome})


def _verdict(card: Any, payload: dict[str, Any]) -> Allow | Deny | None:
    if card["state"] == "approved" and card["payload"] == payload:
        return Allow()
    if card["state"] == "edited":
        version = card["result"]["payload"]["description"]
        return Deny(_with_note(f"The owner did not allow this as it stands, and changed it to:\n{version}", card))
    return Deny(_with_note("The owner rejected this.", card)) if card["state"] == "rejected" else None


def _with_note(message: str, card: Any) -> str:
    return message + (f"\nTheir note: {card['note']}" if card["note"] else "")
