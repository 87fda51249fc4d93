"""Kill a real server at random moments under a mixed load, and count what was lost or done twice."""

import argparse
import itertools
import os
import random
import sys
import tempfile
import threading
import time
from bisect import bisect
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rig import describe_machine, report

from bellpull.core.errors import Conflict, Unavailable
from bellpull.core.interfaces.channel import REPEAT_NOTE

# GitHub's stand-in has no need of the pause between writes, and an attempt in doubt need not be watched for minutes.
QUICK = {"bellpull.integrations.github.rate_limit:BETWEEN_WRITES": 0, "bellpull.decisions.loops.executor:VERIFY_FOR": 2}


class Load:
    """Three careful clients, which repeat a call under its key until it is answered."""

    def __init__(self, installation: Any, hub: Any) -> None:
        self._installation, self._hub = installation, hub
        self.ended = threading.Event()
        self.notices: list[str] = []
        self.reminders: list[str] = []
        self.comments: dict[int, str] = {}

    def call(self, operation: str, **arguments: Any) -> Any:
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            with suppress(Unavailable):
                return self._installation.call(operation, **arguments)
            time.sleep(0.02)
        raise SystemExit("The server did not come back.")

    def keep_up(self, kind: str) -> None:
        for number in itertools.count(1):
            getattr(self, kind)(number)
            if self.ended.wait(0.03):
                return

    def notify(self, number: int) -> None:
        self.notices.append(self.call("notify_user", text=f"Item {number}", key=str(number))["id"])

    def remind(self, number: int) -> None:
        made = self.call("schedule_reminder", text=f"Ring {number}", when="in 2 seconds", key=str(number))
        self.reminders.append(made["id"])

    def comment(self, number: int) -> None:
        self._hub.add_issue(number)
        self._hub.quota = 5000
        action = {"kind": "github.comment", "target": f"acme/widgets#{number}", "payload": {"body": "Thank you."}}
        self.comments[number] = self.call("request_action", **action, summary="Reply", key=str(number))["id"]
        with suppress(Conflict):  # An earlier try committed.
            self.call("decide", id=self.comments[number], choice="approve")
        self.state(number, seconds=1)

    def state(self, number: int, seconds: int = 0) -> str:
        return str(
            self.call("get_decisions", ids=[self.comments[number]], wait_seconds=seconds)["decisions"][0]["state"]
        )

    def settle(self) -> dict[int, str]:
        """Wait for the server to finish, and return how each comment ended."""
        states = {number: self.state(number, seconds=20) for number in self.comments}
        for _ in range(300):
            if not (self.call("list_reminders")["reminders"] or self.call("notices", status="queued")["notices"]):
                break
            time.sleep(0.1)
        return states

    def ledger(self) -> list[Any]:
        found: list[Any] = []
        while page := self.call("notices", limit=30, before=found[-1]["id"] if found else None)["notices"]:
            found += page
        return found


def judge(load: Load, hub: Any, arrivals: list[tuple[float, Any]], starts: list[float]) -> bool:
    states, ledger = load.settle(), load.ledger()
    delivered = {notice["id"] for _, body in arrivals for notice in body["notices"]}
    rings = Counter(notice["subject"] for notice in ledger if notice["id"] in delivered)
    posts = {number: len(hub.posted(number)) for number in states}
    # A comment that was not posted is accounted for only if the owner was told that it is in doubt.
    alarmed = {notice["subject"] for notice in ledger if notice["kind"] == "alarm" and notice["id"] in delivered}
    doubtful = {number for number in states if states[number] == "unknown" and load.comments[number] in alarmed}
    lost = len(set(load.notices) - delivered) + sum(not rings[reminder] for reminder in load.reminders)
    lost += sum(not (posts[number] and states[number] == "executed") for number in states.keys() - doubtful)
    # A repeat is charged to the kill that cut off the copy before it.
    repeats: Counter[int] = Counter()
    last_life: dict[str, int] = {}
    carriers: dict[str, str] = {}
    disguised = 0
    for moment, body in arrivals:
        if body["id"] in last_life:
            repeats[last_life[body["id"]]] += 1
            disguised += not body["text"].startswith(REPEAT_NOTE)
        last_life[body["id"]] = bisect(starts, moment)
        disguised += sum(carriers.setdefault(each["id"], body["id"]) != body["id"] for each in body["notices"])
    print(f"{len(load.notices)} notices, {len(load.reminders)} reminders, {len(states)} approved comments")
    return all(
        [
            report("Lost", lost, "", 1),
            report("Repeats for each kill, on average", repeats.total() / len(starts), ""),
            report("Most repeats for one kill", max(repeats.values(), default=0), "", 2),
            report("Repeats that did not say so", disguised, "", 1),
            report("Reminders that rang twice", sum(rings[reminder] > 1 for reminder in load.reminders), "", 1),
            report("Comments posted twice", sum(count > 1 for count in posts.values()), "", 1),
            report("Comments in doubt, with an alarm", len(doubtful), ""),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--database", help="an empty PostgreSQL database, instead of SQLite")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("BELLPULL_", "TELEGRAM_", "CALENDAR_"))]:
        del os.environ[name]
    # The tests' stand-ins and launcher, which are untyped.
    sys.path.insert(0, str(Path(__file__).parents[1]))
    describe_machine()
    began, chance = time.monotonic(), random.Random()
    arrivals: list[tuple[float, Any]] = []
    starts: list[float] = []
    with (
        tempfile.TemporaryDirectory() as folder,
        resolve_name("tests.support.webhook:webhook_sink")() as sink,
        resolve_name("tests.support.github:github_stand_in")() as hub,
        resolve_name("tests.support.installation:Installation")(Path(folder)) as installation,
        ThreadPoolExecutor() as pool,
    ):
        sink.hook = lambda request: arrivals.append((time.monotonic(), request.json))
        database = {"database": options.database} if options.database else {}
        installation.configure({"type": "webhook", "url": sink.url}, github=hub.config, **database)
        installation.tamper = {"constants": QUICK}
        installation.start()
        load = Load(installation, hub)
        load.call("notification_settings", quiet_hours=None, max_per_hour=None, max_decisions_per_hour=None)
        clients = [pool.submit(load.keep_up, kind) for kind in ("notify", "remind", "comment")]
        try:
            for _ in range(options.kills):
                load.call("list_reminders")  # However slow the machine, the kill meets a server that is at work.
                time.sleep(chance.uniform(0, 0.3))
                installation.kill()
                time.sleep(0.03)  # What the dead process had sent is still being read.
                starts.append(time.monotonic())
                installation.start()
        finally:
            load.ended.set()
        for client in clients:
            client.result()
        met = judge(load, hub, arrivals, starts)
    print(f"{options.kills} kills in {time.monotonic() - began:.0f} s")
    raise SystemExit(not met)


if __name__ == "__main__":
    main()
