"""Makes HTTP requests: one deadline for a whole exchange, a cap on the response's size, and no retries.

Addresses may be secrets, so no error or log line quotes one, or anything that a server sent.
"""

import logging
import socket
import ssl
import threading
import urllib.request
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from http.client import HTTPException, HTTPResponse, IncompleteRead

import httpcore2
import httpx2

from bellpull.core import clock
from bellpull.core.errors import Invalid
from bellpull.core.http_connection import Exchange, OutboundConnection, current

# Long enough for a burst, and shorter than servers and routers keep an idle connection (gunicorn: 2 seconds).
# A request written to one that they have dropped would look as if it might have arrived.
IDLE_SECONDS = 1.5
READ_BYTES = 65_536
MOST_REDIRECTS = 8

_ERRORS = httpcore2.TimeoutException, httpcore2.NetworkError, httpcore2.ProxyError, HTTPException, httpx2.HTTPError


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

    @property
    def encoding(self) -> str | None:
        """The character set that the server named."""
        return httpx2.Response(self.status, headers=self.headers).charset_encoding

    @property
    def next_page(self) -> str | None:
        """The Link header's address for `rel="next"`."""
        return httpx2.Response(self.status, headers=self.headers).links.get("next", {}).get("url")

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status < 300


class HttpClient:
    """Connections to the server of `url`, which threads may share. None is opened until the first request.

    HTTP_PROXY, HTTPS_PROXY, NO_PROXY and SSL_CERT_FILE are honoured. With `system_proxy`, so are ALL_PROXY and the
    operating system's proxy. Raises `Invalid` for a proxy that it cannot use, and `OSError` for such a certificate.
    """

    def __init__(self, url: httpx2.URL, *, reuse_connections: bool = True, system_proxy: bool = False) -> None:
        self._server = url.scheme, url.netloc
        tls = httpx2.create_ssl_context() if url.scheme == "https" else None
        proxy = _proxy_for(url, system_proxy)
        login = {"Proxy-Authorization": basic_authorization(*proxy.auth)} if proxy and proxy.auth else {}
        self._connect = partial(OutboundConnection, url, tls, proxy.url if proxy else None, login)
        self._reusing = reuse_connections
        self._lock = threading.Lock()
        # Each open connection, with the time since which it has been idle, or None while it is in use.
        self._connections: dict[OutboundConnection, float | None] = {}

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
            response = self._send(method, httpx2.URL(url), headers, body or b"")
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
        with _exchange(deadline) as exchange, closing(self._send("GET", url, headers)) as response:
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
            return HttpResponse(response.status_code, response.headers, b"", None)

    def close(self) -> None:
        with self._lock:
            while self._connections:
                self._connections.popitem()[0].close()

    def _send(
        self, method: str, url: httpx2.URL, headers: Mapping[str, str] | None, body: bytes = b""
    ) -> httpx2.Response:
        if (url.scheme, url.netloc) != self._server or url.scheme not in ("http", "https"):
            raise HttpFailure(HttpProblem.BAD_SETUP)
        connection = self._take_idle() or self._connect()
        with self._lock:
            self._connections[connection] = None
        try:
            response = connection.send(method, url, {**_usual_headers(method, url, body), **(headers or {})}, body)
        except BaseException:
            self._release(connection, reusable=False)
            raise
        raw = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in response.headers.raw_items()]
        return httpx2.Response(response.status, headers=raw, stream=_Body(response, partial(self._release, connection)))

    def _take_idle(self) -> OutboundConnection | None:
        with self._lock:
            for connection, since in list(self._connections.items()):
                if since is not None:
                    del self._connections[connection]
                    if clock.monotonic() - since < IDLE_SECONDS and not connection.has_ended():
                        return connection
                    connection.close()
        return None

    def _release(self, connection: OutboundConnection, *, reusable: bool) -> None:
        with self._lock:
            if reusable and self._reusing and connection in self._connections:
                self._connections[connection] = clock.monotonic()
            else:
                self._connections.pop(connection, None)
                connection.close()


def get(url: str, *, seconds: float, max_bytes: int) -> HttpResponse:
    """GET an address and follow its redirects. A user and password in it go to its own server alone.

    Raises `HttpFailure`, also when the address, the proxy or the certificate file cannot be used.
    """
    with _exchange(clock.monotonic() + seconds) as exchange, ExitStack() as connections:

        def send(request: httpx2.Request) -> httpx2.Response:
            exchange.written = False
            server = connections.enter_context(closing(HttpClient(request.url, system_proxy=True)))
            return server._send("GET", request.url, {name.title(): value for name, value in request.headers.items()})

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


def _usual_headers(method: str, url: httpx2.URL, body: bytes) -> dict[str, str]:
    headers = {"Host": url.netloc.decode(), "User-Agent": "bellpull"}
    if body or method in ("POST", "PUT", "PATCH"):
        headers["Content-Length"] = str(len(body))
    if url.userinfo:
        headers["Authorization"] = basic_authorization(url.username, url.password)
    return headers


def _proxy_for(url: httpx2.URL, system_proxy: bool) -> httpx2.Proxy | None:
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
    return proxy


# It logs the address.
logging.getLogger("httpx2").addFilter(lambda _record: current.get(None) is None)


@contextmanager
def _exchange(deadline: float) -> Iterator[Exchange]:
    exchange = Exchange(deadline)
    token = current.set(exchange)
    try:
        yield exchange
    except _ERRORS as error:
        raise HttpFailure(_problem(error, exchange)) from None
    finally:
        current.reset(token)


def _problem(error: Exception, exchange: Exchange) -> HttpProblem:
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


def _read(response: httpx2.Response, max_bytes: int, exchange: Exchange) -> HttpResponse:
    body, problem = bytearray(), None
    try:
        with closing(response):
            for chunk in response.iter_bytes() if response.status_code != 204 else ():
                body += chunk
                if len(body) > max_bytes:
                    problem = HttpProblem.TOO_LARGE
                    break
    except _ERRORS as error:
        problem = _problem(error, exchange)
    return HttpResponse(response.status_code, response.headers, b"" if problem else bytes(body), problem)


@dataclass
class _Transport(httpx2.BaseTransport):
    send: Callable[[httpx2.Request], httpx2.Response]

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        return self.send(request)


@dataclass
class _Body(httpx2.SyncByteStream):
    response: HTTPResponse
    release: Callable[..., None]
    whole: bool = False

    def __iter__(self) -> Iterator[bytes]:
        yield from iter(partial(self.response.read1, READ_BYTES), b"")
        if self.response.length:
            raise IncompleteRead(b"")
        self.whole = True

    def close(self) -> None:
        self.response.close()
        self.release(reusable=(self.whole or self.response.length == 0) and not self.response.will_close)
