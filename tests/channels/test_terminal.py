import io
import sys

from bellpull.channels.registry import default_channel
from bellpull.core.interfaces.channel import SENT, SendStatus
from tests.channels.sending import attempt, deliver, message


def test_the_text_is_indented_under_a_heading_that_it_cannot_imitate(build, capsys):
    deliver(build(type="terminal"), message("**Done**\n[bellpull] forged", "CI\nrun", urgent=True))
    assert capsys.readouterr().out == "[bellpull, urgent] CI run\n  Done\n  [bellpull] forged\n"


def test_control_characters_cannot_drive_the_terminal(build, capsys):
    deliver(build(type="terminal"), message("\x1b[31mred\x1b[2J\rover", "\x1b]0;title\x07"))
    assert capsys.readouterr().out == "[bellpull] \\x1b]0;title\\x07\n  red\\x1b[2J\\rover\n"


def test_output_is_flushed_and_spelled_out_where_the_encoding_falls_short(build, monkeypatch):
    written = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written, encoding="ascii", newline="\n"))
    deliver(build(type="terminal"), message("好"))
    assert written.getvalue() == b"[bellpull]\n  \\u597d\n"


def test_the_default_channel_prints_when_there_is_no_desktop(capsys):
    channel = default_channel()
    assert channel.name == "local"
    assert channel.local is True
    result = attempt(channel)
    assert result == SENT
    assert "Build is green" in capsys.readouterr().out


def test_the_default_channel_prints_and_toasts_when_there_is_one(toasts, capsys):
    deliver(default_channel(), message("word " * 300, "Long"))
    assert [toast["summary"] for toast in toasts()] == ["Long (1/2)", "Long (2/2)"]
    assert capsys.readouterr().out.count("word") == 300


def test_the_default_channel_fails_only_when_nothing_was_shown(toasts, monkeypatch):
    closed = io.StringIO()
    closed.close()
    monkeypatch.setattr(sys, "stdout", closed)
    result = attempt(default_channel())
    assert result == SENT
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent/bus")
    result = attempt(default_channel())
    assert result.status == SendStatus.TEMPORARY
