import pytest

from bellpull.server.agent_check.playing import sample_player


@pytest.fixture(scope="package")
def player():
    with sample_player() as player:
        yield player
