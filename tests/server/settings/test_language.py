"""The setting `language` reaches each place where a time is read."""

import pytest


@pytest.fixture
def german(world):
    world.settings(language="DE")
    return world


def test_a_reminder_is_set_edited_and_snoozed(german):
    reminder = german.remind("Tee", "3/4 um halb neun")
    assert reminder["description"] == "Saturday 3 April 2027 at 08:30"
    german.manage(reminder, "edit", when="übermorgen")
    snoozed = german.call("owner", "snooze_reminder", id=reminder["id"], when="heute Abend")
    assert snoozed["description"] == "Wednesday 13 January 2027 at 18:00"


def test_a_snooze_ends(german):
    settings = german.settings(snooze={"until": "heute Abend um acht"})
    assert settings["snooze"]["until"].startswith("2027-01-13T20:00")


def test_a_rule_ends(german):
    rule = german.call("owner", "set_rule", attention="muted", kind="build", until="bis morgen 17 Uhr")
    assert "17:00" in rule["sentence"]


def test_a_notice_expires_and_is_found_by_a_filter(german):
    german.call("owner", "notify_user", text="Built", expires_at="in zwei Stunden")
    since_monday = german.call("owner", "notices", since="letzten Montag")
    before_monday = german.call("owner", "notices", until="letzten Montag")
    assert len(since_monday["notices"]) == 1
    assert before_monday["notices"] == []


def test_without_it_german_is_refused(world):
    error = world.refused("owner", "schedule_reminder", text="Tee", when="übermorgen")
    assert "not understood" in error.message
