import threading
import time
from datetime import datetime, timedelta
from uuid import uuid4

import httpx2
import pytest

from bellpull.channels.http_status import DEFAULT_WAIT
from bellpull.core.interfaces.attachment import Attachment
from bellpull.core.interfaces.channel import SENT, Button, SendResult, SendStatus
from tests.channels.sending import NOW, attempt, deliver, message
from tests.support.ntfy import Phone, ntfy_server
from tests.support.programs import free_port, wait_for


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


def test_buttons_post_to_the_public_address(build, ntfy, topic):
    channel = build(type="ntfy", url=f"{ntfy.url}/{topic}", receive=True, public_url="http://127.0.0.1:1/ntfy")
    (part,) = channel.parts(message(buttons=(Button("Yes", "d1", "1"),)))
    channel.reply(channel.chat, part, repeat=False, now=NOW)
    (sent,) = ntfy.messages(topic)
    assert sent["actions"][0]["url"] == f"http://127.0.0.1:1/ntfy/{topic}-answers"


def test_a_repeat_or_an_update_replaces_the_message(channel, ntfy, topic):
    first, repeat = attempt(channel), attempt(channel, repeat=True)
    (part,) = channel.parts(message("Half done"))
    channel.update(first.receipt, part, NOW)
    (shown,) = Phone(ntfy, topic).shown
    assert repeat.receipt == first.receipt
    assert shown.message == "Half done"
    assert shown.priority == 2


def test_a_file_arrives_silently_or_is_rejected_by_a_server_that_takes_none(build, channel, tmp_path):
    log = Attachment("läuft & co.log", "text/plain", b"short")
    with ntfy_server(tmp_path, files=True) as server:
        result = build(type="ntfy", url=f"{server.url}/a").send_file(log, "ci: läuft", NOW)
        (sent,) = server.messages("a")
        content = httpx2.get(sent["attachment"]["url"], trust_env=False).content
    refused = channel.send_file(log, "ci: läuft", NOW)
    assert result == SENT
    assert sent["title"] == "ci: läuft"
    assert sent["priority"] == 2
    assert sent["attachment"]["name"] == log.name
    assert content == b"short"
    assert refused.status is SendStatus.REJECTED


def next_events(channel, cursor=None):
    """A call may return with nothing, as when the stream has just opened."""
    for _ in range(3):
        received = channel.receive(cursor, 10, NOW)
        if received.events:
            break
    return received


def test_a_waiting_receive_returns_when_someone_types_and_ends_when_it_is_stopped(build, ntfy):
    phone = Phone(ntfy)
    channel = build(**phone.entry)
    opened = channel.receive(None, 10, NOW)
    phone.type("bcdfgh yes")
    received = channel.receive(opened.cursor, 10, NOW)
    channel.stop_receiving()
    assert opened.events == []
    assert [event.text for event in received.events] == ["yes"]
    wait_for(lambda: "ntfy stream" not in [each.name for each in threading.enumerate()], seconds=5)


def test_a_dropped_stream_resumes_without_loss_or_repeat(build, tmp_path):
    again = {"port": free_port(), "cache": tmp_path / "cache.db"}
    with ntfy_server(tmp_path, **again) as server:
        phone = Phone(server)
        channel = build(**phone.entry)
        phone.type("bcdfgh one")
        first = next_events(channel)
    dropped = channel.receive(first.cursor, 10, NOW)
    with ntfy_server(tmp_path, **again):
        phone.type("bcdfgh two")
        second = next_events(channel, first.cursor)
    assert dropped.result.status is SendStatus.TEMPORARY
    assert [event.text for event in (*first.events, *second.events)] == ["one", "two"]


def test_a_cursor_whose_message_the_server_has_forgotten_does_not_replay_the_cache(build, ntfy):
    phone = Phone(ntfy)
    phone.type("bcdfgh old")
    (old,) = ntfy.messages(phone.topic)
    before = build(**phone.entry).receive(f"forgotten000@{old['time'] - 60}", 0, NOW)
    after = build(**phone.entry).receive(f"forgotten000@{old['time'] + 60}", 0, NOW)
    assert [event.text for event in before.events] == ["old"]
    assert after.events == []


def test_a_replayed_answer_is_dated_and_a_replayed_message_of_another_program_is_left_alone(build, ntfy):
    phone = Phone(ntfy)
    phone.type("Backup finished")
    phone.type("bcdfgh 20m")
    time.sleep(1)  # The server counts whole seconds.
    (event,) = next_events(build(**phone.entry)).events
    assert event.text == "20m"
    assert NOW - timedelta(minutes=1) < event.sent_at < NOW


def test_closing_a_card_takes_as_much_of_the_quota_as_the_channel_says(build, tmp_path):
    with ntfy_server(tmp_path, daily=10) as server:
        channel = build(type="ntfy", url=f"{server.url}/a")
        (part,) = channel.parts(message())
        channel.edit(channel.send(part, repeat=False, now=NOW).receipt, part, "Approved.", NOW)
        used = httpx2.get(f"{server.url}/v1/account", trust_env=False).json()["stats"]["messages"]
    assert used == 1 + channel.edit_cost
