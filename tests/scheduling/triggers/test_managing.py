"""The one list, `manage_trigger`, and the owner's rules."""

import re

import pytest

from bellpull.scheduling.triggers.schemas import TriggerView


def rule(world, attention, **fields):
    return world.call("assistant", "set_rule", attention=attention, **fields)


def test_the_list_has_reminders_and_rules_with_versions_and_actions(world):
    reminder = world.remind("Journal", "every day at 9am")
    rule(world, "muted", source="ci", kind="done")
    world.manage(reminder, "pause")
    world.manage(world.remind("Gone", "noon"), "cancel")
    first = world.call("assistant", "triggers", limit=1)
    rows = first["triggers"] + world.call("assistant", "triggers", after=first["cursor"])["triggers"]
    assert [(row["kind"], row["state"], row["version"], row["next"], row["actions"], row["text"]) for row in rows] == [
        ("morning_brief", "off", 1, [], ["enable", "set_time"], "Morning brief"),
        ("evening_brief", "off", 1, [], ["enable", "set_time"], "Evening brief"),
        ("heartbeat", "off", 1, [], ["enable", "set_active_hours"], "Heartbeat"),
        ("reflection_nudge", "off", 1, [], ["enable", "set_time"], "Reflection nudge"),
        ("reminder", "paused", 2, [], ["resume", "edit", "cancel"], "Journal"),
        ("rule", "active", 1, [], ["pause", "cancel"], "Mute notices from ci of kind done"),
    ]


def test_changes_apply_in_order_against_fresh_versions_with_an_outcome_each(world):
    identifier = world.remind("Journal", "every day at 9am")["id"]
    changes = [
        {"id": identifier, "action": "pause", "expected_version": 1},
        {"id": identifier, "action": "resume", "expected_version": 1},
        {"id": "r99", "action": "cancel"},
        {"id": identifier, "action": "edit", "text": "Lost?", "when": "soonish"},
        {"id": identifier, "action": "resume", "expected_version": 2},
    ]
    outcomes = world.call("assistant", "manage_trigger", changes=changes)["outcomes"]
    assert [outcome["error"] for outcome in outcomes] == [None, "conflict", "not_found", "invalid", None]
    assert outcomes[4]["trigger"]["version"] == 3
    assert outcomes[4]["trigger"]["text"] == "Journal"
    error = world.refused("assistant", "manage_trigger", changes=changes[2:4])
    assert error.code == "not_found"


def test_a_malformed_request_changes_nothing(world):
    change = {"id": world.remind("Journal", "every day at 9am")["id"], "action": "pause"}
    for arguments in (
        {},
        {"changes": []},
        {"changes": [change] * 6},
        {"changes": [change], **change},
        {"changes": [change, change | {"action": "explode"}]},
        change | {"text": "Ignored?"},
        change | {"action": "edit"},
    ):
        error = world.refused("owner", "manage_trigger", **arguments)
        assert error.code == "invalid"
    assert world.triggers()[0]["version"] == 1


@pytest.mark.parametrize("when", ["in 3 hours", "every 90 minutes", "every other day at 9 5 times", "every 2 weeks"])
def test_editing_the_wording_with_the_shown_schedule_keeps_the_due_instant(world, when):
    world.wait(seconds=17.25)
    receipt = world.remind("Old", when)
    world.wait(minutes=50)
    for shown in (receipt["description"], receipt["description"].upper() + "."):
        edited = world.manage(receipt, "edit", text="New", when=shown)["trigger"]
        assert edited["text"] == "New"
        assert edited["next"] == receipt["next"]
        assert edited["version"] == 2


def test_editing_the_time_moves_it(world):
    receipt = world.remind("Journal", "every day at 11am")
    result = world.manage(receipt, "edit", when="9pm")
    assert "Next: Wed 2027-01-13 21:00" in result["sentence"]
    world.wait(days=3)
    assert world.times() == ["21:00"] * 3


def test_occurrences_during_a_pause_are_skipped_even_if_nothing_ran_meanwhile(world):
    series, once = world.remind("Journal", "every day at 9am"), world.remind("Call", "noon")
    for receipt in (series, once):
        world.manage(receipt, "pause")
    world.stage.stop()
    world.go("2027-01-15T10:00")
    world.stage.start()
    world.manage(series, "resume")
    world.wait(days=1)
    assert world.times(form="%d") == ["16"]
    assert world.state(once)[0] == "paused"
    told = [(step["status"], step["reason"]) for step in world.explain(series)["story"]]
    assert told == [("active", None), ("paused", None), *[("skipped", "paused")] * 2, ("active", None), ("fired", None)]


def test_the_rule_with_most_fields_wins_then_session_then_kind(world):
    def fate(text):
        return world.notify(text, actor="worker:CI", session="s", kind="Done")["reason"]

    rule(world, "muted", source="ci")
    reason = fate("By source")
    assert reason == "muted"
    rule(world, "digest", kind="done")
    reason = fate("By kind")
    assert reason == "digest_slot"
    rule(world, "muted", session="s")
    reason = fate("By session")
    assert reason == "muted"
    rule(world, "always", source="ci", kind="done")
    reason = fate("By two")
    assert reason is None
    notice = world.notify("Another's", kind="failed")
    assert notice["reason"] is None


def test_always_frees_from_slots_merging_and_caps_but_not_from_the_night(world):
    world.settings(max_per_hour=1, max_urgent_per_hour=1)
    rule(world, "always", source="worker")
    for number, priority in enumerate(["low", "normal", "normal", "urgent", "urgent"]):
        world.notify(f"Item {number}", priority=priority, session="s")
    assert [arrival.message.urgent for arrival in world.phone.arrivals] == [False, False, False, True, True]
    world.go("23:30")
    notice = world.notify("Late")
    assert notice["reason"] == "quiet_hours"


def test_a_rule_applies_to_what_is_held_and_stops_when_paused_or_cancelled(world):
    made = rule(world, "digest", source="worker")
    world.notify("Kept", priority="urgent")
    assert world.phone.texts == []
    world.manage(made, "pause")
    assert world.phone.texts == ["worker: Kept"]
    world.manage(made, "resume")
    held = world.notify("Held")
    replaced = rule(world, "muted", source="Worker")
    assert replaced | {"sentence": ""} == made | {"version": 4, "sentence": ""}
    assert world.state(held) == ("held", "digest_slot")
    world.manage(made, "cancel")
    notice = world.notify("Free")
    assert notice["status"] == "queued"
    assert world.triggers() == []


def test_a_notice_that_a_rule_made_low_opens_no_merge_window(world):
    rule(world, "digest", kind="info")
    world.notify("Chatter", session="s")
    world.go("18:01")
    notice = world.notify("Finished", session="s", kind="done")
    assert notice["status"] == "queued"


def test_a_label_is_not_cut_in_the_middle_of_a_secret(world):
    text = "Rotate the old password in postgres://app:hunter2-Zx81-hunter2-Zx81@db.example/app today"
    shown = TriggerView.model_validate(world.remind(text, "11am"))
    assert "Rotate" in shown.label
    assert "hunter2" not in shown.label


def test_refusals_that_reach_the_owner_name_no_operation_or_field(world):
    made = world.remind("Stretch", "noon")["id"]
    errors = [
        world.refused("owner", "manage_trigger", changes=[{"id": made, "action": "edit"}]),
        world.refused("owner", "manage_trigger", id=made, action="pause", expected_version=7),
        world.refused("owner", "manage_trigger", id="r99", action="pause"),
        world.refused("owner", "manage_trigger", id="heartbeat", action="cancel"),
        world.refused("owner", "snooze_reminder", id=made, when="every hour"),
        world.refused("owner", "snooze_reminder", id=made, when="3/4"),
        world.refused("owner", "schedule_reminder", text="Coat", condition="it's raining"),
    ]
    assert "new text or time" in errors[0].hint
    assert [str(error) for error in errors if re.search(r"[a-z]_[a-z]|`\w+`|owner|changes", str(error))] == []


def test_a_setting_that_a_trigger_lacks_is_refused_with_the_cause(world):
    time = world.refused("owner", "manage_trigger", id="heartbeat", action="set_time", time="7:30")
    assert time.message == "Cannot set the time of heartbeat: that is only for a built-in trigger that runs once a day."
    assert time.hint == "It allows: enable, set active hours."
