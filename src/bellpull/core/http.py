"""HTTP connections on which one deadline covers a whole exchange.

A client's time-out starts again with every read, so a server that trickles could hold a sender for hours. httpx2 has
no way to change that, but httpcore2, the layer beneath it, lets us supply the sockets.
"""

import logging
import ssl
import urllib.request
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass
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


@dataclass
class Exchange:
    """One request and its answer. `left` says whether any of the request may have been written."""

    deadline: float
    left: bool = False


current_exchange: ContextVar[Exchange | None] = ContextVar("current_exchange", default=None)

# At DEBUG these log the host and the answer's headers, which may echo a secret path.
for _name in ("httpcore2.connection", "httpcore2.http11", "httpcore2.proxy"):
    logging.getLogger(_name).addFilter(lambda _record: current_exchange.get() is None)


def open_pool(url: httpx2.URL) -> httpcore2.ConnectionPool:
    """Connections to the host of `url`, to be used while `current_exchange` is set. None is made yet."""
    return httpcore2.ConnectionPool(
        ssl_context=httpx2.create_ssl_context() if url.scheme == "https" else None,
        proxy=_proxy_for(url),
        max_connections=None,
        keepalive_expiry=IDLE_SECONDS,
        network_backend=_Sockets(),
    )


def _proxy_for(url: httpx2.URL) -> httpcore2.Proxy | None:
    address = urllib.request.getproxies_environment().get(url.scheme)
    if address is None or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    refusal = Invalid(f"{url.scheme.upper()}_PROXY is not an HTTP proxy's URL.", "Write it as http://host:port.")
    try:
        proxy = httpx2.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx2.InvalidURL):
        raise refusal from None
    if proxy.url.scheme not in ("http", "https"):
        raise refusal
    return httpcore2.Proxy(str(proxy.url), auth=proxy.raw_auth)


def _seconds_left() -> float:
    exchange = current_exchange.get()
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
            if (exchange := current_exchange.get()) and not buffer.startswith(b"CONNECT "):
                exchange.left = True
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
