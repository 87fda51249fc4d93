"""Who may switch which channel."""

import unicodedata

import pytest

from bellpull.channels.registry import build_channels
from tests.support.world import GONE, ScriptedChannel


def channels(*names):
    return [ScriptedChannel(name, local=name == "toast") for name in names]


def switches(world):
    return world.settings()["channels"]


@pytest.mark.parametrize(
    ("names", "change"),
    [
        (["phone"], {"phone": False}),
        (["phone"], {" PHONE ": False}),
        (["phone", "toast"], {"phone": False}),
        (["toast", "phone"], {"phone": False}),
        (["phone", "mail"], {"phone": False, "mail": False}),
    ],
)
def test_only_the_owner_switches_off_the_last_channel_that_reaches_them(make_world, names, change):
    world = make_world(*channels(*names))
    error = world.refused("assistant", "notification_settings", channels=change, max_per_hour=1)
    assert error.code == "forbidden"
    assert all(switches(world).values())
    assert world.settings()["max_per_hour"] == 6
    world.settings(channels=change)
    assert not switches(world)["phone"]


def test_an_assistant_may_switch_while_another_channel_reaches_the_owner(make_world):
    world = make_world(*channels("phone", "mail", "toast"))
    world.call("assistant", "notification_settings", channels={"phone": False, "toast": False})
    world.refused("assistant", "notification_settings", channels={"mail": False})
    world.call("assistant", "notification_settings", channels={"mail": False, "phone": True})
    assert switches(world) == {"phone": True, "mail": False, "toast": False}


def test_an_assistant_may_not_put_a_local_channel_in_front(make_world):
    world = make_world(*channels("toast", "phone"))
    world.settings(channels={"toast": False})
    error = world.refused("assistant", "notification_settings", channels={"toast": True})
    assert error.code == "forbidden"


def test_a_broken_channel_does_not_count_and_may_be_switched_off(make_world):
    world = make_world(*channels("phone", "mail"))
    world.phone.answer = GONE
    world.notify("Report")
    world.refused("assistant", "notification_settings", channels={"mail": False})
    world.call("assistant", "notification_settings", channels={"phone": False})
    assert switches(world) == {"phone": False, "mail": True}


def test_a_bot_that_is_not_paired_does_not_count(make_world):
    (bot,) = build_channels([{"type": "telegram", "token": "1:a", "api_url": "http://127.0.0.1:1"}], {})
    world = make_world(ScriptedChannel(), bot)
    error = world.refused("assistant", "notification_settings", channels={"phone": False})
    assert error.code == "forbidden"


def test_an_assistant_may_switch_on_when_all_are_off(world):
    world.settings(channels={"phone": False})
    world.call("assistant", "notification_settings", channels={"phone": True})
    assert switches(world) == {"phone": True}


@pytest.mark.parametrize("typed", ["BÜRO straße", unicodedata.normalize("NFD", "Büro Straße"), "Büro\u00a0 Straße"])
def test_a_name_matches_however_it_is_typed(make_world, typed):
    world = make_world(*channels("Büro Straße"))
    world.settings(channels={typed: False})
    assert switches(world) == {"Büro Straße": False}


def test_names_that_differ_only_in_case_are_switched_apart(make_world):
    world = make_world(*channels("Phone", "phone"))
    world.settings(channels={"phone": False})
    assert switches(world) == {"Phone": True, "phone": False}
