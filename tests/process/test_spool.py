"""`notify`, `run` and the hooks against a real server that is stopped, killed or frozen."""

import json
import signal
import socket
from contextlib import closing

import pytest

from bellpull.client.connection import Connection
from bellpull.client.notifying import notify_or_keep
from bellpull.connect.links import Link, link_path
from bellpull.core.db.database import Database
from bellpull.core.db.leases import Leases
from bellpull.core.home import Home
from tests.support.programs import wait_for


def kept(home):
    return sorted((home.path / "spool").glob("*.json"))


def stored(server):
    return [(each["source"], each["title"] or each["text"]) for each in reversed(server.call("notices")["notices"])]


def restart(server):
    server.start()
    wait_for(lambda: not kept(server.home))


def hook_as(server, token, **fields):
    path = link_path(server.home, "claude")
    Link("claude", "worker", token, "", None, {}).write(path)
    event = {"hook_event_name": "Stop", "session_id": "1", "cwd": "/code/shop"} | fields
    return server.run("hook", "claude-code", str(path), stdin=json.dumps(event))


@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL])
def test_each_notice_survives_a_restart_under_its_own_sender(served, sink, end):
    ci, claude = served.token("ci"), served.token("claude")
    served.process.send_signal(end)
    served.process.wait()
    runs = [
        served.run("notify", "By the owner"),
        served.run("notify", "By a token", BELLPULL_TOKEN=ci),
        served.run("run", "true"),
        hook_as(served, claude),
    ]
    files = "".join(path.read_text() for path in kept(served.home))
    restart(served)
    wait_for(lambda: "By a token" in str([each["text"] for each in sink.received]))
    assert [done.returncode for done in runs] == [0] * 4
    assert all("is kept" in done.stdout + done.stderr for done in runs)
    assert ci not in files
    assert stored(served) == [
        ("command line", "By the owner"),
        ("ci", "By a token"),
        ("local agent", "true is done"),
        ("claude", "shop: finished"),
    ]
    assert "It is late" in served.output("explain", "n1")


def test_a_frozen_server_that_thaws_stores_the_notice_once(served):
    served.process.send_signal(signal.SIGSTOP)
    try:
        receipt = served.json("notify", "Frozen")
    finally:
        served.process.send_signal(signal.SIGCONT)
    wait_for(lambda: not kept(served.home))
    assert receipt["status"] == "spooled"
    assert receipt["id"] is None
    assert stored(served) == [("command line", "Frozen")]
    assert "It is late" in served.output("explain", "n1")


def test_a_server_that_has_yet_to_write_its_new_credentials_loses_nothing(served):
    [note] = served.home.processes.glob(f"{'?' * 16}.json")
    note.write_text(note.read_text().replace(served.access.owner_token, "bp_of-the-last-process"))
    receipt = served.json("notify", "In between")
    wait_for(lambda: not kept(served.home))
    assert receipt["status"] == "spooled"
    assert stored(served) == [("command line", "In between")]


def test_a_permission_request_that_finds_no_server_leaves_a_notice(served):
    token = served.token("claude")
    served.kill()
    done = hook_as(served, token, hook_event_name="PermissionRequest", tool_name="Bash", tool_input={"command": "ls"})
    restart(served)
    assert done.returncode == 0
    assert done.stdout == ""
    assert stored(served) == [("claude", "shop: needs you")]


def test_the_same_command_twice_is_still_a_retry(served):
    receipts = [served.json("notify", "Again") for _ in range(2)]
    assert [each["duplicate"] for each in receipts] == [False, True]


@pytest.mark.parametrize("words", [[" "], ["x" * 16_001], ["-p", "loud", "Hi"], ["--expires", "soonish", "Hi"]])
def test_what_the_server_would_refuse_is_not_kept(installation, words):
    done = installation.run("notify", *words)
    assert done.returncode == 1
    assert kept(installation.home) == []


def test_the_next_command_sends_what_was_kept_for_a_server_elsewhere(served, tmp_path, monkeypatch):
    tokens = {name: served.token(name) for name in ("ci", "gone", "cron")}
    served.call("revoke_token", name="gone")
    laptop, url = Home(tmp_path / "laptop"), served.url

    def notify(name, text):
        return served.run("notify", text, BELLPULL_HOME=str(laptop.path), BELLPULL_URL=url, BELLPULL_TOKEN=tokens[name])

    served.kill()
    away = [notify("gone", "Revoked"), notify("ci", "First")]
    launch, same_port = served._launch, ["serve", "--port", url.rpartition(":")[2]]
    with monkeypatch.context() as patch:
        patch.setattr(served, "_launch", lambda _, *rest: launch(same_port, *rest))
        served.start()
    back = notify("cron", "Second")
    [refused] = (laptop.path / "spool" / "refused").iterdir()
    first, report, second = stored(served)
    assert [done.returncode for done in (*away, back)] == [0, 0, 0]
    assert first == ("ci", "First")
    assert second == ("cron", "Second")
    assert kept(laptop) == []
    assert "refused 1 notice" in report[1]
    assert "refused 1 notice" in back.stderr
    assert "Revoked" in refused.read_text()
    assert tokens["gone"] not in refused.read_text()
    assert "It is late" in served.output("explain", "n1")


def test_a_kept_token_goes_to_no_other_server(served, tmp_path):
    laptop, token = {"BELLPULL_HOME": str(tmp_path / "laptop")}, served.token("ci")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        elsewhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        served.output("notify", "For the other", **laptop, BELLPULL_URL=elsewhere, BELLPULL_TOKEN=token)
    served.output("notify", "For this one", **laptop, BELLPULL_URL=served.url, BELLPULL_TOKEN=token)
    assert stored(served) == [("ci", "For this one")]
    assert len(kept(Home(tmp_path / "laptop"))) == 1


@pytest.mark.parametrize("has_token", [False, True])
def test_a_notice_is_kept_for_a_server_that_was_killed_while_it_started(served, sqlite_url, has_token):
    server = Connection(served.url, served.token("ci") if has_token else None)
    served.kill()
    # Where the database is PostgreSQL, the home has no such file to show that it is a server's.
    elsewhere = served.home.database.with_suffix(".away")
    with closing(Database(sqlite_url)) as database, Leases(database).running_in(served.home.processes):
        served.home.database.rename(elsewhere)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BELLPULL_HOME", str(served.home.path))
        notify_or_keep(server, {"text": "In between"})
    elsewhere.rename(served.home.database)
    restart(served)
    assert [text for _, text in stored(served)] == ["In between"]
    assert served.home.read_access() == [served.access]
