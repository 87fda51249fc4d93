"""`approve`: puts a call on a card, and waits for the owner's answer."""

import copy
import hashlib
import json
import secrets
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict, Unpack

from bellpull.client import waiting
from bellpull.client.call_cards import Json, NotApproved, call_fields, changed_to, edited_arguments, sorted_json
from bellpull.client.connection import Connection
from bellpull.client.threads import AsyncConnection, in_thread
from bellpull.core.errors import BellpullError, Invalid

_POLL_SECONDS, _WITHDRAW_SECONDS = 60, 2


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

    With the same `key`, name and arguments, a restarted program finds its card again. An approval is returned only
    once: after that the owner is asked again, and told that it is a repeat. Without a key each call asks anew.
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

    def __init__(self, options: ApprovalOptions, program: str | None = None) -> None:
        """For calls that have no lasting key, `program` lets the same call find its card until it has the answer."""
        if unknown := options.keys() - ApprovalOptions.__annotations__.keys():
            raise TypeError(f"There is no option {min(unknown)!r}.")
        self._session, self._expires_at = options.get("session"), options.get("expires_at")
        self._program = program
        client = options.get("client") or Connection()
        # Polls have their own connection, so that hanging up never cuts off a call that makes a card.
        self._requests, self._polls = client.another(), client.another()
        self._stopped, self._sending = threading.Event(), threading.Lock()
        self._without_key: list[str] = []

    def ask(self, calls: Sequence[ProposedCall]) -> list[ApprovedCall | NotApproved]:
        """Send a card for each call, wait for all the answers, and only then use up the approvals."""
        calls = [_snapshot(call) for call in calls]
        requests = [self._request(call) for call in calls]
        answers: dict[int, ApprovedCall | NotApproved] = {}
        try:
            while left := [place for place in range(len(calls)) if place not in answers]:
                cards = [self._send(calls[place], requests[place]) for place in left]
                for place, card in zip(left, list(map(self._final, cards)), strict=True):
                    if answer := self._take_answer(calls[place], requests[place], card):
                        answers[place] = answer
        except KeyboardInterrupt:
            self.stop()
            raise
        return [answers[place] for place in range(len(calls))]

    async def ask_async(self, calls: Sequence[ProposedCall]) -> list[ApprovedCall | NotApproved]:
        return await in_thread(lambda: self.ask(calls), self.stop)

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

    def _request(self, call: ProposedCall) -> Json:
        """The server finds a card by `server` and the payload, so another call under the same key gets its own."""
        identity = secrets.token_hex(16) if call.key is None else str(call.key)
        return call_fields(call.name, sorted_json(dict(call.arguments))) | {
            "target": self._session or call.name,
            "summary": f"Call {call.name}.",
            "session": self._session,
            "expires_at": self._expires_at,
            "server": hashlib.sha256(json.dumps(self._program or identity).encode()).hexdigest(),
            "lasting": self._program is None,
        }

    def _send(self, call: ProposedCall, request: Json) -> Json:
        with self._sending:
            card = self._call("request_call", request)
            if call.key is None and self._program is None:
                self._without_key.append(card["id"])
        return card

    def _final(self, card: Json) -> Json:
        stopped = self._stopped
        card = waiting.wait_for_card(
            self._polls, card, lambda _: 0 if stopped.is_set() else _POLL_SECONDS, stopped.wait
        )
        self._require_wanted()
        return dict(card)

    def _take_answer(self, call: ProposedCall, request: Json, card: Json) -> ApprovedCall | NotApproved | None:
        """None if the approval is too old, or an identical call has taken it, so that it must be asked for again."""
        answer = _answer(call, request, card)
        is_refusal = isinstance(answer, NotApproved)
        if is_refusal and request["lasting"]:
            return answer  # Unclaimed, it also answers a replay of this call.
        claim = self._call("claim_call", {"id": card["id"], "claimant": secrets.token_hex(16)})
        return answer if is_refusal or claim["outcome"] == "claimed" else None

    def _call(self, operation: str, arguments: Json) -> Json:
        self._require_wanted()
        seconds = waiting.REACH_SECONDS
        return dict(waiting.call_through_outage(self._requests, operation, arguments, seconds, self._stopped))

    def _require_wanted(self) -> None:
        if self._stopped.is_set():
            raise NotApproved("It was cancelled.")


def _snapshot(call: ProposedCall) -> ProposedCall:
    """A copy, so that what is returned is what the owner saw, whatever the program changes meanwhile."""
    if not isinstance(call.arguments, Mapping):
        raise Invalid("The arguments are not a mapping.", 'Give them by name, such as {"path": "a.log"}.')
    sorted_json(arguments := dict(call.arguments))  # Refuses what cannot be shown, or copied.
    return call._replace(arguments=copy.deepcopy(arguments))


def _answer(call: ProposedCall, request: Json, card: Json) -> ApprovedCall | NotApproved:
    try:
        edited = edited_arguments(card, request["payload"])
    except NotApproved as refusal:
        return refusal
    return ApprovedCall(dict(call.arguments) if edited is None else edited, edited is not None, card["note"])
