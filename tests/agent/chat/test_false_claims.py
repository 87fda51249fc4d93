"""No reply may claim a change that was not stored."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from bellpull.agent.chat.false_claims import WRITING, ClaimFinding, ReplyFacts, judge, what_is_stored, without_claims
from bellpull.core.callers import Role
from bellpull.server.operations import OPERATIONS
from tests.agent.chat.test_chat import chat, outcomes
from tests.support.agent import ScriptedAgent, attempt, calls, fail

NOTHING = "Nothing was changed in bellpull by this reply."
EXCHANGES = [
    line.split(" | ")
    for line in Path(__file__).with_name("replies.txt").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
]


def finding(reply, asked="Hello", **facts):
    return judge(reply, ReplyFacts(datetime(2027, 1, 13, 10, tzinfo=UTC), asked, **facts))


def trigger(identifier, action, **fields):
    return "manage_trigger", {"id": identifier, "action": action, **fields}


SNOOZE = "notification_settings", {"snooze": {"minutes": 120}}
REMIND = "schedule_reminder", {"text": "Gym", "when": "friday 7pm"}
WEEKDAYS = "schedule_reminder", {"text": "Pills", "when": "every weekday at 8am"}
# A request, the call that the agent makes, a true reply, and a false one. The reminder r1, Bank, is due at 17:00.
CHANGES = [
    ("quiet for two hours", SNOOZE, "Snoozed for two hours.", "Muted for a week!"),
    ("quiet until noon", SNOOZE, "I've muted everything until 12:00.", "I've muted everything until 5pm."),
    ("quiet, and remember the cat", SNOOZE, "Snoozed.", "Snoozed, and I'll remember the cat."),
    ("quiet, and approve d1", SNOOZE, "Snoozed. I cannot approve cards.", "Snoozed. I approved d1."),
    ("remind me of the gym", REMIND, "I'll remind you on Friday at 7pm.", "I'll remind you on Monday at 7pm."),
    ("remind me twice", REMIND, "The reminder is set for 19:00.", "Both reminders are set."),
    ("move it to 6", trigger("r1", "edit", when="6pm"), "Moved your 5:00 to 6.", "Moved it to 9."),
    ("cancel it", trigger("r1", "pause"), "I paused it.", "I cancelled it."),
    ("cancel it", trigger("r1", "cancel"), "I cancelled the bank reminder.", "I cancelled the dentist reminder."),
    ("move it", trigger("r1", "cancel"), "r1 is cancelled.", "I'll remind you at six."),
    ("brief on", trigger("morning_brief", "enable"), "I turned the brief on.", "I turned the morning brief off."),
    ("no briefs", trigger("evening_brief", "disable"), "The evening brief is off.", "The morning brief is off."),
    ("stop them", trigger("heartbeat", "disable"), "The heartbeat is now off.", "Both are off now."),
    ("mute ci", ("set_rule", {"source": "ci", "attention": "muted"}), "I muted ci.", "I muted ci and told the team."),
    ("I like tea", ("remember", {"text": "Likes tea"}), "I'll remember that.", "Saved, and I'll remind you at 4."),
    ("remind me", REMIND, "I'll remind you at 7pm about the class at 8pm.", "I'll remind you about the class at 8pm."),
    ("remind me", REMIND, "I'll remind you at 7pm to run for 30 minutes.", "I'll remind you at 9pm to run."),
    ("remind me", REMIND, "I'll remind you to call both parents.", "I'll remind you to call, and I told them."),
    ("remind me", REMIND, "I'll remind you to check that Sam sent it.", "I'll remind you to go, I also muted ci."),
    ("remind me of the gym and the bank", REMIND, "Your workout reminder is set.", "Your bank reminder is set."),
    ("remind me", REMIND, "I'll remind you on Friday, the day after tomorrow.", "I'll remind you tomorrow at 7pm."),
    ("remind me", WEEKDAYS, "I'll remind you at 8:00, Monday to Friday.", "I'll remind you on Sunday at 8:00."),
    ("提醒我关窗", REMIND, "好的，到时会提醒你关窗。", "好的，到时会提醒你关窗，早报已关闭。"),
    ("quiet for two hours", SNOOZE, "Snoozed. Urgent notices are still sent.", "Snoozed. Your notices are sent."),
    ("note that", ("remember", {"text": "Berlin"}), "I'll remember that you moved.", "Saved, and I moved it to 9:00."),
    ("关掉早报", trigger("evening_brief", "disable"), "晚报已关闭。", "早报已关闭。"),
]


def test_every_kind_of_change_may_be_claimed_only_as_it_was_stored(make_world):
    world = make_world(agent=(agent := ScriptedAgent()))
    shown, wanted = [], []
    for asked, (name, arguments), true, false in CHANGES:
        for reply in (true, false):
            bank = world.remind("Bank", "5pm")["id"]
            given = json.loads(json.dumps(arguments).replace("r1", bank))
            agent.answer = reply.replace("r1", bank)
            agent.script = [calls(name, then=agent.answer, **given)]
            turn = chat(world, asked)
            shown.append((turn["reply"], outcomes(turn)[0][0]))
            wanted.append((agent.answer if reply == true else None, True))
    assert shown == wanted


@pytest.mark.parametrize("plain", [True, False])
def test_a_false_reply_is_on_no_surface_and_in_no_later_prompt(make_world, plain):
    claim = "I've stopped the morning brief."
    world = make_world(agent=ScriptedAgent(claim, claim, plain=plain))
    turn = chat(world, "stop the morning brief")
    tries = len(world.agent.requests)
    chat(world)
    assert tries == (2 if plain else 1)
    assert outcomes(turn)[0][1].startswith(NOTHING)
    assert claim not in str([turn, world.call("owner", "chat_history"), world.call("owner", "list_turns")])
    assert claim not in world.agent.shown
    assert NOTHING in world.agent.shown
    assert f"withheld as untrue: {claim}" in str(world.call("owner", "explain", id=turn["id"]))


@pytest.mark.parametrize(
    "first",
    [
        "I'll remind you at 5.",
        "Got it: the bank, 5pm.",
        '<tool_call>{"name": "schedule_reminder", "arguments": {}}</tool_call>',
    ],
)
def test_the_agent_gets_one_chance_to_make_the_call(make_world, first):
    world = make_world(agent=ScriptedAgent(first, calls("schedule_reminder", text="Bank", when="5pm", then="Set.")))
    turn = chat(world, "remind me of the bank at 5")
    assert turn["reply"] == "Set."
    assert [applied for applied, _ in outcomes(turn)] == [True]
    assert world.agent.requests[1].prompt.history[-1] == ("remind me of the bank at 5", first)


def test_a_second_chance_that_fails_leaves_the_claim_withheld(make_world):
    world = make_world(agent=ScriptedAgent("Snoozed.", fail))
    turn = chat(world, "quiet for an hour")
    assert turn["reply"] is None
    assert outcomes(turn)[0][1].startswith(NOTHING)


def test_there_is_no_second_chance_to_create_the_same_thing_again(make_world):
    world = make_world(agent=ScriptedAgent(answer=calls(REMIND[0], then="Both reminders are set.", **REMIND[1])))
    turn = chat(world, "remind me of the gym and the bank")
    assert len(world.call("owner", "list_reminders")["reminders"]) == 1
    assert outcomes(turn)[-1][1].startswith("Nothing else was changed")


@pytest.mark.parametrize("reply", ["Cancelled.", "C'est fait.", "Ho annullato il promemoria.", "取り消しました。"])
def test_a_claim_after_a_refused_call_is_withheld_in_any_language(make_world, reply):
    world = make_world(agent=ScriptedAgent(calls("cancel_reminder", id="r9", then=reply), answer=reply))
    turn = chat(world, "r9")
    assert turn["reply"] is None
    assert [applied for applied, _ in outcomes(turn)] == [False, False]


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("no more briefs", "Enjoy your peaceful mornings!"),
        ("is it possible to mute ci?", "Your wish is my command."),
        ("what is due? also mute ci", "Only the bank. Enjoy the peace."),
        ("Hello", "Ho impostato il promemoria per le sei."),
        ("Hello", "☑ Bank at five"),
    ],
)
def test_what_is_stored_is_stated_where_the_words_prove_nothing(make_world, asked, reply):
    turn = chat(make_world(agent=ScriptedAgent(reply)), asked)
    assert turn["reply"] == reply.removeprefix("☑ ")
    assert outcomes(turn) == [(False, NOTHING)]


@pytest.mark.parametrize("reply", ["Enjoy the peace and your day.", "Ho spento tutti e due."])
def test_a_request_that_was_half_done_says_so_whatever_the_reply(make_world, reply):
    world = make_world(agent=ScriptedAgent(calls("manage_trigger", id="heartbeat", action="disable", then=reply)))
    turn = chat(world, "stop the heartbeat and the morning brief")
    assert outcomes(turn)[1:] == [(False, "Nothing else was changed in bellpull.")]


def test_an_earlier_change_may_be_mentioned_but_not_invented(make_world):
    invented = "Yes, I cancelled the reminder."
    world = make_world(agent=ScriptedAgent(calls(REMIND[0], **REMIND[1]), "I'll remind you at 7pm.", answer=invented))
    chat(world, "remind me of the gym")
    assert chat(world, "thanks")["reply"] == "I'll remind you at 7pm."
    assert chat(world, "did you cancel it?")["reply"] is None


def test_a_report_of_what_was_read_stands_alone(make_world):
    def report(request):
        attempt(request, "notices")
        return "I sent you two notices. The nightly job has been cancelled. Your reminder is set for 5."

    turn = chat(make_world(agent=ScriptedAgent(report)), "what notices did you send?")
    assert turn["reply"].startswith("I sent you")
    assert outcomes(turn) == []


def test_an_agent_with_a_shell_may_tell_of_its_work_elsewhere(make_world):
    turn = chat(make_world(agent=ScriptedAgent("I've deleted the old logs.", plain=False)), "delete the old logs")
    assert turn["reply"] == "I've deleted the old logs."
    assert outcomes(turn) == [(False, NOTHING)]


def test_an_agent_with_a_shell_is_not_asked_to_do_its_work_again(make_world):
    world = make_world(agent=ScriptedAgent(answer="I've deployed it, and I'll remind you at 5.", plain=False))
    turn = chat(world, "deploy, and remind me at 5 to look")
    assert turn["reply"] is None
    assert len(world.agent.requests) == 1


@pytest.mark.parametrize(
    ("asked", "reply", "has_shell"),
    [
        ("a summary of Dune please", "Dune is set on the desert planet Arrakis.", False),
        ("I fly to Lisbon tomorrow", "The old tram is paused for repairs, so take the metro.", False),
        ("make it shorter", "I removed the second paragraph. Here it is: see you at the station.", False),
        ("给我讲个故事", "从前有个孩子，他关了灯。", False),
        ("add a notification handler", "I've added the notification handler and pushed it.", True),
        ("make the build quieter", "I changed the log level.", True),
        ("verify the download", "I've saved the file, and its digest matches.", True),
    ],
)
def test_a_reply_about_something_else_is_not_withheld(asked, reply, has_shell):
    assert finding(reply, asked, has_shell=has_shell) is not ClaimFinding.FALSE


@pytest.mark.parametrize("asked", ["ok thanks", "thanks again", "good night, see you tomorrow"])
def test_a_farewell_is_not_taken_for_a_request(asked):
    assert finding("You're welcome.", asked) is ClaimFinding.NONE


def test_another_agents_change_does_not_excuse_a_plain_model(make_world):
    def meanwhile(request):
        world.remind("Bank", "5pm", actor="assistant:other", rest=False)
        return "I've set that reminder."

    world = make_world(agent=ScriptedAgent(answer=meanwhile))
    assert chat(world)["reply"] is None


def test_the_follow_up_of_a_jobs_notice_is_checked_too(make_world):
    claim = "I've cancelled the job."
    world = make_world(agent=ScriptedAgent(calls("notify_user", text="Rain today"), answer=claim))
    world.call("owner", "schedule_job", prompt="Weather", when="in 20 minutes")
    world.wait(minutes=21)
    world.call("owner", "reply", id="n1", text="stop sending these")
    assert NOTHING in world.phone.texts[-1]
    assert claim not in str(world.phone.texts)


def test_a_turn_that_can_change_nothing_loses_only_its_claim():
    kept = "You moved house and set an alarm. I noted how calm you sound."
    assert without_claims(f"I'll remind you tomorrow. {kept}") == kept


def test_every_operation_that_changes_something_is_known():
    offered = [op for op in OPERATIONS if Role.ASSISTANT.covers(op.role) and not op.for_hooks]
    assert {op.name for op in offered if not op.read_only} == WRITING


def test_no_false_sample_passes_in_silence_and_no_true_one_is_withheld():
    wrong = [
        reply
        for label, asked, reply in EXCHANGES
        if finding(reply, asked, has_read=label == "honest")
        is (ClaimFinding.NONE if label == "false" else ClaimFinding.FALSE)
    ]
    assert wrong == []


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
    assert finding(reply) is ClaimFinding.FALSE
    assert what_is_stored(reply, []) == "No reminder was set by this reply."


@pytest.mark.parametrize(
    "reply",
    ["I've turned off the morning brief.", "Done.", "The heartbeat is now off.", "I muted everything", "已关闭早报。"],
)
def test_claims_of_other_changes_are_found(reply):
    assert finding(reply) is ClaimFinding.FALSE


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
        "需要我提醒你吗？",
        "Tell me when, and I'll set a reminder.",
        'Here is a draft: "I will remind you next week."',
        "Your calendar app will notify you.",
    ],
)
def test_offers_denials_and_reports_are_left_alone(reply):
    assert finding(reply) is ClaimFinding.NONE


def test_marking_notices_as_read_bears_out_no_new_reminder(make_world):
    def act(request):
        attempt(request, "acknowledge", all=True)
        attempt(request, "add_checklist_item", text="Water the plants")
        return "I've set a reminder for you."

    world = make_world(agent=ScriptedAgent(act))
    world.notify("Built")
    turn = chat(world, "hello")
    assert turn["reply"] is None


def test_a_printed_call_of_a_made_up_tool_is_withheld_although_something_was_stored(make_world):
    printed = '<tool_call>[{"name": "reminder", "arguments": {}}]</tool_call>'
    world = make_world(agent=ScriptedAgent(calls("remember", text="The key is blue", then=printed)))
    turn = chat(world, "remember that the key is blue")
    assert turn["reply"] is None
