"""A change does what it was typed to do, and `preview_settings` says beforehand what else it does."""

import pytest

from tests.support.agent import ScriptedAgent


def effects(world, **changes):
    return world.call("owner", "preview_settings", **changes)["effects"]


def test_a_preview_names_what_moves_is_held_or_is_deleted_and_stores_nothing(world):
    world.notify("Long ago")
    world.wait(days=14)
    world.remind("Stretch", "every day at 11am")
    world.remind("Dentist", "today at 3pm")
    before = world.settings()

    moved = effects(world, timezone="America/Chicago")
    held = effects(world, snooze={"minutes": 120})
    deleted = effects(world, keep_days=7)
    harmless = effects(world, timezone="America/Toronto", keep_days=400, snooze={"minutes": 30})

    assert moved == [
        "Quiet hours and digests follow the clock in America/Chicago, where it is 09:00.",
        "“Stretch” moves from Wed 27 Jan 11:00 EST to Wed 27 Jan 11:00 CST.",
        "“Dentist” stays at Wed 27 Jan 15:00 EST, which is Wed 27 Jan 14:00 CST.",
    ]
    assert held == ["“Stretch”, due Wed 27 Jan 11:00 EST, is held until Wed 27 Jan 12:00 EST."]
    assert deleted[0].endswith("Today that is 1 notice and 0 decisions.")
    assert harmless == []
    assert world.settings() == before


@pytest.mark.parametrize(
    ("typed", "suggested"),
    [("GMT+1", "Europe/Berlin or Europe/London"), ("utc -5", "America/New_York"), ("+05:30", "Asia/Kolkata")],
)
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_an_offset_is_steered_to_a_place_that_has_it(world, typed, suggested):
    refusal = world.refused("owner", "notification_settings", timezone=typed)
    assert suggested in refusal.message
    assert "Etc/" not in refusal.message


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_active_hours_without_am_or_pm_stay_within_the_day(world):
    for typed, stored in [
        ({"start": "9", "end": "5"}, ("09:00", "17:00")),
        ({"end": "6:30"}, ("09:00", "18:30")),
        ({"start": "1", "end": "5"}, ("13:00", "17:00")),
        ({"start": "22", "end": "6"}, ("22:00", "06:00")),
        ({"start": "9am", "end": "5am"}, ("09:00", "05:00")),
        ({"start": "20:00", "end": "10:00"}, ("20:00", "10:00")),
    ]:
        hours = world.settings(heartbeat=typed)["heartbeat"]
        assert hours["start"] == stored[0]
        assert hours["end"] == stored[1]


def test_a_rule_finds_its_source_however_that_is_spaced_and_says_if_there_is_none(world):
    world.call("owner", "create_token", name="Build Bot")
    world.notify("One", actor="worker:a-b")
    world.notify("Two", actor="worker:ab")

    found, exact, unknown = (
        world.call("owner", "set_rule", source=name, attention="muted") for name in ("buildbot", "AB", "nobody")
    )
    muted = world.notify("Green", actor="worker:Build Bot")

    assert found["sentence"] == "Mute notices from Build Bot."
    assert exact["sentence"] == "Mute notices from ab."
    assert "No source has that name yet" in unknown["sentence"]
    assert muted["reason"] == "muted"


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_replay_does_not_put_a_newer_rules_work_down_to_the_setting(world):
    for number in range(3):
        world.notify(f"Build {number}", actor="worker:ci")
        world.wait(minutes=30)
    world.call("owner", "set_rule", source="ci", attention="muted")

    result = world.call("owner", "replay", settings={"max_per_hour": 5})

    assert result["differing"] == 0
    assert result["as_set"] == result["would_be"] != result["was"]
    assert "0 interruptions, the same" in result["sentence"]
    assert "never have been sent" not in result["sentence"]


def test_a_checklist_item_outside_the_hours_is_due_at_the_next_beat_and_silence_has_a_reason(make_world):
    world = make_world(agent=ScriptedAgent())
    world.settings(heartbeat={"enabled": True})
    item = world.call("owner", "add_checklist_item", text="Look at the news", when="every day at 6am")
    world.go("11:10")

    (run,) = world.call("owner", "heartbeat_status")["recent"]

    assert item["due"] == "2027-01-14T09:00:00-05:00"
    assert "first looked into at Thu 14 Jan 09:00 EST" in item["sentence"]
    assert run["beats"] == 2
    assert run["sentence"] == "Silent: nothing was new or due, so no model was called."
