"""Works out when another card fits under the hourly cap, or may pass it. It needs no database."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

CAP_WINDOW = timedelta(hours=1)
# A source with this many unanswered cards gets no pass.
UNANSWERED_PER_SOURCE = 5
# How many unanswered cards may pass a full cap in an hour.
CARD_PASSES = 10
_ALWAYS, _NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


class CountedCard(NamedTuple):
    """An unanswered card that has been sent, or is about to be."""

    seq: int
    source: str
    session: str | None
    sent_at: datetime
    passed_cap: bool
    # False once it was withdrawn or has expired. It still counts for its hour, or asking and withdrawing would flood.
    is_open: bool


class CardPlaces:
    def __init__(self, cards: Iterable[CountedCard] = ()) -> None:
        self._seqs: set[int] = set()
        # Each list holds the moments at which cards stop counting, soonest first.
        self._all: list[datetime] = []
        self._passed: list[datetime] = []
        self._by_source: defaultdict[str, list[datetime]] = defaultdict(list)
        self._by_session: defaultdict[tuple[str, str | None], list[datetime]] = defaultdict(list)
        for card in cards:
            self.add(card)

    def __contains__(self, seq: int) -> bool:
        return seq in self._seqs

    def add(self, card: CountedCard) -> None:
        end = card.sent_at + CAP_WINDOW
        self._seqs.add(card.seq)
        insort(self._all, end)
        if card.passed_cap:
            insort(self._passed, end)
        for ends in (self._by_source[card.source], self._by_session[card.source, card.session]):
            insort(ends, _NEVER if card.is_open else end)

    def next_place(self, cap: int) -> datetime:
        """From when the cap has room. It may be in the past."""
        return _fewer_than(cap, self._all)

    def next_pass(self, source: str, session: str | None) -> datetime:
        """From when a card of this source and session passes a full cap. It may be in the past."""
        return max(
            _fewer_than(1, self._by_session[source, session]),
            _fewer_than(UNANSWERED_PER_SOURCE, self._by_source[source]),
            _fewer_than(CARD_PASSES, self._passed),
        )


def _fewer_than(limit: int, ends: Sequence[datetime]) -> datetime:
    return ends[-limit] if len(ends) >= limit else _ALWAYS
