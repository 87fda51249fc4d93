"""Makes HTTP requests: one deadline for a whole exchange, a cap on the response's size, and no retries.

Addresses may be secrets, so no error or log line quotes one, or anything that a server sent.

A client's time-out starts again with every read, so a server that trickles could hold a caller for hours. httpx2 has
no way to change that, but httpcore2, the layer beneath it, lets us supply the sockets.
"""

import logging
import socket
import ssl
import urllib.request
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import httpcore2
import httpx2

from bellpull.core import clock
from bellpull.core.errors import Invalid

# For each address of the host, so that a dead IPv6 route leaves time for IPv4.
CONNECT_SECONDS = 5.0
# Long enough for a burst, and shorter than servers and routers keep an idle connection (gunicorn: 2 seconds).
# A request written to one that they have dropped would look as if it might have arrived.
IDLE_SECONDS = 1.5
WRITE_BYTES = 16_384
MOST_REDIRECTS = 8

_ERRORS = (
    httpcore2.TimeoutException,
    httpcore2.NetworkError,
    httpcore2.ProtocolError,
    httpcore2.ProxyError,
    httpcore2.UnsupportedProtocol,
    httpx2.HTTPError,
)


class HttpProblem(StrEnum):
    """Why a response, or its body, did not arrive. Each value is a clause to show the owner."""

    BAD_SETUP = "the address, HTTPS_PROXY or SSL_CERT_FILE cannot be used"
    NO_HOST = "could not find the host"
    NO_CONNECTION = "could not connect"
    CONNECT_TIMEOUT = "could not connect in time"
    PROXY_REFUSED = "the proxy refused to connect"
    UNTRUSTED = "the server's certificate is not trusted"
    NO_TLS = "could not set up TLS"
    TIMEOUT = "no answer came in time"
    DROPPED = "the connection dropped before an answer"
    TOO_LARGE = "the answer was too large"
    ENDLESS_REDIRECTS = "the server redirects without end"


class HttpFailure(Exception):
    """No response arrived."""

    def __init__(self, problem: HttpProblem) -> None:
        super().__init__(problem)
        self.problem = problem

    @property
    def may_have_been_sent(self) -> bool:
        """If false, the server cannot have seen the request, so it is safe to repeat."""
        return self.problem in (HttpProblem.TIMEOUT, HttpProblem.DROPPED, HttpProblem.ENDLESS_REDIRECTS)


@dataclass(frozen=True)
class HttpResponse:
    """A response of any status. If the body did not arrive whole, it is empty and `body_problem` says why."""

    status: int
    headers: httpx2.Headers = field(repr=False)
    body: bytes = field(repr=False)
    body_problem: HttpProblem | None
    # The character set that the server named.
    encoding: str | None
    # The Link header's address for `rel="next"`.
    next_page: str | None = field(repr=False)

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status < 300


class HttpClient:
    """Connections to the server of `url`, which threads may share. None is opened until the first request.

    HTTP_PROXY, HTTPS_PROXY, NO_PROXY and SSL_CERT_FILE are honoured. With `system_proxy`, so are ALL_PROXY and the
    operating system's proxy. Raises `Invalid` for a proxy that it cannot use, and `OSError` for such a certificate.
    """

    def __init__(self, url: httpx2.URL, *, reuse_connections: bool = True, system_proxy: bool = False) -> None:
        self._pool = httpcore2.ConnectionPool(
            ssl_context=httpx2.create_ssl_context() if url.scheme == "https" else None,
            proxy=_proxy_for(url, system_proxy),
            max_connections=None,
            max_keepalive_connections=None if reuse_connections else 0,
            keepalive_expiry=IDLE_SECONDS,
            network_backend=_Sockets(),
        )

    def request(
        self,
        method: str,
        url: httpx2.URL | str,
        *,
        deadline: float,
        max_bytes: int,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        body_seconds: float | None = None,
    ) -> HttpResponse:
        """Send one request, and follow no redirect. Raises `HttpFailure`.

        `deadline` is on the monotonic clock. `body_seconds` shortens it once the response's headers have arrived.
        A user and password in `url` are sent as Basic credentials, unless `headers` has others.
        """
        with _exchange(deadline) as exchange:
            response = self._send(_build_request(method, url, headers, body))
            if body_seconds is not None:
                exchange.deadline = min(deadline, clock.monotonic() + body_seconds)
            return _read(response, max_bytes, exchange)

    def read_lines(
        self,
        url: httpx2.URL,
        take: Callable[[bytes], bool],
        *,
        deadline: float,
        silent_seconds: float,
        max_bytes: int,
        headers: Mapping[str, str] | None = None,
    ) -> HttpResponse:
        """GET a body that may never end, and give each line to `take` until that returns False. Raises `HttpFailure`.

        `deadline` is for the first line, `silent_seconds` for each later one, and `max_bytes` for any one line.
        """
        with _exchange(deadline) as exchange, closing(self._send(_build_request("GET", url, headers))) as response:
            if not response.is_success:
                return _read(response, max_bytes, exchange)
            rest = b""
            for chunk in response.iter_bytes():
                *lines, rest = (rest + chunk).split(b"\n")
                if len(rest) > max_bytes:
                    raise HttpFailure(HttpProblem.TOO_LARGE)
                if not all(map(take, lines)):
                    break
                if lines:
                    exchange.deadline = clock.monotonic() + silent_seconds
            return HttpResponse(response.status_code, response.headers, b"", None, None, None)

    def close(self) -> None:
        with _exchange(deadline=0):
            self._pool.close()

    def _send(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        response = self._pool.handle_request(
            httpcore2.Request(request.method, target, headers=request.headers.raw, content=request.read())
        )
        return httpx2.Response(response.status, headers=response.headers, stream=_Body(response))


def get(url: str, *, seconds: float, max_bytes: int) -> HttpResponse:
    """GET an address and follow its redirects. A user and password in it go to its own server alone.

    Raises `HttpFailure`, also when the address, the proxy or the certificate file cannot be used.
    """
    with _exchange(clock.monotonic() + seconds) as exchange, ExitStack() as connections:

        def send(request: httpx2.Request) -> httpx2.Response:
            exchange.written = False
            return connections.enter_context(closing(HttpClient(request.url, system_proxy=True)))._send(request)

        # This client only keeps cookies and works out redirects. Following them itself, it would read each body whole.
        client = httpx2.Client(transport=_Transport(send), headers={"User-Agent": "bellpull"})
        try:
            request = client.build_request("GET", url)
            for _ in range(MOST_REDIRECTS + 1):
                response = client.send(request, stream=True)
                if response.next_request is None:
                    return _read(response, max_bytes, exchange)
                request = response.next_request
        except (Invalid, ValueError, OSError, httpx2.InvalidURL):
            raise HttpFailure(HttpProblem.BAD_SETUP) from None
    raise HttpFailure(HttpProblem.ENDLESS_REDIRECTS)


def basic_authorization(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


def _build_request(
    method: str, url: httpx2.URL | str, headers: Mapping[str, str] | None, body: bytes | None = None
) -> httpx2.Request:
    request = httpx2.Request(method, url, headers={"User-Agent": "bellpull", **(headers or {})}, content=body)
    if request.url.userinfo:
        request.headers.setdefault("Authorization", basic_authorization(request.url.username, request.url.password))
    return request


def _proxy_for(url: httpx2.URL, system_proxy: bool) -> httpcore2.Proxy | None:
    proxies = urllib.request.getproxies() if system_proxy else urllib.request.getproxies_environment()
    scheme = "all" if system_proxy and url.scheme not in proxies else url.scheme
    address = proxies.get(scheme)
    if address is None or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    refusal = Invalid(f"{scheme.upper()}_PROXY is not an HTTP proxy's URL.", "Write it as http://host:port.")
    try:
        proxy = httpx2.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx2.InvalidURL):
        raise refusal from None
    if proxy.url.scheme not in ("http", "https"):
        raise refusal
    return httpcore2.Proxy(str(proxy.url), auth=proxy.raw_auth)


@dataclass
class _Exchange:
    """One request and its response. `written` says whether any of the request may have left this machine."""

    deadline: float
    written: bool = False


_current: ContextVar[_Exchange | None] = ContextVar("_current", default=None)

# These log the address, and response headers that may echo it.
for _name in ("httpx2", "httpcore2.connection", "httpcore2.http11", "httpcore2.proxy"):
    logging.getLogger(_name).addFilter(lambda _record: _current.get() is None)


@contextmanager
def _exchange(deadline: float) -> Iterator[_Exchange]:
    exchange = _Exchange(deadline)
    token = _current.set(exchange)
    try:
        yield exchange
    except _ERRORS as error:
        raise HttpFailure(_problem(error, exchange)) from None
    finally:
        _current.reset(token)


def _problem(error: Exception, exchange: _Exchange) -> HttpProblem:
    if isinstance(error, httpcore2.TimeoutException):
        return HttpProblem.TIMEOUT if exchange.written else HttpProblem.CONNECT_TIMEOUT
    if exchange.written:
        return HttpProblem.DROPPED
    if isinstance(error, httpcore2.ProxyError):
        return HttpProblem.PROXY_REFUSED
    match next(iter(error.args), None):
        case socket.gaierror():
            return HttpProblem.NO_HOST
        case ssl.SSLCertVerificationError():
            return HttpProblem.UNTRUSTED
        case ssl.SSLError():
            return HttpProblem.NO_TLS
        case _:
            return HttpProblem.NO_CONNECTION


def _read(response: httpx2.Response, max_bytes: int, exchange: _Exchange) -> HttpResponse:
    body, problem = bytearray(), None
    try:
        with closing(response):
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > max_bytes:
                    problem = HttpProblem.TOO_LARGE
                    break
    except _ERRORS as error:
        problem = _problem(error, exchange)
    whole, next_page = b"" if problem else bytes(body), response.links.get("next", {}).get("url")
    return HttpResponse(response.status_code, response.headers, whole, problem, response.charset_encoding, next_page)


@dataclass
class _Transport(httpx2.BaseTransport):
    send: Callable[[httpx2.Request], httpx2.Response]

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        return self.send(request)


@dataclass
class _Body(httpx2.SyncByteStream):
    response: httpcore2.Response

    def __iter__(self) -> Iterator[bytes]:
        return self.response.iter_stream()

    def close(self) -> None:
        self.response.close()


def _seconds_left() -> float:
    exchange = _current.get()
    if exchange is None or (seconds := exchange.deadline - clock.monotonic()) <= 0:
        raise httpcore2.TimeoutException
    return seconds


class _Socket(httpcore2.NetworkStream):
    def __init__(self, stream: httpcore2.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _seconds_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        for start in range(0, len(buffer), WRITE_BYTES):
            seconds = _seconds_left()
            # CONNECT only asks a proxy for a tunnel.
            if (exchange := _current.get()) and not buffer.startswith(b"CONNECT "):
                exchange.written = True
            self._stream.write(buffer[start : start + WRITE_BYTES], seconds)

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        try:
            return _Socket(self._stream.start_tls(ssl_context, server_hostname, _seconds_left()))
        except httpcore2.TimeoutException:
            self.close()
            raise

    def close(self) -> None:
        # Closing alone would not wake another thread that waits to read.
        with suppress(OSError):
            self._stream.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class _Sockets(httpcore2.SyncBackend):
    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore2.SOCKET_OPTION] | None = None,
    ) -> httpcore2.NetworkStream:
        return _Socket(super().connect_tcp(host, port, min(CONNECT_SECONDS, _seconds_left())))
