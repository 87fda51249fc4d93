from base64 import b64encode
from datetime import UTC, datetime

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from bellpull.core.interfaces.channel import REPEAT_NOTE, SENT, NoticeRef, SendStatus
from tests.channels.sending import NOW, attempt, message

SECRET = "whsec_" + b64encode(b"k" * 32).decode()


def test_the_body_is_the_message_with_its_markdown_untouched(build, sink):
    note = message("**Done** <b>", "CI", silent=True, notices=(NoticeRef("n_1", "done", "builder"),))
    result = attempt(build(type="webhook", url=f"{sink.url}?key=a%2Fb"), note)
    assert result == SENT
    notices = [{"id": "n_1", "kind": "done", "source": "builder"}]
    assert sink.received == [{"id": "msg_1", "title": "CI", "text": "**Done** <b>", "silent": True, "notices": notices}]
    assert sink.requests[0].path == "/hook?key=a%2Fb"
    assert sink.requests[0].headers["Content-Type"] == "application/json"


def test_the_reference_verifier_accepts_the_signature_and_only_with_the_right_key(build, sink):
    attempt(build(type="webhook", url=sink.url, secret=SECRET), message("完成 😀"), now=datetime.now(UTC))
    (request,) = sink.requests
    assert Webhook(SECRET).verify(request.body, dict(request.headers))["text"] == "完成 😀"
    with pytest.raises(WebhookVerificationError, match="No matching signature"):
        Webhook(b"j" * 32).verify(request.body, dict(request.headers))


def test_a_repeat_keeps_its_id_and_says_so(build, sink):
    channel = build(type="webhook", url=sink.url, secret=SECRET)
    attempt(channel)
    attempt(channel, repeat=True)
    assert [request.headers["webhook-id"] for request in sink.requests] == ["msg_1", "msg_1"]
    assert [REPEAT_NOTE in body["text"] for body in sink.received] == [False, True]


def test_without_a_secret_there_is_an_id_and_a_time_but_no_signature(build, sink):
    attempt(build(type="webhook", url=sink.url))
    headers = sink.requests[0].headers
    assert headers["webhook-id"] == "msg_1"
    assert int(headers["webhook-timestamp"]) == NOW.timestamp()
    assert "webhook-signature" not in headers


def test_a_user_and_password_in_the_url_become_basic_credentials(build, sink):
    attempt(build(type="webhook", url=sink.url.replace("//", "//me:p%40ss@")))
    headers = sink.requests[0].headers
    assert headers["Authorization"] == "Basic " + b64encode(b"me:p@ss").decode()
    assert f"http://{headers['Host']}" == sink.origin


@pytest.mark.parametrize(
    ("status", "expected"), [(202, SendStatus.SENT), (204, SendStatus.SENT), (403, SendStatus.GONE)]
)
def test_any_2xx_is_sent_and_a_403_needs_a_person(build, sink, status, expected):
    sink.hook = lambda _: status
    result = attempt(build(type="webhook", url=sink.url))
    assert result.status == expected
