"""Calls and waits that outlast a restart of bellpull. `approve`, the gate and the hooks share them."""

import threading
import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from bellpull.client.connection import Connection
from bellpull.core.clock import SystemClock, monotonic
from bellpull.core.errors import BellpullError, RateLimited, Unauthorized, Unavailable

# How long bellpull may be down before there is a card, and after that card's expiry.
REACH_SECONDS = 20.0
RETRY_SECONDS, _RATE_LIMIT_SECONDS = 1.0, 5.0


def call_through_outage(
    server: Connection, operation: str, arguments: dict[str, Any], seconds: float, stopped: threading.Event
) -> Any:
    """Make a call that is safe to repeat. If bellpull is down, try again for `seconds`, or at least once.

    Once `stopped` is set, the last error is raised.
    """
    deadline = None
    while True:
        try:
            return server.call(operation, arguments)
        except BellpullError as error:
            is_over = deadline is not None and monotonic() >= deadline
            deadline = deadline or monotonic() + seconds
            if is_over or not _is_outage(error, server) or stopped.wait(min(seconds, RETRY_SECONDS)):
                raise


def wait_for_card(
    server: Connection, card: Any, next_poll: Callable[[Any], float], pause: Callable[[float], object] = time.sleep
) -> Any:
    """Return the card once it is final, or as it stands once `next_poll(card)` gives no more seconds to wait.

    An outage ends the wait only when the card has expired.
    """
    outage_began = None
    while (seconds := next_poll(card)) > 0 and not card["final"]:
        try:
            (card,) = server.call("get_decisions", {"ids": [card["id"]], "wait_seconds": seconds})["decisions"]
            outage_began = None
        except RateLimited:  # Other waits hold all the long polls that this token may have.
            pause(min(seconds, _RATE_LIMIT_SECONDS))
        except BellpullError as error:
            outage_began = outage_began or monotonic()
            has_expired = SystemClock().now() > datetime.fromisoformat(card["expires_at"])
            if not _is_outage(error, server) or (has_expired and monotonic() > outage_began + REACH_SECONDS):
                raise
            pause(min(seconds, RETRY_SECONDS))
    return card


def _is_outage(error: BellpullError, server: Connection) -> bool:
    # A local server opens its port before it writes its new credentials.
    return isinstance(error, Unavailable) or (isinstance(error, Unauthorized) and server.is_local())
