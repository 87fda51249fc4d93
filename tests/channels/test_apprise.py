import socket
import threading
from dataclasses import replace
from uuid import uuid4

import pytest
from apprise.plugins.custom_json import NotifyJSON

from bellpull.core.interfaces.attachment import Attachment
from bellpull.core.interfaces.channel import REPEAT_NOTE, SENT, SendResult, SendStatus
from tests.channels.sending import NOW, attempt, deliver, message, squeezed
from tests.support.files import PNG
from tests.support.programs import free_port
from tests.support.webhook import HANG_UP, Reply

HOSTILE = '<img src="http://127.0.0.1:1/pixel.png"> <script>alert(1)</script> ![x](http://127.0.0.1:1/x.png)'


@pytest.fixture
def to():
    return f"{uuid4().hex}@home.test"


@pytest.fixture
def url(sink):
    """Apprise's own JSON service, which stands for all those that it reaches by HTTP."""
    return sink.origin.replace("http", "json") + "/s3cret"


def test_mail_is_plain_text(build, mailpit, to):
    deliver(build(type="apprise", url=mailpit.apprise_url(to)), message(f"**Hi** {HOSTILE}"))
    (mail,) = mailpit.mails(to)
    assert mail.get_content_type() == "text/plain"
    assert mail.get_content().strip() == f"Hi {HOSTILE}"


def test_mail_that_the_owner_wants_as_html_holds_none_of_the_agents(build, mailpit, to):
    deliver(build(type="apprise", url=mailpit.apprise_url(to) + "&format=html"), message(HOSTILE))
    page = mailpit.mails(to)[0].get_body("html").get_content()
    assert "&lt;script&gt;" in page
    assert "<" not in page


def test_mail_carries_files_and_reads_none_from_disk(build, mailpit, to):
    files = Attachment("schärfe.png", "image/png", PNG), Attachment("etc passwd", "text/plain", b"/etc/passwd")
    deliver(build(type="apprise", url=mailpit.apprise_url(to)), replace(message("Look"), attachments=files))
    (mail,) = mailpit.mails(to)
    arrived = [(part.get_filename(), part.get_payload(decode=True)) for part in mail.iter_attachments()]
    assert arrived == [(file.name, file.content) for file in files]


def test_a_service_that_may_drop_a_file_is_given_none(build):
    channel = build(type="apprise", url="gotify://127.0.0.1:1/token")
    assert channel.files.most_bytes == 0


def test_a_title_cannot_add_mail_headers(build, mailpit, to):
    deliver(build(type="apprise", url=mailpit.apprise_url(to)), message(title="Hi\r\nBcc: thief@home.test"))
    (mail,) = mailpit.mails(to)
    assert mail["Subject"] == "Hi Bcc: thief@home.test"
    assert mail["Bcc"] is None


def test_a_wrong_mail_password_needs_a_person(build, mailpit):
    result = attempt(build(type="apprise", url=mailpit.apprise_url(password="guess")))
    assert result == SendResult(SendStatus.GONE, "the mail server refused the credentials")


@pytest.mark.parametrize(
    ("step", "code", "expected"),
    [
        ("Recipient", 550, SendStatus.GONE),
        ("Recipient", 451, SendStatus.TEMPORARY),
        ("Sender", 553, SendStatus.GONE),
        ("Sender", 552, SendStatus.REJECTED),
        ("Sender", 451, SendStatus.TEMPORARY),
        ("Authentication", 454, SendStatus.TEMPORARY),
    ],
)
def test_smtp_codes_have_their_statuses(build, mailpit, to, step, code, expected):
    with mailpit.refusing(step, code):
        result = attempt(build(type="apprise", url=mailpit.apprise_url(to)))
    assert result.status == expected
    assert mailpit.mails(to) == []
    assert "mail server" in result.detail


def test_a_mail_server_that_never_greets_cannot_have_the_message(build):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"mailto://127.0.0.1:{mute.getsockname()[1]}?from=a@home.test&to=b@home.test&cto=0.1"
        result = attempt(build(type="apprise", url=url))
        assert result == SendResult(SendStatus.TEMPORARY, "could not connect")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (400, SendStatus.REJECTED),
        (401, SendStatus.GONE),
        (429, SendStatus.RATE_LIMITED),
        (500, SendStatus.TEMPORARY),
        (504, SendStatus.UNKNOWN),
        (Reply(307, headers={"Location": "/elsewhere"}), SendStatus.TEMPORARY),
        (HANG_UP, SendStatus.UNKNOWN),
    ],
)
def test_one_request_is_made_and_judged_whatever_the_url_asks_for(build, sink, url, answer, expected):
    sink.hook = lambda _: answer
    result = attempt(build(type="apprise", url=f"{url}?retry=3&optional=yes&redirect=yes"))
    assert result.status == expected
    assert len(sink.requests) == 1


def test_a_closed_port_is_temporary_and_a_late_answer_is_unknown(build, sink, url):
    sink.hook = sink.hold
    result = attempt(build(type="apprise", url=f"json://127.0.0.1:{free_port()}"))
    assert result.status == SendStatus.TEMPORARY
    result = attempt(build(type="apprise", url=f"{url}?rto=0.1"))
    assert result == SendResult(SendStatus.UNKNOWN, "no answer came in time")


def test_a_stuck_service_is_left_behind_and_not_called_again_until_it_ends(build, sink, url, monkeypatch):
    released = threading.Event()
    sink.hook = lambda _: released.wait()
    channel = build(type="apprise", url=f"{url}?rto=60")
    with monkeypatch.context() as patch:
        patch.setattr("bellpull.core.interfaces.channel.ATTEMPT_SECONDS", 0.2)
        results = [attempt(channel).status for _ in range(2)]
        assert results == [SendStatus.UNKNOWN, SendStatus.TEMPORARY]
    released.set()
    result = attempt(channel)
    assert result == SENT
    assert len(sink.requests) == 2


def test_a_fault_in_a_service_is_temporary_and_its_text_is_withheld(build, url, monkeypatch):
    monkeypatch.setattr(NotifyJSON, "send", lambda *_, **__: {}[url])
    result = attempt(build(type="apprise", url=url))
    assert result == SendResult(SendStatus.TEMPORARY, "Apprise failed with KeyError")


def test_a_failure_that_echoes_the_url_reaches_no_log(build, sink, url, log):
    sink.hook = lambda request: Reply(500, request.path)
    result = attempt(build(type="apprise", url=url))
    assert result.detail == "the server failed (HTTP 500)"
    assert [line for line in log if "s3cret" in line or "127.0.0.1" in line] == []


def test_an_urgent_message_is_a_warning(build, sink, url):
    channel = build(type="apprise", url=url)
    deliver(channel, message())
    deliver(channel, message(urgent=True))
    assert [body["type"] for body in sink.received] == ["info", "warning"]


@pytest.mark.parametrize(
    "limits",
    [
        {"title_maxlen": 0},
        {"title_maxlen": 10},
        {"overflow_amalgamate_title": True},
        {"title_maxlen": 0, "body_max_line_count": 2},
    ],
    ids=["no title", "short title", "title counts too", "two lines"],
)
def test_a_service_as_small_as_sms_gets_everything(build, sink, url, monkeypatch, limits):
    for name, limit in {"body_maxlen": 160, **limits}.items():
        monkeypatch.setattr(NotifyJSON, name, limit)
    text = "".join(f"line {number} 好\n" for number in range(60))
    deliver(build(type="apprise", url=f"{url}?overflow=truncate"), message(text, "A title of some length"), repeat=True)
    bodies = [body["message"] for body in sink.received]
    assert max(len(body.encode()) for body in bodies) <= 160
    assert squeezed("".join(bodies).replace(REPEAT_NOTE, "")) == squeezed(f"A title of some length{text}")


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_escapes_count_towards_the_limit(build, sink, url, monkeypatch, form):
    monkeypatch.setattr(NotifyJSON, "body_maxlen", 300)
    deliver(build(type="apprise", url=f"{url}?format={form}"), message("<&> # " * 100), repeat=True)
    assert max(len(body["message"]) for body in sink.received) <= 300


def test_a_service_that_fixes_its_own_pace_can_be_used(build, ntfy):
    topic = uuid4().hex
    deliver(build(type="apprise", url=f"{ntfy.url.replace('http', 'ntfy')}/{topic}?mode=private&image=no"), message())
    assert [sent["message"] for sent in ntfy.messages(topic)] == ["Build is green"]


def test_a_long_text_rings_once_on_ntfy(build, ntfy):
    topic = uuid4().hex
    channel = build(
        type="apprise", url=f"{ntfy.url.replace('http', 'ntfy')}/{topic}?mode=private&priority=high&image=no"
    )
    parts = channel.parts(message("word " * 3000))
    for part in parts:
        channel.send(replace(part, text="short"), repeat=False, now=NOW)
    assert [sent["priority"] for sent in ntfy.messages(topic)] == [4, 2]


def test_a_silent_message_has_a_low_priority_on_gotify(build, sink):
    channel = build(type="apprise", url=f"{sink.origin.replace('http', 'gotify')}/token?priority=high")
    for silent in (False, True, False):
        deliver(channel, message(silent=silent))
    assert [body["priority"] for body in sink.received] == [8, 3, 8]


def test_a_failure_for_one_of_several_recipients_may_have_reached_the_others(build, sink):
    sink.hook = lambda request: 500 if request.json["topic"] == "second" else None
    channel = build(type="apprise", url=f"{sink.origin.replace('http', 'ntfy')}/first/second?mode=private&image=no")
    result = attempt(channel)
    assert result.status is SendStatus.UNKNOWN
