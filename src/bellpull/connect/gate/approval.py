"""Gets the owner's approval for one tool call, and claims it on the server so that no other call can use it."""

import secrets
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bellpull.client.call_cards import NotApproved, call_fields, edited_arguments
from bellpull.client.connection import Connection
from bellpull.client.waiting import call_through_outage, wait_for_card
from bellpull.connect.gate.server import GRACE_SECONDS, GatedServer
from bellpull.connect.mcp.stdio import Json
from bellpull.core import limits
from bellpull.core.clock import monotonic
from bellpull.core.errors import BellpullError

_POLL_SECONDS, _ANSWER_SECONDS = 5, 10


@dataclass(frozen=True)
class ClaimedApproval:
    card: str
    # The owner's arguments, if they changed the model's.
    edited: Json | None

    def finish(self, gate_closed: threading.Event, *, answered: bool) -> None:
        """If bellpull does not get this while the gate is open, it tells the owner that the call is in doubt."""
        bellpull, report = Connection(timeout=GRACE_SECONDS), {"id": self.card, "answered": answered}
        with suppress(BellpullError):
            call_through_outage(bellpull, "finish_call", report, limits.CLAIM_SECONDS, gate_closed)


class HeldCall:
    """A call that waits for the owner."""

    def __init__(self, server: GatedServer, tool: str, arguments: Json, wait: float) -> None:
        self._server, self._tool, self._arguments = server, tool, arguments
        self._deadline = monotonic() + wait
        # Polls have their own connection, so that hanging up never cuts off a call that changes something.
        self._bellpull, self._polls = Connection(timeout=_ANSWER_SECONDS), Connection(timeout=_ANSWER_SECONDS)
        self._stopped = threading.Event()
        self._withdraws = False

    def stop(self, *, withdraw: bool) -> None:
        """End the wait from another thread. Unless the card is withdrawn, the same call can find it later."""
        self._withdraws = withdraw
        self._stopped.set()
        self._polls.hang_up()

    def approval(self) -> ClaimedApproval:
        """Raises `NotApproved` unless this call, and no other, may now run."""
        try:
            name = self._server.name
            fields = call_fields(self._tool, self._arguments)
            fields |= {"target": name, "session": name, "summary": f"Call {self._tool} on {name}."}
            card = self._call("request_call", fields | {"server": self._server.identity}, 0)
            card = wait_for_card(self._polls, card, lambda _: min(self._left(), _POLL_SECONDS), self._stopped.wait)
            if self._stopped.is_set():
                if self._withdraws:
                    with suppress(BellpullError):
                        self._bellpull.call("withdraw_decision", {"id": card["id"]})
                raise NotApproved("It was cancelled.")
            if not card["final"]:
                raise NotApproved(
                    f"It needs the owner's approval, and they have not answered yet ({card['id']}). "
                    "Call this tool again with exactly the same arguments to keep waiting; they are not asked twice."
                )
            return self._claim(card, fields["payload"])
        except BellpullError as error:
            raise NotApproved(f"It needs the owner's approval, which could not be had: {error}") from None

    def _left(self) -> float:
        return 0 if self._stopped.is_set() else max(self._deadline - monotonic(), 0)

    def _call(self, operation: str, arguments: Json, seconds: float) -> Any:
        return call_through_outage(self._bellpull, operation, arguments, seconds, self._stopped)

    def _claim(self, card: Any, payload: Json) -> ClaimedApproval:
        claim = {"id": card["id"], "claimant": secrets.token_hex(16), "will_finish": True}
        # A crash may have cut off only the answer. To give up then would use the approval and run nothing.
        outcome = self._call("claim_call", claim, self._left())["outcome"]
        edited = edited_arguments(card, payload)
        if outcome == "taken":
            raise NotApproved(
                f"An identical call has used the owner's approval ({card['id']}). "
                "Call again only if it should be done a second time."
            )
        if outcome != "claimed":
            raise NotApproved("The owner's approval is over an hour old. Call again to ask anew.")
        return ClaimedApproval(card["id"], edited)
