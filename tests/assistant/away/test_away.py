import json

import pytest

from bellpull.assistant.away.turns import counts_absence
from tests.support.agent import ScriptedAgent, attempt, fail, hang

WELCOME = "Welcome back. The seed catalogue has come."


def notes(*lines):
    return json.dumps({"notes": lines})


def season(world, action=None, **changes):
    return world.call("owner", "season", **changes, **({"action": action} if action else {}))


def woken(world):
    return [turn.asked_at.astimezone(world.zone).strftime("%m-%d") for turn in world.turns("keeper") if turn.asked_at]


def test_a_two_month_season_runs_only_away_turns_sends_only_reminders_and_is_not_counted_on_return(make_world):
    def tend(request):
        for operation, arguments in (("notify_user", {"text": "Hello"}), ("ask_user", {"question": "Back?"})):
            result = attempt(request, operation, **arguments)
            assert result["error"]["code"] == "forbidden"
        assert "Writing the book" in request.prompt.instructions
        return notes("The seed catalogue has come. You have been away for 3 weeks.")

    world = make_world(agent=ScriptedAgent(*[tend] * 8, WELCOME))
    built_in = ("morning_brief", "evening_brief", "heartbeat", "reflection_nudge")
    world.call("owner", "manage_trigger", changes=[{"id": name, "action": "enable"} for name in built_in])
    world.manage({"id": "heartbeat"}, "set_active_hours", start="09:00", end="09:30")
    world.call("owner", "schedule_job", prompt="Sum up the news", when="every Monday at 7")
    world.remind("Water the plants", "every Sunday at 10")
    season(world, "enter", meaning="Writing the book")
    for week in range(8):
        world.notify(f"Build {week} failed", priority="urgent")
        world.wait(weeks=1)
    world.wait(days=4, minutes=1)
    assert world.phone.texts == ["Reminder: Water the plants"] * 9
    assert {turn.purpose for turn in world.turns()} == {"keeper"}
    assert len(world.agent.requests) == 8
    season(world, "leave")
    world.wait(minutes=10)
    assert world.phone.texts[9:] == [f"bellpull: {WELCOME}"]
    assert "weeks" not in world.agent.shown
    assert world.agent.requests[-1].tools == []


def test_away_turns_follow_their_setting_and_missed_ones_are_not_made_up(make_world):
    world = make_world(agent=ScriptedAgent(answer=notes()))
    season(world, "enter")
    world.wait(days=1)
    season(world, keeper_days=3)
    world.wait(days=3)
    world.downtime("2027-02-10T12:00")
    world.wait(days=4)
    season(world, "leave")
    world.wait(days=4)
    assert woken(world) == ["01-16", "02-10", "02-13"]
    assert world.phone.texts == []
    assert len(world.agent.requests) == 3


@pytest.mark.parametrize("greeting", [fail, hang, "", "Welcome back after 7 days! The pears are ripe."])
def test_the_plain_notes_stand_in_for_a_greeting_that_fails_or_counts(make_world, greeting):
    world = make_world(agent=ScriptedAgent("I rambled.", notes("The pears are ripe."), greeting))
    season(world, "enter", keeper_days=1)
    world.wait(days=2)
    for _ in range(2):
        season(world, "leave")
        world.wait(minutes=5)
        season(world, "enter")
    assert world.phone.texts == ["bellpull: Welcome back. I kept this for you:\n\n- The pears are ripe."]


def test_with_no_agent_the_next_turn_stays_queued_for_one_that_is_configured_later(make_world):
    world = make_world()
    season(world, "enter", keeper_days=1)
    world.wait(days=1)
    assert [turn.state for turn in world.turns("keeper")] == ["done", "queued"]


def test_a_count_of_the_absence_is_detected_and_a_future_date_is_not():
    counting = (
        "It has been two months.|After **60** quiet days|You missed a lot|42 notices were held|a 9-week rest"
        "|Your first time in 8 weeks|Gone for weeks|Twelve new messages|你离开了两个月|有三十条通知"
    )
    harmless = "Your passport expires in 3 weeks.|Bo left a message.|The fair is on 3 May.|护照三周后到期|3月5日有展览"
    assert [text for text in counting.split("|") if not counts_absence(text)] == []
    assert [text for text in harmless.split("|") if counts_absence(text)] == []


def test_a_turn_that_was_queued_under_a_clock_far_ahead_keeps_its_wait(make_world):
    world = make_world(agent=ScriptedAgent(answer=notes()), start="2037-01-13T10:00")
    season(world, "enter")
    world.stage.stop()
    world.clock.set(world.now.replace(year=2027))
    world.restart()
    world.wait(days=8)
    assert woken(world) == ["01-20"]


def test_a_greeting_claims_no_change(make_world):
    world = make_world(agent=ScriptedAgent(notes("Pears."), "Welcome back. I've turned the morning brief on."))
    season(world, "enter", keeper_days=1)
    world.wait(days=1, hours=1)
    season(world, "leave")
    world.wait(minutes=5)
    assert world.phone.texts == ["bellpull: Welcome back."]
