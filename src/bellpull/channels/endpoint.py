"""One bounded POST to an address that may itself be a secret."""

import json
import re
import socket
import ssl
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any

import httpcore2
import httpx2
from pydantic import AfterValidator, SecretStr

from bellpull.channels.http_status import judge_refusal
from bellpull.core import clock
from bellpull.core.http import Exchange, current_exchange, open_pool
from bellpull.core.interfaces.channel import SendResult, SendStatus

# The status has mostly settled the outcome, so the body gets little time and room.
BODY_SECONDS = 2.0
BODY_BYTES = 65_536
BULKY_BYTES = 4 * 1024 * 1024

_FAULTS = (httpcore2.TimeoutException, httpcore2.NetworkError, httpcore2.ProtocolError, httpcore2.ProxyError)
_HOST = re.compile(rb"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-f]*:[0-9a-f:.]+", re.IGNORECASE)


def _check_url(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value()
    with suppress(httpx2.InvalidURL, ValueError):
        url = httpx2.URL(text)
        reachable = _HOST.fullmatch(url.raw_host) and (url.port is None or 0 < url.port < 65_536)
        if url.scheme in ("http", "https") and reachable and not re.search(r"\s", text):
            return secret
    raise ValueError("Input should be a full http:// or https:// URL, with no spaces")


SecretUrl = Annotated[SecretStr, AfterValidator(_check_url)]


def quoted_path(url: httpx2.URL) -> str:
    """The path with no slash at its end. Unlike `url.path` it keeps its escapes, so it can go back into a URL."""
    return url.raw_path.partition(b"?")[0].decode().rstrip("/")


def basic_authorization(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


def encode_json(document: Mapping[str, Any]) -> bytes:
    # A lone surrogate has no UTF-8 form; `backslashreplace` happens to write JSON's own escape for it.
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def encode_form(fields: Mapping[str, Any], files: Mapping[str, tuple[str, bytes, str]]) -> tuple[bytes, dict[str, str]]:
    """A multipart body and its header. A file is its name, content and type; a field that is no text goes as JSON."""
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in fields.items()}
    request = httpx2.Request("POST", "", data=texts, files=files)
    return request.read(), {"Content-Type": request.headers["Content-Type"]}


@dataclass(frozen=True)
class EndpointResponse:
    """What the server said. `body` is None if it was cut short, too slow or too large."""

    status: int
    retry_after: str | None
    body: bytes | None = field(repr=False)

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status < 300

    def document(self) -> dict[str, Any]:
        """The body if it is a JSON object, and an empty one otherwise."""
        try:
            document = json.loads(self.body or b"")
        except (ValueError, RecursionError):
            return {}
        return document if isinstance(document, dict) else {}

    def unconfirmed(self, service: str, now: datetime) -> SendResult:
        """The outcome when the body lacks the confirmation that `service` always gives."""
        if not self.succeeded:
            return judge_refusal(self.status, self.retry_after, now)
        if self.body is None:
            return SendResult(SendStatus.UNKNOWN, "the answer was cut short")
        return SendResult(SendStatus.TEMPORARY, f"the answer did not come from {service}", unreached=True)


class Endpoint:
    """A URL to post to. A user and password inside it are sent as Basic credentials."""

    def __init__(self, url: httpx2.URL, *, authorization: str | None = None) -> None:
        if authorization is None and url.userinfo:
            authorization = basic_authorization(url.username, url.password)
        self._url = _target(url)
        self._headers = {"Host": url.netloc.decode(), "User-Agent": "bellpull", "Content-Type": "application/json"}
        if authorization is not None:
            self._headers["Authorization"] = authorization
        self._pool = open_pool(url)

    def beside(self, url: httpx2.URL) -> "Endpoint":
        """Another path on the same server, which shares this one's connections and is closed with it."""
        other = copy(self)
        other._url = _target(url)
        return other

    def post(
        self, body: bytes, *, deadline: float, headers: Mapping[str, str] | None = None, bulky: bool = False
    ) -> EndpointResponse | SendResult:
        """The server's answer, or the outcome of getting none by `deadline` on the monotonic clock.

        With `bulky` the answer's body is what was asked for, so it may be large and take until the deadline.
        """
        exchange = Exchange(deadline)
        request = httpcore2.Request(
            b"POST",
            self._url,
            headers=[*{**self._headers, **(headers or {})}.items(), ("Content-Length", str(len(body)))],
            content=body,
        )
        token = current_exchange.set(exchange)
        try:
            response = self._pool.handle_request(request)
            if not bulky:
                exchange.deadline = min(deadline, clock.monotonic() + BODY_SECONDS)
            waits = (value.decode("latin-1") for name, value in response.headers if name.lower() == b"retry-after")
            return EndpointResponse(
                response.status, next(waits, None), _read_body(response, BULKY_BYTES if bulky else BODY_BYTES)
            )
        except _FAULTS as fault:
            if exchange.left:
                return _unanswered(fault)
            return SendResult(SendStatus.TEMPORARY, _why_unreached(fault), unreached=True)
        finally:
            current_exchange.reset(token)

    def close(self) -> None:
        token = current_exchange.set(Exchange(deadline=0))
        try:
            self._pool.close()
        finally:
            current_exchange.reset(token)


def _target(url: httpx2.URL) -> httpcore2.URL:
    return httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)


def _read_body(response: httpcore2.Response, most: int) -> bytes | None:
    body = b""
    try:
        for chunk in response.iter_stream():
            body += chunk
            if len(body) > most:
                return None
    except _FAULTS:
        return None
    finally:
        response.close()
    return body


def _unanswered(fault: Exception) -> SendResult:
    late = isinstance(fault, httpcore2.TimeoutException)
    return SendResult(
        SendStatus.UNKNOWN, "no answer came in time" if late else "the connection dropped before an answer"
    )


def _why_unreached(fault: Exception) -> str:
    if isinstance(fault, httpcore2.TimeoutException):
        return "could not connect in time"
    if isinstance(fault, httpcore2.ProxyError):
        return "the proxy refused to connect"
    match next(iter(fault.args), None):
        case socket.gaierror():
            return "could not find the host"
        case ssl.SSLCertVerificationError():
            return "the server's certificate is not trusted"
        case ssl.SSLError():
            return "could not set up TLS"
        case _:
            return "could not connect"
