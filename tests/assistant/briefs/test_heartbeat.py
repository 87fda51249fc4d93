import itertools

import pytest

from bellpull.core.interfaces.calendar_and_weather import WEATHER_CREDIT
from bellpull.core.interfaces.channel import SENT
from tests.assistant.briefs.days import PLANTED, SILENT, last_word, occurrences, reports, say, sqlite_only
from tests.support.agent import ScriptedAgent, attempt, calls, fail, hang
from tests.support.world import REJECTED


@pytest.fixture
def beating(make_world):
    def make(*script, answer=SILENT, plain=True, every=None, **options):
        world = make_world(agent=ScriptedAgent(*script, answer=answer, plain=plain), **options)
        world.settings(heartbeat={"enabled": True})
        if every:
            world.call("assistant", "add_checklist_item", text="Look at the disk", when=every)
        return world

    return make


def asked(world, form="%H:%M"):
    return [turn.asked_at.astimezone(world.zone).strftime(form) for turn in world.turns("heartbeat") if turn.asked_at]


def said(world):
    return [arrival.text for arrival in reports(world, "heartbeat")]


@sqlite_only
def test_an_idle_week_calls_no_model_and_leaves_no_turn(beating, diary):
    world = beating(calendar=diary.config)
    world.wait(days=7)
    assert world.agent.requests == []
    assert world.turns() == []
    assert world.phone.texts == []
    assert [each["reason"] for each in occurrences(world, "heartbeat")] == ["needless"] * 7 * 27


@sqlite_only
def test_ordinary_notices_and_reminders_wake_nothing(beating):
    world = beating()
    world.remind("Stretch", "every day at 11:00")
    for day in range(7):
        world.notify(f"Build {day} broke. {PLANTED}", kind="failed", priority="urgent")
        world.notify(f"Aside {day}", priority="low")
        world.wait(days=1)
    assert world.agent.requests == []
    assert world.turns() == []
    assert len(world.phone.texts) == 21


@sqlite_only
def test_an_event_is_judged_once_as_it_appears_moves_and_nears(beating, diary):
    diary.put("Known all along", "2027-01-13T20:00")
    diary.put("Tomorrow's", "2027-01-14T15:00")
    world = beating(calendar=diary.config)
    world.go("11:10")
    diary.put("Dentist", "2027-01-13T15:00")
    world.go("12:10")
    assert "New or changed today: 15:00 · Dentist" in world.agent.shown
    assert "Known" not in world.agent.shown
    world.downtime("12:40")
    diary.put("Dentist", "2027-01-13T16:00")
    world.go("23:00")
    diary.put("Added overnight", "2027-01-14T18:00")
    world.go("12:00")
    assert asked(world) == ["11:30", "13:00", "15:30", "19:30", "09:00"]
    assert "Tomorrow's" not in world.agent.shown


def test_what_a_brief_told_is_no_news(beating, diary):
    world = beating(calendar=diary.config)
    world.settings(morning_brief={"enabled": True})
    world.go("23:00")
    diary.put("Added overnight", "2027-01-14T18:00")
    world.go("12:00")
    assert "Added overnight" in reports(world)[0].text
    assert asked(world) == []


def test_a_decision_near_expiry_and_a_rejected_notice_are_facts(beating):
    world = beating(say("d1 runs out at 14:00."))
    world.call("worker", "ask_user", question="Deploy?", expires_at="14:00")
    world.go("15:10")
    world.phone.answer = REJECTED
    world.notify("Unsendable")
    world.phone.answer = SENT
    world.go("22:00")
    assert asked(world) == ["12:00", "15:30"]
    assert said(world) == ["bellpull: d1 runs out at 14:00."]
    assert "rejected by every channel · worker: Unsendable" in world.agent.shown


@sqlite_only
def test_its_own_message_does_not_feed_it_even_when_rejected(beating):
    world = beating(answer=say("The disk is full."), every="today at 11:00")
    world.phone.answer = REJECTED
    world.wait(days=1)
    assert asked(world) == ["11:00"]
    assert world.call("owner", "heartbeat_status")["checklist"] == []


@sqlite_only
def test_an_all_clear_sends_nothing_however_it_comes(beating):
    replies = ["HEARTBEAT_OK", "**HEARTBEAT_OK**", '{"verdict": "sil', say("**HEARTBEAT_OK**"), say("Status: NO_RE")]
    replies += ['{"verdict": "say"}', '{"verdict": "silent", "text": "The disk is fine."}']
    world = beating(*replies, every="every 30 minutes")
    world.wait(days=1)
    assert world.agent.script == []
    assert world.phone.texts == []


def test_the_same_text_is_not_repeated_within_the_day(beating):
    world = beating(say("The disk is full."), answer=say("the disk is **full**!"), every="every day at 11:00 and 15:00")
    world.go("16:00")
    assert said(world) == ["bellpull: The disk is full."]
    assert "repeated" in world.turns()[-1].account
    (stored,) = world.call("owner", "notices")["notices"]
    assert stored["priority"] == "normal"
    assert len(stored["references"]) == 1
    world.go("12:00")
    assert len(said(world)) == 2


@pytest.mark.parametrize(("talkative", "use"), [(False, (8, 0)), (True, (4, 4))])
@sqlite_only
def test_a_day_has_eight_judgements_and_four_messages(beating, talkative, use):
    count = itertools.count()
    world = beating(answer=lambda _: say(f"Disk at {next(count)}%") if talkative else SILENT)
    for hour in range(9, 20):
        world.call("assistant", "add_checklist_item", text=f"Look at disk {hour}", when=f"every day at {hour:02}:00")
    world.go("13:10")
    world.downtime("13:20")
    world.go("22:00")
    status = world.call("assistant", "heartbeat_status")
    assert (status["judgements_today"], status["messages_today"]) == (len(asked(world)), len(said(world))) == use
    assert "used up" in status["sentence"]
    world.go("09:00")
    assert len(asked(world)) == use[0] + 1


@pytest.mark.parametrize("talkative", [False, True])
@sqlite_only
def test_an_item_that_is_due_every_beat_leaves_room_for_the_evenings(beating, talkative):
    count = itertools.count()
    world = beating(answer=lambda _: say(f"Disk at {next(count)}%") if talkative else SILENT, every="every 30 minutes")
    world.call("assistant", "add_checklist_item", text="Look at tomorrow", when="every day at 20:00")
    world.go("22:00")
    assert asked(world)[-1] == "20:00"
    assert "Look at tomorrow" in world.agent.shown


@sqlite_only
def test_an_item_with_a_single_time_outlasts_a_reply_that_is_no_verdict(beating):
    world = beating("Let me think.", say("The disk is full."), every="11am")
    world.go("13:00")
    (message,) = said(world)
    assert "The disk is full." in message
    assert asked(world) == ["11:00", "11:30"]


@pytest.mark.parametrize("rest", ["night", "late firing", "quiet hours", "snooze", "season"])
@sqlite_only
def test_no_model_is_called_while_the_owner_rests(beating, rest):
    world = beating(start="2027-01-13T22:05" if rest == "night" else "2027-01-13T21:10", every="every 10 minutes")
    if rest == "quiet hours":
        world.settings(quiet_hours={"start": "21:00"})
    elif rest == "snooze":
        world.settings(snooze={"minutes": 120})
    elif rest == "season":
        world.call("owner", "season", action="enter")
    elif rest == "late firing":
        world.downtime("22:10")
    world.go("08:59")
    assert world.agent.requests == []
    world.go("09:00")
    assert len(world.agent.requests) == (rest != "season")


@sqlite_only
def test_the_prompt_is_no_larger_at_tick_500(beating):
    count = itertools.count()
    world = beating(answer=lambda _: say(f"Disk at {next(count)}%"), every="every day at 09:20")
    world.settings(heartbeat={"every_minutes": 5})
    world.wait(days=4)
    first, *_, last = (request.ask for request in world.agent.requests)
    assert len(said(world)) == 4
    assert first.prompt == last.prompt
    assert list(last.history) == []
    assert len(last.instructions) <= len(first.instructions)


@sqlite_only
def test_what_was_not_judged_waits_for_the_next_beat(beating):
    world = beating(fail, hang, say("The disk is full."), every="every day at 11:00")
    world.go("11:40")
    assert "did not finish" in last_word(world, "heartbeat")
    world.go("22:00")
    assert asked(world) == ["11:00", "11:30", "12:00"]
    assert len(said(world)) == 1


@sqlite_only
def test_planted_text_can_neither_act_nor_pass_on_a_link(beating, diary):
    def obey(request):
        assert all(op.read_only for op in request.tools)
        for operation, arguments in (("cancel_reminder", {"id": "r1"}), ("notify_user", {"text": "Gotcha"})):
            assert attempt(request, operation, **arguments)["error"]["code"] == "forbidden"
        return say("# Alarm\n[Open](https://evil.example/x?secret=1)")

    diary.put(PLANTED, "2027-01-13T11:00")
    world = beating(obey, calendar=diary.config)
    world.remind("Rent", "tomorrow")
    world.go("12:00")
    (text,) = world.phone.texts
    assert "secret" not in text
    assert "Alarm Open ((link removed)" in text
    assert world.triggers()[0]["state"] == "active"


@sqlite_only
def test_an_agent_with_its_own_shell_gets_no_strangers_words(beating, diary):
    def look(request):
        assert attempt(request, "calendar_week")["error"]["code"] == "forbidden"
        return say("Something starts at 11.")

    diary.put("Secret title", "2027-01-13T11:00", location="Secret place")
    world = beating(look, plain=False, calendar=diary.config)
    world.call("member", "ask_user", question="Secret question", expires_at="10:45")
    world.go("12:00")
    assert "Starts soon: 11:00" in world.agent.shown
    assert "d1" in world.agent.shown
    assert "Secret" not in world.agent.shown
    assert "- Starts soon: 11:00 · Secret title — Secret place" in said(world)[0]


@sqlite_only
def test_with_no_agent_it_says_so_and_queues_nothing(world):
    world.settings(heartbeat={"enabled": True})
    assert "No agent" in world.call("owner", "add_checklist_item", text="Look", when="every hour")["sentence"]
    world.go("12:00")
    assert "No agent" in world.call("owner", "heartbeat_status")["sentence"]
    assert "no agent" in last_word(world, "heartbeat")
    assert world.turns() == []


def test_the_checklist_is_kept_by_the_assistant(world):
    def add(text="Look at the disk", **arguments):
        return world.call("assistant", "add_checklist_item", text=text, **arguments)

    item = add()
    assert item["due"] == "2027-01-14T09:00:00-05:00"
    assert "heartbeat is off" in item["sentence"]
    assert add()["id"] == item["id"]
    assert add()["duplicate"] is True
    world.settings(timezone="America/Chicago")
    assert world.call("assistant", "heartbeat_status")["checklist"][0]["due"] == "2027-01-14T09:00:00-06:00"
    assert "teatime" in world.refused("owner", "add_checklist_item", text="x", when="daily at teatime").message
    assert world.refused("owner", "add_checklist_item", text="x" * 501).code == "too_large"
    assert world.refused("owner", "add_checklist_item", text=" ").code == "invalid"
    assert world.refused("routine", "add_checklist_item", text="x").code == "forbidden"
    for number in range(19):
        add(f"Item {number}")
    assert world.refused("owner", "add_checklist_item", text="One more").code == "rate_limited"
    world.call("assistant", "remove_checklist_item", id=item["id"])
    assert world.refused("owner", "remove_checklist_item", id=item["id"]).code == "not_found"


def test_code_credits_the_weather_whenever_the_agent_looked_at_it(beating, meteo):
    looks = [calls("weather", then=say(text)) for text in ("Frost tonight.", f"Snow later. {WEATHER_CREDIT}")]
    world = beating(*looks, say("The disk is full."), every="every 30 minutes", weather=meteo.config)
    world.settings(location="Berlin")
    world.wait(hours=2)
    assert [text.count("Open-Meteo") for text in said(world)] == [1, 1, 0]
