"""A channel that has recovered while there was nothing to send is not reported as still failing."""

from bellpull.core.interfaces.channel import SENT
from tests.bot.memory_channel import MemoryChannel, MemoryService
from tests.support.world import DOWN, ScriptedChannel


def problems(world):
    return " ".join(world.call("owner", "self_vitals")["problems"])


def test_a_channel_that_is_no_longer_tried_is_said_to_have_failed_when_it_last_was(make_world):
    world = make_world(ScriptedChannel(), ScriptedChannel("mail"))
    world.phone.answer = DOWN
    world.notify("Built")
    world.wait(minutes=2, seconds=30)
    assert "phone has been failing for 2 minutes" in problems(world)
    world.wait(hours=5)
    assert "phone failed when it was last tried, 5 hours ago (it is down)" in problems(world)


def test_an_escalation_that_arrives_shows_that_its_channel_works(make_world):
    world = make_world(ScriptedChannel(), ScriptedChannel("mail"))
    world.settings(escalate_minutes=10)
    world.phone.answer = DOWN
    world.call("worker", "ask_user", question="Which?")
    world.wait(minutes=5)
    world.phone.answer = SENT
    world.wait(minutes=10)
    assert len(world.phone.arrivals) == 1
    assert problems(world) == ""


def test_a_reply_that_arrives_shows_that_its_channel_works(make_world):
    service = MemoryService()
    world = make_world(MemoryChannel(service, chat="ada", receive=True, owner="ada"), ScriptedChannel("mail"))
    service.up = False
    world.notify("Built")
    world.wait(minutes=5)
    service.up = True
    service.push("ada", text="/help")
    world.poll()
    assert problems(world) == ""
