"""Several real servers on one real PostgreSQL. They share no home, as if each had a machine of its own."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from bellpull.core.errors import Unavailable
from bellpull.core.interfaces.channel import REPEAT_NOTE
from tests.integrations.github.proposals import request
from tests.support.github import github_stand_in
from tests.support.installation import Installation
from tests.support.postgres import postgres_cluster
from tests.support.programs import wait_for
from tests.support.tampering import Time
from tests.support.telegram import telegram_stand_in

# With no polling to speak of, work that another server left is found by a hint or not at all.
HINTS_ONLY = {"bellpull.core.loops:POLL_SECONDS": 3600}
EAGER = {"bellpull.core.loops:POLL_SECONDS": 0.25, "bellpull.core.loops:AFTER_FAILURE": 0.1}
# A server may happen to hold the write lock as it freezes. This ends that before the others' calls give up.
EAGER |= {"bellpull.core.db.postgres:FROZEN_SECONDS": 2}
PAST_A_LEASE = 16


class Server(Installation):
    def freeze_at(self, boundary):
        Path(self.tamper["freeze"]).write_text(boundary)

    def wait_until_frozen(self):
        wait_for(lambda: not Path(self.tamper["freeze"]).exists(), what="the freeze")

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def stop(self):
        """A clean stop lets each loop end its step, so whatever the server meant to do has then been done."""
        self.thaw()
        self.process.terminate()
        assert self.process.wait() == 0
        assert "Traceback" not in self.log.read_text()

    def notify(self, text):
        return self.call("notify_user", text=text)

    def drain(self):
        wait_for(lambda: not self.call("notices", status="queued")["notices"], what="the outbox")


@pytest.fixture
def clock(tmp_path):
    return Time(tmp_path)


@pytest.fixture
def serve(postgres_url, sink, clock, tmp_path):
    with ExitStack() as stack:

        def serve(name, constants=EAGER, channel=None, database=postgres_url, **tables):
            server = stack.enter_context(Server(tmp_path / name))
            server.configure(channel or {"type": "webhook", "url": sink.url}, database=database, **tables)
            server.tamper = {"constants": constants, "ahead": clock.path, "freeze": str(tmp_path / name / "freeze")}
            server.start()
            server.call("notification_settings", quiet_hours=None, max_per_hour=None)
            return server

        yield serve


def delivered_ids(sink):
    return [notice["id"] for body in sink.received for notice in body["notices"]]


def last_words(sink):
    """Each message's last word, and whether it says that it may be a repeat."""
    return [(body["text"].split()[-1], body["text"].startswith(REPEAT_NOTE)) for body in sink.received]


def test_servers_share_one_cap_keep_the_order_and_hear_each_other(serve, sink):
    servers = [serve(name, HINTS_ONLY) for name in "ab"]
    servers[0].call("notification_settings", max_per_hour=5)
    with ThreadPoolExecutor(4) as pool:
        receipts = list(pool.map(lambda number: servers[number % 2].notify(f"Rush {number}"), range(16)))
    servers[0].drain()
    held = servers[1].call("notices", status="held", limit=30)["notices"]
    assert len(sink.received) == 5
    assert {notice["reason"] for notice in held} == {"hourly_cap"}
    assert sorted(delivered_ids(sink) + [notice["id"] for notice in held]) == sorted(each["id"] for each in receipts)

    servers[0].call("notification_settings", max_per_hour=None)
    servers[0].drain()
    sink.received.clear()
    accepted = [servers[number % 2].notify(f"Step {number}")["id"] for number in range(30)]
    servers[0].drain()
    assert delivered_ids(sink) == accepted

    servers[0].call("schedule_reminder", text="Tea", when="in 2 seconds")
    servers[0].kill()
    wait_for(lambda: "Tea" in sink.received[-1]["text"], what="the other server to ring")


def test_a_frozen_or_dead_sender_is_replaced_and_adds_nothing_when_it_thaws(serve, sink, clock):
    first, answer = serve("a"), threading.Event()
    sink.hook = lambda _request: answer.wait() and None
    first.notify("flying")
    wait_for(lambda: sink.received)
    first.freeze()
    answer.set()
    second = serve("b")
    second.notify("behind")
    assert last_words(sink) == [("flying", False)]
    clock.skip(PAST_A_LEASE)
    second.drain()
    first.stop()
    assert last_words(sink) == [("flying", False), ("flying", True), ("behind", False)]

    sink.received.clear()
    second.freeze_at("after ChannelSender.step: .*insert messages")
    with ThreadPoolExecutor() as pool:
        pool.submit(second.notify, "claimed")
        second.wait_until_frozen()
        first.start()
        clock.skip(PAST_A_LEASE)
        first.drain()
        second.stop()
    assert last_words(sink) == [("claimed", True)]

    sink.received.clear()
    sink.hook = lambda _request: first.kill()
    with suppress(Unavailable):  # The kill may overtake the answer.
        first.notify("orphaned")
    first.process.wait()
    sink.hook = None
    second.start()
    clock.skip(PAST_A_LEASE)
    second.drain()
    assert last_words(sink) == [("orphaned", False), ("orphaned", True)]


def test_a_server_frozen_with_the_write_lock_loses_it_and_refuses_its_call(serve, sink):
    first, second = serve("a"), serve("b")
    first.freeze_at("before Catalogue.*insert notices")
    with ThreadPoolExecutor() as pool:
        cut_off = pool.submit(first.notify, "refused")
        first.wait_until_frozen()
        second.notify("meanwhile")
        second.drain()
        first.thaw()
        assert isinstance(cut_off.exception(), Unavailable)
    first.notify("afterwards")
    first.drain()
    assert last_words(sink) == [("meanwhile", False), ("afterwards", False)]


def test_one_server_polls_telegram_and_another_takes_over(serve, clock):
    with telegram_stand_in() as telegram:
        first = serve("a", channel=telegram.entry | {"receive": True})
        poll = wait_for(lambda: telegram.open_poll)
        second = serve("b", channel=telegram.entry | {"receive": True})
        second.notify("Hello")
        second.drain()
        assert telegram.open_poll == poll
        assert len(telegram.calls("getUpdates")) == 1

        first.freeze()
        telegram.say("/remind cake in 20 minutes")  # It reaches the frozen server, which cannot confirm it.
        clock.skip(PAST_A_LEASE)
        wait_for(lambda: len(telegram.posts) == 2 and telegram.open_poll, what="the takeover")
        telegram.rival_polls()  # As a former poller does if it froze just before it asked.
        first.thaw()
        telegram.say("/remind tea in 30 minutes")
        wait_for(lambda: len(telegram.posts) == 3 and telegram.open_poll, what="the second reply")
        second.kill()
        clock.skip(PAST_A_LEASE)
        telegram.say("/remind jam in 40 minutes")
        wait_for(lambda: any("jam" in post.text for post in telegram.posts), what="the second takeover")
        assert [each["text"] for each in first.call("list_reminders")["reminders"]] == ["cake", "tea", "jam"]
        assert [notice["text"] for notice in first.call("notices")["notices"]] == ["Hello"]


def test_a_comment_is_posted_once_wherever_its_server_freezes(serve, clock):
    def approve(server, number):
        hub.add_issue(number)
        made = server.call("request_action", **request("comment", number=number))
        server.drain()
        pool.submit(server.call, "decide", id=made["id"], choice="approve")
        return made["id"]

    def state(server, made):
        return server.call("get_decisions", ids=[made])["decisions"][0]["state"]

    with github_stand_in() as hub, ThreadPoolExecutor() as pool:
        first, frozen = serve("a", github=hub.config), threading.Event()
        hub.next_write(then=lambda: (first.freeze(), frozen.set()))
        made = approve(first, 1)
        assert frozen.wait(30)
        second = serve("b", github=hub.config)
        wait_for(lambda: state(second, made) == "executed")
        first.stop()

        second.freeze_at("after Executor._reserve")
        made = approve(second, 2)
        second.wait_until_frozen()
        first.start()
        wait_for(lambda: state(first, made) == "unknown" or clock.skip(5))
        first.call("decide", id=made, choice="retry")
        wait_for(lambda: state(first, made) == "executed")
        second.stop()
        assert len(hub.posted(1)) == 1
        assert len(hub.posted(2)) == 1
        assert hub.writes == 2
        assert state(first, made) == "executed"


def test_calls_are_refused_while_postgresql_is_down_and_all_that_was_accepted_arrives(serve, sink):
    def listeners():
        return cluster.execute("SELECT pid FROM pg_stat_activity WHERE query LIKE 'LISTEN%'")

    with postgres_cluster() as cluster:
        url, answer = cluster.new_database(), threading.Event()
        servers = [serve(name, HINTS_ONLY, database=url) for name in "ab"]
        sink.hook = lambda _request: answer.wait() and None
        accepted = [server.notify(f"Before {number}")["id"] for number, server in enumerate(servers)]
        wait_for(lambda: sink.received)
        cluster.stop(signal.SIGQUIT)
        answer.set()
        for server in servers:
            with pytest.raises(Unavailable, match="database"):
                server.notify("During")
        cluster.start()
        accepted += [server.notify(f"After {number}")["id"] for number, server in enumerate(servers)]
        servers[0].drain()
        assert delivered_ids(sink) == accepted
        assert len(servers[0].call("notices")["notices"]) == 4
        wait_for(lambda: len(listeners()) == 2, what="both to listen again")
        assert not any("Traceback" in server.log.read_text() for server in servers)
