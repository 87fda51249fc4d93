"""What a token had set, once the token is revoked."""

import pytest

HELPER = "assistant:helper"


@pytest.fixture(autouse=True)
def token(world):
    world.call("owner", "create_token", name="helper", role="assistant")


def test_its_reminders_jobs_and_rules_are_paused_and_named(world):
    world.call(HELPER, "schedule_reminder", text="Nag", when="every hour")
    world.call(HELPER, "schedule_job", prompt="Sum up", when="11am")
    rule = world.call(HELPER, "set_rule", source="worker", attention="muted")
    world.remind("Mine", "11am")
    world.call("owner", "revoke_token", name="helper")
    world.notify("Green")
    world.wait(hours=3)
    told, green, mine = world.phone.texts
    assert f"paused: r1, j2, {rule['id']}." in told
    assert "Green" in green
    assert "Mine" in mine
    assert world.turns("job") == []


def test_a_one_off_that_the_owner_wanted_rings_when_resumed(world):
    receipt = world.call(HELPER, "schedule_reminder", text="Call the bank", when="11am")
    world.call("owner", "revoke_token", name="helper")
    world.wait(days=1)
    world.manage(receipt, "resume")
    assert "Call the bank" in world.phone.texts[-1]


def test_nothing_is_said_if_it_had_set_nothing(world):
    world.call("owner", "revoke_token", name="helper")
    assert world.phone.texts == []
