"""`replay` runs the owner's own history under other settings."""

import random

import pytest

from bellpull.server.settings import replay as replay_module
from tests.support.world import World


def live(world, seed):
    """Two days of notices, snoozes, reminders, withdrawn cards and a short season."""
    chance = random.Random(seed)
    world.call("owner", "set_rule", attention="digest", source="chatty")
    world.remind("Stretch", "every day at 3pm")
    for number in range(90):
        world.wait(minutes=chance.choice([1, 2, 5, 30, 130]))
        if number in (60, 66):
            world.call("owner", "season", action="enter" if number == 60 else "leave")
        elif number % 17 == 0:
            world.settings(snooze={"minutes": 90})
            world.call("worker", "ask_user", question=f"Question {number}?")
        elif number % 23 == 0:
            world.settings(snooze=None)
        else:
            extra = chance.choice([{}, {"session": "s"}, {"topic": "t"}, {"expires_at": "1h"}])
            priority = chance.choice(["low", "normal", "normal", "urgent"])
            world.notify(
                f"Notice {number}", actor=chance.choice(["worker:a", "worker:chatty"]), priority=priority, **extra
            )
    world.wait(minutes=1)


def test_the_same_settings_give_the_same_history_and_nothing_is_changed(world):
    live(world, 1)
    settings, sent = world.settings(), len(world.phone.texts)
    result = world.call("owner", "replay")
    assert result["differing"] == 0
    assert result["would_be"] == result["was"]
    assert result["was"]["interruptions"] == len(world.phone.texts)
    world.call("owner", "replay", settings={"max_per_hour": 1})
    assert world.settings() == settings
    assert len(world.phone.texts) == sent


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_other_settings_give_what_living_under_them_gives(world, tmp_path):
    settings = {"max_per_hour": 1, "quiet_hours": {"start": "9pm"}, "digest_slots": ["noon"], "merge_minutes": 0}
    other = World(f"sqlite:///{tmp_path / 'other.db'}")
    other.settings(**settings)
    for each in (world, other):
        live(each, 2)
    result, lived = world.call("owner", "replay", settings=settings), other.call("owner", "replay")
    other.close()
    assert result["would_be"] == lived["was"] != result["was"]


def test_the_sentence_and_the_differences(world):
    assert world.call("owner", "replay")["sentence"] == "There are no notices to replay."
    world.go("22:00")
    for text, expiry in (("One", None), ("Two", None), ("Three", "1h")):
        world.notify(text, expires_at=expiry)
    world.go("09:00")
    result = world.call("owner", "replay", settings={"quiet_hours": {"start": "21:00"}})
    assert result["sentence"] == (
        "With these settings last week would have been 1 interruption, not 3; the longest wait, 10 hours. "
        "1 more notice would never have been sent."
    )
    assert result["differences"][0]["id"] == "n3"
    assert result["differences"][0]["would_be"] == "expired"
    error = world.refused("owner", "replay", settings={"keep_days": 9})
    assert "Unknown argument" in error.message


def test_a_history_that_is_too_long_is_shortened_and_says_so(world, monkeypatch):
    monkeypatch.setattr(replay_module, "MOST_NOTICES", 2)
    for text in ("One", "Two", "Three"):
        world.notify(text)
        world.wait(hours=1)
    result = world.call("owner", "replay")
    assert result["notices"] == 2
    assert result["start"][11:16] == "11:00"
    assert "the latest 2 notices" in result["sentence"]
