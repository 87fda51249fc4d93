from concurrent.futures import ThreadPoolExecutor

import pytest

from bellpull.client import waiting
from bellpull.client.approval import ApprovalWait
from tests.support.programs import wait_for


class CardOwner:
    """The owner, who sees each new card once."""

    def __init__(self, server):
        self._server, self._seen = server, 0

    def cards(self):
        return self._server.call("get_decisions")["decisions"][::-1]

    def texts(self):
        return [notice["text"] for notice in self._server.call("notices")["notices"]]

    def next_card(self):
        card, *_ = wait_for(lambda: self.cards()[self._seen :], seconds=60, what="a card")
        self._seen += 1
        return card

    def decide(self, card, choice="approve", **more):
        self._server.call("decide", id=card["id"], choice=choice, **more)

    def edit(self, card, arguments):
        self.decide(card, payload={"arguments": arguments})


@pytest.fixture
def owner(served, monkeypatch):
    """The owner of the server that `Client()` finds."""
    monkeypatch.setenv("BELLPULL_HOME", str(served.home.path))
    return CardOwner(served)


@pytest.fixture
def later(monkeypatch):
    """Runs a function in a thread. What still waits for the owner when the test ends is stopped."""
    waits, initialise = [], ApprovalWait.__init__

    def record(wait, *arguments):
        initialise(wait, *arguments)
        waits.append(wait)

    monkeypatch.setattr(ApprovalWait, "__init__", record)
    monkeypatch.setattr(waiting, "RETRY_SECONDS", 0.05)
    with ThreadPoolExecutor() as pool:
        yield pool.submit
        for wait in waits:
            wait.stop()
