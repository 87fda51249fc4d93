"""What all inbound formats share: finding the caller, fitting a notice to the limits, and calling the operations."""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any

from bellpull.core import limits
from bellpull.core.attachment_limits import require_few_and_small
from bellpull.core.callers import Caller, Role
from bellpull.core.clock import Clock
from bellpull.core.db.database import Database
from bellpull.core.errors import Forbidden, Invalid, Unauthorized
from bellpull.core.ids import number_of
from bellpull.core.operations.catalogue import Catalogue
from bellpull.core.operations.tokens import Credentials
from bellpull.core.text.masking import MASK, cut_safely
from bellpull.integrations.webhooks.format import (
    AcceptedRequest,
    InboundCheckIn,
    InboundFormat,
    InboundNotice,
    InboundRequest,
    lines,
    storable,
)
from bellpull.notices.repeats import newest_on_topic
from bellpull.scheduling.monitors.periods import period_of

FIRST_PERIOD = "1 day"
# How much is shown of a text that is too long for a notice.
SHOWN_CHARACTERS = 2_000
# Alertmanager retries for as long as it gets no answer. Its own reminders look the same, and mostly come hours apart.
EVENT_RETRY_WINDOW = timedelta(minutes=30)
_MAKE_ONE = "Make one with `bellpull token create NAME --role sender`."


def token_of_authorization(header: str) -> str | None:
    """A Bearer token, or a Basic password. With no password, the user name stands for it."""
    scheme, _, value = header.strip().partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            user, _, password = b64decode(value).decode().partition(":")
            return password or user
    return value.strip() if scheme.lower() == "bearer" else None


class InboundReceiver:
    def __init__(self, catalogue: Catalogue, credentials: Credentials, database: Database, clock: Clock) -> None:
        self._catalogue = catalogue
        self._credentials = credentials
        self._database = database
        self._clock = clock

    def identify(self, form: InboundFormat, request: InboundRequest) -> tuple[Caller, str]:
        """The caller and its token. It needs no body, so that a stranger's is never read."""
        in_url, authorization = form.token_in_url(request), request.headers.get("authorization", "")
        token = in_url or form.token_in_header(request) or token_of_authorization(authorization)
        if not token:
            raise Unauthorized("No token came with the request.", f"Send it as Bearer or as the password. {_MAKE_ONE}")
        try:
            caller = self._credentials.identify(token, "inbound")
        except Unauthorized as error:
            raise Unauthorized(error.message, _MAKE_ONE) from None
        if in_url and caller.role is not Role.SENDER:
            raise Forbidden("Only a sender's token may stand in a URL, since URLs get logged.", _MAKE_ONE)
        return caller, token

    def receive(self, form: InboundFormat, request: InboundRequest, caller: Caller, token: str) -> AcceptedRequest:
        accepted = AcceptedRequest(self._clock.now())
        for item in form.translate(request):
            if isinstance(item, InboundCheckIn):
                self._check_in(caller, item, token)
                continue
            calls = (self._with_key(caller, item.event, each) for each in _notify_arguments(item, token))
            ids = [self._catalogue.call(caller, "notify_user", each)["id"] for each in calls]
            accepted = AcceptedRequest(accepted.at, number_of(ids[0], "n") or 0, item.echo)
        return accepted

    def _with_key(self, caller: Caller, event: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """A retry of its topic's newest event gets that one's key. Anything else gets a key that is new."""
        if not (event and "topic" in arguments):
            return arguments
        digest, now = hashlib.sha256(json.dumps([event, arguments]).encode()).hexdigest()[:32], self._clock.now()
        with self._database.read() as tx:
            newest = newest_on_topic(tx, caller.source, arguments["topic"])
        if newest and (newest.key or "").startswith(digest) and now - newest.created_at < EVENT_RETRY_WINDOW:
            return arguments | {"key": newest.key}
        # Not random, so that two copies that arrive together get the same one.
        return arguments | {"key": f"{digest} {newest.seq if newest else now.date()}"}

    def _check_in(self, caller: Caller, check_in: InboundCheckIn, token: str) -> None:
        name = " ".join(_clean(check_in.name, token).split())
        with self._database.read() as tx:
            period = period_of(tx, caller.source, name)
        if not (period and check_in.only_if_new):
            every = _clean(check_in.every or period or FIRST_PERIOD, token)
            self._catalogue.call(caller, "check_in", {"name": name, "every": every})


def _clean(text: str, token: str) -> str:
    """A job's log may quote the address that it pings, and a call's arguments go into the audit trail."""
    return storable(text.replace(token, MASK)).strip()


def _notify_arguments(notice: InboundNotice, token: str) -> Iterator[dict[str, Any]]:
    """One call's arguments, or two if a long text does not fit beside the sender's own files."""
    title, text, session, topic = (
        _clean(each, token) for each in (notice.title, notice.text, notice.session, notice.topic)
    )
    if not text or len(title) > limits.LABEL_CHARACTERS:
        title, text = "", lines(title, text)
    if not text:
        raise Invalid("The message is empty.", "Send some text.", reason="empty")
    files = [
        (_shorten(_clean(name, token)) or "attachment", content.replace(token.encode(), MASK.encode()))
        for name, content in notice.files
    ]
    require_few_and_small([len(content) for _, content in files])
    groups = [files]
    if len(text) > limits.TEXT_CHARACTERS:
        whole = ("message.txt", text.encode())
        sizes = [len(content) for _, content in (*files, whole)]
        fits = len(sizes) <= limits.ATTACHMENTS and sum(sizes) <= limits.ATTACHMENT_BYTES
        groups = [[*files, whole]] if fits else [[whole], files]
        text = cut_safely(text[: limits.TEXT_CHARACTERS], SHOWN_CHARACTERS)
    labels = {"title": title, "session": _shorten(session), "topic": _shorten(" ".join(topic.split()))}
    for group in groups:
        attachments = [{"name": name, "content": b64encode(content).decode()} for name, content in group]
        given = labels | {"text": text, "priority": notice.priority, "kind": notice.kind, "attachments": attachments}
        yield {name: value for name, value in given.items() if value}


def _shorten(label: str) -> str:
    """Labels that differ stay different, and a file's name keeps its ending."""
    if len(label) <= limits.LABEL_CHARACTERS:
        return label
    return f"{hashlib.sha256(label.encode()).hexdigest()[:16]}…{label[-100:]}"
