"""Careful programs. Each keeps one kind of work going, and repeats a call under its key until it is answered."""

import itertools
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from bellpull.client.connection import Connection, NotRunning
from bellpull.client.notifying import notify_or_keep
from bellpull.core.errors import BellpullError, Conflict, Invalid, Unavailable
from killing.owner import digest
from killing.record import CHANNELS, NTFY, TELEGRAM, Record

# The channels on which the owner can answer.
TWO_WAY = NTFY, TELEGRAM
BURSTS = 0.08


class Agents:
    """`tokens` has one for each channel, whose notices a rule sends there, and one for the owner."""

    def __init__(self, record: Record, url: str, tokens: dict[str, str], hub: Any) -> None:
        self.record, self.url, self.tokens, self._hub = record, url, tokens, hub
        self.is_up, self.ended = threading.Event(), threading.Event()
        self._numbers = itertools.count(1)
        self._last_reply: dict[str, str] = {}

    def jobs(self) -> Iterator[Callable[[], None]]:
        yield from (self.notify, self.remind, self.attach, self.comment)
        for channel in TWO_WAY:
            yield from (partial(self.ask, channel), partial(self.await_reply, channel))

    def keep_up(self, job: Callable[[], None]) -> None:
        while not self.ended.is_set():
            try:
                job()
            except BellpullError as refusal:
                self.record.refusals.append(refusal.message)
                self.wait_for_server()

    def label(self, kind: str) -> str:
        return f"{kind}-{next(self._numbers)}"

    def call(self, token: str, operation: str, **arguments: Any) -> Any:
        while True:
            are_kills_over = self.ended.is_set()
            try:
                return Connection(self.url, self.tokens[token]).call(operation, arguments)
            except Unavailable as error:
                if are_kills_over:
                    raise
                if "key" in arguments and not isinstance(error, NotRunning):
                    self.record.count("Keyed calls that were cut off and repeated")
            self.wait_for_server()

    def wait_for_server(self) -> None:
        time.sleep(0.01)
        self.is_up.wait()

    def notify(self) -> None:
        """As `bellpull notify` and the hooks do: a notice that gets no answer goes to the spool."""
        label = self.label("notice")
        self.record.begin("a notice", label)
        receipt = notify_or_keep(Connection(self.url), {"text": label})
        self.record.accepted[label] = receipt["id"]
        if receipt["status"] == "spooled":
            self.record.count("Notices that a program spooled")
        self._await_arrival(label)

    def remind(self) -> None:
        """Now and then many for one second, which leave by a path of their own. One of them is cancelled meanwhile."""
        count = random.randint(5, 40) if random.random() < BURSTS else 1
        due = (datetime.now(UTC) + timedelta(seconds=2 + count / 5)).isoformat(timespec="seconds")
        made = {}
        with suppress(Invalid):  # That second has passed, so the burst is smaller.
            for label in (self.label("reminder") for _ in range(count)):
                made[label] = self.call("owner", "schedule_reminder", text=label, when=due, key=label)["id"]
        cancelled = made.pop(list(made)[-1]) if len(made) > 3 else None
        for label in made:
            self.record.accepted[label] = None
            self.record.begin("a burst of reminders" if cancelled else "a reminder", label)
        if cancelled:
            self.record.wait_until(lambda: not self.record.arrived.isdisjoint(made))
            with suppress(Conflict):  # It has rung.
                self.call("owner", "cancel_reminder", id=cancelled)
        self._await_arrival(*made)

    def attach(self) -> None:
        label, files = self.label("report"), [self.new_file() for _ in range(random.randint(1, 2))]
        attachments = [{"name": name, "content": content} for name, content in files]
        receipt = self.call(random.choice(CHANNELS), "notify_user", text=label, attachments=attachments, key=label)
        self.record.accepted[label] = receipt["id"]
        self._await_arrival(label)

    def new_file(self) -> tuple[str, bytes]:
        label, content = self.label("file"), b"\0\xff" + random.randbytes(random.randint(1, 20_000))
        self.record.files[label] = digest(content)
        self.record.begin("an attachment", label)
        return f"{label}.bin", content

    def ask(self, channel: str) -> None:
        key = self.label("question")
        card = self.call(channel, "ask_user", question="Which plan?", options=["Plan A", "Plan B"], key=key)
        self._await_decision(channel, card)

    def comment(self) -> None:
        channel, number = random.choice(TWO_WAY), next(self._numbers)
        self._hub.add_issue(number)
        self._hub.quota = 5000
        action = {"kind": "github.comment", "target": f"acme/widgets#{number}", "summary": "Reply", "key": str(number)}
        card = self.call(channel, "request_action", **action, payload={"body": f"Fixed in {random.getrandbits(20)}."})
        self.record.begin("a comment", str(number))
        self._await_decision(channel, card)
        self.record.end(str(number))

    def await_reply(self, channel: str) -> None:
        label, began = self.label("topic"), time.monotonic()
        notice = self.record.accepted[label] = self.call(channel, "notify_user", text=label, key=label)["id"]
        while notice not in self.read_replies(channel, seconds=5) and self.record.has_patience(began):
            pass
        self.record.end(f"reply to {label}")

    def read_replies(self, channel: str, seconds: int = 0) -> list[str]:
        """Returns the ids of the notices that have new replies."""
        replies = self.call(channel, "get_replies", after=self._last_reply.get(channel), wait_seconds=seconds)
        for reply in replies["replies"]:
            self.record.read[reply["id"]], self._last_reply[channel] = reply, reply["id"]
        return [reply["notice"] for reply in replies["replies"]]

    def _await_arrival(self, *labels: str) -> None:
        self.record.wait_until(lambda: self.record.arrived.issuperset(labels))
        self.ended.wait(random.uniform(0, 0.6))  # Or these would crowd out the work that takes more steps.

    def _await_decision(self, channel: str, card: Any) -> None:
        began = time.monotonic()
        self.record.decisions[card["id"]] = card
        while not card["final"] and self.record.has_patience(began):
            (card,) = self.call(channel, "get_decisions", ids=[card["id"]], wait_seconds=5)["decisions"]
        self.record.decisions[card["id"]] = card
        self.record.end(card["id"])
