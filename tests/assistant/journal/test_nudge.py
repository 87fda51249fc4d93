import pytest

from bellpull.assistant.journal.nudge import NUDGE_TEXT
from tests.support.agent import ScriptedAgent

NUDGE = {"id": "reflection_nudge"}


@pytest.fixture
def world(make_world):
    world = make_world(agent=ScriptedAgent())
    world.manage(NUDGE, "enable")
    return world


def story(world):
    return " ".join(each["sentence"] for each in world.explain(NUDGE)["story"])


def test_code_sends_one_line_except_on_rest_days_after_an_entry_and_in_a_season(world):
    world.call("assistant", "rest_days", add=["Fridays", "16 January"])
    world.go("2027-01-14T12:00")
    assert world.agent.requests == []
    world.call("owner", "write_reflection", text="Thursday's")
    world.go("2027-01-17T12:00")
    world.call("owner", "write_reflection", text="Saturday's", date="yesterday")
    world.go("2027-01-18T12:00")
    world.call("owner", "season", action="enter")
    world.go("2027-01-19T12:00")
    assert world.times(form="%a %H:%M") == ["Wed 21:00", "Sun 21:00"]
    assert set(world.phone.texts) == {f"bellpull: {NUDGE_TEXT}"}
    assert [story(world).count(words) for words in ("rest day", "had an entry", "season")] == [2, 1, 1]


def test_one_that_is_hours_late_is_skipped(world):
    world.downtime("21:40")
    world.downtime("2027-01-15T08:30")
    world.wait(hours=3)
    assert world.times() == ["21:40"]
    assert "late" in story(world)


def test_a_held_one_is_withdrawn_once_it_is_needless(world):
    for operation, arguments in [
        ("write_reflection", {"text": "Done"}),
        ("rest_days", {"add": "today"}),
        ("manage_trigger", NUDGE | {"action": "disable"}),
    ]:
        world.go("20:50")
        world.settings(snooze={"minutes": 40})
        world.go("21:10")
        world.call("owner", operation, **arguments)
    world.wait(hours=1)
    assert [each["status"] for each in world.call("owner", "notices")["notices"]] == ["withdrawn"] * 3


def test_a_held_one_never_arrives_next_morning(world):
    world.settings(snooze={"until": "07:00"})
    world.go("2027-01-14T12:00")
    assert world.phone.texts == []
    assert world.call("owner", "notices")["notices"][0]["status"] == "expired"


def test_one_timed_inside_quiet_hours_arrives_silently(world):
    world.go("21:30")
    world.settings(reflection_nudge={"time": "23:15"})
    world.go("23:30")
    assert world.times() == ["21:00", "23:15"]
    assert [each.message.silent for each in world.phone.arrivals] == [False, True]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_what_closes_the_day_is_not_set_for_the_morning(world):
    for name in ("reflection_nudge", "evening_brief"):
        refusal = world.refused("owner", "notification_settings", **{name: {"time": "6:30"}})
        assert "18:30" in refusal.hint
        refusal = world.refused("owner", "manage_trigger", id=name, action="set_time", time="midnight")
        assert "23:59" in refusal.hint
        settings = world.settings(**{name: {"time": "6:30pm"}})
        assert settings[name]["time"] == "18:30"


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("language", "weekly", "once"),
    [("de", "Sonntag", "diesen Sonntag"), ("es", "el domingo", "este domingo"), ("fr", "dimanche", "ce dimanche")],
)
def test_a_weekday_in_the_owners_language_is_a_weekly_rest_day(world, language, weekly, once):
    world.settings(language=language)
    result = world.call("owner", "rest_days", add=[weekly, once])
    assert result["sentence"] == "Rest days: every Sunday, Sunday 17 January 2027."


def test_rest_days_are_read_as_people_type_them(world):
    for phrase, named in {
        "sunday": "every Sunday",
        "Every Sunday.": "every Sunday",
        "on Sundays": "every Sunday",
        "Sat, Sun": "every Saturday, every Sunday",
        "weekends": "every Saturday, every Sunday",
        "fri–sat": "every Friday, every Saturday",
        "周末": "every Saturday, every Sunday",
        "每周日": "every Sunday",
        "this Sunday": "Sunday 17 January 2027",
        "next Friday": "Friday 22 January 2027",
        "today": "Wednesday 13 January 2027",
        "明天": "Thursday 14 January 2027",
        "Dec 24": "Friday 24 December 2027",
        "Sunday 24 January": "Sunday 24 January 2027",
        "2027-02-01": "Monday 1 February 2027",
    }.items():
        result = world.call("owner", "rest_days", add=phrase)
        assert result["sentence"] == f"Rest days: {named}.", phrase
        result = world.call("owner", "rest_days", remove=phrase)
        assert result["sentence"] == "Rest days: none."
    for phrase in ("every other Friday", "Sundays until March", "yesterday", "3/4", "whenever"):
        refusal = world.refused("owner", "rest_days", add=["Monday", phrase])
        assert refusal.code == "invalid", phrase
    refusal = world.refused("owner", "rest_days", remove="Monday")
    assert "not among" in refusal.message
