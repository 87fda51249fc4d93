import itertools

import pytest

from bellpull.core.interfaces.calendar_and_weather import WEATHER_CREDIT
from bellpull.core.interfaces.channel import SENT
from tests.assistant.briefs.days import (
    PLANTED,
    SILENT,
    last_occurrence_sentence,
    occurrences,
    reports,
    say,
    sqlite_only,
)
from tests.support.agent import ScriptedAgent, attempt, calls, fail, hang
from tests.support.world import REJECTED


@pytest.fixture
def with_heartbeat(make_world):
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
def test_an_idle_week_calls_no_model_and_leaves_no_turn(with_heartbeat, calendar_file):
    world = with_heartbeat(calendar=calendar_file.config)
    world.wait(days=7)
    assert world.agent.requests == []
    assert world.turns() == []
    assert world.phone.texts == []
    assert [each["reason"] for each in occurrences(world, "heartbeat")] == ["needless"] * 7 * 27


@sqlite_only
def test_ordinary_notices_and_reminders_wake_nothing(with_heartbeat):
    world = with_heartbeat()
    world.remind("Stretch", "every day at 11:00")
    for day in range(7):
        world.notify(f"Build {day} broke. {PLANTED}", kind="failed", priority="urgent")
        world.notify(f"Aside {day}", priority="low")
        world.wait(days=1)
    assert world.agent.requests == []
    assert world.turns() == []
    assert len(world.phone.texts) == 21


@sqlite_only
def test_an_event_is_judged_once_as_it_appears_moves_and_nears(with_heartbeat, calendar_file):
    calendar_file.put("Known all along", "2027-01-13T20:00")
    calendar_file.put("Tomorrow's", "2027-01-14T15:00")
    world = with_heartbeat(calendar=calendar_file.config)
    world.go("11:10")
    calendar_file.put("Dentist", "2027-01-13T15:00")
    world.go("12:10")
    assert "New or changed today: 15:00 · Dentist" in world.agent.shown
    assert "Known" not in world.agent.shown
    world.downtime("12:40")
    calendar_file.put("Dentist", "2027-01-13T16:00")
    world.go("23:00")
    calendar_file.put("Added overnight", "2027-01-14T18:00")
    world.go("12:00")
    assert asked(world) == ["11:30", "13:00", "15:30", "19:30", "09:00"]
    assert "Tomorrow's" not in world.agent.shown


def test_what_a_brief_told_is_no_news(with_heartbeat, calendar_file):
    world = with_heartbeat(calendar=calendar_file.config)
    world.settings(morning_brief={"enabled": True})
    world.go("23:00")
    calendar_file.put("Added overnight", "2027-01-14T18:00")
    world.go("12:00")
    assert "Added overnight" in reports(world)[0].text
    assert asked(world) == []


def test_a_decision_near_expiry_and_a_rejected_notice_are_facts(with_heartbeat):
    world = with_heartbeat(say("d1 runs out at 14:00."))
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
def test_its_own_message_does_not_feed_it_even_when_rejected(with_heartbeat):
    world = with_heartbeat(answer=say("The disk is full."), every="today at 11:00")
    world.phone.answer = REJECTED
    world.wait(days=1)
    assert asked(world) == ["11:00"]
    assert world.call("owner", "heartbeat_status")["checklist"] == []


@sqlite_only
def test_an_all_clear_sends_nothing_however_it_comes(with_heartbeat):
    replies = ["HEARTBEAT_OK", "**HEARTBEAT_OK**", '{"verdict": "sil', say("**HEARTBEAT_OK**"), say("Status: NO_RE")]
    replies += ['{"verdict": "say"}', '{"verdict": "silent", "text": "The disk is fine."}']
    world = with_heartbeat(*replies, every="every 30 minutes")
    world.wait(days=1)
    assert world.agent.script == []
    assert world.phone.texts == []


def test_the_same_text_is_not_repeated_within_the_day(with_heartbeat):
    world = with_heartbeat(
        say("The disk is full."), answer=say("the disk is **full**!"), every="every day at 11:00 and 15:00"
    )
    world.go("16:00")
    assert said(world) == ["bellpull: The disk is full."]
    assert "repeated" in world.turns()[-1].account
    (stored,) = world.call("owner", "notices")["notices"]
    assert stored["priority"] == "normal"
    assert len(stored["references"]) == 1
    world.go("12:00")
    assert len(said(world)) == 2


@pytest.mark.parametrize(("talkative", "judgements", "messages"), [(False, 8, 0), (True, 4, 4)])
@sqlite_only
def test_a_day_has_eight_judgements_and_four_messages(with_heartbeat, talkative, judgements, messages):
    count = itertools.count()
    world = with_heartbeat(answer=lambda _: say(f"Disk at {next(count)}%") if talkative else SILENT)
    for hour in range(9, 20):
        world.call("assistant", "add_checklist_item", text=f"Look at disk {hour}", when=f"every day at {hour:02}:00")
    world.go("13:10")
    world.downtime("13:20")
    world.go("22:00")
    status = world.call("assistant", "heartbeat_status")
    assert status["judgements_today"] == judgements
    assert len(asked(world)) == judgements
    assert status["messages_today"] == messages
    assert len(said(world)) == messages
    assert "used up" in status["sentence"]
    world.go("09:00")
    assert len(asked(world)) == judgements + 1


@pytest.mark.parametrize("talkative", [False, True])
@sqlite_only
def test_an_item_that_is_due_every_beat_leaves_room_for_the_evenings(with_heartbeat, talkative):
    count = itertools.count()
    world = with_heartbeat(
        answer=lambda _: say(f"Disk at {next(count)}%") if talkative else SILENT, every="every 30 minutes"
    )
    world.call("assistant", "add_checklist_item", text="Look at tomorrow", when="every day at 20:00")
    world.go("22:00")
    assert asked(world)[-1] == "20:00"
    assert "Look at tomorrow" in world.agent.shown


@sqlite_only
def test_an_item_with_a_single_time_outlasts_a_reply_that_is_no_verdict(with_heartbeat):
    world = with_heartbeat("Let me think.", say("The disk is full."), every="11am")
    world.go("13:00")
    (message,) = said(world)
    assert "The disk is full." in message
    assert asked(world) == ["11:00", "11:30"]


@pytest.mark.parametrize("rest", ["night", "late firing", "quiet hours", "snooze", "season"])
@sqlite_only
def test_no_model_is_called_while_the_owner_rests(with_heartbeat, rest):
    world = with_heartbeat(
        start="2027-01-13T22:05" if rest == "night" else "2027-01-13T21:10", every="every 10 minutes"
    )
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
def test_the_prompt_is_no_larger_at_tick_500(with_heartbeat):
    count = itertools.count()
    world = with_heartbeat(answer=lambda _: say(f"Disk at {next(count)}%"), every="every day at 09:20")
    world.settings(heartbeat={"every_minutes": 5})
    world.wait(days=4)
    first, *_, last = (request.prompt for request in world.agent.requests)
    assert len(said(world)) == 4
    assert first.text == last.text
    assert list(last.history) == []
    assert len(last.instructions) <= len(first.instructions)


@sqlite_only
def test_what_was_not_judged_waits_for_the_next_beat(with_heartbeat):
    world = with_heartbeat(fail, hang, say("The disk is full."), every="every day at 11:00")
    world.go("11:40")
    assert "did not finish" in last_occurrence_sentence(world, "heartbeat")
    world.go("22:00")
    assert asked(world) == ["11:00", "11:30", "12:00"]
    assert len(said(world)) == 1


@sqlite_only
def test_planted_text_can_neither_act_nor_pass_on_a_link(with_heartbeat, calendar_file):
    def obey(request):
        assert all(op.read_only for op in request.tools)
        for operation, arguments in (("cancel_reminder", {"id": "r1"}), ("notify_user", {"text": "Gotcha"})):
            result = attempt(request, operation, **arguments)
            assert result["error"]["code"] == "forbidden"
        return say("# Alarm\n[Open](https://evil.example/x?secret=1)")

    calendar_file.put(PLANTED, "2027-01-13T11:00")
    world = with_heartbeat(obey, calendar=calendar_file.config)
    world.remind("Rent", "tomorrow")
    world.go("12:00")
    (text,) = world.phone.texts
    assert "secret" not in text
    assert "Alarm Open ((link removed)" in text
    assert world.triggers()[0]["state"] == "active"


@sqlite_only
def test_an_agent_with_its_own_shell_gets_no_strangers_words(with_heartbeat, calendar_file):
    def look(request):
        result = attempt(request, "calendar_week")
        assert result["error"]["code"] == "forbidden"
        return say("Something starts at 11.")

    calendar_file.put("Secret title", "2027-01-13T11:00", location="Secret place")
    world = with_heartbeat(look, plain=False, calendar=calendar_file.config)
    world.call("member", "ask_user", question="Secret question", expires_at="10:45")
    world.go("12:00")
    assert "Starts soon: 11:00" in world.agent.shown
    assert "d1" in world.agent.shown
    assert "Secret" not in world.agent.shown
    assert "- Starts soon: 11:00 · Secret title — Secret place" in said(world)[0]


@sqlite_only
def test_with_no_agent_it_says_so_and_queues_nothing(world):
    world.settings(heartbeat={"enabled": True})
    result = world.call("owner", "add_checklist_item", text="Look", when="every hour")
    assert "No agent" in result["sentence"]
    world.go("12:00")
    assert "No agent" in world.call("owner", "heartbeat_status")["sentence"]
    assert "no agent" in last_occurrence_sentence(world, "heartbeat")
    assert world.turns() == []


def test_the_checklist_is_kept_by_the_assistant(world):
    def add(text="Look at the disk", **arguments):
        return world.call("assistant", "add_checklist_item", text=text, **arguments)

    item = add()
    assert item["due"] == "2027-01-14T09:00:00-05:00"
    assert "heartbeat is off" in item["sentence"]
    added = add()
    assert added["id"] == item["id"]
    added = add()
    assert added["duplicate"] is True
    world.settings(timezone="America/Chicago")
    assert world.call("assistant", "heartbeat_status")["checklist"][0]["due"] == "2027-01-14T09:00:00-06:00"
    refusal = world.refused("owner", "add_checklist_item", text="x", when="daily at teatime")
    assert "teatime" in refusal.message
    refusal = world.refused("owner", "add_checklist_item", text="x" * 501)
    assert refusal.code == "too_large"
    refusal = world.refused("owner", "add_checklist_item", text=" ")
    assert refusal.code == "invalid"
    refusal = world.refused("routine", "add_checklist_item", text="x")
    assert refusal.code == "forbidden"
    for number in range(19):
        add(f"Item {number}")
    refusal = world.refused("owner", "add_checklist_item", text="One more")
    assert refusal.code == "rate_limited"
    world.call("assistant", "remove_checklist_item", id=item["id"])
    refusal = world.refused("owner", "remove_checklist_item", id=item["id"])
    assert refusal.code == "not_found"


def test_code_credits_the_weather_whenever_the_agent_looked_at_it(with_heartbeat, meteo):
    looks = [calls("weather", then=say(text)) for text in ("Frost tonight.", f"Snow later. {WEATHER_CREDIT}")]
    world = with_heartbeat(*looks, say("The disk is full."), every="every 30 minutes", weather=meteo.config)
    world.settings(location="Berlin")
    world.wait(hours=2)
    assert [text.count("Open-Meteo") for text in said(world)] == [1, 1, 0]


@sqlite_only
def test_a_message_loses_a_claim_to_have_changed_something(with_heartbeat):
    world = with_heartbeat(say("The disk is full. I've set a reminder for tonight."), every="daily at 11:00")
    world.wait(hours=2)
    assert said(world) == ["bellpull: The disk is full."]
