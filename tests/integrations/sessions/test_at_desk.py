from bellpull.notices.models import NoticeClass
from tests.integrations.sessions.conftest import Session

HELD = ("held", "at_desk")


def card_notice(world):
    return world.call("owner", "notices", kinds=["decision"])["notices"][0]


def test_the_phone_rings_once_two_minutes_after_the_last_input(world, session):
    session.report(idle=0)
    session.ask()
    session.stay(3, idle=0)
    assert world.state(card_notice(world)) == HELD
    for idle in (60, 120, 180):
        session.stay(1, idle)
    assert world.times() == ["10:05"]


def test_a_reporter_that_falls_silent_means_away_even_across_a_restart(world, session):
    session.finish(idle=60)
    world.restart()
    assert world.times() == []
    world.wait(minutes=4)
    assert world.times() == ["10:01"]


def test_locking_the_screen_sends_it_at_once(world, session):
    session.finish(idle=0)
    session.heartbeat(idle=None)
    assert world.times() == ["10:00"]


def test_it_goes_out_after_ten_unattended_minutes_with_one_line_for_the_hold(world, session):
    notice = session.finish(idle=0)
    session.stay(12)
    story = world.explain(notice)["story"]
    assert world.times() == ["10:10"]
    assert [event["reason"] for event in story].count("at_desk") == 1
    assert "you are at the desk" in story[0]["sentence"]


def test_what_is_dealt_with_at_the_desk_never_rings(world, session):
    session.report(idle=0)
    session.call("settle_at_terminal", id=session.ask()["id"], outcome="allowed")
    session.report("blocked", idle=0, needs_you="Choose a model")
    session.report("working", idle=0)
    session.finish(idle=0)
    session.report("working", idle=0)
    world.wait(days=1)
    assert world.phone.texts == []


def test_a_finished_notice_outlives_its_session_unless_the_owner_closed_that(world, session):
    other = Session(world, label="blog 2")
    kept, dropped = session.finish(idle=0), other.finish(idle=0)
    session.report("ended", idle=0)
    other.report("ended", idle=0, by_owner=True)
    world.wait(minutes=3)
    assert world.state(kept) == ("sent", None)
    assert world.state(dropped) == ("withdrawn", "resolved")


def test_reminders_alarms_and_urgent_notices_ignore_presence(world):
    session = Session(world, role="assistant")
    session.report("working", idle=0)
    session.call("notify_user", text="The disk is full", priority="urgent", session=session.label)
    world.remind("Tea", "in 1 minute", actor=session.actor)
    world.accept(NoticeClass.ALARM, "A channel is broken")
    session.stay(1)
    assert world.times() == ["10:00", "10:00", "10:01"]


def test_a_token_cannot_hold_or_read_anothers_notices(world, session):
    other = Session(world, source="gemini")
    other.report("working", idle=0)
    sent = session.finish()
    session.report(idle=0)
    session.ask()
    held_for_other = other.heartbeat(idle=0)
    assert world.state(sent) == ("sent", None)
    assert held_for_other == {"held": [], "newest": None}


def test_each_session_has_its_own_presence_and_the_models_calls_follow_any(world, session):
    Session(world, label="blog 2").report("working", idle=0)
    away = session.finish()
    unlabelled = session.call("notify_user", text="Half way")
    assert world.state(away) == ("sent", None)
    assert world.state(unlabelled) == HELD


def test_what_is_held_is_given_masked_for_a_toast(world, session):
    session.report(idle=0)
    session.ask("git push https://me:hunter2secret@example.org/x")
    toast = session.heartbeat(idle=0)["newest"]
    assert toast["title"] == "codex · Approval for shop"
    assert "example.org" in toast["text"]
    assert "hunter2secret" not in toast["text"]
    assert "bellpull approve d1 --for-session" in toast["text"]
    assert toast["text"].count("--for-session") == 1  # The card itself, which a phone shows too, names no flag.


def test_a_snooze_stops_the_toasts_for_news(world, session):
    world.settings(snooze={"minutes": 60})
    notice = session.finish(idle=0)
    assert world.state(notice) == ("held", "snoozed")


def test_replay_repeats_the_holds(world, session):
    session.finish(idle=0)
    session.stay(4)
    world.wait(minutes=20)
    session.report("blocked", idle=0, needs_you="Choose a model")
    session.stay(1)
    session.report("working", idle=0)
    world.wait(minutes=5)
    replay = world.call("owner", "replay", days=1)
    assert replay["differing"] == 0
    assert replay["would_be"] == replay["was"]
    assert replay["was"]["longest_wait_minutes"] == 6


def test_reports_are_no_sign_that_the_owner_is_active(world):
    world.call("owner", "season", auto_after_days=1)
    session = Session(world, role="assistant")
    world.wait(hours=23)
    session.heartbeat()
    world.wait(hours=2)
    season = world.call("owner", "season")
    assert season["active"]
