"""The checks on every HTTP request: its Host, Origin, token and size."""

import socket
from datetime import timedelta
from functools import partial
from io import BytesIO
from ipaddress import ip_address
from typing import IO
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from bellpull.core.config.sections import ServerConfig
from bellpull.core.errors import BellpullError, Forbidden, Invalid, Unauthorized
from bellpull.core.json_input import LATE_HEADER, require_small, require_small_body
from bellpull.core.operations.tokens import Credentials
from bellpull.server.api.calls import OpenRequest


def refusal(error: BellpullError) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthorized) else None
    return JSONResponse(error.to_json(), error.status, headers)


def bearer_token(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


async def read_body(request: Request, operation: str = "") -> bytes:
    body = await read_up_to(request, operation)
    require_small_body(body, operation)
    return body


async def read_up_to(request: Request, operation: str) -> bytes:
    body = BytesIO()
    await copy_body(request, operation, body)
    return body.getvalue()


async def copy_body(request: Request, operation: str, target: IO[bytes]) -> None:
    """Refuses an oversized body as soon as its size is known, without waiting for the rest."""
    require_small(int(request.headers.get("content-length", 0)), operation)
    async for chunk in request.stream():
        target.write(chunk)
        require_small(target.tell(), operation)


def open_request(request: Request, credentials: Credentials, surface: str) -> OpenRequest:
    """Call this only after the request's body has been read."""

    async def disconnected() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    return OpenRequest(disconnected, partial(credentials.identify, bearer_token(request), surface))


def lateness(request: Request) -> timedelta | None:
    """How long a notice waited in its sender's spool. It is a duration, since the two clocks may differ."""
    seconds = request.headers.get(LATE_HEADER)
    if seconds is not None and not (seconds.isascii() and seconds.isdigit() and len(seconds) < 10):
        raise Invalid(f"{LATE_HEADER} is not a number of seconds.", "Leave it out.")
    return None if seconds is None else timedelta(seconds=int(seconds))


class HostGuard:
    """Refuses requests from other sites' pages: DNS rebinding, by the Host, and cross-site posts, by the Origin."""

    def __init__(self, app: ASGIApp, config: ServerConfig) -> None:
        self._app = app
        self._public = urlsplit(str(config.public_url or ""))
        self._names = {"localhost", config.host.lower(), socket.gethostname().lower(), self._public.hostname}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        error = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal(error) if error else self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> Forbidden | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_own_host(host):
            return Forbidden(
                f"This server does not answer to the Host {host[:80]!r}.",
                "To reach it under that name, set `server.public_url`.",
            )
        if origin is not None and origin.lower().partition("://")[2] not in {host, self._public.netloc or host}:
            return Forbidden(f"Requests from the Origin {origin[:80]!r} are refused.", "Call it from a program.")
        return None

    def _is_own_host(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            # DNS rebinding needs a name, so any IP address is safe.
            return name in self._names or ip_address(name) is not None
        except ValueError:
            return False
