"""`kill -9` just before and just after each commit, from a call to its effect.

The server dies at every boundary that it has not yet died at. A flow is run again until it passes with no death.
"""

import itertools
import signal
from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial

import pytest

from bellpull.core.errors import Conflict, Unavailable
from bellpull.core.interfaces.channel import REPEAT_NOTE
from tests.integrations.github.proposals import request
from tests.support.github import github_stand_in
from tests.support.programs import wait_for
from tests.support.tampering import Time

QUICK = {
    "bellpull.core.loops:TICK_SECONDS": 0.02,
    "bellpull.integrations.github.rate_limit:BETWEEN_WRITES": 0,
}
RESERVED = "after Executor._reserve"


class Harness:
    def __init__(self, installation, sink, hub, folder):
        self.installation, self.sink, self.hub = installation, sink, hub
        self.clock, self.log = Time(folder), folder / "boundaries"
        self.accepted, self.reminders, self.actions = set(), [], []
        self._numbers = itertools.count(1)
        self.log.touch()
        installation.tamper = {"constants": QUICK, "ahead": self.clock.path, "crashes": str(self.log)}

    @property
    def kills(self):
        return self.log.read_text().splitlines()

    def call(self, operation, **arguments):
        """As a careful client does it: again and again, until there is an answer."""
        while True:
            try:
                return self.installation.call(operation, **arguments)
            except Unavailable:
                assert self.installation.process.wait(timeout=10) == -signal.SIGKILL
                self.installation.start()

    def ledger(self, **filters):
        found, before = [], None
        while page := self.call("notices", limit=30, before=before, **filters)["notices"]:
            found, before = found + page, page[-1]["id"]
        return found

    def exhaust(self, flow):
        before = None
        while before != self.kills:
            before = self.kills
            flow(next(self._numbers))
            wait_for(lambda: not self.ledger(status="queued"), what="the outbox")

    def notify(self, number):
        self.accepted.add(self.call("notify_user", text=f"Item {number}", key=f"{number}")["id"])

    def digest(self, number):
        self.call("notification_settings", snooze={"minutes": 1})
        for part in "ab":
            self.notify(f"{number}{part}")
        assert len(self.ledger(status="held")) == 2
        self.clock.skip(61)
        wait_for(lambda: not self.ledger(status="held"), what="the snooze to end")

    def fire(self, number, burst=False):
        made = self.call("schedule_reminder", text=f"Ring {number}", when="in 1 minute", key=f"{number}")
        self.reminders.append(made["id"])
        for more in "abc" * burst:
            key = f"{number}{more}"
            self.reminders.append(
                self.call("schedule_reminder", text=f"Ring {key}", when=made["next"][0], key=key)["id"]
            )
        self.clock.skip(61)
        wait_for(lambda: not self.call("list_reminders")["reminders"], what="the reminder")

    def act(self, number):
        self.hub.add_issue(number)
        earlier = len(self.kills)
        made = self.call("request_action", **request("comment", number=number, key=f"{number}"))
        wait_for(lambda: not self.ledger(status="queued"), what="the card")
        with suppress(Conflict):  # The first try committed.
            self.call("decide", id=made["id"], choice="approve")

        def outcome():
            (decision,) = self.call("get_decisions", ids=[made["id"]])["decisions"]
            # Only a server that died between its reservation and its post spends two minutes verifying.
            if decision["state"] == "executing" and any(RESERVED in kill for kill in self.kills[earlier:]):
                self.clock.skip(25)
            return decision["state"] in ("executed", "unknown") and decision["state"]

        self.actions.append((wait_for(outcome, what="the action"), number))


@pytest.fixture
def harness(installation, sink, database_url, tmp_path):
    with github_stand_in() as hub:
        installation.configure({"type": "webhook", "url": sink.url}, github=hub.config, database=database_url)
        harness = Harness(installation, sink, hub, tmp_path)
        installation.start()
        harness.call("notification_settings", quiet_hours=None, max_per_hour=None, max_decisions_per_hour=None)
        yield harness


def test_a_kill_at_each_commit_loses_nothing_and_does_nothing_twice(harness, sink):
    for flow in (harness.notify, harness.digest, harness.fire, partial(harness.fire, burst=True), harness.act):
        harness.exhaust(flow)
    ledger, kills = harness.ledger(), harness.kills
    print(*kills, sep="\n")

    for part in ("Catalogue", "HoldReleaser", "Scheduler", "ChannelSender", "Executor._reserve", "Executor._record"):
        assert {kill.split()[0] for kill in kills if part in kill} == {"before", "after"}, part
    assert "after ChannelSender.step: update messages" in kills
    assert {notice["id"] for notice in ledger if notice["text"].startswith("Item")} == harness.accepted
    assert [notice["subject"] for notice in reversed(ledger) if notice["text"].startswith("Ring")] == harness.reminders

    messages_of = defaultdict(list)
    for body in sink.received:
        for notice in body["notices"]:
            messages_of[notice["id"]].append(body)
    assert set(messages_of) == {notice["id"] for notice in ledger}
    for first, *repeats in messages_of.values():
        assert all(body["id"] == first["id"] and body["text"].startswith(REPEAT_NOTE) for body in repeats)
    # Only a kill between a send and its record can repeat it. Another thread's commit may fall in that time too.
    repeated = len(sink.received) - len({body["id"] for body in sink.received})
    assert 1 <= repeated <= sum(not kill.startswith("after ChannelSender") for kill in kills)
    assert any(len(body["notices"]) == 2 for body in sink.received)

    outcomes = Counter((state, len(harness.hub.posted(number))) for state, number in harness.actions)
    in_doubt = sum(RESERVED in kill for kill in kills)
    assert outcomes == {("executed", 1): len(harness.actions) - in_doubt, ("unknown", 0): in_doubt}
    assert harness.hub.writes == outcomes["executed", 1]
    assert sum("may or may not have been done" in notice["text"] for notice in ledger) == in_doubt
    assert "Traceback" not in harness.installation.log.read_text()
