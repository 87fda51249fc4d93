"""What is particular to each inbound format."""

import json
from base64 import b64encode, urlsafe_b64encode

import pytest

from bellpull.core import limits


def asked(sender):
    return [each["asked_priority"] for each in sender.notices()]


def test_only_ntfys_highest_priority_is_urgent(sender):
    for priority in ("1", "low", "3", "high", "u=1, i", "5", "MAX"):
        sender.post("/in/ntfy/a", content=priority, headers={"Priority": priority})
    refused = sender.post("/in/ntfy/a?p=6")
    assert asked(sender) == ["low", "low", "normal", "normal", "normal", "urgent", "urgent"]
    assert refused.json()["http"] == 400


@pytest.mark.parametrize("title", ["Größe".encode(), "Größe".encode("latin-1"), b"=?UTF-8?B?R3LDtsOfZQ==?="])
def test_ntfys_headers_become_the_notice(sender, title):
    headers = {"X-Title": title, "Tags": "warning,disk", "Click": "https://example.org/d"}
    reply = sender.request("PUT", "/in/ntfy/disks", content="a=1&b=2", headers=headers).json()
    notice = sender.notice()
    assert notice["title"] == "Größe"
    assert notice["text"] == "a=1&b=2\nhttps://example.org/d\nTags: warning,disk"
    assert notice["session"] == "disks"
    now = int(sender.world.now.timestamp())
    assert reply == {"id": notice["id"], "time": now, "event": "message", "topic": "disks"} | {
        "title": "Größe",
        "message": "a=1&b=2",
    }


def test_ntfy_publishes_by_get_only_at_its_verbs(sender):
    auth = urlsafe_b64encode(f"Bearer {sender.token}".encode()).decode().rstrip("=")
    sender.client.get(f"/in/ntfy/door/trigger?auth={auth}")
    subscription = sender.request("GET", "/in/ntfy/door/json")
    assert sender.notice()["text"] == "triggered"
    assert subscription.status_code == 400


def test_an_ntfy_body_that_is_no_text_is_a_file(sender):
    sender.post("/in/ntfy/camera", content=b"\xff\xd8\xff")
    assert sender.files(sender.notice()) == {"attachment": b"\xff\xd8\xff"}


def test_an_ntfy_sequence_replaces_its_held_notice(sender):
    sender.world.go("23:30")
    for text in ("10%", "90%"):
        sender.post("/in/ntfy/backup/run-1", content=text)
    assert [each["status"] for each in sender.notices()] == ["withdrawn", "held"]


def test_only_gotifys_highest_priority_is_urgent(sender):
    for priority in (0, 3, 4, 9, 10):
        sender.post("/in/gotify/message?token=TOKEN", data={"message": priority, "priority": priority})
    assert asked(sender) == ["low", "low", "normal", "normal", "urgent"]


def test_gotify_takes_its_own_header_and_answers_with_the_message(sender):
    extras = {"client::notification": {"click": {"url": "https://example.org"}}}
    body = {"title": "Disk", "message": "Full", "priority": 6, "extras": extras}
    reply = sender.client.post("/in/gotify/message", json=body, headers={"X-Gotify-Key": sender.token})
    assert reply.json() == body | {"id": 1, "appid": 1, "date": "2027-01-13T15:00:00+00:00"}
    assert sender.notice()["text"] == "Full\nhttps://example.org"


def plain(text):
    return {"type": "plain_text", "text": text}


def test_slacks_blocks_and_attachments_keep_their_words_and_links(sender):
    link = {"type": "link", "text": "log", "url": "https://example.org/l"}
    blocks = [
        {"type": "header", "text": plain("Deploy")},
        {"type": "section", "text": plain("<!here> a &lt; b, <https://example.org?a=1&amp;b=2|run>")},
        {"type": "divider"},
        {"type": "section", "fields": [plain("One"), plain("Two")]},
        {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [plain("See "), link]}]},
        {"type": "actions", "elements": [{"type": "button", "text": plain("Open"), "url": "https://example.org/o"}]},
    ]
    attachments = [
        {"fallback": "Unused", "title": "Disk", "fields": [{"title": "Free", "value": 3}]},
        {"fallback": "F"},
    ]
    payload = json.dumps({"text": "Deploy", "blocks": blocks, "attachments": attachments})
    reply = sender.post("/in/slack/TOKEN", data={"payload": payload})
    assert reply.text == "ok"
    assert sender.notice()["title"] == "Deploy"
    assert sender.notice()["text"].splitlines() == [
        "@here a < b, run (https://example.org?a=1&b=2)",
        "One",
        "Two",
        "See log (https://example.org/l)",
        "Open (https://example.org/o)",
        "Disk",
        "Free: 3",
        "F",
    ]


def test_json_from_a_shell_script_may_hold_bare_line_breaks(sender):
    sender.post("/in/slack/TOKEN", content='{"text": "One\nTwo"}')
    assert sender.notice()["text"] == "One\nTwo"


def test_slack_refuses_an_empty_post(sender):
    reply = sender.post("/in/slack/TOKEN", json={})
    assert reply.status_code == 400
    assert reply.text.startswith("no_text")


def group(status, *alerts, key="disks"):
    listed = [{"status": each, "labels": {"alertname": "DiskFull", "severity": severity}} for each, severity in alerts]
    return {"status": status, "groupKey": key, "alerts": listed}


def test_only_a_firing_critical_alert_is_urgent(sender):
    for body in (
        group("firing", ("firing", "info")),
        group("firing", ("firing", "warning"), ("resolved", "critical")),
        group("resolved", ("resolved", "critical")),
        group("firing", ("firing", "info"), ("firing", "critical")),
    ):
        sender.post("/in/alertmanager", json=body)
    assert asked(sender) == ["low", "normal", "normal", "urgent"]


def test_resolved_replaces_only_its_own_groups_held_alert(sender):
    sender.world.go("23:30")
    for status, key in (("firing", "a"), ("firing", "b"), ("resolved", "a")):
        sender.post("/in/alertmanager", json=group(status, (status, "warning"), key=key + "x" * 300))
    assert [each["status"] for each in sender.notices()] == ["withdrawn", "held", "held"]


@pytest.mark.parametrize(
    ("posts", "count"),
    [
        ([(0, "firing", "01:00"), (5, "firing", "01:00"), (20, "firing", "01:00")], 1),
        ([(0, "firing", "01:00"), (60, "firing", "01:00"), (5, "firing", "01:00")], 2),
        ([(0, "firing", "01:00"), (0, "firing", "01:01")], 2),
        ([(0, "firing", "01:00"), (0, "resolved", "01:00"), (0, "firing", "01:00")], 3),
    ],
    ids=["late retries", "a reminder and its retry", "a new alert in the same words", "firing again"],
)
def test_an_alerts_retry_is_told_from_news(sender, posts, count):
    for minutes, status, start in posts:
        sender.world.wait(minutes=minutes)
        body = group(status, (status, "warning"), key='{}:{job="a  b"}')
        body["alerts"][0]["startsAt"] = f"2027-01-13T{start}:00Z"
        sender.post("/in/alertmanager", json=body).raise_for_status()
    assert len(sender.notices()) == count


def test_grafanas_own_wording_is_used(sender):
    body = group("firing", ("firing", "")) | {"title": "[FIRING:1] Disk", "message": "Value: 97", "orgId": 1}
    sender.request("PUT", "/in/alertmanager", json=body)
    assert sender.notice()["title"] == "[FIRING:1] Disk"
    assert sender.notice()["text"] == "Value: 97"


def test_alertmanager_is_made_to_retry_at_the_rate_limit(sender, monkeypatch):
    monkeypatch.setattr(limits, "CALLS_PER_MINUTE", 1)
    replies = [sender.post("/in/alertmanager", json=group("firing", ("firing", ""))) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [200, 503]


def test_a_long_text_beside_four_files_keeps_all_five(sender):
    files = [{"filename": f"{number}.txt", "base64": b64encode(b"x").decode()} for number in range(4)]
    sender.post("/in/apprise", json={"message": "Long. " * 5_000, "attachments": files})
    names = [list(sender.files(notice)) for notice in sender.notices()]
    assert names == [["message.txt"], ["0.txt", "1.txt", "2.txt", "3.txt"]]


def alarms(world):
    return [text for text in world.phone.texts if "has not checked in" in text]


@pytest.mark.parametrize(("method", "ending"), [("GET", ""), ("HEAD", "/"), ("POST", "/0"), ("GET", "/start")])
def test_a_first_ping_starts_a_daily_monitor_in_silence(sender, method, ending):
    reply = sender.request(method, f"/in/ping/TOKEN/backup{ending}")
    sender.world.wait(hours=24)
    assert reply.status_code == 200
    assert reply.text == ("" if method == "HEAD" else "OK")
    assert sender.notices() == []
    assert alarms(sender.world) == []
    sender.world.wait(hours=2)
    assert len(alarms(sender.world)) == 1


def test_a_monitor_keeps_its_period_and_a_start_does_not_postpone_its_alarm(sender):
    for ending in ("?every=1h", "", "/start"):
        sender.request("GET", f"/in/ping/TOKEN/Backup{ending}")
        assert alarms(sender.world) == []
        sender.world.wait(minutes=50)
    assert len(alarms(sender.world)) == 1


def test_a_failure_shows_the_end_of_its_log_as_code(sender):
    sender.post("/in/ping/TOKEN/backup/23", content=b"```\nno space \xff\n")
    assert sender.notice()["text"] == "backup failed with exit code 23.\n````\n```\nno space \ufffd\n````"
    assert sender.notice()["kind"] == "failed"


def test_a_huge_log_keeps_its_end_without_the_token(sender):
    log = b"A line of the log.\n" * 800_000 + f"+ curl /in/ping/{sender.token}/backup".encode()
    reply = sender.post("/in/ping/TOKEN/backup/1", content=log)
    assert reply.status_code == 200
    assert sender.files(sender.notice())["log.txt"].endswith("log.\n+ curl /in/ping/•••/backup".encode())
    assert len(sender.world.triggers()) == 1


def test_a_pings_log_waits_for_the_digest(sender):
    sender.post("/in/ping/TOKEN/backup/log", content="Half done")
    assert asked(sender) == ["low"]


@pytest.mark.parametrize(("ending", "cause"), [("/256", "0 to 255"), ("?every=often", "`every`")])
def test_a_bad_ping_is_refused_with_its_cause(sender, ending, cause):
    reply = sender.request("GET", f"/in/ping/TOKEN/backup{ending}")
    assert reply.status_code == 400
    assert cause in reply.text
