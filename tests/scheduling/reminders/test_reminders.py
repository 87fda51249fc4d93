"""Setting reminders, and what the owner's phone gets."""

from bellpull.core.interfaces.channel import SENT
from tests.support.world import DOWN


def test_the_receipt_has_the_next_times_the_zone_and_what_was_assumed(world):
    receipt = world.remind("Stretch", "every weekday at 7")
    assert receipt["next"] == [f"2027-01-{day}T07:00:00-05:00" for day in (14, 15, 18)]
    assert receipt["timezone"] == "America/New_York"
    assert receipt["version"] == 1
    assert receipt["duplicate"] is False
    assert receipt["assumed"]
    assert all(part in receipt["sentence"] for part in [receipt["description"], *receipt["assumed"]])


def test_an_owner_in_auckland_gets_auckland_time_whatever_the_hosts_zone(make_world):
    world = make_world(zone="Pacific/Auckland")
    receipt = world.remind("Lunch", "every day at 13:00")
    world.wait(days=2)
    assert receipt["next"][0] == "2027-01-13T13:00:00+13:00"
    assert "Pacific/Auckland" in receipt["sentence"]
    assert world.times() == ["13:00", "13:00"]


def test_the_text_arrives_word_for_word_and_names_an_agent_that_set_it(world):
    text = "Fix <b> & `x_y`\n\n  twice " + "long " * 200
    world.remind(text, "in 5 minutes")
    world.remind("1. Stretch", "in 6 minutes", actor="assistant:helper")
    world.wait(hours=1)
    assert world.phone.texts == [f"Reminder: {text}", "Reminder (via helper):\n\n1. Stretch"]


def test_a_bad_time_is_refused_with_its_cause_the_local_time_and_nothing_stored(world):
    for when, part in [("tomorrow at teatime", "teatime"), ("2024-01-13T10:04", "past"), ("every Feb 30", "")]:
        error = world.refused("owner", "schedule_reminder", text="Call", when=when)
        assert error.code == "invalid", error
        assert part in error.message, error
        assert "10:00" in error.hint, error
    new_error = world.refused("owner", "schedule_reminder", text="Call", when="x" * 201)
    assert new_error.code == "too_large"
    assert world.triggers() == []


def test_numeric_dates_follow_the_date_order(world):
    error = world.refused("owner", "schedule_reminder", text="Call", when="3/4")
    assert error.code == "invalid"
    world.settings(date_order="dmy")
    made = world.remind("Call", "3/4")
    assert made["next"] == ["2027-04-03T09:00:00-04:00"]


def test_a_key_makes_one_reminder_even_with_a_relative_time(world):
    first = world.remind("Bread", "in 45 minutes", key="k")
    world.wait(minutes=1)
    again = world.remind("Bread", "in 45 minutes", key="k")
    world.wait(hours=2)
    assert again["id"] == first["id"]
    assert again["next"] == first["next"]
    assert again["duplicate"] is True
    assert world.times() == ["10:45"]


def test_reminders_due_together_leave_one_by_one_past_every_cap_and_rule(world):
    world.settings(max_per_hour=1)
    world.call("owner", "set_rule", attention="muted")
    for _ in range(3):
        world.remind("Same words", "11pm")
    world.go("23:01")
    assert world.phone.texts == ["Reminder: Same words"] * 3


def test_a_reminder_is_not_mistaken_for_an_agents_retry(world):
    world.remind("Stretch", "in 1 minute", actor="assistant")
    world.wait(minutes=1)
    notice = world.notify("Stretch", actor="assistant")
    assert not notice["duplicate"]


def test_only_those_over_five_minutes_late_arrive_together_with_their_times(world):
    for text, when in [("Third", "10:55am"), ("First", "10:30am"), ("Second", "10:54am"), ("Fourth", "10:58am")]:
        world.remind(text, when)
    world.downtime(until="11:00")
    assert world.phone.texts == [
        "Reminder (due 10:30): First\n\nReminder (due 10:54): Second",
        "Reminder: Third",
        "Reminder: Fourth",
    ]


def test_a_short_outage_keeps_reminders_apart_and_a_long_one_gathers_them(world):
    for when, minutes in (("10:01am", 2), ("11:00am", 120)):
        world.phone.answer = DOWN
        world.remind("One", when)
        world.remind("Two", when)
        world.wait(minutes=minutes)
        world.phone.answer = SENT
        world.wait(minutes=2)
    assert world.phone.texts == [
        "Reminder: One",
        "Reminder: Two",
        "Reminder (due 11:00): One\n\nReminder (due 11:00): Two",
    ]


def test_held_reminders_leave_in_full_apart_from_the_digest_and_a_series_is_said_once(world):
    world.remind("Drink", "every 30 minutes")
    world.remind("Long " * 100, "11am")
    world.settings(snooze={"until": "12:45pm"})
    world.notify("One")
    world.notify("Two", priority="urgent")
    world.go("12:46")
    assert world.phone.texts == [
        "Reminder (due 11:30, 12:00, 12:30 and 2 earlier): Drink\n\nReminder (due 11:00): " + "Long " * 100,
        "- ❗ worker: Two\n- worker: One",
    ]


def test_late_reminders_too_long_for_one_message_take_several(world):
    for letter in "ABC":
        world.remind(letter * 7000, "11am")
    world.downtime(until="12:00")
    assert [len(arrival.message.notices) for arrival in world.phone.arrivals] == [2, 1]


def test_the_newer_wish_wins_even_within_one_instant(world):
    world.remind("Before", "11am")
    world.settings(snooze={"minutes": 120})
    world.remind("During", "11am")
    world.go("13:00")
    assert list(zip(world.times(), world.phone.texts, strict=True)) == [
        ("11:00", "Reminder: During"),
        ("12:00", "Reminder (due 11:00): Before"),
    ]


def test_snoozing_moves_a_pending_one_off_and_revives_one_that_rang(world):
    receipt = world.remind("Call", "11am")
    result = world.call("owner", "snooze_reminder", id=receipt["id"], when="noon")
    assert result["next"] == ["2027-01-13T12:00:00-05:00"]
    world.go("12:05")
    assert world.call("owner", "list_reminders")["reminders"] == []
    world.call("owner", "snooze_reminder", id=receipt["id"], when="10m")
    world.wait(days=1)
    assert world.times() == ["12:00", "12:15"]


def test_snoozing_a_series_adds_one_ring_which_alone_passes_a_snooze(world):
    receipt = world.remind("Stretch", "every day at 11am")
    world.settings(snooze={"minutes": 180})
    snoozed = world.call("owner", "snooze_reminder", id=receipt["id"], when="for half an hour")
    assert [at[8:16] for at in snoozed["next"]] == ["13T10:30", "13T11:00", "14T11:00"]
    world.go("2027-01-14T12:00")
    assert world.times() == ["10:30", "13:00", "11:00"]


def test_a_snooze_onto_the_series_own_time_rings_once(world):
    receipt = world.remind("Stretch", "every day at 11am")
    world.call("owner", "snooze_reminder", id=receipt["id"], when="11am")
    world.go("12:00")
    assert world.times() == ["11:00"]


def test_a_snooze_that_would_not_ring_once_is_refused(world):
    receipt = world.remind("Stretch", "every day at 11am")
    error = world.refused("owner", "snooze_reminder", id=receipt["id"], when="every hour")
    assert error.code == "invalid"
    for action in ("pause", "cancel"):
        world.manage(receipt, action)
        error = world.refused("owner", "snooze_reminder", id=receipt["id"], when="10m")
        assert error.code == "conflict"


def test_cancelling_calls_off_a_held_ring_and_may_be_repeated(world):
    held, rung = world.remind("Held", "11am"), world.remind("Rung", "10:01am")
    world.wait(minutes=2)
    world.settings(snooze={"minutes": 180})
    world.go("12:00")
    for _ in range(2):
        result = world.call("owner", "cancel_reminder", id=held["id"])
        assert result["state"] == "cancelled"
    world.wait(days=1)
    assert world.phone.texts == ["Reminder: Rung"]
    error = world.refused("owner", "cancel_reminder", id=rung["id"])
    assert error.code == "conflict"


def test_reminder_operations_do_not_touch_rules(world):
    rule = world.call("owner", "set_rule", source="ci", attention="muted")
    for identifier in (rule["id"], "r1", "r99", "n1"):
        error = world.refused("owner", "cancel_reminder", id=identifier)
        assert error.code == "not_found"


def test_the_list_has_what_will_ring_soonest_first_in_pages(world):
    for text, when in [("c", "3pm"), ("a", "every day at noon"), ("b1", "1pm"), ("b2", "1pm"), ("paused", "11am")]:
        last = world.remind(text, when)
    world.manage(last, "pause")
    first = world.call("routine", "list_reminders", limit=2)
    second = world.call("routine", "list_reminders", limit=2, after=first["cursor"])
    assert [each["text"] for each in first["reminders"] + second["reminders"]] == ["a", "b1", "b2", "c"]
    assert second["cursor"] is None
    error = world.refused("routine", "list_reminders", after="x")
    assert error.code == "invalid"


def test_agents_together_may_have_a_thousand_active_triggers(world, monkeypatch):
    monkeypatch.setattr("bellpull.core.limits.AGENT_TRIGGERS", 2)
    world.remind("Mine", "11pm")
    world.remind("One", "11am", actor="assistant:a")
    world.call("assistant:b", "set_rule", source="ci", attention="digest")
    error = world.refused("assistant:c", "schedule_reminder", text="Three", when="noon")
    assert error.code == "rate_limited"
    world.remind("Mine too", "11pm")
    world.go("11:00")
    made = world.remind("Three", "noon", actor="assistant:c")
    assert made["state"] == "active"


def test_snoozing_a_series_replaces_its_held_ring_and_an_edit_to_a_one_off_drops_the_snooze(world):
    receipt = world.remind("Stretch", "every day at 11am")
    world.settings(snooze={"minutes": 120})
    world.go("11:30")
    result = world.manage(receipt, "edit", text="Stretch well")
    assert "still to be delivered" in result["sentence"]
    result = world.call("owner", "snooze_reminder", id=receipt["id"], when="3pm")
    assert "15:00" in result["sentence"]
    world.manage(receipt, "edit", when="tomorrow 9am")
    world.wait(days=3)
    assert world.times(form="%d %H:%M") == ["14 09:00"]
