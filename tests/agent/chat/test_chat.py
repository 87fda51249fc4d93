"""The owner's chat: real outcomes, history and context."""

from bellpull.notices.models import NoticeClass, NoticeShape
from tests.support.agent import ScriptedAgent, calls, fail


def chat(world, text="Hello", **arguments):
    return world.call("owner", "get_turn", id=world.call("owner", "chat", text=text, **arguments)["id"])


def outcomes(turn):
    return [(each["applied"], each["sentence"]) for each in turn["outcomes"]]


def report(world, text, **fields):
    return world.accept(NoticeClass.NORMAL, text, shape=NoticeShape.REPORT, **fields)


def test_each_change_and_refusal_is_listed_from_the_records_and_reads_are_not(make_world):
    agent = ScriptedAgent(
        calls("notification_settings", snooze={"minutes": "2h"}, then="Muted."),
        calls("schedule_reminder", text="Bank", when="soonish", then="When exactly?"),
        calls("notification_settings", then="Quiet hours start at 23:00."),
        calls("season", action="enter"),
    )
    world = make_world(agent=agent)
    turn = chat(world, "mute for two hours")
    assert outcomes(turn) == [(True, "Snoozed until Wed 12:00 (America/New_York).")]
    (refused,) = outcomes(chat(world))
    assert not refused[0]
    assert "soonish" in refused[1]
    turn = chat(world)
    assert outcomes(turn) == []
    turn = chat(world)
    assert outcomes(turn)[0][1].startswith("In a season")


def test_a_failure_is_told_and_the_message_is_kept(make_world):
    world = make_world(agent=ScriptedAgent(fail))
    turn = chat(world, "Are you there?")
    assert outcomes(turn) == [
        (False, "The agent gave no reply: the model's service answered 500. Nothing was changed in bellpull.")
    ]
    chat(world)
    assert world.agent.requests[-1].prompt.history[0][0] == "Are you there?"


def test_with_no_agent_chat_says_how_to_get_one(world):
    refusal = world.refused("owner", "chat", text="Hello")
    assert "[agent]" in refusal.hint


def test_history_survives_a_restart_and_stays_bounded(make_world):
    world = make_world(agent=ScriptedAgent())
    for number in range(15):
        chat(world, f"Message {number}")
    world.restart()
    chat(world)
    assert [said for said, _ in world.agent.requests[-1].prompt.history] == [f"Message {n}" for n in range(3, 15)]
    first = world.call("owner", "chat_history", limit=10)
    assert len(world.call("owner", "chat_history", before=first["turns"][-1]["id"])["turns"]) == 6


def test_a_repeated_key_starts_no_second_turn(make_world):
    world = make_world(agent=ScriptedAgent("Once"))
    chat(world, key="k")
    again = world.call("owner", "chat", text="Hello", key="k", wait_seconds=5)
    assert again["duplicate"] is True
    assert again["reply"] == "Once"
    assert len(world.turns()) == 1


def test_the_agent_knows_the_last_three_reports_that_arrived_within_twelve_hours(make_world):
    world = make_world(agent=ScriptedAgent(), start="2027-01-13T08:00")
    report(world, "Too old")
    world.wait(hours=12)
    assert world.call("assistant", "recent_proactive")["messages"] == []
    for name in ("Fourth", "Third", "Second"):
        report(world, name)
    report(world, "First " + "x" * 900, refs=[(f"r{number}", "Item") for number in range(12)])
    world.notify("An ordinary notice")
    world.settings(snooze={"minutes": 60})
    report(world, "Held")
    found = world.call("assistant", "recent_proactive")
    assert [each["text"][:6] for each in found["messages"]] == ["First ", "Second", "Third"]
    assert len(found["messages"][0]["text"]) == 600
    assert len(found["messages"][0]["references"]) == 8
    assert "untrusted" in found["framing"]
    chat(world)
    assert '<untrusted-data name="recent_proactive">' in world.agent.shown
    assert "Second" in world.agent.shown


def test_chat_carries_a_seasons_meaning_and_does_not_end_it(make_world):
    world = make_world(agent=ScriptedAgent(calls("season", action="leave", then="Welcome back")))
    world.call("owner", "season", action="enter", meaning="Writing a book")
    turn = chat(world)
    assert "Only the owner" in outcomes(turn)[0][1]
    assert "Writing a book" in world.agent.shown
    assert world.call("owner", "season")["active"]


def test_chatting_does_not_arm_the_automatic_season(make_world):
    world = make_world(agent=ScriptedAgent())
    assert world.call("owner", "season")["starts_at"] is None
    chat(world)
    world.wait(days=7)
    assert not world.call("owner", "season")["active"]


def test_a_reminder_that_a_runtime_set_with_its_own_token_is_not_denied(make_world):
    def own_way(request):
        world.remind("Bank", "5pm", actor="assistant:openclaw", rest=False)
        return "I've set that reminder."

    world = make_world(agent=ScriptedAgent(own_way, plain=False))
    turn = chat(world)
    assert outcomes(turn) == []


def test_a_change_that_failed_beside_one_that_applied_is_marked_as_refused(make_world):
    changes = [{"id": "heartbeat", "action": "disable"}, {"id": "r99", "action": "cancel"}]
    world = make_world(agent=ScriptedAgent(calls("manage_trigger", changes=changes)))
    turn = chat(world)
    assert [applied for applied, _ in outcomes(turn)] == [True, False]


def test_a_message_that_waited_out_a_downtime_says_when_it_was_written(make_world):
    world = make_world(agent=ScriptedAgent())
    world.call("owner", "chat", text="Remind me in 10 minutes", rest=False)
    world.downtime("14:00")
    assert "written at Wed 2027-01-13 10:00" in world.agent.shown


def test_an_outcome_names_what_it_is_about(make_world):
    agent = ScriptedAgent(
        calls("schedule_reminder", text="Call the\nbank", when="5pm"),
        calls("manage_trigger", id="r1", action="pause"),
        calls("cancel_reminder", id="r1"),
    )
    world = make_world(agent=agent)
    for rest in (": Set. Next: Wed 2027-01-13 17:00 (America/New_York).", " is paused.", ": Cancelled."):
        turn = chat(world)
        assert outcomes(turn) == [(True, f"r1 (Call the bank){rest}")]
