"""How the three channels that speak HTTP themselves behave when the server does not."""

import itertools
import logging
import select
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from datetime import timedelta

import pytest

from bellpull.channels.http_status import DEFAULT_WAIT
from bellpull.core import http
from bellpull.core.errors import Invalid
from bellpull.core.interfaces.channel import SENT, SendResult, SendStatus
from tests.channels.sending import attempt
from tests.support.programs import require, wait_for
from tests.support.webhook import HANG_UP, Raw, Reply, webhook_sink

SECRET = "xyzzy-s3cret"
# Telegram and ntfy would each take this for their own confirmation.
ACCEPTED = Reply(200, {"ok": True, "id": "abc"})


@pytest.fixture(params=["telegram", "ntfy", "webhook"])
def channel(request, build, sink):
    if request.param == "telegram":
        return build(type="telegram", token=f"1:{SECRET}", chat_id=5, api_url=sink.origin)
    return build(type=request.param, url=f"{sink.origin}/{SECRET}")


@pytest.fixture
def webhook(build, sink):
    return build(type="webhook", url=sink.url)


def trickle(sink, opening, drop):
    yield opening
    while not sink.closing.wait(0.02):
        yield drop


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        *((status, SendStatus.REJECTED) for status in (400, 413, 422)),
        *((status, SendStatus.TEMPORARY) for status in (404, 408, 418, 500, 502, 503, 599)),
        (410, SendStatus.GONE),
        (401, SendStatus.GONE),
        (429, SendStatus.RATE_LIMITED),
        (504, SendStatus.UNKNOWN),
    ],
)
def test_each_status_has_its_verdict_after_one_request(channel, sink, status, expected):
    sink.hook = lambda _: status
    result = attempt(channel)
    assert result.status == expected
    assert len(sink.requests) == 1
    assert f"HTTP {status}" in result.detail


@pytest.mark.parametrize(
    ("header", "wait"),
    [
        ("40", timedelta(seconds=40)),
        ("2.5", timedelta(seconds=2.5)),
        ("0", timedelta(seconds=1)),
        ("Wed, 13 Jan 2027 12:10:00 GMT", timedelta(minutes=10)),
        ("Wed Jan 13 12:10:00 2027", timedelta(minutes=10)),
        *((absurd, DEFAULT_WAIT) for absurd in ("", "soon", "-5", "nan", "inf", "1e30", "1799841600", "12:99")),
        ("Wed, 13 Jan 2027 11:00:00 GMT", DEFAULT_WAIT),
    ],
)
def test_a_rate_limit_waits_as_told_unless_that_is_absurd(webhook, sink, header, wait):
    sink.hook = lambda _: Reply(429, headers={"Retry-After": header})
    result = attempt(webhook)
    assert result.wait == wait


def test_a_redirect_is_not_followed(channel, sink):
    sink.hook = lambda _: Reply(307, headers={"Location": f"{sink.origin}/elsewhere"})
    result = attempt(channel)
    assert result.status == SendStatus.TEMPORARY
    assert len(sink.requests) == 1


@pytest.mark.parametrize("answer", [HANG_UP, Raw([b"not HTTP\r\n\r\n"])], ids=["nothing", "nonsense"])
def test_a_connection_dropped_after_the_request_is_unknown(channel, sink, answer):
    sink.hook = lambda _: answer
    result = attempt(channel)
    assert result.status == SendStatus.UNKNOWN
    assert len(sink.requests) == 1


def test_silence_after_the_request_is_unknown(channel, sink, impatient):
    sink.hook = sink.hold
    result = attempt(channel)
    assert result == SendResult(SendStatus.UNKNOWN, "no answer came in time")


def test_headers_that_trickle_for_ever_end_the_attempt(webhook, sink, impatient):
    sink.hook = lambda _: Raw(trickle(sink, b"HTTP/1.1 200 OK\r\nX-Slow: ", b"a"))
    result = attempt(webhook)
    assert result == SendResult(SendStatus.UNKNOWN, "no answer came in time")


def test_a_body_that_trickles_for_ever_leaves_the_status_to_decide(webhook, sink, monkeypatch):
    monkeypatch.setattr("bellpull.channels.endpoint.BODY_SECONDS", 0.1)
    sink.hook = lambda _: Raw(trickle(sink, b"HTTP/1.1 200 OK\r\n\r\n", b"a"))
    result = attempt(webhook)
    assert result == SENT


def test_an_endless_body_is_abandoned(channel, sink):
    sink.hook = lambda _: Raw(itertools.chain([b"HTTP/1.1 200 OK\r\n\r\n"], itertools.repeat(b"[" * 65_536)))
    result = attempt(channel)
    assert result.status == (SendStatus.SENT if channel.name == "webhook" else SendStatus.UNKNOWN)


@pytest.mark.parametrize("body", [b"<html>Sign in to the Wi-Fi</html>", b"[" * 60_000, b"[1]", b"\xff"], ids=range(4))
def test_a_success_in_the_wrong_words_counts_only_for_a_webhook(channel, sink, body):
    sink.hook = lambda _: Reply(200, body)
    result = attempt(channel)
    assert result.status == (SendStatus.SENT if channel.name == "webhook" else SendStatus.TEMPORARY)


def test_a_burst_shares_one_connection(sink, monkeypatch, build):
    monkeypatch.setattr(http, "IDLE_SECONDS", 600)
    channel = build(type="webhook", url=sink.url)
    results = [attempt(channel) for _ in range(5)]
    assert results == [SENT] * 5
    assert len({request.client_port for request in sink.requests}) == 1


def test_a_connection_that_the_server_closed_while_idle_is_replaced(channel, sink):
    sink.hook = lambda _: ACCEPTED
    result = attempt(channel)
    assert result == SENT
    sink.drop_connections()
    wait_for(lambda: not sink.connections)
    result = attempt(channel)
    assert result == SENT
    assert len(sink.requests) == 2


def test_a_connection_that_has_been_idle_too_long_is_not_trusted(build, sink, monkeypatch):
    monkeypatch.setattr(http, "IDLE_SECONDS", -1)
    channel = build(type="webhook", url=sink.url)
    sink.hook = lambda request: HANG_UP if sum(r.client_port == request.client_port for r in sink.requests) > 1 else 200
    results = [attempt(channel), attempt(channel)]
    assert results == [SENT, SENT]


@pytest.mark.parametrize("status", [302, 400, 401, 429, 500])
def test_a_secret_that_the_server_echoes_goes_no_further(channel, sink, caplog, status):
    caplog.set_level(logging.DEBUG)
    echo = {"ok": False, "description": SECRET, "error": SECRET, "parameters": {"retry_after": SECRET}}
    sink.hook = lambda _: Reply(status, echo, {"Location": SECRET, "Retry-After": SECRET})
    said = repr(attempt(channel)) + caplog.text
    assert SECRET not in said
    assert "127.0.0.1" not in said


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "loopback.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", path.with_suffix(".key")]
    names = ["-subj", "/CN=loopback", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([require("openssl"), "req", "-x509", *key, *names, "-out", path], check=True, capture_output=True)
    return path


@pytest.fixture
def tls(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    return context


@pytest.fixture
def secure_sink(tls):
    with webhook_sink(tls=tls) as sink:
        yield sink


@contextmanager
def tunnel_to(sink, *, tls=None, status=b"200"):
    """A proxy for one connection. Yields its address, and a list that gets its CONNECT request."""
    asked = []

    def serve():
        client, server = listener.accept()[0], socket.create_connection(("127.0.0.1", int(sink.origin.split(":")[2])))
        with server, tls.wrap_socket(client, server_side=True) if tls else client as client, suppress(OSError):
            asked.append(client.recv(4096).decode())
            client.sendall(b"HTTP/1.1 " + status + b" So\r\n\r\n")
            while data := (ready := select.select([client, server], [], [])[0][0]).recv(65_536):
                (server if ready is client else client).sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"{'https' if tls else 'http'}://user:word@127.0.0.1:{listener.getsockname()[1]}", asked


@pytest.mark.parametrize("secure_proxy", [False, True])
def test_https_goes_through_a_proxys_tunnel(build, secure_sink, certificate, tls, monkeypatch, secure_proxy):
    monkeypatch.setattr(http, "IDLE_SECONDS", 600)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with tunnel_to(secure_sink, tls=tls if secure_proxy else None) as (address, asked):
        monkeypatch.setenv("HTTPS_PROXY", address)
        channel = build(type="webhook", url=secure_sink.url)
        results = [attempt(channel), attempt(channel)]
    assert results == [SENT, SENT]
    assert asked[0].startswith(f"CONNECT {secure_sink.origin.removeprefix('https://')} HTTP/1.1")
    assert "Proxy-Authorization: Basic dXNlcjp3b3Jk" in asked[0]
    assert "Proxy-Authorization" not in secure_sink.requests[0].headers


def test_a_refused_tunnel_is_temporary(build, secure_sink, monkeypatch):
    with tunnel_to(secure_sink, status=b"407") as (address, _):
        monkeypatch.setenv("HTTPS_PROXY", address)
        result = attempt(build(type="webhook", url=secure_sink.url))
    assert result == SendResult(SendStatus.TEMPORARY, "the proxy refused to connect")


def test_https_works_with_a_trusted_certificate(build, secure_sink, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    channel = build(type="webhook", url=secure_sink.url)
    results = [attempt(channel), attempt(channel)]
    assert results == [SENT, SENT]


def test_nothing_is_sent_to_a_server_with_an_untrusted_certificate(build, secure_sink):
    result = attempt(build(type="webhook", url=secure_sink.url))
    assert result == SendResult(SendStatus.TEMPORARY, "the server's certificate is not trusted")
    assert secure_sink.received == []


@pytest.mark.parametrize("through_proxy", [False, True])
def test_silence_before_the_request_leaves_is_temporary(build, impatient, monkeypatch, through_proxy):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        address = f"127.0.0.1:{mute.getsockname()[1]}"
        if through_proxy:
            monkeypatch.setenv("HTTPS_PROXY", address)
        result = attempt(build(type="webhook", url=f"https://{address}/"))
    assert result == SendResult(SendStatus.TEMPORARY, "could not connect in time")


def test_the_environments_proxy_is_used_unless_the_host_is_exempt(build, sink, monkeypatch):
    with webhook_sink() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.origin.replace("//", "//user:word@"))
        result = attempt(build(type="webhook", url=sink.url))
        assert result == SENT
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        result = attempt(build(type="webhook", url=sink.url))
        assert result == SENT
    assert [(r.path, r.headers["Proxy-Authorization"]) for r in proxy.requests] == [(sink.url, "Basic dXNlcjp3b3Jk")]
    assert len(sink.requests) == 1


def test_a_proxy_that_cannot_be_used_is_refused_rather_than_bypassed(build, sink, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "socks5://127.0.0.1:1")
    with pytest.raises(Invalid, match="HTTP_PROXY"):
        build(type="webhook", url=sink.url)
