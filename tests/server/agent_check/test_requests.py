"""Every sample request can be passed, and is not passed by accident."""

import pytest

from bellpull.server.agent_check.held_out import HELD_OUT
from bellpull.server.agent_check.requests import TUNED
from tests.server.agent_check import held_out_answers, right_answers

RIGHT = right_answers.RIGHT | held_out_answers.RIGHT
# The held-out ones go by number, so that a test run does not show them to whoever is tuning.
EVERY_REQUEST = [pytest.param(each, id=each.name) for each in TUNED]
EVERY_REQUEST += [pytest.param(each, id=f"held_out{number}") for number, each in enumerate(HELD_OUT)]


@pytest.mark.parametrize("sample", EVERY_REQUEST)
def test_the_right_answer_passes(player, sample):
    played = player.play(sample, RIGHT[sample.name], 60)

    assert played.failure is None
    assert played.missing == []
    assert played.unwanted == []
    assert played.passed
