"""A gated call while bellpull restarts."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from bellpull.client import waiting
from bellpull.client.connection import Connection
from bellpull.connect.gate.approval import HeldCall
from bellpull.core.errors import Unauthorized, Unavailable

DOWN = Unavailable("No answer.", "Repeat it.")


@pytest.fixture
def troubles(server, monkeypatch):
    """By operation, the errors that its next calls raise after they have been carried out."""
    call, troubles = Connection.call, {}

    def cut_off(connection, operation, arguments=None):
        result = call(connection, operation, arguments)
        if troubles.get(operation) and threading.current_thread() is not threading.main_thread():
            raise troubles[operation].pop()
        return result

    monkeypatch.setenv("BELLPULL_HOME", str(server.home.path))
    monkeypatch.setattr(waiting, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(Connection, "call", cut_off)
    return troubles


@pytest.mark.parametrize(
    ("operation", "error"),
    [("claim_call", DOWN), ("finish_call", DOWN), ("get_decisions", Unauthorized("An old token.", "Wait."))],
)
def test_an_approved_call_goes_on_through_a_restart(server, next_card, troubles, operation, error):
    def run():
        approval = HeldCall(SimpleNamespace(name="bank", identity=operation), "pay", {}, wait=60).approval()
        approval.finish(threading.Event(), answered=True)
        return approval.card

    troubles[operation] = [error] * 3
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run)
        card = next_card()
        server.call("decide", id=card["id"], choice="approve")
    assert running.result() == card["id"]
    assert len(troubles[operation]) == 0
