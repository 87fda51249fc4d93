import gzip
import socket

import httpx2
import pytest

from bellpull.core.clock import monotonic
from bellpull.core.http import HttpClient, HttpFailure, HttpProblem
from tests.support.webhook import HANG_UP, Raw, Reply, webhook_sink


@pytest.fixture
def server():
    with webhook_sink() as sink:
        yield sink


def post(url, times=1, seconds=30, **options):
    client = HttpClient(httpx2.URL(url), **options)
    try:
        for _ in range(times):
            response = client.request("POST", url, body=b"{}", deadline=monotonic() + seconds, max_bytes=100)
    finally:
        client.close()
    return response


def test_a_response_of_any_status_is_returned_unpacked(server):
    server.hook = lambda _: Reply(404, gzip.compress(b"gone"), {"Content-Encoding": "gzip", "Link": '</2>; rel="next"'})
    response = post(server.url)
    assert response.status == 404
    assert response.body == b"gone"
    assert response.body_problem is None
    assert response.next_page == "/2"


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (Reply(200, b"x" * 101), HttpProblem.TOO_LARGE),
        (Raw([b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"]), HttpProblem.DROPPED),
        (Raw([b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"]), HttpProblem.DROPPED),
    ],
)
def test_a_body_that_is_not_whole_is_dropped_and_the_status_kept(server, reply, problem):
    server.hook = lambda _: reply
    response = post(server.url)
    assert response.status == 200
    assert response.body == b""
    assert response.body_problem is problem


def test_early_hints_are_passed_over_and_chunks_are_joined(server):
    hints = b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"
    answer = b"HTTP/1.1 201 Created\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"
    server.hook = lambda _: Raw([hints + answer])
    response = post(server.url)
    assert response.status == 201
    assert response.body == b"abc"


def test_a_connection_with_an_unread_body_is_not_used_again(server):
    server.hook = lambda _: Reply(200, b"x" * 200_000)
    post(server.url, times=2)
    assert len({request.client_port for request in server.requests}) == 2


@pytest.mark.parametrize(
    ("change", "headers"), [({"port": 1}, {}), ({"scheme": "https"}, {}), ({}, {"X-Name": "a\r\nX-Other: b"})]
)
def test_nothing_is_sent_for_another_server_or_with_a_line_break_in_a_header(server, change, headers):
    url = httpx2.URL(server.url)
    with pytest.raises(HttpFailure) as caught:
        HttpClient(url).request("GET", url.copy_with(**change), headers=headers, deadline=monotonic() + 5, max_bytes=9)
    assert not caught.value.may_have_been_sent
    assert server.requests == []


@pytest.mark.parametrize("answer", [HANG_UP, Raw([b"HTTP/1.1 200 OK\r\nContent-Ty"])], ids=["none", "cut off"])
def test_a_request_that_got_no_response_may_have_been_sent_and_is_not_repeated(server, answer):
    server.hook = lambda _: answer
    with pytest.raises(HttpFailure) as caught:
        post(server.url)
    assert caught.value.may_have_been_sent
    assert len(server.requests) == 1


def test_a_request_that_found_no_server_was_not_sent():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(HttpFailure) as caught:
            post(f"http://127.0.0.1:{unused.getsockname()[1]}/", seconds=5)
    assert not caught.value.may_have_been_sent


def test_without_reuse_each_request_has_a_new_connection(server):
    post(server.url, times=3, reuse_connections=False)
    assert len({request.client_port for request in server.requests}) == 3


def test_credentials_in_the_address_become_a_header(server):
    post(server.url.replace("//", "//me:pw@"))
    assert server.requests[0].headers["Authorization"] == "Basic bWU6cHc="


@pytest.mark.parametrize(("system_proxy", "proxied"), [(True, 1), (False, 0)])
def test_all_proxy_is_used_only_when_asked_for(server, monkeypatch, system_proxy, proxied):
    with webhook_sink() as proxy:
        for name in ("NO_PROXY", "no_proxy", "HTTP_PROXY", "http_proxy", "all_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("ALL_PROXY", proxy.origin)
        post(server.url, system_proxy=system_proxy)
    assert len(proxy.requests) == proxied


@pytest.mark.parametrize("status", [204, 304])
def test_no_body_is_awaited_after_a_status_that_has_none(server, status):
    server.hook = lambda _: Raw([b"HTTP/1.1 %d OK\r\nTransfer-Encoding: chunked\r\n\r\n" % status])
    response = post(server.url, seconds=5)
    assert response.status == status
    assert response.body_problem is None
