"""Gathers what waits for the owner: cards, blocked sessions, and reminders that are not done."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bellpull.server.web.request import PageRequest

# Of each kind.
MOST_SHOWN = 20
# Of the cards that the browser shows already.
MOST_KEPT = 100


@dataclass(frozen=True)
class Waiting:
    # Each a kind and a record, newest first.
    entries: list[tuple[str, Any]]
    cards: list[Any]
    count: int
    # How many of them are not among the entries.
    hidden: int


def cards_on_screen(request: PageRequest) -> list[str]:
    """The cards that the browser shows. One that is settled meanwhile stays there, to say what became of it."""
    return request.query.get("shown", "").split()[:MOST_KEPT]


def count_by_source(request: PageRequest) -> Counter[str]:
    counts = Counter[str](request.read("review_decisions", which="named")["waiting"])
    return counts + Counter(each["source"] for each in (*_blocked(request), *_undone(request)))


def gather(request: PageRequest, source: str | None = None) -> Waiting:
    """Everything that waits, or one source's share of it."""
    wanted = {"ids": cards_on_screen(request), "source": source, "limit": MOST_SHOWN}
    cards = request.read("review_decisions", newest_first=True, **wanted)["cards"]
    sessions, reminders = (
        [each for each in found if source in (None, each["source"])][:MOST_SHOWN]
        for found in (_blocked(request), _undone(request))
    )
    timed = [
        (datetime.fromisoformat(each[time]), kind, each)
        for kind, time, found in (
            ("card", "at", cards),
            ("session", "since", sessions),
            ("reminder", "rang_at", reminders),
        )
        for each in found
    ]
    entries = [(kind, each) for _, kind, each in sorted(timed, key=lambda entry: entry[0], reverse=True)]
    counts = count_by_source(request)
    count = counts[source] if source else counts.total()
    settled = sum("reject" not in card["choices"] for card in cards)
    return Waiting(entries, cards, count, max(0, count - len(entries) + settled))


def _blocked(request: PageRequest) -> list[Any]:
    """The sessions that wait at their terminal. One that has an open card is shown as that card."""
    sessions = request.read("list_sessions")["sessions"]
    return [each for each in reversed(sessions) if each["state"] == "blocked" and not each["cards"]]


def _undone(request: PageRequest) -> list[Any]:
    return list(request.read("undone_reminders")["reminders"])
