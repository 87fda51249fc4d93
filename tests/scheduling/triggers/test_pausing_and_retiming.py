"""Pausing a one-off, giving a series a new time of day, and replacing a rule."""

import pytest


def test_a_paused_one_off_outlasts_its_time_and_rings_when_resumed(world):
    world.settings(keep_days=7)
    receipt = world.remind("Call the bank", "11am")
    world.manage(receipt, "pause")
    world.wait(days=20)
    world.restart()
    (listed,) = world.triggers()
    assert listed["state"] == "paused"
    assert "as soon as it is resumed" in listed["caveat"]
    assert world.phone.texts == []
    outcome = world.manage(receipt, "resume")
    world.wait(days=1)
    assert "its time had passed" in outcome["sentence"]
    assert world.phone.texts == ["Reminder (due 2027-01-13 11:00): Call the bank"]
    assert world.triggers() == []


def test_a_paused_one_off_whose_time_passed_can_be_given_another(world):
    receipt = world.remind("Call the bank", "11am")
    world.manage(receipt, "pause")
    world.go("12:00")
    world.manage(receipt, "edit", when="3pm")
    world.manage(receipt, "resume")
    world.go("16:00")
    assert world.times() == ["15:00"]


def test_a_paused_one_off_job_runs_when_resumed(world):
    receipt = world.call("owner", "schedule_job", prompt="Sum up", when="11am")
    world.manage(receipt, "pause")
    world.go("12:00")
    assert world.turns("job") == []
    world.manage(receipt, "resume")
    assert len(world.turns("job")) == 1


def test_a_one_off_job_that_rested_in_a_season_runs_once_when_it_ends(world):
    world.call("owner", "schedule_job", prompt="Sum up", when="11am")
    for _ in range(2):
        world.call("owner", "season", action="enter")
        world.wait(days=3)
        world.call("owner", "season", action="leave")
        assert len(world.turns("job")) == 1


def test_a_paused_one_off_with_a_condition_is_judged_when_resumed(world):
    receipt = world.remind("Tell Bo", "11am", condition="the parcel has shipped")
    world.manage(receipt, "pause")
    world.go("12:00")
    world.manage(receipt, "resume")
    (text,) = world.phone.texts
    assert "could not check" in text


@pytest.mark.parametrize(
    ("series", "time", "description"),
    [
        ("every weekday at 7", "9:00", "every weekday at 09:00"),
        ("every weekday at 7", "at 5", "every weekday at 17:00"),
        ("每周一早上7点", "晚上八点", "every Monday at 20:00"),
        ("0 7 1 * *", "9am and 5pm", "every month on the 1st at 09:00 and 17:00"),
        ("daily at 7 Tokyo time", "9:00", "every day at 09:00 (Asia/Tokyo)"),
        ("daily at 7 except Dec 25", "noon", "every day at 12:00, except 25 December"),
        ("every other Tuesday at 8", "9:00", "every 2 weeks on Tuesday at 09:00, starting 19 January 2027"),
        ("daily at 8, 3 times", "9:00", "every day at 09:00, starting 14 January 2027, until 16 January 2027"),
        (
            "every Friday night at 1, 3 times",
            "9:00",
            "every Friday at 09:00, starting 15 January 2027, until 29 January 2027",
        ),
        ("every weekday at 7", "tomorrow at 9", "Thursday 14 January 2027 at 09:00"),
    ],
)
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_time_of_day_alone_keeps_the_days_of_a_series(world, series, time, description):
    outcome = world.manage(world.remind("Text", series), "edit", when=time)
    assert outcome["trigger"]["description"] == description


def test_a_time_of_day_alone_keeps_the_days_of_a_job(world):
    job = world.call("owner", "schedule_job", prompt="Sum up", when="every Friday at 5")
    outcome = world.manage(job, "edit", when="9:00")
    assert outcome["trigger"]["description"] == "every Friday at 09:00"
    assert "keeps its days" in outcome["sentence"]


@pytest.mark.parametrize("series", ["every 36 hours", "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO"])
def test_a_time_of_day_that_does_not_fit_the_series_is_refused(world, series):
    receipt = world.remind("Text", series)
    error = world.refused("owner", "manage_trigger", id=receipt["id"], action="edit", when="9:00")
    assert "give the whole series" in error.message
    assert world.triggers()[0]["description"] == receipt["description"]


def test_a_rule_says_which_rule_it_replaces(world):
    world.notify("Green", actor="worker:ci")
    first = world.call("owner", "set_rule", source="ci", attention="digest")
    second = world.call("owner", "set_rule", source="ci", attention="muted")
    world.manage(second, "pause")
    third = world.call("owner", "set_rule", source="ci", attention="muted")
    assert first["sentence"] == "Keep notices from ci for the digest."
    assert second["sentence"] == f"Mute notices from ci. It replaces the earlier rule: {first['sentence']}"
    assert third["sentence"] == "Mute notices from ci. It was paused, and is in force again."


@pytest.mark.parametrize(
    ("was", "typed", "becomes"),
    [
        ("next Friday at 5pm", "9:00", "2027-01-22T09:00"),
        ("March 3 at 5pm", "6", "2027-03-03T18:00"),
        ("tomorrow at 9am", "晚上8点", "2027-01-14T20:00"),
        ("tomorrow at 9am", "today at 6pm", "2027-01-13T18:00"),
        ("5pm", "9am", "2027-01-14T09:00"),
    ],
)
def test_a_time_of_day_alone_keeps_the_day_of_a_later_one_off(world, was, typed, becomes):
    outcome = world.manage(world.remind("Dentist", was), "edit", when=typed)
    assert outcome["trigger"]["next"][0].startswith(becomes)
