"""Requests of a shape that no sender means."""

import pytest


@pytest.mark.parametrize(
    ("path", "body", "status", "why"),
    [
        ("/in/slack", '{"blocks": [' + '{"text":' * 300 + '"x"' + "}" * 300 + "]}", 400, "nested too deeply"),
        ("/in/gotify/message", '{"message": "x", "extras": {"a": ' + "[" * 900 + "]" * 900 + "}}", 400, "too deeply"),
        ("/in/alertmanager", '{"status": "firing", "alerts": [' + "{}," * 100_000 + "{}]}", 413, "100,000 values"),
        ("/in/slack", '{"blocks": [{"text": {"url": []}}, 1, 2]}', 400, "url`: it must be text"),
    ],
    ids=["deep", "deep extras", "many", "wrong type"],
)
def test_it_is_refused_in_few_words(sender, path, body, status, why):
    reply = sender.post(path, content=body)
    assert reply.status_code == status
    assert why in reply.text
    assert len(reply.text) < 300


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("application/x-www-form-urlencoded", "message=x" + "&a=1" * 10_001),
        ("application/x-www-form-urlencoded", "message=" + "%41" * 400_001),
        ("multipart/form-data; boundary=c", '--c\r\nContent-Disposition: form-data; name="a"\r\n\r\nx\r\n' * 10_001),
    ],
    ids=["fields", "escapes", "parts"],
)
def test_a_form_that_would_take_too_much_memory_is_refused(sender, kind, body):
    reply = sender.post("/in/gotify/message", content=body, headers={"Content-Type": kind})
    assert reply.status_code == 413
    assert "Send it as JSON" in reply.text


def test_a_title_in_an_unknown_character_set_stays_as_it_was_sent(sender):
    reply = sender.post("/in/ntfy/disks", content="Full", headers={"Title": "=?ütf-8?q?NAS?=".encode()})
    assert reply.status_code == 200
    assert sender.notice()["title"] == "=?ütf-8?q?NAS?="
