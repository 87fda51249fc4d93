"""One HTTP connection, on which a whole exchange has one deadline.

A client's time-out starts again with every read, so a server that trickles could hold a caller for hours. Here each
read and write gets only the time that is left. httpcore2 supplies the sockets and TLS. http.client writes and reads the
messages, since it takes half as long as httpcore2 does.
"""

import io
import socket
import ssl
from collections.abc import Mapping
from contextlib import closing, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any

import httpcore2
import httpx2

from bellpull.core import clock

# For each address of the host, so that a dead IPv6 route leaves time for IPv4.
CONNECT_SECONDS = 5.0
WRITE_BYTES = 16_384

Headers = Mapping[str, str]


@dataclass
class Exchange:
    """One request and its response. `written` says whether any of the request may have left this machine."""

    deadline: float
    written: bool = False


current: ContextVar[Exchange] = ContextVar("current")


class OutboundConnection:
    """Connects to the server of `url`, through `proxy` if there is one. It is used only within an `Exchange`."""

    def __init__(self, url: httpx2.URL, tls: ssl.SSLContext | None, proxy: httpx2.URL | None, login: Headers) -> None:
        """`login` is the header that the proxy asks for, if any."""
        # A proxy is handed each plain request. For https it only opens a tunnel.
        self._proxy_login = login if proxy and not tls else None
        seconds = min(CONNECT_SECONDS, _seconds_left())
        self._stream = httpcore2.SyncBackend().connect_tcp(_host(proxy or url), _port(proxy or url), seconds)
        try:
            if proxy and proxy.scheme == "https":
                self._start_tls(httpx2.create_ssl_context(), proxy)
            if proxy and tls:
                self._open_tunnel(url, login)
            if tls:
                self._start_tls(tls, url)
        except BaseException:
            self.close()
            raise

    def send(self, method: str, url: httpx2.URL, headers: Headers, body: bytes) -> HTTPResponse:
        """Returns once the response's headers have come."""
        target = url.raw_path
        if self._proxy_login is not None:
            target, headers = b"http://" + url.netloc + target, {**headers, **self._proxy_login}
        return self._ask(method, _head(method, target, headers) + body, current.get())

    def has_ended(self) -> bool:
        """Whether the server has closed it, which is the only reason for an idle one to be readable."""
        return bool(self._stream.get_extra_info("is_readable"))

    def close(self) -> None:
        # Closing alone would not wake another thread that waits to read.
        with suppress(OSError):
            self._stream.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        self._stream.close()

    def _start_tls(self, context: ssl.SSLContext, url: httpx2.URL) -> None:
        context.set_alpn_protocols(["http/1.1"])  # Some servers refuse a client that names no protocol.
        self._stream = self._stream.start_tls(context, _host(url).removesuffix("."), _seconds_left())

    def _open_tunnel(self, url: httpx2.URL, login: Headers) -> None:
        target = url.netloc if url.port else url.netloc + b":443"
        with closing(
            self._ask("CONNECT", _head("CONNECT", target, {"Host": target.decode(), **login}), None)
        ) as answer:
            if answer.status // 100 != 2:
                raise httpcore2.ProxyError

    def _ask(self, method: str, message: bytes, exchange: Exchange | None) -> HTTPResponse:
        # A server may answer and hang up before it has read the whole request.
        with suppress(httpcore2.WriteError):
            for start in range(0, len(message), WRITE_BYTES):
                seconds = _seconds_left()
                if exchange:
                    exchange.written = True
                self._stream.write(message[start : start + WRITE_BYTES], seconds)
        reader = _Reader(self._stream)
        response = HTTPResponse(reader, method=method)  # type: ignore[arg-type]
        response.begin()
        while response.status < 200:  # Such as 103, Early Hints. The real answer follows.
            response.headers = None  # type: ignore[assignment]
            response.begin()
        if response.status in (204, 304):  # They have no body, but http.client would wait for chunks if told to.
            response.chunked = False
        reader.may_end = True
        return response


class _Reader(io.RawIOBase):
    """Stands in for the socket that a response is read from."""

    def __init__(self, stream: httpcore2.NetworkStream) -> None:
        self._stream = stream
        self.may_end = False

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer), _seconds_left())
        if not (data or self.may_end):  # http.client would take headers that were cut off for whole ones.
            raise httpcore2.ReadError
        buffer[: len(data)] = data
        return len(data)


class _HeadWriter(HTTPConnection):
    head = b""

    def send(self, data: Any) -> None:
        self.head += data


def _head(method: str, target: bytes, headers: Headers) -> bytes:
    writer = _HeadWriter("")
    try:
        writer.putrequest(method, target.decode(), skip_host=True, skip_accept_encoding=True)
        for name, value in headers.items():
            writer.putheader(name, value.encode())
    except ValueError:
        raise HTTPException from None  # Its text would quote the header.
    writer.endheaders()
    return writer.head


def _host(url: httpx2.URL) -> str:
    return url.raw_host.decode()


def _port(url: httpx2.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def _seconds_left() -> float:
    if (seconds := current.get().deadline - clock.monotonic()) <= 0:
        raise httpcore2.TimeoutException
    return seconds
