"""Sending the watchdog's alerts and pings."""

import shutil
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bellpull.core.config.loading import load_config, parse_config
from bellpull.core.errors import Invalid
from bellpull.core.home import Home
from bellpull.core.interfaces.channel import SENT, SendResult, SendStatus
from bellpull.watchdog.channels import ConfiguredChannels
from tests.support import world
from tests.support.world import Crash, ScriptedChannel
from tests.watchdog.rig import DOWN, RECOVERED


def break_down(rig, minutes=3):
    rig.server.kill()
    rig.wait(minutes=minutes)


def test_the_first_channel_that_is_on_and_takes_it_is_the_only_one(make_rig):
    off, failing, faulty, working, last = (ScriptedChannel(name) for name in "abcde")
    failing.answer, faulty.answer = world.GONE, lambda text: 1 / 0
    rig = make_rig(off, failing, faulty, working, last)
    rig.write_destinations(off=["a"])
    break_down(rig, 10)
    assert off.attempts == []
    assert len(failing.attempts) == 1
    assert rig.titles(working) == [DOWN]
    assert last.attempts == []
    assert rig.trouble is None


def test_it_is_retried_across_restarts_while_the_desktop_shows_it_once(make_rig):
    desktop = ScriptedChannel("desktop", local=True)
    rig = make_rig(ScriptedChannel(), desktop)
    rig.phone.answer = world.DOWN
    break_down(rig, 20)
    assert "phone: it is down" in rig.trouble
    rig.restart()
    rig.phone.answer = SENT
    rig.wait(minutes=2)
    assert rig.titles() == [DOWN]
    assert rig.titles(desktop) == [DOWN]
    assert rig.trouble is None
    assert not rig.phone.arrivals[0].repeat


def test_a_rate_limit_is_honoured_across_restarts(rig):
    rig.phone.script = [SendResult(SendStatus.RATE_LIMITED, "too many", timedelta(minutes=10))]
    break_down(rig)
    rig.restart()
    rig.wait(minutes=15)
    first, second = rig.phone.attempts
    assert second - first == timedelta(minutes=10)


def test_what_may_have_arrived_is_sent_again_as_a_repeat(rig):
    rig.phone.script = [Crash]
    with pytest.raises(Crash):
        break_down(rig)
    rig.restart()
    first, second = rig.phone.arrivals
    assert first.repeat is False
    assert second.repeat is True
    assert second.message.id == first.message.id


def test_an_alert_that_never_left_gives_way_to_the_recovery(rig):
    rig.phone.answer = world.DOWN
    break_down(rig)
    rig.serve()
    rig.wait(minutes=3)
    rig.phone.answer = SENT
    rig.wait(minutes=3)
    assert rig.titles() == [RECOVERED]
    assert "out since Wed 13 Jan 15:02" in rig.phone.texts[0]


@pytest.mark.parametrize(("zone", "silent"), [("Asia/Tokyo", True), ("Europe/Paris", False)])
def test_in_the_owners_quiet_hours_it_is_silent(rig, zone, silent):
    rig.write_destinations(zone=zone, quiet_hours=("23:00", "08:00"))
    break_down(rig)
    assert rig.phone.arrivals[0].message.silent is silent


def test_a_channel_that_always_rings_gets_it_when_quiet_hours_end(rig):
    rig.phone.always_rings = True
    rig.write_destinations(zone="Asia/Tokyo", quiet_hours=("23:00", "00:30"))
    break_down(rig)
    assert rig.titles() == []
    rig.wait(minutes=30)
    assert rig.titles() == [DOWN]


def test_it_alerts_once_even_if_the_whole_home_has_gone(rig):
    shutil.rmtree(rig.home.path)
    rig.server.freeze()
    rig.wait(minutes=10)
    assert rig.titles() == [DOWN]


def test_channels_follow_the_file_unless_it_is_damaged(tmp_path):
    home = Home(tmp_path)
    channels = ConfiguredChannels(home, load_config(home))
    for text in ('[[channels]]\ntype = "terminal"\nname = "new"', "[[chann", '[[channels]]\ntype = "?"', ""):
        home.config.write_text(text)
        openeds = [channel.name for channel in channels.open()]
        assert openeds == ["new"]


@pytest.fixture
def monitor():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_response(server.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_the_monitor_is_pinged_only_while_the_stamp_advances(make_rig, monitor, caplog):
    rig = make_rig(ping_url=f"http://127.0.0.1:{monitor.server_port}/s3cret")
    assert monitor.paths == ["/s3cret"] * 2
    break_down(rig)
    rig.restart()
    rig.wait(minutes=2)
    assert len(monitor.paths) == 2
    monitor.status = 404
    rig.serve()
    rig.wait(minutes=1)
    assert rig.trouble == "`watchdog.ping_url` answered with HTTP 404."
    assert "s3cret" not in caplog.text + repr(rig.config)


@pytest.mark.parametrize("line", ["stale_seconds = 4", 'ping_url = "hc.invalid/s3cret"'])
def test_a_bad_key_is_named_without_its_value(tmp_path, line):
    with pytest.raises(Invalid, match=f"watchdog.{line.split()[0]}") as refusal:
        parse_config(f"[watchdog]\n{line}", Home(tmp_path))
    assert "s3cret" not in str(refusal.value)
