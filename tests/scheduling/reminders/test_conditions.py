import json

import pytest

from bellpull.core.text.markdown import render_styled
from tests.support.agent import ScriptedAgent, attempt, fail, hang
from tests.support.open_meteo import RAIN, open_meteo


def verdict(word, reason="I looked."):
    return json.dumps({"verdict": word, "reason": reason})


MET, NOT_MET = verdict("met"), verdict("not_met")


@pytest.fixture(scope="module")
def service():
    with open_meteo() as meteo:
        yield meteo


@pytest.fixture
def outdoors(make_world, service):
    """A world in Berlin under a dry sky, whose agent hangs."""
    world = make_world(weather=service.config, agent=ScriptedAgent(answer=hang))
    service.clock, service.failure, world.meteo = world.clock, None, service
    service.set(code=3, temperature=5.0)
    world.settings(location="Berlin")
    return world


def remind(world, when=None, condition="the parcel has shipped", text="Tell Bo", **more):
    return world.remind(text, when, condition=condition, **more)


def pending(world, **page):
    return [each["id"] for each in world.call("routine", "list_reminders", **page)["reminders"]]


def story(world, reminder):
    return " ".join(each["sentence"] for each in world.explain(reminder)["story"])


def test_what_cannot_be_judged_as_given_is_refused(world):
    error = world.refused("owner", "schedule_reminder", text="Coat", condition="it's raining")
    assert "location" in error.message
    for arguments in ({}, {"when": "noon", "wait": True}, {"condition": " "}):
        error = world.refused("owner", "schedule_reminder", text="Coat", **arguments)
        assert error.code == "invalid"
    assert world.triggers() == []


def test_weather_is_judged_by_code_on_time_and_credited_while_the_model_hangs(outdoors):
    others = [remind(outdoors, "at 11", text=f"Other {number}") for number in range(6)]
    cold, mild = (remind(outdoors, "at 11", words, words.upper()) for words in ("below 0 °C", "above 4 degrees"))
    assert "Open-Meteo" in cold["sentence"]
    assert "agent judges" in others[0]["sentence"]
    assert "no unit" in mild["assumed"][-1]
    outdoors.go("11:00")
    (text,) = outdoors.phone.texts
    assert text.startswith("Reminder: ABOVE 4 DEGREES\n\n")
    assert "5 °C" in text
    assert "Open-Meteo.com" in text
    assert "was not met at 11:00" in story(outdoors, cold)
    outdoors.go("11:02")
    assert sum("could not check" in text for text in outdoors.phone.texts) == len(others)
    assert pending(outdoors) == []


def test_a_waiting_one_is_listed_survives_a_restart_sleeps_at_night_and_rings_once(outdoors):
    later, waiting = outdoors.remind("Later", "Friday"), remind(outdoors, condition="it's raining")
    outdoors.go("10:20")
    first = outdoors.call("owner", "list_reminders", limit=1)
    assert first["reminders"][0]["next"] == ["2027-01-13T10:30:00-05:00"]
    assert first["reminders"][0]["id"] == "r2"
    assert pending(outdoors, after=first["cursor"]) == [later["id"]]
    outdoors.meteo.set(code=RAIN)
    outdoors.downtime("23:30")
    outdoors.go("12:00")
    assert outdoors.times() == ["08:00"]
    assert outdoors.state(waiting)[0] == "done"
    assert outdoors.agent.requests == []


def test_a_waiting_one_that_cannot_be_checked_says_so_daily_and_goes_on(outdoors):
    outdoors.meteo.failure = 503
    outdoors.settings(quiet_hours={"start": "11:00", "end": "10:00"})
    remind(outdoors, condition="it's raining")
    outdoors.go("2027-01-14T10:35")
    assert ["could not check" in text for text in outdoors.phone.texts] == [True, True]
    outdoors.meteo.failure = None
    outdoors.meteo.set(code=RAIN)
    outdoors.go("11:00")
    assert "Condition met" in outdoors.phone.texts[2]
    assert pending(outdoors) == []


def test_anything_but_a_clear_verdict_rings_and_says_so(make_world):
    unclear = [verdict("unsure"), "Yes, it is met.", f"Sure! {MET}", '{"verdict": "met"}', verdict("yes"), fail]
    world = make_world(agent=ScriptedAgent(MET, NOT_MET, *unclear))
    series = remind(world, "every hour")
    world.go("18:30")
    world.settings(max_turns_per_day=1)
    world.go("19:30")
    assert ["could not check" in text for text in world.phone.texts] == [False] + [True] * 7
    assert "budget" in world.phone.texts[-1]
    assert "skipped: its condition was not met at 12:00 (I looked)" in story(world, series)


def test_with_no_agent_it_rings_even_in_a_season_and_the_receipt_warned_of_that(world):
    made = remind(world, "at 11")
    assert "No agent is configured" in made["sentence"]
    world.call("owner", "season", action="enter")
    world.go("11:00")
    assert "could not check" in world.phone.texts[0]


def test_the_judge_can_only_read_and_its_reason_stays_text(make_world):
    reason = "**Look** [here](https://example.org)\n# now `x`"

    def judge(request):
        assert request.tools
        assert all(tool.read_only for tool in request.tools)
        reply = attempt(request, "notify_user", text="Shipped!")
        assert reply["error"]["code"] == "forbidden"
        return verdict("met", reason + "\0")

    world = make_world(agent=ScriptedAgent(judge))
    remind(world)
    (text,) = world.phone.texts
    assert " ".join(reason.split()) in render_styled(text).text


@pytest.mark.parametrize("wait", [False, True])
def test_changes_during_a_judgement_take_effect(make_world, wait):
    world = make_world(agent=ScriptedAgent(*[hang] * 4, answer=MET))
    names = ("Cancelled", "Paused", "Moved", "Snoozed")
    made = [remind(world, f"at 11:0{minute}", text=name, wait=wait) for minute, name in enumerate(names)]
    world.go("11:00")
    assert pending(world)[0] == made[0]["id"]
    world.call("owner", "cancel_reminder", id=made[0]["id"])
    world.go("11:01")
    world.manage(made[1], "edit", text="Reworded")
    world.manage(made[1], "pause")
    world.go("11:02")
    world.manage(made[2], "edit", when="13:00")
    world.go("11:03")
    world.call("owner", "snooze_reminder", id=made[3]["id"], when="14:00")
    world.go("15:00")
    world.manage(made[1], "resume")
    world.wait(days=1)
    assert world.times() == ["13:00", "14:00", "15:00"]
    heads = [text.split("\n")[0] for text in world.phone.texts]
    assert heads[:2] == ["Reminder: Moved", "Reminder: Snoozed"]
    assert heads[2] == ("Reminder: Reworded" if wait else "Reminder (due 11:01): Reworded")
    assert world.triggers() == []


def test_a_pause_only_delays_a_single_judgement_or_a_wait(make_world):
    world = make_world(agent=ScriptedAgent(answer=MET))
    once, waiting = remind(world, "at 11"), remind(world, "at 11", wait=True)
    for each in (once, waiting):
        world.manage(each, "pause")
    world.go("12:00")
    for each in (once, waiting):
        world.manage(each, "resume")
    assert world.times() == ["12:00", "12:00"]
    assert world.triggers() == []


@pytest.mark.parametrize("when", ["at 11", "every day at 11"])
def test_a_ring_that_is_snoozed_rings_again_with_no_judgement(make_world, when):
    world = make_world(agent=ScriptedAgent(MET, answer=NOT_MET))
    reminder = remind(world, when)
    world.go("11:01")
    world.call("owner", "snooze_reminder", id=reminder["id"], when="10m")
    world.wait(days=1)
    assert world.times() == ["11:00", "11:11"]
    assert world.phone.texts[1] == "Reminder: Tell Bo"


def test_a_snooze_holds_only_those_set_before_it(make_world):
    world = make_world(agent=ScriptedAgent(answer=MET))
    remind(world, "at 11", text="Older")
    world.settings(snooze={"minutes": 120})
    remind(world, "at 11", text="Newer")
    world.go("13:00")
    assert world.times() == ["11:00", "12:00"]
    assert "Newer" in world.phone.texts[0]


@pytest.mark.parametrize(("when", "due"), [("at 11", "11:00"), ("every hour", "14:00")])
def test_a_judgement_cut_short_by_downtime_is_made_afresh_and_rings_late_once(make_world, when, due):
    world = make_world(agent=ScriptedAgent(hang, answer=MET))
    remind(world, when)
    world.go("11:00")
    world.downtime("14:30")
    world.go("14:50")
    (text,) = world.phone.texts
    assert text.startswith(f"Reminder (due {due}): Tell Bo\n\nCondition met")


def test_a_waiting_series_has_one_wait_at_a_time(make_world):
    world = make_world(agent=ScriptedAgent(answer=NOT_MET))
    remind(world, "every day at 11", wait=True)
    world.go("2027-01-15T13:00")
    world.agent.answer = MET
    world.go("2027-01-16T10:59")
    assert len(world.phone.texts) == 1
    world.go("11:00")
    assert len(world.phone.texts) == 2


def test_waiting_leaves_half_of_the_budget_to_other_work(make_world):
    world = make_world(agent=ScriptedAgent(answer=NOT_MET))
    world.settings(max_turns_per_day=12)
    for number in range(3):
        remind(world, text=f"Wait {number}")
    world.go("22:00")
    assert len(world.agent.requests) == 3 + 6
    assert world.phone.texts == []


@pytest.mark.parametrize(
    ("change", "rung"),
    [
        ({"quiet_hours": None}, "00:30"),
        ({"quiet_hours": {"end": "09:00"}}, "09:00"),
        ({"timezone": "Europe/Berlin"}, "02:00"),
    ],
)
@pytest.mark.parametrize(("asked", "script"), [("22:50", [NOT_MET, MET]), ("23:10", [MET])])
def test_a_check_that_waits_for_the_end_of_quiet_hours_follows_them(make_world, asked, script, change, rung):
    world = make_world(agent=ScriptedAgent(*script), start=f"2027-01-13T{asked}")
    remind(world)
    world.go("00:30")
    world.settings(**change)
    world.poll()
    world.go("10:00")
    assert world.times() == [rung]
