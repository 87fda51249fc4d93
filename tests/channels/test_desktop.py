import signal

import psutil
from desktop_notifier.backends.dummy import DummyNotificationCenter

from bellpull.channels import desktop
from bellpull.core.interfaces.channel import SENT, SendResult, SendStatus
from tests.channels.sending import attempt, deliver, message
from tests.support.desktop import desktop_session

NO_DESKTOP = SendResult(SendStatus.TEMPORARY, "no desktop is available")


def test_silent_and_urgent_set_the_urgency(build, toasts):
    for flags in ({}, {"silent": True}, {"urgent": True}):
        deliver(build(type="desktop"), message(**flags))
    assert [toast["urgency"] for toast in toasts()] == ["normal", "low", "critical"]


def test_a_toast_without_a_title_is_named_after_bellpull(build, toasts):
    deliver(build(type="desktop"), message())
    assert [(toast["appname"], toast["summary"]) for toast in toasts()] == [("bellpull", "bellpull")]


def test_html_is_drawn_as_text(build, toasts):
    deliver(build(type="desktop"), message("<b>a</b> & <img src=x>", "<i>t</i>"))
    assert toasts()[0]["message"] == "&lt;i&gt;t&lt;/i&gt;|&lt;b&gt;a&lt;/b&gt; &amp; &lt;img src=x&gt;"


def test_toasts_leave_no_connection_open(build, toasts):
    channel = build(type="desktop")
    deliver(channel, message())
    before = psutil.Process().num_fds()
    for _ in range(5):
        deliver(channel, message())
    assert psutil.Process().num_fds() <= before


def test_a_platform_without_toasts_does_not_pass_for_a_desktop(build, monkeypatch):
    monkeypatch.setattr(desktop, "get_backend_class", lambda: DummyNotificationCenter)
    result = attempt(build(type="desktop"))
    assert result == NO_DESKTOP


def test_the_channel_follows_a_desktop_that_comes_freezes_and_goes(build, tmp_path, monkeypatch, caplog):
    channel = build(type="desktop")
    result = attempt(channel)
    assert result == NO_DESKTOP
    with desktop_session(tmp_path) as session:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", session.address)
        result = attempt(channel)
        assert result == SENT
        with monkeypatch.context() as patch:
            patch.setattr("bellpull.core.interfaces.channel.ATTEMPT_SECONDS", 0.3)
            session.dunst.send_signal(signal.SIGSTOP)
            frozen = attempt(channel)
        session.dunst.kill()
        session.dunst.wait()
        assert frozen == SendResult(SendStatus.TEMPORARY, "the desktop did not answer in time")
        result = attempt(channel)
        assert result == NO_DESKTOP
    assert caplog.records == []
