import pytest

from tests.server.conftest import server as server
from tests.support.programs import wait_for


@pytest.fixture
def next_card(server):
    """Waits for the one open card. Any that a test leaves open is rejected."""

    def open_cards():
        return server.call("get_decisions", state="open")["decisions"]

    def next_card():
        (card,) = wait_for(open_cards, what="a card")
        return card

    yield next_card
    for card in open_cards():
        server.call("decide", id=card["id"], choice="reject")
