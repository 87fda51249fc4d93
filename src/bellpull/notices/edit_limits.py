"""How often sent messages may be edited to show progress, over all sources and topics together."""

from datetime import datetime, timedelta
from typing import NamedTuple

from bellpull.core.clock import SKEW
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState

# The most edits within each length of time.
LIMITS = {timedelta(minutes=1): 2, timedelta(hours=1): 20}


class PastEdit(NamedTuple):
    at: datetime
    source: str
    topic: str


class RecentEdits(StoredState):
    stored_as = "recent edits"

    # Newest first. An attempt counts however it ends.
    edits: tuple[PastEdit, ...] = ()

    def next_allowed(self, now: datetime) -> datetime:
        """Edits that seem to lie ahead were made before the clock was set back, and do not count."""
        times = [edit.at for edit in self.edits if edit.at <= now + SKEW]
        return max([now, *(times[most - 1] + window for window, most in LIMITS.items() if len(times) >= most)])

    def turn_of(self, source: str, topic: str) -> tuple[int, int]:
        """Sorts first the source that had the fewest edits, and then its topic that had."""
        topics = [edit.topic for edit in self.edits if edit.source == source]
        return len(topics), topics.count(topic)

    def add(self, tx: Tx, edit: PastEdit) -> None:
        self.change(tx, edits=(edit, *self.edits)[: max(LIMITS.values())])
