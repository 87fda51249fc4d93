"""Runs loops one step at a time, in a fixed order, on a virtual clock. Simulations and tests use it."""

from collections.abc import Sequence
from datetime import datetime

from bellpull.core.clock import VirtualClock
from bellpull.core.db.database import Database
from bellpull.core.loops import Loop, earliest


class Stepper:
    def __init__(self, clock: VirtualClock) -> None:
        self.clock = clock
        self._due: dict[Loop, datetime | None] = {}

    def drive(self, loops: Sequence[Loop], database: Database) -> None:
        self._due = dict.fromkeys(loops, self.clock.now())
        for loop in loops:
            loop.advancing = lambda: True
        database.listen(self._wake_for)

    def rest(self) -> None:
        """Step until no loop has anything to do at the present moment."""
        while loop := next((loop for loop, due in self._due.items() if due and due <= self.clock.now()), None):
            self._due[loop] = None
            due = loop.step(self.clock.now())
            self._due[loop] = earliest((due, self._due[loop]))  # It may have woken itself.

    def advance(self, moment: datetime) -> None:
        self.rest()
        while (due := earliest(self._due.values())) and due <= moment:
            self.clock.set(due)
            self.rest()
        self.clock.set(moment)

    def _wake_for(self, hints: set[str]) -> None:
        self._due.update((loop, self.clock.now()) for loop in list(self._due) if loop.follows in hints)
