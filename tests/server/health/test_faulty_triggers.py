import pytest
from sqlalchemy import text

from bellpull.core import failures
from bellpull.scheduling.reminders.kind import ReminderKind


def test_a_kind_that_raises_holds_up_no_other_and_loses_nothing(world, monkeypatch):
    fire = ReminderKind.fire

    def faulty(self, tx, dues, now):
        fired = fire(self, tx, dues, now)  # What it has written by then must be undone.
        if any(due.trigger.text.startswith("bad") for due in dues):
            raise KeyError("bad")
        return fired

    monkeypatch.setattr(ReminderKind, "fire", faulty)
    before = failures.totals().get("trigger", 0)
    _, bad, _, worse, _ = (world.remind(words, "11:00") for words in ("one", "bad", "two", "bad too", "three"))
    world.go("12:00")
    alarm, *rung = world.phone.texts
    assert rung == ["Reminder: one", "Reminder: two", "Reminder: three"]
    assert "could not be fired" in alarm
    assert set(world.times()) == {"11:00"}
    assert failures.totals()["trigger"] > before
    assert "KeyError" in world.explain(bad)["story"][-1]["sentence"]
    (problem,) = world.call("owner", "self_vitals")["problems"]
    assert bad["id"] in problem
    outcome = world.manage(worse, "cancel")
    assert outcome["applied"]
    monkeypatch.undo()
    world.go("14:00")
    assert len(world.phone.texts) == 5
    assert "bad" in world.phone.texts[-1]
    assert world.call("owner", "self_vitals")["ok"]


@pytest.mark.parametrize("damage", ["kind = 'gone'", "schedule = '{'", "state = 'odd'"])
def test_a_damaged_row_holds_up_no_other(world, damage):
    world.remind("damaged", "every day at 11:00")
    world.remind("sound", "every day at 11:00")
    with world.database.write() as tx:
        tx.execute(text(f"UPDATE triggers SET {damage} WHERE text = 'damaged'"))
    world.go("11:30")
    world.restart()
    world.settings(timezone="America/Chicago")
    assert world.phone.texts[1:] == ["Reminder: sound"]
    assert world.call("worker", "self_vitals")["checks"]["reminders"]["figures"]["set_aside"] == 1


DAMAGES = ["kind = 'gone'", "schedule = '{'", "schedule = '[]'", "state = 'odd'", "details = '[1]'"]


def spoil(world, damage, words):
    with world.database.write() as tx:
        tx.execute(text(f"UPDATE triggers SET {damage} WHERE text = :words"), {"words": words})


def test_damaged_rows_are_listed_explained_and_cancelled(world):
    for damage in DAMAGES:
        world.remind(damage, "every day at 11:00")
        spoil(world, damage, damage)
    world.call("worker", "check_in", name="spoilt", every="5m")
    spoil(world, "state = 'odd'", "spoilt")
    sound = world.remind("sound", "every day at 11:00")
    world.go("11:30")
    listed = [each for each in world.call("owner", "triggers")["triggers"] if "cannot be read" in str(each["caveat"])]
    assert [(each["text"], each["actions"]) for each in listed] == [(x, ["cancel"]) for x in (*DAMAGES, "spoilt")]
    assert sound["id"] in [each["id"] for each in world.call("owner", "list_reminders")["reminders"]]
    assert listed[0]["id"] in world.call("owner", "self_vitals")["problems"][0]
    world.refused("owner", "snooze_reminder", id=listed[1]["id"], when="10m")
    for each in listed:
        assert world.explain(each)["text"] == each["text"]
        outcome = world.manage(each, "cancel")
        assert outcome["trigger"]["state"] == "cancelled"
    assert world.call("owner", "self_vitals")["ok"]
    assert [each["id"] for each in world.call("owner", "triggers")["triggers"][4:]] == [sound["id"]]


def test_a_damaged_built_in_row_stops_no_start_and_is_mended_by_switching_it(world):
    with world.database.write() as tx:
        tx.execute(text("UPDATE triggers SET state = 'odd' WHERE kind = 'morning_brief'"))
    world.restart()
    mended = world.manage({"id": "morning_brief"}, "enable")["trigger"]
    assert mended["state"] == "active"
    assert len(mended["next"]) == 3
    assert mended["caveat"] is None
