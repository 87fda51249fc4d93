"""`init`, `token`, and what can go wrong in starting `serve`."""

import os
import socket
import stat
import subprocess
import tomllib

import pytest

from bellpull.client import Client
from tests.support.installation import COMMAND, Installation
from tests.support.telegram import telegram_stand_in


def test_init_asks_three_things_and_sends_a_test(installation, sink):
    done = installation.run("init", stdin=f"europe/berlin\nBerlin\nwebhook\n{sink.url}\n")
    assert done.returncode == 0, done.stderr
    assert "webhook: sent" in done.stdout, done.stderr
    assert "This is a test" in sink.received[0]["text"]
    assert stat.S_IMODE(installation.home.config.stat().st_mode) == 0o600
    installation.start()
    settings = installation.call("notification_settings")
    assert settings["timezone"] == "Europe/Berlin"
    assert settings["location"] == "Berlin"
    assert settings["channels"] == {"webhook": True}


def test_init_with_a_channel_still_asks_a_person_on_a_utc_server_for_their_zone(installation):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"Asia/Tokyo\n")
    command, environ = [*COMMAND, "init", "--channel", "terminal"], installation.environ | {"TZ": "UTC"}
    done = subprocess.run(command, stdin=terminal, env=environ, capture_output=True, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert "Time zone: Asia/Tokyo" in done.stdout


def test_init_again_keeps_the_file_and_adds_no_channel_twice(installation, sink):
    installation.configure()
    original = "# Mine\n[[channels]]\ntype = 'terminal'  # For now\n"
    installation.home.config.write_text(original)
    for _ in range(2):
        installation.output("init", "--channel", "webhook", "--url", sink.url)
    text = installation.home.config.read_text()
    assert text.startswith(original)
    assert text.count(sink.url) == 1
    assert len(sink.received) == 2


def test_init_completes_a_telegram_channel_from_the_environment(installation):
    with telegram_stand_in() as telegram:
        installation.configure(telegram.entry | {"chat_id": str(telegram.entry["chat_id"])})
        variables = {"TELEGRAM_BOT_TOKEN": telegram.entry["token"], "TELEGRAM_CHAT_ID": str(telegram.entry["chat_id"])}
        result = installation.json("init", "--channel", "telegram", **variables)
        assert result["ok"]
        assert len(telegram.messages) == 1


def test_a_channel_that_takes_answers_goes_first_and_older_ones_keep_their_names(installation):
    with telegram_stand_in() as old, telegram_stand_in() as new:
        installation.configure({"type": "terminal"}, old.entry)
        variables = {"TELEGRAM_BOT_TOKEN": new.entry["token"], "TELEGRAM_CHAT_ID": str(new.entry["chat_id"])}
        printed = installation.output("init", "--channel", "telegram", "--url", new.entry["api_url"], **variables)
    channels = tomllib.loads(installation.home.config.read_text())["channels"]
    assert "new channel first, and to terminal, telegram when" in printed
    assert [each.get("name") for each in channels] == ["telegram-2", None, None]
    assert channels[0]["api_url"] == new.entry["api_url"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--timezone", "Berlin", "--channel", "terminal"], "did you mean Europe/Berlin?"),
        (["--channel", "webhook", "--url", "not a url"], "`url`"),
        (["--channel", "pigeon"], "The types are"),
        ([], "No channel was added"),
    ],
)
def test_a_wrong_or_missing_answer_writes_no_file(installation, arguments, cause):
    done = installation.run("init", *arguments)
    assert done.returncode == 1, done.stderr
    assert cause in done.stderr, done.stderr
    assert not installation.home.config.exists(), done.stderr


def test_a_channel_whose_test_fails_is_not_kept(installation, sink):
    installation.json("init", "--channel", "terminal")
    sink.hook = lambda _request: 410
    done = installation.run("init", "--channel", "webhook", "--url", sink.url)
    assert done.returncode == 1
    printed = installation.output("channels", "test")
    assert printed == "terminal: sent\n"


def test_a_relative_database_is_in_the_home_and_private(installation):
    installation.configure(database="sqlite:///mine.db")
    installation.output("token", "create", "ci")
    assert stat.S_IMODE((installation.home.path / "mine.db").stat().st_mode) == 0o600


def test_a_second_server_that_came_and_went_does_not_hide_the_first(served, tmp_path):
    with Installation(tmp_path) as second:
        second.start()
    result = served.json("notify", "Still here")
    assert result["status"] == "queued"


def test_tokens_are_managed_whether_or_not_the_server_runs(installation):
    printed = installation.output("token", "create", "early", "--role", "assistant")
    (token,) = printed.splitlines()
    installation.start()
    assert Client(installation.url, token).notices()["notices"] == []
    assert installation.output("token", "list").split()[:2] == ["early", "assistant"]
    installation.output("token", "revoke", "early")
    refused = installation.run("notices", BELLPULL_TOKEN=token)
    assert "revoked" in refused.stderr


def test_an_owner_token_needs_a_terminal_and_a_yes(served):
    for arguments in (
        ["token", "create", "me", "--role", "Owner"],
        ["call", "create_token", '{"name":"me","role":"owner"}'],
    ):
        done = served.run(*arguments, stdin="y\n")
        assert "needs a terminal" in done.stderr
    for answer, code in ((b"n\n", 1), (b"y\n", 0)):
        keyboard, terminal = os.openpty()
        os.write(keyboard, answer)
        command = [*COMMAND, "token", "create", "me", "--role", "owner"]
        done = subprocess.run(command, stdin=terminal, env=served.environ, capture_output=True, text=True)
        os.close(keyboard)
        os.close(terminal)
        assert done.returncode == code
    assert Client(served.url, done.stdout.removesuffix("\n")).list_tokens()["tokens"][0]["role"] == "owner"
    assert done.stdout.startswith("bp_")


def test_a_port_in_use_is_named(installation):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        done = installation.run("serve", "--port", str(port))
    assert done.returncode == 1
    assert f"Port {port} on 127.0.0.1 is already in use" in done.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [("[server]\nprot = 1", "`server.prot`"), ("[[channels]]\ntype = 'ntfy'\nulr = 'x'", "did you mean `url`?")],
)
def test_a_wrong_key_stops_the_server_and_is_named(installation, content, cause):
    installation.configure()
    installation.home.config.write_text(content)
    done = installation.run("serve", "--port", "0")
    assert done.returncode == 1, done.stderr
    assert cause in done.stderr, done.stderr


def test_init_offers_the_machines_language(installation):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"Europe/Berlin\n\n\nterminal\n")
    environ = installation.environ | {"LC_ALL": "", "LC_MESSAGES": "de_DE.UTF-8"}
    done = subprocess.run([*COMMAND, "init"], stdin=terminal, env=environ, capture_output=True, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert "Read times in German too" in done.stdout + done.stderr
    assert installation.output("when", "werktags um halb acht").startswith("every weekday at 07:30")
