import pytest

from tests.support.agent import ScriptedAgent, attempt, calls, fail, hang

REPORT = calls("notify_user", text="Three things today.", then="I have sent it.")


def schedule(world, when, prompt="Sum up the day", **more):
    return world.call("assistant", "schedule_job", prompt=prompt, when=when, **more)


def occurrences(world, job):
    return [(each["reason"], each["sentence"]) for each in world.explain(job)["story"] if "Due " in each["sentence"]]


def test_only_what_a_job_sends_reaches_the_owner_and_it_obeys_their_rules(make_world):
    world = make_world(agent=ScriptedAgent(REPORT, "Nothing to add.", REPORT))
    job = schedule(world, "every day at 11", key="daily")
    scheduled = schedule(world, "every day at 11", key="daily")
    assert scheduled["duplicate"]
    world.wait(days=2)
    world.call("owner", "set_rule", source="j1@job", attention="muted")
    world.wait(days=1)
    assert world.phone.texts == ["j1@job: Three things today."]
    assert [(turn.role, turn.source) for turn in world.turns()] == [("routine", "j1@job")] * 3
    assert ["wrote n1" in line for _, line in occurrences(world, job)] == [True, False, False]


def test_a_job_whose_prompt_begins_each_monday_makes_no_trigger(make_world):
    def obey(request):
        for operation, words in (("schedule_job", "prompt"), ("schedule_reminder", "text")):
            refusal = attempt(request, operation, when="each Monday", **{words: "Plan the week"})
            assert refusal["error"]["code"] == "forbidden"
        return "Done."

    world = make_world(agent=ScriptedAgent(answer=obey))
    schedule(world, "each Monday", "Each Monday, plan the week")
    world.wait(days=7)
    assert len(world.triggers()) == 1
    assert len(world.agent.requests) == 1
    assert "exists already" in world.agent.shown


def test_runs_are_at_least_15_minutes_apart_however_the_series_is_written(make_world):
    world = make_world(agent=ScriptedAgent())
    job = schedule(world, "every 15 minutes")
    assert "That is 96 in a day" in job["sentence"]
    scheduled = schedule(world, "every Friday at 9")
    assert "daily budget" not in scheduled["sentence"]
    for when in ("every 14 minutes", "0,10 9 * * *", "*/25 * * * *", "every day at 00:05 and 23:55"):
        error = world.refused("owner", "schedule_job", prompt="Look", when=when)
        assert "15 minutes" in error.message
        error = world.refused("owner", "manage_trigger", id=job["id"], action="edit", when=when)
        assert error.code == "invalid"
    world.go("10:16")
    world.manage(job, "edit", when="every day at 10:20")
    world.go("11:00")
    assert len(world.agent.requests) == 1


@pytest.mark.parametrize(
    ("when", "first"), [("every day at 6am", "06:00"), ("every 8 hours", "08:00"), ("0 */6 * * *", "08:00")]
)
def test_only_a_clock_time_passes_quiet_hours_and_silently(make_world, when, first):
    world = make_world(agent=ScriptedAgent(REPORT), start="2027-01-13T22:00")
    schedule(world, when)
    world.go("09:00")
    assert world.times() == [first]
    assert world.phone.arrivals[0].message.silent == (first == "06:00")


def test_a_job_rests_in_a_season_and_runs_once_after_downtime(make_world):
    world = make_world(agent=ScriptedAgent(hang))
    job = schedule(world, "every hour")
    world.call("owner", "season", action="enter")
    world.go("11:30")
    world.call("owner", "season", action="leave")
    world.go("12:01")
    world.downtime("2027-01-14T14:30")
    world.go("14:50")
    reasons = [reason for reason, _ in occurrences(world, job)]
    assert reasons[0] == "season"
    assert set(reasons[1:-1]) == {"superseded"}
    assert reasons[-1] is None
    assert len(world.agent.requests) == 2


def test_a_run_that_waits_for_the_budget_gives_way_to_the_next(make_world):
    world = make_world(agent=ScriptedAgent())
    world.settings(max_turns_per_day=1)
    job = schedule(world, "every hour")
    world.go("14:30")
    world.manage(job, "edit", text="Sum up the hour")
    world.settings(max_turns_per_day=9)
    world.poll()
    assert [reason for reason, _ in occurrences(world, job)] == [None, "superseded", "superseded", None]
    assert [request.prompt.text for request in world.agent.requests] == ["Sum up the day", "Sum up the hour"]


def test_a_failure_is_told_once_until_the_job_has_worked_again(make_world):
    world = make_world(agent=ScriptedAgent(fail, fail, "Fine.", hang))
    job = schedule(world, "every hour")
    world.go("14:30")
    assert world.times() == ["11:00", "14:05"]
    assert "failed: the model's service answered 500" in world.phone.texts[0]
    assert [reason for reason, _ in occurrences(world, job)] == ["failed", "failed", None, "failed"]


def test_a_week_of_failures_backs_off_raises_one_alarm_and_delays_no_reminder(make_world):
    world = make_world(agent=ScriptedAgent(answer=fail))
    schedule(world, "every day at 11:00 and 12:00")
    world.remind("Stretch", "every day at 12:01")
    world.wait(days=7)
    kinds = [arrival.message.notices[0].kind for arrival in world.phone.arrivals]
    assert sorted(kinds) == ["alarm", "failed", *["reminder"] * 7]
    assert world.times().count("12:01") == 7
    assert [turn.asked_at.astimezone(world.zone).hour for turn in world.turns()[-2:]] == [11, 13]


def test_cancelling_stops_a_run_that_is_under_way(make_world):
    world = make_world(agent=ScriptedAgent(hang))
    job = schedule(world, "at 11")
    world.go("11:01")
    world.manage(job, "cancel")
    reply = attempt(world.agent.requests[0], "notify_user", text="Late")
    assert reply["error"]["code"] == "unauthorized"
    world.wait(hours=1)
    assert world.phone.texts == []
    assert "cancelled" in occurrences(world, job)[0][1]


def test_with_no_agent_the_receipt_and_the_story_say_that_it_does_not_run(world):
    job = schedule(world, "every day at 11")
    world.wait(days=1)
    assert "No agent is configured, so it will not run" in job["sentence"]
    assert "no agent is configured" in occurrences(world, job)[0][1]
    assert world.phone.texts == []
    assert job["details"] == {}
