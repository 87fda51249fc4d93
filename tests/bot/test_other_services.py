"""What the bot does for kinds of channel that Telegram is not."""

from contextlib import ExitStack, closing

import pytest

from bellpull.bot import pairing
from tests.bot.rigs import MemoryRig
from tests.support.agent import ScriptedAgent
from tests.support.world import World


@pytest.fixture
def rig():
    return MemoryRig()


@pytest.fixture
def start(database_url):
    with ExitStack() as stack:
        yield lambda channel: stack.enter_context(closing(World(database_url, channel, agent=ScriptedAgent())))


@pytest.fixture
def anonymous(rig, start):
    """A gateway whose channel cannot tell who writes, with a question open."""
    channel = rig.open(chat=rig.owner, owner=rig.owner, receive=True)
    channel.identifies_users = False
    world = start(channel)
    world.call("worker", "ask_user", question="Which folder?")
    return world


def pair(rig, world, user):
    with world.database.write() as tx:
        code, _ = pairing.issue_code(tx, world.stage.gateway.bots[0], world.now)
    rig.say(user, f"/start {code}")
    world.poll()


def unpair(world, user):
    with world.database.write() as tx:
        pairing.unpair(tx, world.stage.gateway.bots[0], user)
    world.poll()


def test_without_known_users_what_refers_to_no_sent_message_is_only_recorded(rig, anonymous):
    rig.say(rig.owner, "/snooze 2h")
    rig.say(rig.owner, "Hello")
    rig.service.push(rig.owner, button="d1:reject", reply_to=f"{rig.owner}:a-guess")
    anonymous.poll()
    entries = anonymous.call("owner", "audit", source="stranger@memory")["entries"]
    assert [each.text.startswith("Nothing was done.") for each in rig.shown] == [False, True, True, True]
    assert anonymous.settings()["snooze"] is None
    assert anonymous.decision({"id": "d1"})["state"] == "open"
    assert [entry["operation"] for entry in entries] == ["memory_tap", "memory_message", "memory_message"]


def test_without_known_users_a_reply_is_an_answer_and_never_a_command_or_chat(rig, anonymous):
    rig.say(rig.owner, "/status", to=rig.shown[-1])
    anonymous.notify("Deployed")
    rig.say(rig.owner, "Tell me more", to=rig.shown[-1])
    anonymous.poll()
    assert anonymous.decision({"id": "d1"})["choice"] == "/status"
    assert rig.shown[-1].text == "Your reply is ready for worker to read."
    assert anonymous.agent.requests == []


def test_the_connection_is_closed_once_no_chat_is_paired(rig, start):
    world = start(rig.open())
    pair(rig, world, rig.owner)
    assert rig.service.connected
    unpair(world, None)
    assert not rig.service.connected


def test_unpairing_a_chat_leaves_the_cards_of_one_with_a_similar_id(rig, start):
    world = start(rig.open())
    pair(rig, world, rig.stranger)
    pair(rig, world, rig.owner)
    world.call("worker", "ask_user", question="Which colour?", options=["Red"])
    card = rig.shown[-1]
    unpair(world, rig.owner)
    rig.tap(rig.stranger, card, "Red")
    world.poll()
    assert world.decision({"id": "d1"})["choice"] == "Red"
