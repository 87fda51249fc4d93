"""What the agents and the owner did and saw. The judge reads this, and never bellpull's database."""

import re
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bellpull.core.interfaces.channel import REPEAT_NOTE

WEBHOOK, NTFY, TELEGRAM = CHANNELS = "webhook", "ntfy", "telegram"
# Every notice, reminder and file is named by such a label, so that it is known wherever it arrives.
LABEL = re.compile(r"\b(?:notice|spooled|reminder|report|file|topic)-\d+\b")


@dataclass(frozen=True)
class Arrival:
    channel: str
    text: str
    # The same for each copy of a message. Telegram and files have none.
    message: str | None = None
    # The decision's id, if this is its card.
    card: str | None = None
    # The SHA-256 of each file, by its label.
    files: dict[str, str] = field(default_factory=dict)
    at: float = field(default_factory=time.time)

    @property
    def names(self) -> set[str]:
        return {self.card} if self.card else {*LABEL.findall(self.text), *self.files}

    @property
    def is_marked(self) -> bool:
        return REPEAT_NOTE in self.text


@dataclass(frozen=True)
class Tap:
    card_text: str
    label: str


@dataclass(frozen=True)
class Typed:
    channel: str
    topic: str
    text: str


@dataclass
class Record:
    # How long anything is waited for before it counts as lost.
    patience: float
    # By label: what bellpull accepted, with the notice's id if it gave one; and each file's SHA-256.
    accepted: dict[str, str | None] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    # By decision: each as its agent last saw it, and what the owner tapped.
    decisions: dict[str, Any] = field(default_factory=dict)
    taps: dict[str, Tap] = field(default_factory=dict)
    # By label: the arguments of each call that was made through a gate.
    gated: dict[str, dict[str, str]] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    typed: list[Typed] = field(default_factory=list)
    # By the reply's id.
    read: dict[str, Any] = field(default_factory=dict)
    arrivals: list[Arrival] = field(default_factory=list)
    arrived: set[str] = field(default_factory=set)
    # When each server was ready, which is before it sent anything.
    starts: list[float] = field(default_factory=list)
    # By path: how many kills fell while something was on its way.
    kills_during: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    _under_way: dict[str, str] = field(default_factory=dict)
    _steps: int = 0
    _changed: threading.Condition = field(default_factory=threading.Condition)

    def begin(self, path: str, name: str) -> None:
        with self._changed:
            if name not in self.arrived or name in self.taps:
                self._under_way[name] = path

    def end(self, name: str) -> None:
        with self._changed:
            self._under_way.pop(name, None)
        self._step()

    def arrive(self, arrival: Arrival) -> None:
        with self._changed:
            self.arrivals.append(arrival)
            self.arrived |= arrival.names
            for name in arrival.names - {arrival.card}:
                self._under_way.pop(name, None)
        self._step()

    def count(self, what: str) -> None:
        with self._changed:
            self.counts[what] += 1

    def note_kill(self) -> None:
        with self._changed:
            self.kills_during.update(set(self._under_way.values()))

    def _step(self) -> None:
        with self._changed:
            self._steps += 1
            self._changed.notify_all()

    def wait_for_steps(self, steps: int) -> None:
        """Kills are spaced by work done and not by time, so that they meet the same work on a slow machine."""
        goal = self._steps + steps
        self.wait_until(lambda: self._steps >= goal)

    def wait_for_answer(self) -> None:
        """Until the oldest tap or reply that is on its way has reached its agent."""
        with self._changed:
            answers = (name for name, path in self._under_way.items() if path.startswith(("a tap", "a reply")))
            oldest = next(answers, None)
        self.wait_until(lambda: oldest not in self._under_way)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.patience or condition(), self.patience)

    def has_patience(self, since: float) -> bool:
        return time.monotonic() < since + self.patience

    def give_up(self) -> None:
        """End every wait."""
        self.patience = 0
        self._step()
