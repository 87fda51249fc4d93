"""The real server process, from an agent's call to the owner's phone."""

import sqlite3
import stat
import sys
import threading
from contextlib import closing

import pytest

from bellpull.core.errors import Unavailable
from tests.support.mcp import converse, over_http, over_stdio
from tests.support.ntfy import ntfy_server
from tests.support.programs import wait_for
from tests.support.telegram import telegram_stand_in
from tests.support.webhook import Reply


def test_a_notice_reaches_ntfy_and_three_held_ones_survive_a_kill_as_one_digest(installation, tmp_path, database_url):
    with ntfy_server(tmp_path) as ntfy:
        installation.configure({"type": "ntfy", "url": f"{ntfy.url}/owner"}, database=database_url)
        token = installation.output("token", "create", "builder").strip()
        installation.start()
        installation.output("settings", "quiet_hours=off")
        converse(over_http(installation, token), ("notify_user", {"text": "Build is green"}))
        (first,) = wait_for(lambda: ntfy.messages("owner"))
        assert first["title"] == "builder"
        assert first["message"] == "Build is green"

        installation.output("snooze", "2h")
        calls = [("notify_user", {"text": f"Shard {name} copied"}) for name in "ABC"]
        _, *receipts = converse(over_stdio(installation, token), *calls)
        assert [(receipt["status"], receipt["reason"]) for receipt in receipts] == [("held", "snoozed")] * 3
        installation.kill()
        installation.start()
        assert len(installation.json("notices", "--status", "held")["notices"]) == 3
        assert len(ntfy.messages("owner")) == 1

        installation.output("snooze", "off")
        wait_for(lambda: len(installation.call("notices", status="sent")["notices"]) == 4)
        _, digest = ntfy.messages("owner")
        assert [digest["message"].count(f"Shard {name} copied") for name in "ABC"] == [1, 1, 1]


def test_with_no_file_it_serves_to_the_terminal_from_a_private_home(installation):
    installation.plain = True
    installation.start()
    receipt = installation.call("notify_user", text="Hello \x1b]0;title\x07there", priority="urgent")
    assert "No channel is on" in receipt["sentence"]
    wait_for(lambda: "there" in installation.log.read_text())
    assert "\x1b" not in installation.log.read_text()
    assert stat.S_IMODE(installation.home.path.stat().st_mode) == 0o700


def test_a_blocked_bot_falls_back_and_its_token_shows_nowhere(installation, sink):
    with telegram_stand_in() as telegram:
        installation.plain = True
        secret = "999999:wrong-and-secret-token-0123456789abcd"
        installation.configure(telegram.entry | {"token": secret}, {"type": "webhook", "url": sink.url})
        installation.start()
        receipt = installation.call("notify_user", text="Report", priority="urgent")
        wait_for(lambda: len(sink.received) == 2)
        assert "`telegram` is broken" in sink.received[0]["text"]
        tested = installation.run("channels", "test")
    assert tested.returncode == 1
    assert "telegram: failed" in tested.stdout
    assert "webhook: sent" in tested.stdout
    seen = [installation.log.read_text(), tested.stdout, tested.stderr, sink.received]
    seen += [installation.call("explain", id=receipt["id"]), installation.output("channels", "list")]
    assert secret.partition(":")[2] not in str(seen)


def test_a_429_is_obeyed_by_a_restarted_process(served, sink):
    sink.hook = lambda _request: Reply(429, headers={"Retry-After": "3600"})
    receipt = served.call("notify_user", text="Report")
    wait_for(lambda: served.call("explain", id=receipt["id"])["reason"] == "channel_failing")
    served.kill()
    served.start()
    (tested,) = served.call("test_channels")["channels"]
    assert "asked for a pause" in tested["problem"]
    assert len(sink.received) == 1


def test_a_clean_stop_finishes_the_message_in_flight_and_repeats_nothing(served, sink):
    answer = threading.Event()
    sink.hook = lambda _request: answer.wait() and None
    receipt = served.call("notify_user", text="Report")
    wait_for(lambda: sink.received)
    served.process.terminate()
    wait_for(lambda: "not running" in served.run("notices").stderr)
    answer.set()
    assert served.process.wait() == 0
    served.start()
    assert served.call("explain", id=receipt["id"])["status"] == "sent"
    assert len(sink.received) == 1


def test_a_locked_database_refuses_the_call_and_sends_nothing(served, sink):
    with closing(sqlite3.connect(served.home.database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        refused = served.run("call", "notify_user", '{"text": "Refused"}')
    assert refused.returncode == 3
    assert "locked" in refused.stderr
    served.output("notify", "Kept")
    assert [body["text"] for body in wait_for(lambda: sink.received)] == ["command line: Kept"]


def test_notify_keeps_a_notice_that_a_locked_database_refuses_and_it_arrives_once(served, sink):
    with closing(sqlite3.connect(served.home.database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        receipt = served.json("notify", "Not lost")
    wait_for(lambda: sink.received and not any(served.home.path.glob("spool/*.json")))
    assert receipt["status"] == "spooled"
    assert [notice["text"] for notice in served.call("notices")["notices"]] == ["Not lost"]
    assert len(sink.received) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, to limit another process's file size")
def test_a_full_disk_refuses_calls_and_all_that_it_accepted_arrives_once(served, sink):
    import resource

    served.call("notification_settings", max_per_hour=None)
    room = served.home.database.with_name("bellpull.db-wal").stat().st_size + 1_000_000
    resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    accepted = []
    with pytest.raises(Unavailable, match="disk"):
        for number in range(100):
            accepted.append(served.call("notify_user", text=f"{number} " + "x" * 15_000)["id"])
    resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    wait_for(lambda: not served.call("notices", status="queued")["notices"])
    assert [notice["id"] for body in sink.received for notice in body["notices"]] == accepted != []
    assert "Traceback" not in served.log.read_text()
