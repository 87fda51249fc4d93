"""`approve`: puts a call on a card, and waits for the owner's answer."""

import copy
import hashlib
import json
import secrets
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, TypedDict, Unpack

from bellpull.client.call_cards import Json, NotApproved, call_fields, changed_to, edited_arguments, sorted_json
from bellpull.client.connection import Connection
from bellpull.client.threads import AsyncConnection, in_thread
from bellpull.core.clock import SystemClock, monotonic
from bellpull.core.errors import BellpullError, Invalid, RateLimited, Unauthorized, Unavailable

# How long bellpull may be down before there is a card. Once there is one, the wait lasts until it expires.
REACH_SECONDS = 20.0
_POLL_SECONDS, _RETRY_SECONDS, _RATE_LIMIT_SECONDS, _WITHDRAW_SECONDS = 60, 1, 5, 2


class ApprovalOptions(TypedDict, total=False):
    """`session` and `expires_at` are those of `request_action`. `client` defaults to `Client()`."""

    session: str | None
    expires_at: str | None
    client: Connection | AsyncConnection | None


class ProposedCall(NamedTuple):
    name: str
    arguments: Mapping[str, Any]
    key: str | None = None


@dataclass(frozen=True)
class ApprovedCall:
    arguments: Json
    is_edited: bool
    note: str | None

    def as_refusal(self) -> NotApproved:
        """For a framework that cannot take this edit."""
        return changed_to(self.arguments, self.note)


def approve(
    name: str, arguments: Mapping[str, Any], key: str | None = None, **options: Unpack[ApprovalOptions]
) -> Json:
    """Wait for the owner, and return the arguments to use: these, or their edit. Raises `NotApproved` for any no.

    With the same `key`, name and arguments, a restarted program finds its card again, and the same answer.
    Without a key each call asks anew.
    """
    return _arguments(*ApprovalWait(options).ask([ProposedCall(name, arguments, key)]))


async def approve_async(
    name: str, arguments: Mapping[str, Any], key: str | None = None, **options: Unpack[ApprovalOptions]
) -> Json:
    """Like `approve`. Cancelling it withdraws the card, unless a `key` can find that again."""
    return _arguments(*await ApprovalWait(options).ask_async([ProposedCall(name, arguments, key)]))


def _arguments(answer: ApprovedCall | NotApproved) -> Json:
    if isinstance(answer, NotApproved):
        raise answer
    return answer.arguments


class ApprovalWait:
    """One wait for the owner, which outlasts restarts of bellpull."""

    def __init__(self, options: ApprovalOptions) -> None:
        if unknown := options.keys() - ApprovalOptions.__annotations__.keys():
            raise TypeError(f"There is no option {min(unknown)!r}.")
        self._session, self._expires_at = options.get("session"), options.get("expires_at")
        client = options.get("client") or Connection()
        # Polls have their own connection, so that hanging up never cuts off a call that makes a card.
        self._requests, self._polls = client.another(), client.another()
        self._stopped, self._sending = threading.Event(), threading.Lock()
        self._without_key: list[str] = []

    def ask(self, calls: Sequence[ProposedCall]) -> list[ApprovedCall | NotApproved]:
        """Send a card for each call, and then wait for all the answers."""
        calls = [_snapshot(call) for call in calls]
        requests = [self._fields(call) | {"key": _card_key(call)} for call in calls]
        try:
            cards = [self._send(call, request) for call, request in zip(calls, requests, strict=True)]
            return list(map(_answer, calls, requests, map(self._final, cards)))
        except KeyboardInterrupt:
            self.stop()
            raise

    async def ask_async(self, calls: Sequence[ProposedCall]) -> list[ApprovedCall | NotApproved]:
        return await in_thread(lambda: self.ask(calls), self.stop)

    def claim(self, call: ProposedCall, program: str) -> ApprovedCall | NotApproved:
        """For a call with no lasting key. The same call of `program` finds its card until it has taken the answer."""
        request = self._fields(call) | {"server": _digest(program, self._session)}
        while True:
            card = self._final(self._call("request_call", request))
            outcome = self._call("claim_call", {"id": card["id"], "claimant": secrets.token_hex(16)})["outcome"]
            # An approval that is too old, or that an identical call has taken, is asked for again.
            if isinstance(answer := _answer(call, request, card), NotApproved) or outcome == "claimed":
                return answer

    def stop(self) -> None:
        """End the wait, from any thread, and withdraw the cards that no key can find again."""
        self._stopped.set()
        self._polls.hang_up()
        # Not a daemon, since the program may be about to end.
        threading.Thread(target=self._withdraw, daemon=False).start()

    def _withdraw(self) -> None:
        if self._sending.acquire(timeout=_WITHDRAW_SECONDS):  # A card may be on its way.
            self._sending.release()
        for card in self._without_key:
            with suppress(BellpullError):
                self._requests.another(timeout=_WITHDRAW_SECONDS).call("withdraw_decision", {"id": card})

    def _fields(self, call: ProposedCall) -> Json:
        return call_fields(call.name, sorted_json(dict(call.arguments))) | {
            "target": self._session or call.name,
            "summary": f"Call {call.name}.",
            "session": self._session,
            "expires_at": self._expires_at,
        }

    def _send(self, call: ProposedCall, request: Json) -> Json:
        with self._sending:
            card = self._call("request_action", request)
            if call.key is None:
                self._without_key.append(card["id"])
        return card

    def _call(self, operation: str, arguments: Json) -> Json:
        """Only for calls that are safe to repeat."""
        deadline = monotonic() + REACH_SECONDS
        while not self._stopped.is_set():
            try:
                return dict(self._requests.call(operation, arguments))
            except BellpullError as error:
                if not self._is_outage(error) or monotonic() > deadline:
                    raise
            self._stopped.wait(_RETRY_SECONDS)
        raise NotApproved("It was cancelled.")

    def _final(self, card: Json) -> Json:
        outage_began = None
        while not card["final"]:
            if self._stopped.is_set():
                raise NotApproved("It was cancelled.")
            try:
                query = {"ids": [card["id"]], "wait_seconds": _POLL_SECONDS}
                (card,), outage_began = self._polls.call("get_decisions", query)["decisions"], None
            except RateLimited:  # Other waits hold all the long polls that this token may have.
                self._stopped.wait(_RATE_LIMIT_SECONDS)
            except BellpullError as error:
                outage_began = outage_began or monotonic()
                has_expired = SystemClock().now() > datetime.fromisoformat(card["expires_at"])
                if not self._is_outage(error) or (has_expired and monotonic() > outage_began + REACH_SECONDS):
                    raise
                self._stopped.wait(_RETRY_SECONDS)
        return card

    def _is_outage(self, error: BellpullError) -> bool:
        # A local server opens its port before it writes its new credentials.
        return isinstance(error, Unavailable) or (isinstance(error, Unauthorized) and self._requests.is_local())


def _snapshot(call: ProposedCall) -> ProposedCall:
    """A copy, so that what is returned is what the owner saw, whatever the program changes meanwhile."""
    if not isinstance(call.arguments, Mapping):
        raise Invalid("The arguments are not a mapping.", 'Give them by name, such as {"path": "a.log"}.')
    sorted_json(arguments := dict(call.arguments))  # Refuses what cannot be shown, or copied.
    return call._replace(arguments=copy.deepcopy(arguments))


def _card_key(call: ProposedCall) -> str:
    """It covers the name and the arguments, so that another call under the same key gets a card of its own."""
    if call.key is None:
        return secrets.token_hex(16)
    return _digest(str(call.key), call.name, sorted_json(dict(call.arguments)))


def _digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def _answer(call: ProposedCall, request: Json, card: Json) -> ApprovedCall | NotApproved:
    try:
        edited = edited_arguments(card, request["payload"])
    except NotApproved as refusal:
        return refusal
    return ApprovedCall(dict(call.arguments) if edited is None else edited, edited is not None, card["note"])
