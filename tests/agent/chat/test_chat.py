"""The owner's chat: real outcomes, corrections, history and context."""

import pytest

from bellpull.agent.chat.false_claims import correction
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
        calls("notification_settings", snooze={"minutes": "2h"}, then="Muted for a week!"),
        calls("schedule_reminder", text="Bank", when="soonish", then="I've set that reminder."),
        calls("notification_settings", then="Quiet hours start at 23:00."),
        calls("season", action="enter"),
    )
    world = make_world(agent=agent)
    turn = chat(world, "mute for two hours")
    assert outcomes(turn) == [(True, "Snoozed until Wed 12:00 (America/New_York).")]
    refused, corrected = outcomes(chat(world))
    assert not refused[0]
    assert "soonish" in refused[1]
    assert corrected[1].startswith("No reminder was set")
    turn = chat(world)
    assert outcomes(turn) == []
    turn = chat(world)
    assert outcomes(turn)[0][1].startswith("In a season")


def test_a_promised_reminder_is_corrected_only_if_none_was_stored(make_world):
    said = "I've set that reminder.\n☑ Set."
    world = make_world(agent=ScriptedAgent(said, calls("schedule_reminder", text="Bank", when="5pm", then=said)))
    empty, stored = chat(world), chat(world)
    assert [applied for applied, _ in outcomes(empty) + outcomes(stored)] == [False, True]
    assert "☑" not in empty["reply"]
    assert "No reminder was set" in world.agent.requests[-1].prompt.text


@pytest.mark.parametrize(
    "reply",
    [
        "I've set that reminder.",
        "Sure, I’ll remind you tomorrow at 9!",
        "**Reminder set** for 5pm.",
        "Your reminder to call the bank has been scheduled.",
        "No problem, I will ping you in an hour. Anything else?",
        "Got it — I'll make sure to remind you not to forget the keys.",
        "I can't call them, but I'll remind you at noon.",
        "You'll get a reminder on Friday.",
        "Okay, I'll let you know tomorrow morning.",
        "Added a daily reminder for your pills.",
        "好的，我明天九点会提醒你。",
        "已为你设置提醒。",
        "提醒设置好了",
        "Okay, I've scheduled that for 7pm tonight.",
        "Expect a nudge at half past six.",
        "Setting a reminder for 6 pm now.",
        "I'll send you a message at noon.",
        'I set a "call Sam" reminder.',
        "好的，我明天早上八点提醒你。",
    ],
)
def test_promises_are_found(reply):
    assert "No reminder" in correction(reply, [])


@pytest.mark.parametrize(
    "reply",
    ["I've turned off the morning brief.", "Done.", "The heartbeat is now off.", "I muted everything", "已关闭早报。"],
)
def test_claims_of_other_changes_are_found(reply):
    assert correction(reply, []) == "Nothing was changed in bellpull by this reply."


@pytest.mark.parametrize(
    "reply",
    [
        "Would you like me to set a reminder?",
        "I can remind you if you tell me when.",
        "I couldn't set the reminder.",
        "You have no reminders set.",
        "Last night I sent you two notices and a reminder.",
        "That reminds me of a poem.",
        "If you want, I'll remind you later.",
        "The heartbeat is off.",
        "需要我提醒你吗？",
        "Tell me when, and I'll set a reminder.",
        "I have removed the reminder that was set for tomorrow.",
        'Here is a draft: "I will remind you next week."',
        "Your calendar app will notify you.",
    ],
)
def test_offers_denials_and_reports_are_left_alone(reply):
    assert correction(reply, []) is None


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


@pytest.mark.parametrize(
    ("change", "corrected"),
    [
        ({"id": "heartbeat", "action": "enable"}, True),
        ({"action": "cancel"}, True),
        ({"action": "edit", "when": "6pm"}, False),
    ],
)
def test_a_change_to_a_trigger_keeps_a_promise_only_if_a_reminder_is_then_due(make_world, change, corrected):
    world = make_world(agent=(agent := ScriptedAgent()))
    change = {"id": world.remind("Bank", "5pm")["id"]} | change
    agent.answer = calls("manage_trigger", then="I'll remind you at six.", **change)
    turn = chat(world)
    assert outcomes(turn)[-1][1].startswith("No reminder") == corrected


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
