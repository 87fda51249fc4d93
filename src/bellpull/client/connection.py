"""Finds the server and posts JSON to it. It uses only the standard library, so that commands start quickly."""

import copy
import hashlib
import http.client
import json
import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from datetime import date, timedelta
from io import BufferedIOBase
from typing import Any, ClassVar, Self
from urllib.parse import SplitResult, quote, urlsplit

from bellpull.client.files import streamed_book, with_encoded_files
from bellpull.client.spool import SpoolSender
from bellpull.core import limits
from bellpull.core.errors import Invalid, Unauthorized, Unavailable, error_from_json
from bellpull.core.home import DEFAULT_PORT, Home, LocalAccess
from bellpull.core.json_input import LATE_HEADER, require_small_body, require_storable

# Long enough for the longest long poll.
ANSWER_SECONDS = limits.WAIT_SECONDS + 30
CONNECT_SECONDS = 10
_START = "Start it with `bellpull serve`, or set BELLPULL_URL and BELLPULL_TOKEN to reach one elsewhere."


class NotRunning(Unavailable):
    """No connection could be made, so the call certainly had no effect."""


class Connection:
    """`url` and `token` default to BELLPULL_URL and BELLPULL_TOKEN, and then to this account's own server.

    Without a token it acts there as a `worker`. A refusal is raised as `BellpullError`, with its `code`.
    """

    local_owner: ClassVar[bool] = False

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout: float = ANSWER_SECONDS) -> None:
        self.url = (url or os.environ.get("BELLPULL_URL", "")).strip()
        self._token = (token or os.environ.get("BELLPULL_TOKEN", "")).strip()
        self._timeout = timeout
        self._socket: socket.socket | None = None
        self._has_hung_up = False

    def another(self, *, timeout: float | None = None) -> Self:
        """A connection to the same server as the same caller, which can be hung up by itself."""
        other = copy.copy(self)
        other._timeout, other._socket, other._has_hung_up = timeout or self._timeout, None, False
        return other

    def call(self, operation: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Call any operation by name."""
        arguments = with_encoded_files(arguments or {})
        require_storable(arguments)
        return self.post(f"/v1/{quote(operation, safe='', errors='replace')}", arguments)

    def post(self, path: str, payload: Mapping[str, Any], *, late: timedelta | None = None) -> Any:
        body = _body(payload, path.removeprefix("/v1/"))
        *newer, oldest = self._locate()
        for server, token in newer:
            with suppress(NotRunning):
                return self._post(server, token, path, body, late)
        return self._post(*oldest, path, body, late)

    def hang_up(self) -> None:
        """End the call that another thread is making, so that the server stops waiting, and refuse further ones."""
        self._has_hung_up = True
        with suppress(OSError):
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)

    def is_local(self) -> bool:
        """Whether it uses one of the credentials that a local server wrote to this home."""
        if self._token:
            return False
        # A home's first server has not yet written its credentials.
        home = Home.find()
        starting = home.database.exists() and not home.read_access()
        return bool(self._own_servers()) or (
            starting and _host_and_port(_parse(self.url or "localhost"))[0] == "127.0.0.1"
        )

    def sender(self) -> SpoolSender:
        """The identity to store with a spooled notice, so that it is sent later as this caller."""
        home, own = Home.find(), self._own_servers()
        if not self._token:
            return SpoolSender(is_owner=self.local_owner)
        for access in own:
            if self._token in (access.owner_token, access.worker_token):
                return SpoolSender(is_owner=self._token == access.owner_token)
        if own or (not self.url and (home.database.exists() or home.config.exists())):
            return SpoolSender(digest=hashlib.sha256(self._token.encode()).hexdigest())
        server = _parse(self.url or f"http://127.0.0.1:{DEFAULT_PORT}")
        # A token that the home holds anyway, such as a login's, is not copied: the next command will have it too.
        exported = self._token == os.environ.get("BELLPULL_TOKEN", "").strip()
        return SpoolSender(url=server.geturl().rstrip("/"), token=self._token if exported else None)

    def _own_servers(self) -> list[LocalAccess]:
        found = Home.find().read_access()
        return [
            each
            for each in found
            if not self.url or _host_and_port(_parse(self.url)) == _host_and_port(_parse(each.url))
        ]

    def _post(
        self, server: SplitResult, token: str, path: str, body: bytes | Iterator[bytes], late: timedelta | None
    ) -> Any:
        address = server.netloc.rpartition("@")[2]
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        if late is not None:
            headers[LATE_HEADER] = str(int(late.total_seconds()))
        kind = http.client.HTTPSConnection if server.scheme == "https" else http.client.HTTPConnection
        with closing(kind(address, timeout=min(self._timeout, CONNECT_SECONDS))) as connection:
            try:
                connection.connect()
            except OSError as error:
                cause = error.strerror or "no answer"
                raise NotRunning(f"bellpull is not running at {address} ({cause}).", _START) from None
            try:
                self._socket = connection.sock
                if self._has_hung_up:
                    raise ConnectionAbortedError
                connection.sock.settimeout(self._timeout)
                connection.request("POST", server.path.rstrip("/") + path, body, headers)
                response = connection.getresponse()
                return _read_reply(response.status, response.read(), address)
            except (OSError, http.client.HTTPException):
                raise Unavailable(
                    f"bellpull at {address} did not answer, so the call may or may not have been accepted.",
                    "Repeat it; with the same `key` that is always safe.",
                ) from None

    def _locate(self) -> list[tuple[SplitResult, str]]:
        """The addresses to try, each with its token. Read anew each time: a restart changes local credentials."""
        if not (self._token.isascii() and self._token.isprintable()):
            raise Unauthorized("The token holds characters that no token has.", "Copy it again.")
        if self.url and self._token:
            return [(_parse(self.url), self._token)]
        found = [
            (_parse(access.url), self._token or (access.owner_token if self.local_owner else access.worker_token))
            # A local credential goes to the server that issued it and nowhere else.
            for access in self._own_servers()
        ]
        if found:
            return found
        if self._token:
            return [(_parse(f"http://127.0.0.1:{DEFAULT_PORT}"), self._token)]
        if self.url:
            raise Unauthorized(
                "BELLPULL_URL is not this account's own server, and there is no token for it.",
                "Set BELLPULL_TOKEN. The owner makes one with `bellpull token create NAME`.",
            )
        raise NotRunning("bellpull is not running.", _START)


def _body(payload: Mapping[str, Any], operation: str) -> bytes | Iterator[bytes]:
    if isinstance(payload.get("content"), BufferedIOBase):
        return streamed_book(payload["content"], {name: each for name, each in payload.items() if name != "content"})
    body = json.dumps(payload, default=_iso).encode()
    require_small_body(body, operation)
    return body


def _parse(url: str) -> SplitResult:
    try:
        server = urlsplit(url if "://" in url else f"http://{url}")
        if server.scheme in ("http", "https") and server.hostname and server.port != 0 and " " not in url:
            return server
    except ValueError:
        pass
    raise Invalid("The server's address is not a URL.", f"Write BELLPULL_URL like http://127.0.0.1:{DEFAULT_PORT}.")


def _host_and_port(server: SplitResult) -> tuple[str | None, int | None]:
    return "127.0.0.1" if server.hostname == "localhost" else server.hostname, server.port


def _read_reply(status: int, body: bytes, address: str) -> Any:
    try:
        reply = json.loads(body)
        if status == 200:
            return reply
        error = error_from_json(reply["error"])
    except (ValueError, KeyError, TypeError):
        raise Unavailable(f"What answers at {address} is not bellpull (HTTP {status}).", _START) from None
    raise error


def _iso(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
