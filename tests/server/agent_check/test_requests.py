"""Every sample request can be passed, and is not passed by accident."""

import pytest

from bellpull.server.agent_check.checking import SAMPLES
from bellpull.server.agent_check.held_out import HELD_OUT
from bellpull.server.agent_check.requests import TUNED
from bellpull.server.agent_check.samples import SampleGroup, like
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


def test_names_and_answers_match_one_to_one():
    names = [each.name for each in SAMPLES]

    assert sorted(names) == sorted(RIGHT)
    assert not set(names) & set(SampleGroup)


def test_a_quarter_is_held_out():
    assert len(HELD_OUT) * 4 == len(SAMPLES)


def test_no_request_gives_its_own_facts_away():
    given_away = [each.name for each in SAMPLES if each.facts and all(like(f).search(each.says) for f in each.facts)]

    assert given_away == []
