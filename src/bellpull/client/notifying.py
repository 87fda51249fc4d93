"""Sends a notice within a few seconds, or keeps it in the spool."""

import secrets
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, TypeVar

from bellpull.client.connection import Connection
from bellpull.client.files import with_encoded_files
from bellpull.client.spool import Spool, SpooledNotice
from bellpull.core import limits
from bellpull.core.clock import SystemClock, monotonic
from bellpull.core.errors import BellpullError, Invalid, TooLarge, Unauthorized, Unavailable
from bellpull.core.home import Home
from bellpull.core.json_input import MADE_UP_KEY, require_storable
from bellpull.core.text.display import printable, without_colours

REACH_SECONDS = 5.0
# Files add to that time at this rate, or one large notice would never get through a slow line, and block the rest.
UPLOAD_BYTES_PER_SECOND = 200_000
T = TypeVar("T")


def notify_or_keep(connection: Connection, notice: Mapping[str, Any]) -> dict[str, Any]:
    """Send a notice and return its receipt. If it was kept instead, that has the status `spooled` and no id."""
    notice = with_encoded_files(notice)
    require_storable(notice)
    # The first try has a key too, since a frozen server may still carry it out later.
    keyed = {"key": MADE_UP_KEY + secrets.token_hex(16), **notice}
    at, deadline = SystemClock().now(), monotonic() + REACH_SECONDS
    try:
        deadline = _send_kept(connection, deadline) + _upload_seconds(keyed)
        return dict(_call_before(deadline, lambda: connection.call("notify_user", keyed)))
    except Unavailable as error:
        cause = error.message
    except Unauthorized:
        if not connection.is_local():
            raise
        cause = "bellpull is restarting."  # It has opened its port, but has yet to write its new credentials.
    _validate(keyed, at)
    spool, sender = Spool(Home.find()), connection.sender()
    spool.keep(SpooledNotice(sender, at, keyed))
    then = "the next command that reaches the server sends it" if sender.url else "is sent once bellpull runs"
    sentence = f"{cause} The notice is kept in {spool.folder}, and {then}. Do not send it again."
    return {"id": None, "duplicate": False, "status": "spooled", "reason": None, "until": None, "sentence": sentence}


def send_kept(connection: Connection) -> None:
    """Send the spooled notices for a server elsewhere, if it answers. A local server reads the spool itself."""
    with suppress(Unavailable):
        _send_kept(connection, monotonic() + REACH_SECONDS)


def _send_kept(connection: Connection, deadline: float) -> float:
    """Returns the deadline, put off by the time allowed for their files."""
    spool = Spool(Home.find())
    if spool.is_empty() or not (sender := connection.sender()).url:
        return deadline

    def deliver(kept: SpooledNotice) -> bool:
        nonlocal deadline
        if kept.sender != sender and not (kept.sender.url == sender.url and kept.sender.token):
            return False
        own = connection if kept.sender == sender else Connection(sender.url, kept.sender.token)
        deadline += _upload_seconds(kept.notice)
        _call_before(deadline, lambda: own.post("/v1/notify_user", kept.notice, late=kept.age(SystemClock().now())))
        return True

    done = spool.deliver_all(deliver)
    if done.refusals:
        print(printable(done.report()), file=sys.stderr)
        # If the owner cannot be told now, the notices stay, and the next command tries again.
        with suppress(BellpullError, OSError):
            _call_before(deadline, lambda: connection.call("notify_user", {"text": done.report(), "kind": "failed"}))
            spool.set_aside(done)
    if done.trouble:
        raise done.trouble
    return deadline


def _upload_seconds(notice: Mapping[str, Any]) -> float:
    return len(str(notice.get("attachments") or "")) / UPLOAD_BYTES_PER_SECOND


def _call_before(deadline: float, call: Callable[[], T]) -> T:
    """Call in a thread, since a socket's time-out limits neither a DNS look-up nor a reply that arrives slowly."""
    ended: list[T | Exception] = []

    def attempt() -> None:
        try:
            ended.append(call())
        except Exception as error:  # noqa: BLE001 - raised again below
            ended.append(error)

    if (left := deadline - monotonic()) > 0:
        thread = threading.Thread(target=attempt, daemon=True)
        thread.start()
        thread.join(left)
    if not ended:
        raise Unavailable(f"bellpull did not answer within {REACH_SECONDS:g} seconds.", "Try again.")
    if isinstance(outcome := ended[0], Exception):
        raise outcome
    return outcome


def _validate(notice: Mapping[str, Any], now: datetime) -> None:
    """Refuse what the server would refuse later, while the sender can still see the error."""
    for name, value in notice.items():
        if not isinstance(value, str):
            continue
        most = limits.TEXT_CHARACTERS if name == "text" else limits.LABEL_CHARACTERS
        if len(value) > most:
            raise TooLarge(f"`{name}` has {len(value):,} characters; the limit is {most:,}.", "Shorten it.")
        if not without_colours(value).strip():
            raise Invalid(f"`{name}` is blank.", "Give it some words.")
    if notice.get("priority", "normal") not in ("low", "normal", "urgent"):
        raise Invalid("`priority` is not one that bellpull knows.", "Use low, normal or urgent.")
    if "expires_at" in notice:
        _validate_expiry(notice["expires_at"], now)


def _validate_expiry(text: str, now: datetime) -> None:
    """Only the server knows the owner's language, so a time in any of them passes."""
    from bellpull.when import WhenError, read_moment
    from bellpull.when.languages import PACKAGES

    errors = []
    for language in PACKAGES:
        try:
            read_moment(text, now, language=language)
            return
        except WhenError as error:
            errors.append(error)
    raise Invalid(f"`expires_at`: {errors[0].message}", errors[0].hint)
