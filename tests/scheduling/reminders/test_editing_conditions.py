import json

import pytest

from tests.support.agent import ScriptedAgent


def judge(request):
    return json.dumps({"verdict": "met" if "has arrived" in repr(request) else "not_met", "reason": "I looked."})


@pytest.fixture
def world(make_world):
    return make_world(agent=ScriptedAgent(answer=judge))


def details(world):
    return world.call("owner", "list_reminders")["reminders"][0]["details"]


def refusal(world, reminder, **changes):
    return world.refused("owner", "manage_trigger", id=reminder["id"], action="edit", **changes).message


def test_a_condition_is_added_and_then_decides_whether_it_rings(world):
    reminder = world.remind("Tell Bo", "at 11")
    world.manage(reminder, "edit", condition="the parcel has shipped")
    assert details(world)["condition"] == "the parcel has shipped"
    world.go("11:05")
    assert world.phone.texts == []


def test_a_removed_condition_is_not_judged(world):
    reminder = world.remind("Tell Bo", "at 11", condition="the parcel has shipped")
    world.manage(reminder, "edit", condition="none")
    assert "condition" not in details(world)
    world.go("11:05")
    assert len(world.phone.texts) == 1


def test_one_that_is_waiting_is_checked_on_its_new_condition_at_once(world):
    reminder = world.remind("Tell Bo", None, condition="the parcel has shipped")
    world.wait(minutes=2)
    assert world.phone.texts == []
    world.manage(reminder, "edit", condition="the parcel has arrived")
    world.wait(minutes=1)
    assert len(world.phone.texts) == 1
    assert "has arrived" in world.phone.texts[0]


def test_one_with_no_time_needs_a_time_to_lose_its_condition(world):
    reminder = world.remind("Tell Bo", None, condition="the parcel has shipped")
    world.wait(minutes=2)
    assert "no time" in refusal(world, reminder, condition="none")
    assert "no time" in refusal(world, reminder, wait=False)
    world.manage(reminder, "edit", condition="none", when="at 11")
    world.go("11:05")
    assert len(world.phone.texts) == 1


def test_a_condition_on_the_weather_needs_a_location(world):
    reminder = world.remind("Coat", "at 11")
    assert "location" in refusal(world, reminder, condition="it's raining")


def test_an_edit_says_when_nothing_can_check_the_new_condition(make_world):
    world = make_world()
    reminder = world.remind("Tell Bo", "at 11")
    edited = world.call("owner", "manage_trigger", id=reminder["id"], action="edit", condition="the parcel has shipped")
    assert "No agent is configured to judge that" in edited["outcomes"][0]["sentence"]
