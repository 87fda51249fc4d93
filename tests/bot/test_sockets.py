"""Pairing, reconnecting and catching up on Slack and Discord, through their real client libraries."""

import logging
from contextlib import closing

import pytest

from bellpull.bot import posts
from bellpull.channels.chat import socket_thread
from bellpull.channels.registry import build_channels
from tests.support.programs import wait_for
from tests.support.world import Crash, ScriptedChannel, World

slack_only = pytest.mark.parametrize("service", ["slack"], indirect=True)
discord_only = pytest.mark.parametrize("service", ["discord"], indirect=True)


@pytest.fixture(params=["slack", "discord"])
def service(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def unpaired(service, sqlite_url):
    (channel,) = build_channels([service.entry], {})
    with closing(channel), closing(World(sqlite_url, channel, ScriptedChannel("mail"))) as world:
        yield world


@pytest.fixture
def world(service, unpaired):
    service.say(service.owner, unpaired.call("owner", "pair_chat")["message"])
    unpaired.poll()
    return unpaired


def drop(service, world, code=1001):
    """Close the socket, and let the gateway notice."""
    socket = world.phone._socket
    service.drop(code)
    wait_for(lambda: socket.failure)
    world.poll()


def reminders(world):
    return sorted(each["text"] for each in world.call("owner", "list_reminders")["reminders"])


def test_no_socket_is_open_before_pairing_or_after_unpairing(service, unpaired):
    world = unpaired
    world.poll()
    assert service.connections == 0
    offer = world.call("owner", "pair_chat", type=world.phone.kind)
    service.say(service.stranger, "!start wrong")
    service.say(service.owner, offer["message"])
    service.say(service.stranger, offer["message"])
    world.poll()
    (bot,) = world.call("owner", "list_chats")["bots"]
    assert [chat["chat_id"] for chat in bot["chats"]] == [service.owner]
    assert {each.user for each in service.shown} == {service.owner}
    world.call("owner", "unpair_chat", chat_id=service.owner)
    wait_for(lambda: not service.sockets)


def test_the_bot_names_commands_as_they_are_typed_there(service, world):
    service.say(service.owner, "!remind clean /status in 20 minutes")
    service.say(service.owner, "!nonsense")
    world.poll()
    welcome, reminder, refusal = (each.text for each in service.shown)
    assert "\n!pending" in welcome
    assert "/" not in welcome
    assert "group" not in welcome
    assert reminder.endswith("clean /status")
    assert refusal == "There is no command !nonsense, so nothing was done. See !help."


def test_what_another_app_writes_in_the_owners_name_decides_nothing(service, world):
    world.call("worker", "ask_user", question="Ship it?")
    service.say(service.owner, "Yes", to=service.shown[-1], app_id="A0AGENT", application_id="42")
    world.poll()
    assert world.decision({"id": "d1"})["state"] == "open"


def test_after_a_long_gap_each_message_and_reply_is_read_once_and_in_order(service, world):
    world.call("worker", "ask_user", question="Which colour?")
    card = service.shown[-1]
    service.say(service.owner, "!remind tea in 20 minutes")
    world.poll()
    drop(service, world)
    service.say(service.owner, "Green", to=card)
    for number in range(110):
        service.say(service.owner, "!snooze 2h" if number < 109 else "!snooze off")
    getattr(service, "unacknowledged", {}).clear()  # Slack gives up after some minutes.
    world.wait(seconds=2)
    assert world.decision({"id": "d1"})["choice"] == "Green"
    assert world.settings()["snooze"] is None
    assert reminders(world) == ["tea"]
    assert sum("noozed" in each.text for each in service.shown) == 110


def test_a_socket_that_keeps_dropping_is_reopened_ever_more_slowly(service, world):
    waits = []
    for _ in range(4):
        drop(service, world)
        began, before = world.now, service.connections
        while service.connections == before:
            world.wait(seconds=1)
        waits.append((world.now - began).seconds)
    assert waits == [2, 4, 8, 16]


def test_a_long_outage_raises_one_alarm_even_if_sending_fails_too(service, world):
    mail = world.channels[1]
    drop(service, world)
    with service.outage():
        world.wait(minutes=9)
        early = list(mail.texts)
        world.wait(minutes=5)
        world.notify("Deployed")
        world.wait(minutes=10)
    world.wait(minutes=2)
    service.start = world.now
    service.say(service.owner, "!remind tea in 20 minutes")
    world.poll()
    assert early == []
    assert ["cannot read" in text or "is broken" in text for text in mail.texts] == [True, False]
    assert reminders(world) == ["tea"]


def test_a_failure_on_each_side_of_a_sleep_raises_no_alarm(service, world):
    drop(service, world)
    with service.outage():
        world.wait(seconds=5)
        world.downtime("18:00")
        world.wait(minutes=1)
    assert world.call("owner", "notices")["notices"] == []


def test_no_credential_is_logged_at_any_level(caplog, service, request):
    caplog.set_level(logging.DEBUG)
    world = request.getfixturevalue("world")
    world.call("worker", "ask_user", question="Which colour?", options=["Red"])
    service.tap(service.owner, service.shown[-1], "Red")
    drop(service, world)
    assert world.decision({"id": "d1"})["choice"] == "Red"
    assert [secret for secret in service.secrets if secret in caplog.text] == []


@slack_only
def test_slack_is_answered_only_once_the_event_has_committed(service, world, monkeypatch):
    def crash(*_arguments):
        raise Crash

    wait_for(lambda: not service.unacknowledged)
    service.say(service.owner, "!help")
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(posts, "enqueue", crash)
        world.poll()
    assert len(service.unacknowledged) == 1
    world.poll()
    wait_for(lambda: not service.unacknowledged)


@slack_only
def test_slacks_routine_renewal_of_a_socket_is_no_failure(service, world, monkeypatch):
    monkeypatch.setattr(socket_thread, "STABLE_SECONDS", 0)
    socket = world.phone._socket
    service.push({"type": "disconnect", "reason": "refresh_requested"})
    wait_for(lambda: socket.failure)
    world.poll()
    assert world.call("owner", "list_chats")["bots"][0]["problem"] is None
    world.poll()
    assert service.connections == 2


@slack_only
def test_slacks_own_markup_is_taken_out_of_what_the_owner_typed(service, world):
    world.call("worker", "ask_user", question="Which file?")
    typed = "<http://setup.py|setup.py> &amp; <https://a.test/?x=1&amp;y> &lt;b&gt;"
    service.say(service.owner, "", to=service.shown[-1], raw=typed)
    world.poll()
    assert world.decision({"id": "d1"})["choice"] == "setup.py & https://a.test/?x=1&y <b>"


@discord_only
def test_a_long_discord_session_is_resumed_without_identifying_again(service, world, monkeypatch):
    monkeypatch.setattr(socket_thread, "STABLE_SECONDS", 0)
    service.drop()
    wait_for(lambda: service.resumed)
    service.say(service.owner, "!remind tea in 20 minutes")
    world.poll()
    assert service.identified == 1
    assert reminders(world) == ["tea"]


@discord_only
def test_outages_between_long_discord_sessions_do_not_add_up_to_a_long_wait(service, world):
    for _ in range(4):
        socket = world.phone._socket
        socket.opened_at -= socket_thread.STABLE_SECONDS
        with service.outage():  # So resuming fails.
            wait_for(lambda socket=socket: socket.failure)
        world.poll()
        world.wait(seconds=3)
        assert world.phone._socket
    assert service.identified == 5


@discord_only
def test_what_is_written_between_two_discord_sessions_is_read(service, world, monkeypatch):
    monkeypatch.setattr(socket_thread, "STABLE_SECONDS", 0)
    socket = world.phone._socket
    service.push({"op": 9, "d": False})
    wait_for(lambda: socket.failure)
    service.say(service.owner, "!remind tea in 20 minutes")
    world.poll()
    world.poll()
    assert service.identified == 2
    assert reminders(world) == ["tea"]


@discord_only
def test_discords_last_sessions_of_the_day_are_left_unused(service, world):
    service.sessions_left = 100
    drop(service, world)
    world.wait(minutes=30)
    service.sessions_left = 1000
    world.wait(minutes=30)
    assert service.identified == 1
    world.wait(minutes=1)
    assert service.identified == 2


@discord_only
def test_a_token_that_discord_resets_raises_the_alarm_at_once(service, world):
    drop(service, world, code=4004)
    assert "the bot token was refused" in service.shown[-1].text


@discord_only
def test_a_discord_application_whose_taps_go_elsewhere_is_not_paired(service, unpaired):
    service.endpoint_url = "https://other.test/taps"
    assert "Interactions Endpoint URL" in str(unpaired.refused("owner", "pair_chat"))


def test_the_answer_to_a_message_from_the_evening_does_not_ring_at_night(service, world):
    world.phone.stop_receiving()
    service.drop()
    service.say(service.owner, "!status")
    before = len(service.shown)
    world.downtime("03:00")
    world.poll()
    assert all(each.silent for each in service.shown[before:])
    world.go("08:00")
    assert len(service.shown) == before + 1
