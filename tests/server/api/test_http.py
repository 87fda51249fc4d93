import socket
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import httpx2
import pytest

from bellpull.client import BellpullError, Client
from bellpull.server.operations import OPERATIONS


@pytest.fixture(scope="module")
def token(server):
    return server.token("ci")


@pytest.fixture
def http(server, token):
    with httpx2.Client(base_url=server.url, headers={"Authorization": f"Bearer {token}"}) as client:
        yield client


def refusal(response):
    error = response.json()["error"]
    assert set(error) - {"reason"} == {"code", "message", "hint"}
    assert error["hint"]
    return response.status_code, error["code"], error["message"]


def test_a_token_names_the_source_and_the_audit_trail_the_surface(server, http):
    receipt = http.post("/v1/notify_user", json={"text": "Over HTTP"}).json()
    assert receipt["status"] == "queued"
    assert receipt["reason"] is None
    assert receipt["until"] is None
    assert receipt["duplicate"] is False
    entry = server.call("audit", source="ci")["entries"][0]
    assert entry["role"] == "worker"
    assert entry["surface"] == "http"
    assert entry["created_id"] == receipt["id"]


@pytest.mark.parametrize("path", ["/v1/notify_user", "/mcp"])
@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer bp_wrong", "Basic YTpi"])
def test_being_on_loopback_grants_nothing(http, path, authorization):
    response = http.post(path, json={"text": "Hi"}, headers={"Authorization": authorization})
    assert refusal(response)[:2] == (401, "unauthorized")
    assert response.headers["WWW-Authenticate"] == "Bearer"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"text": "Hi"', 422, "not valid JSON"),
        (b"text=Hi", 422, "not valid JSON"),
        (b'["Hi"]', 422, "must be a JSON object"),
        (b'{"text": "caf\xe9"}', 422, "not UTF-8"),
        (b'{"text": "\\ud83d"}', 422, "lone surrogate"),
        (b'{"text": "Hi", "role": "owner"}', 422, "Unknown argument `role`"),
        (b"", 422, "`text` is required"),
        pytest.param(b'{"text": ' + b"[" * 200_000, 422, "nested too deeply", id="deep"),
        pytest.param(b'{"text": ' + b"9" * 5000 + b"}", 422, "not valid JSON", id="long number"),
        pytest.param(b'{"text": "' + b"a" * 16_001 + b'"}', 413, "16,000", id="long text"),
        pytest.param(b'{"text": "' + b"a" * 2**20 + b'"}', 413, "1 MB", id="large"),
    ],
)
def test_bad_input_is_refused_with_its_cause(http, body, status, cause):
    got, _, message = refusal(http.post("/v1/notify_user", content=body))
    assert got == status, message
    assert cause in message, message


def test_a_body_saved_with_a_byte_order_mark_is_read(http):
    response = http.post("/v1/notify_user", content=b'\xef\xbb\xbf{"text": "Marked"}\r\n')
    assert response.status_code == 200


@pytest.mark.parametrize("path", ["/v1/notify_user", "/mcp"])
def test_an_oversized_body_is_refused_when_announced_or_streamed(server, token, http, path):
    response = http.post(path, content=(b" " * 65_536 for _ in range(20)))
    assert refusal(response)[1] == "too_large"
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=10) as raw:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: 9000000000"
        raw.sendall(head.encode() + b"\r\n\r\n")
        received = raw.recv(1024)
        assert received.startswith(b"HTTP/1.1 413")


def test_each_refusal_has_its_status(http):
    response = http.post("/v1/notices")
    assert refusal(response)[:2] == (403, "forbidden")
    response = http.post("/v1/nothing%00%ff")
    assert refusal(response)[:2] == (404, "not_found")
    response = http.post("/v1/notify_user/", json={"text": "Hi"})
    assert refusal(response)[:2] == (404, "not_found")
    response = http.post("/v1/notify_user?priority=urgent", json={"text": "Hi"})
    assert refusal(response)[:2] == (422, "invalid")
    assert refusal(http.get("/elsewhere"))[:2] == (404, "not_found")
    assert refusal(http.get("/v1/notify_user"))[0] == 405
    http.post("/v1/notify_user", json={"text": "One", "key": "k"})
    response = http.post("/v1/notify_user", json={"text": "Two", "key": "k"})
    assert refusal(response)[:2] == (409, "conflict")


@pytest.mark.parametrize("path", ["/healthz", "/openapi.json", "/v1/notify_user", "/mcp"])
@pytest.mark.parametrize("header", [{"Host": "rebound.example"}, {"Host": "["}, {"Origin": "http://127.0.0.1:1"}])
def test_every_route_refuses_a_foreign_host_or_origin(http, path, header):
    response = http.post(path, headers=header)
    assert refusal(response)[:2] == (403, "forbidden")


@pytest.mark.parametrize("host", ["localhost:8742", "[::1]:8742", "Bell.example.org"])
def test_health_needs_no_token_and_tells_one_thing(server, host):
    assert httpx2.get(f"{server.url}/healthz", headers={"Host": host}).json() == {"ok": True}


def test_openapi_describes_every_operation_or_those_of_a_token(server, http):
    paths = httpx2.get(f"{server.url}/openapi.json").json()["paths"]
    assert list(paths) == [f"/v1/{op.name}" for op in OPERATIONS]
    notify = paths["/v1/notify_user"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert notify["required"] == ["text"]
    assert notify["additionalProperties"] is False
    assert "title" in notify["properties"]
    assert "'default'" not in str(paths["/v1/notification_settings"]["post"]["requestBody"])
    assert "/v1/notices" not in http.get("/openapi.json").json()["paths"]


def test_the_python_client_is_a_worker_without_a_token_and_raises_typed_errors(server, monkeypatch):
    monkeypatch.setenv("BELLPULL_HOME", str(server.home.path))
    receipt = Client().call("notify_user", {"text": "Typed", "expires_at": datetime.now(UTC) + timedelta(hours=1)})
    assert server.owner.explain(id=receipt["id"])["story"][0]["sentence"].startswith("Accepted from local agent")
    with pytest.raises(BellpullError) as caught:
        Client().notices(limit=1)
    assert caught.value.code == "forbidden"


def test_the_local_credential_goes_to_no_other_address(server, sink, monkeypatch):
    monkeypatch.setenv("BELLPULL_HOME", str(server.home.path))
    with pytest.raises(BellpullError, match="BELLPULL_TOKEN"):
        Client(sink.origin).notify_user(text="Hi")
    assert sink.requests == []


def test_the_client_says_when_something_else_answers(sink):
    with pytest.raises(BellpullError, match="is not bellpull"):
        Client(sink.origin, "bp_any").notify_user(text="Hi")
