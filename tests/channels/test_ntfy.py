from datetime import datetime
from uuid import uuid4

import pytest

from bellpull.channels.http_status import DEFAULT_WAIT
from bellpull.core.interfaces.channel import SENT, SendResult, SendStatus
from tests.channels.sending import attempt, deliver, message
from tests.support.ntfy import ntfy_server


@pytest.fixture
def topic():
    return uuid4().hex


@pytest.fixture
def channel(build, ntfy, topic):
    return build(type="ntfy", url=f"{ntfy.url}/{topic}")


@pytest.mark.parametrize(
    ("path", "topic", "root"),
    [
        ("/alerts", None, "/"),
        ("/alerts/", None, "/"),
        ("", "alerts", "/"),
        ("/alerts", "alerts", "/"),
        ("/ntfy/alerts", None, "/ntfy/"),
        ("/ntfy", "alerts", "/ntfy/"),
        ("/a%3Fb/alerts?auth=c", None, "/a%3Fb/?auth=c"),
    ],
)
def test_the_topic_may_be_in_the_url_or_beside_it(build, sink, path, topic, root):
    attempt(build(type="ntfy", url=sink.origin + path, topic=topic))
    assert sink.requests[0].path == root
    assert sink.received[0]["topic"] == "alerts"


def test_silent_and_urgent_set_the_priority_and_silent_wins(channel, ntfy, topic):
    for flags in ({}, {"silent": True}, {"urgent": True}, {"silent": True, "urgent": True}):
        deliver(channel, message(**flags))
    assert [sent.get("priority", 3) for sent in ntfy.messages(topic)] == [3, 2, 5, 2]


def test_the_text_is_plain_so_that_no_app_fetches_an_image(channel, ntfy, topic):
    deliver(channel, message("**Look** ![x](http://127.0.0.1:1/pixel.png)"))
    (sent,) = ntfy.messages(topic)
    assert sent["message"] == "Look ![x](http://127.0.0.1:1/pixel.png)"
    assert not sent.keys() & {"content_type", "attachment", "icon", "click"}


def test_a_title_cannot_add_headers(channel, ntfy, topic):
    deliver(channel, message(title="Hi\r\nX-Priority: 5"))
    (sent,) = ntfy.messages(topic)
    assert sent["title"] == "Hi X-Priority: 5"
    assert sent.get("priority", 3) == 3


def test_the_parts_of_a_long_message_are_numbered_in_the_title(channel, ntfy, topic):
    deliver(channel, message("word " * 800, "Report"))
    assert [sent["title"] for sent in ntfy.messages(topic)] == ["Report (1/3)", "Report (2/3)", "Report (3/3)"]


def test_a_private_server_takes_a_token_or_a_password_and_nothing_else(build, tmp_path):
    with ntfy_server(tmp_path, private=True) as server:
        token = server.add_user("me", "pässword")
        right = [{"token": token}, {"user": "me", "password": "pässword"}]
        wrong = [{}, {"token": "tk_" + "a" * 29}, {"user": "me", "password": "guess"}]
        verdicts = [attempt(build(type="ntfy", url=f"{server.url}/a", **keys)).status for keys in right + wrong]
        assert verdicts == [SendStatus.SENT] * 2 + [SendStatus.GONE] * 3
        assert len(server.messages("a", auth=("me", "pässword"))) == 2


def test_a_real_rate_limit_names_no_wait_and_gets_the_default(build, tmp_path):
    with ntfy_server(tmp_path, burst=1) as server:
        channel = build(type="ntfy", url=f"{server.url}/a")
        first, *later = [attempt(channel) for _ in range(10)]
    assert first == SENT
    assert SendResult(SendStatus.RATE_LIMITED, "too many messages (HTTP 429)", DEFAULT_WAIT) in later


@pytest.mark.parametrize("text", ["word " * 2000, "部署" * 2000, "😀" * 2000], ids=["ascii", "chinese", "emoji"])
def test_a_part_holds_at_most_1500_bytes(channel, ntfy, topic, text):
    deliver(channel, message(text), repeat=True)
    longest = max(len(sent["message"].encode()) for sent in ntfy.messages(topic))
    assert 1400 < longest <= 1500


def test_the_daily_quota_is_waited_out_until_midnight_utc(build, tmp_path):
    next_try_by_refusal = {
        "2027-01-13T12:00Z": "2027-01-14T00:01Z",
        "2027-01-13T20:00-05:00": "2027-01-15T00:01Z",
        "2027-01-14T00:01Z": "2027-01-14T00:15Z",  # The server's clock is behind.
        "2027-01-14T00:15Z": "2027-01-15T00:01Z",
    }
    with ntfy_server(tmp_path, daily=1) as server:
        channel = build(type="ntfy", url=f"{server.url}/a")
        deliver(channel, message())
        for refused, next_try in next_try_by_refusal.items():
            now = datetime.fromisoformat(refused)
            result = attempt(channel, now=now)
            assert result.status is SendStatus.RATE_LIMITED
            assert "daily quota" in result.detail
            assert now + result.wait == datetime.fromisoformat(next_try)


def test_a_topic_that_the_server_reserves_needs_a_person(build, ntfy):
    result = attempt(build(type="ntfy", url=f"{ntfy.url}/settings"))
    assert result.status == SendStatus.GONE
