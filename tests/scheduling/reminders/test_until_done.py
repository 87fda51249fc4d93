import pytest


def remind(world, when="today 11am"):
    return world.remind("Take the tablets", when, repeat_until_done="15m")


def done(world, identifier="r1"):
    return world.call("owner", "acknowledge", id=identifier)


def undone(world):
    return [each["id"] for each in world.call("owner", "undone_reminders")["reminders"]]


def test_it_rings_eight_more_times_at_most_and_stays_undone(world):
    receipt = remind(world)
    world.wait(days=10)
    assert "rings again after 15 minutes" in receipt["sentence"]
    assert world.times() == ["11:00", "11:15", "11:30", "11:45", "12:00", "12:15", "12:30", "12:45", "13:00"]
    assert "will not ring again" in world.phone.texts[-1]
    assert undone(world) == ["r1"]


@pytest.mark.parametrize("identifier", ["r1", "n1", "n2"])
def test_done_on_the_reminder_or_any_of_its_rings_ends_it(world, identifier):
    remind(world)
    world.go("11:20")
    done(world, identifier)
    world.wait(hours=5)
    assert world.times() == ["11:00", "11:15"]
    assert undone(world) == []


def test_undoing_done_makes_it_ring_again(world):
    remind(world)
    world.go("11:05")
    world.call("owner", "acknowledge", undo=done(world)["undo"])
    world.go("11:20")
    assert world.times() == ["11:00", "11:15"]


def test_each_occurrence_of_a_series_is_done_by_itself(world):
    remind(world, "every day at 11am")
    world.go("11:05")
    done(world)
    world.go("11:01")
    late = done(world, "n1")
    world.go("11:20")
    assert "earlier ring" in late["sentence"]
    assert world.times(form="%d %H:%M") == ["13 11:00", "14 11:00", "14 11:15"]


def test_marking_everything_as_read_finishes_no_reminder(world):
    remind(world)
    world.go("11:05")
    world.call("owner", "acknowledge", all=True)
    assert undone(world) == ["r1"]


def test_done_before_it_rings_says_so_and_changes_nothing(world):
    remind(world)
    result = done(world)
    world.go("11:01")
    assert "has not rung yet" in result["sentence"]
    assert world.times() == ["11:00"]


def test_downtime_costs_one_repeat_and_sends_no_burst(world):
    remind(world)
    world.go("11:05")
    world.downtime("13:00")
    world.go("13:20")
    assert world.times() == ["11:00", "13:00", "13:15"]


def test_a_snooze_of_everything_neither_piles_repeats_up_nor_spends_them(world):
    remind(world)
    world.settings(snooze={"until": "14:05"})
    world.go("14:25")
    assert world.times() == ["14:05", "14:20"]
    assert len(world.call("owner", "notices")["notices"]) == 2


def test_snoozing_it_stops_the_repeats_until_it_rings_again(world):
    remind(world)
    world.go("11:05")
    world.call("owner", "snooze_reminder", id="r1", when="1h")
    world.go("12:25")
    assert world.times() == ["11:00", "12:05", "12:20"]


@pytest.mark.parametrize("when", ["today 11am", "every day at 11am"])
def test_done_after_a_snooze_ends_the_snooze(world, when):
    remind(world, when)
    world.go("11:05")
    world.call("owner", "snooze_reminder", id="r1", when="1h")
    done(world)
    world.go("20:00")
    assert world.times() == ["11:00"]


@pytest.mark.parametrize(("when", "action"), [("today 11am", "cancel"), ("every day at 11am", "pause")])
def test_cancelling_or_pausing_stops_the_repeats(world, when, action):
    receipt = remind(world, when)
    world.go("11:05")
    world.manage(receipt, action)
    world.go("20:00")
    assert world.times() == ["11:00"]


def test_revoking_the_token_that_set_it_stops_the_repeats(world):
    world.call("owner", "create_token", name="helper", role="assistant")
    world.wait(seconds=1)
    world.remind("Take the tablets", "today 11am", actor="assistant:helper", repeat_until_done="15m")
    world.go("11:05")
    world.call("owner", "revoke_token", name="helper")
    world.go("20:00")
    assert world.times() == ["11:00"]


def test_a_plain_reminder_is_listed_as_undone_for_a_week(world):
    world.remind("Call the bank", "today 11am")
    world.wait(days=7)
    assert undone(world) == ["r1"]
    world.wait(days=1)
    assert undone(world) == []
    assert world.times() == ["11:00"]


@pytest.mark.parametrize("interval", ["0m", "30s", "2d", "soon"])
def test_an_interval_that_makes_no_sense_is_refused(world, interval):
    refusal = world.refused("owner", "schedule_reminder", text="x", when="5pm", repeat_until_done=interval)
    assert "repeat_until_done" in refusal.message
