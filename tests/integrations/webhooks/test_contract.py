"""What holds for every inbound format."""

import json

import pytest

from bellpull.core import limits
from bellpull.core.errors import Unavailable


def alerts(text):
    return {"status": "firing", "alerts": [{"annotations": {"summary": text}}]}


# Each format's address, and the request that carries a text.
FORMATS = {
    "ntfy": ("/in/ntfy/disks", lambda text: {"content": text.encode()}),
    "ntfy-json": ("/in/ntfy", lambda text: {"json": {"topic": "disks", "message": text, "new": [1]}}),
    "gotify": ("/in/gotify/message", lambda text: {"json": {"message": text, "title": None, "new": [1]}}),
    "slack": ("/in/slack/TOKEN", lambda text: {"json": {"text": text, "blocks": None, "new": [1]}}),
    "alertmanager": ("/in/alertmanager", lambda text: {"json": alerts(text) | {"new": [1]}}),
    "apprise": ("/in/apprise", lambda text: {"json": {"message": text, "new": [1]}}),
    "ping": ("/in/ping/TOKEN/backup/fail", lambda text: {"content": text.encode()}),
}
each_format = pytest.mark.parametrize(("path", "carrying"), FORMATS.values(), ids=FORMATS)


@each_format
def test_a_text_reaches_the_owner_once_however_often_it_is_retried(sender, path, carrying):
    replies = [sender.post(path, **carrying("Disk is füll")) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200] * 3
    assert sender.notice()["priority"] == "normal"
    [text] = sender.world.phone.texts
    assert "Disk is füll" in text


@each_format
def test_a_long_text_is_kept_whole_as_a_file(sender, path, carrying):
    text = "A line of the log.\n" * 80_000 + "The end."
    reply = sender.post(path, **carrying(text))
    assert reply.status_code == 200
    assert list(sender.files(sender.notice()).values()) == [text.encode()]


@each_format
def test_the_token_reaches_no_audit_row_even_from_the_text(sender, path, carrying):
    sender.post(path, **carrying(f"+ curl /in/ping/{sender.token}/backup"))
    audit = json.dumps(sender.world.call("owner", "audit", source="nas"))
    assert "+ curl /in/ping/" in audit
    assert sender.token not in audit


@each_format
def test_any_host_name_will_do(sender, path, carrying):
    reply = sender.post(path, headers={"Host": "bellpull:8742"}, **carrying("Hello"))
    assert reply.status_code == 200


def test_the_rest_of_the_server_keeps_its_host_guard(sender):
    replies = [sender.request(*each, headers={"Host": "bellpull:8742"}) for each in [("GET", "/"), ("POST", "/mcp")]]
    assert [reply.status_code for reply in replies] == [403, 403]


@pytest.mark.parametrize(
    ("name", "status", "start"),
    [
        ("ntfy", 401, '{"code":40101,"http":401,"error":"The token is unknown'),
        ("gotify", 401, '{"error":"Unauthorized","errorCode":401,"errorDescription":"The token is unknown'),
        ("slack", 403, "invalid_token: The token is unknown"),
        ("alertmanager", 401, '{"error":{"code":"unauthorized"'),
        ("apprise", 401, '{"error":{"code":"unauthorized"'),
        ("ping", 404, "The token is unknown"),
    ],
)
def test_a_revoked_token_is_refused_in_the_formats_manner(sender, name, status, start):
    path, carrying = FORMATS[name]
    sender.world.call("owner", "revoke_token", name="nas")
    reply = sender.post(path, **carrying("Hello"))
    assert reply.status_code == status
    assert reply.text.startswith(start)
    assert sender.notices() == []


@pytest.mark.parametrize("name", ["ntfy-json", "gotify", "slack", "alertmanager", "apprise"])
def test_a_malformed_body_is_refused_with_its_cause(sender, name):
    wrong_types = json.dumps({"topic": "a", "message": {}, "text": {}, "status": "firing", "alerts": 3})
    for body, cause in [("{", "not valid JSON"), ("[]", "JSON object"), (wrong_types, "it must be")]:
        reply = sender.post(FORMATS[name][0], content=body)
        assert reply.status_code == 400
        assert cause in reply.text
    assert sender.notices() == []


@pytest.mark.parametrize("name", ["ntfy", "slack"])
def test_a_body_that_is_too_large_is_refused(sender, name):
    path, carrying = FORMATS[name]
    reply = sender.post(path, **carrying("x" * (limits.ATTACHMENT_BYTES + 1)))
    assert reply.status_code == 413
    assert "10 MB" in reply.text
    assert sender.notices() == []


@pytest.mark.parametrize("path", ["/in/slack/TOKEN", "/in/ping/TOKEN/job/fail", "/in/gotify/message?token=TOKEN"])
def test_only_a_senders_token_may_stand_in_a_url(sender, path):
    worker = sender.world.call("owner", "create_token", name="ci")["token"]
    reply = sender.post(path, token=worker, json={"text": "Hello", "message": "Hello"})
    assert reply.status_code == 403
    assert "--role sender" in reply.text
    assert sender.world.phone.texts == []


@pytest.mark.parametrize(("role", "status"), [("worker", 200), ("member", 403)])
def test_in_a_header_any_token_that_may_notify_will_do(sender, role, status):
    token = sender.world.call("owner", "create_token", name="ci", role=role)["token"]
    reply = sender.post("/in/ntfy/disks", token=token)
    assert reply.status_code == status


@pytest.mark.parametrize("path", ["/in/ping/TOKEN", "/in/ping/TOKEN/job/oops", "/slack/TOKEN", "/in/slack/TOKEN"])
def test_an_error_never_repeats_the_token(sender, path):
    reply = sender.request("GET", path)
    assert reply.status_code in (404, 405)
    assert sender.token[:12] not in reply.text


def test_a_senders_token_can_do_nothing_else(sender):
    names = ("notify_user", "ask_user", "self_vitals", "get_replies")
    replies = [sender.post(f"/v1/{name}", json={"text": "Hello"}) for name in names]
    assert [reply.status_code for reply in replies] == [200, 403, 403, 403]


def test_a_long_title_and_half_an_emoji_lose_nothing(sender):
    body = json.dumps({"title": "T" * 300, "message": "Cut \ud83d\x00", "extras": {"a": "\ud83d"}})
    reply = sender.post("/in/gotify/message", content=body)
    assert reply.status_code == 200
    assert sender.notice()["text"] == "T" * 300 + "\nCut \ufffd\ufffd"


def test_a_database_that_is_down_asks_for_a_retry(sender, monkeypatch):
    def down():
        raise Unavailable("The database is down.", "Try again.")

    with monkeypatch.context() as patch:
        patch.setattr(sender.world.database, "read", down)
        reply = sender.request("GET", "/in/ping/TOKEN/job")
    assert reply.status_code == 503
