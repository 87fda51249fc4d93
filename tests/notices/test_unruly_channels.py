"""Local and remote channels that fail in every way, on messages of many parts, leave nothing stuck."""

import random
from datetime import timedelta

import pytest

from bellpull.core.interfaces.channel import SENT, SendResult, SendStatus
from tests.support.world import DOWN, GONE, REJECTED, TIMED_OUT, Crash, ScriptedChannel

LIMITED = SendResult(SendStatus.RATE_LIMITED, "too many requests", timedelta(minutes=7))


def survive(world, seconds):
    """Let time pass, restarting after each crash."""
    end = world.now + timedelta(seconds=seconds)
    while True:
        try:
            return world.stage.advance(end)
        except Crash:
            world.stage.start()


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", range(20))
def test_nothing_is_left_stuck_once_unruly_channels_behave(seed, make_world):
    chance = random.Random(seed)
    channels = [ScriptedChannel(name, part_size=40, local=chance.random() < 0.2) for name in "abc"]
    world = make_world(*channels)
    world.settings(max_per_hour=chance.choice([2, None]))
    for number in range(30):
        answers = [SENT, DOWN, GONE, REJECTED, TIMED_OUT, LIMITED, Crash]
        chance.choice(channels).script += chance.choices(answers, k=chance.randint(0, 4))
        if chance.random() < 0.2:
            world.settings(channels={chance.choice("abc"): chance.random() < 0.6}, rest=False)
        world.notify(f"Item {number} " * chance.randint(1, 12), priority=chance.choice(["low", "normal"]), rest=False)
        survive(world, chance.choice([0, 1, 59, 130, 900]))
    world.settings(channels=dict.fromkeys("abc", True), rest=False)
    survive(world, 2 * 86400)
    unsent = [world.call("owner", "notices", status=status, kinds=["info"])["notices"] for status in ("queued", "held")]
    assert unsent == [[], []]
