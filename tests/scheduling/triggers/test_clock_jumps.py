"""A clock that is set far ahead by mistake, and put right afterwards."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import delete

from bellpull.core.db.tables import documents
from bellpull.server.web import sessions

YEARS = timedelta(days=3 * 365)


@pytest.fixture(params=["running", "restarted"])
def set_clock(request, world):
    def move(by):
        world.clock.set(world.now + by)
        if request.param == "running":
            world.poll()
        else:
            world.restart()

    return move


def ask(world, **arguments):
    return world.call("worker", "ask_user", question="Deploy?", options=["yes", "no"], **arguments)


def notice_ids(world):
    return [each["id"] for each in world.call("owner", "notices")["notices"]]


def test_nothing_is_deleted_or_expired_while_the_jump_is_new(world, set_clock):
    notice, card = world.notify("Report", key="k"), ask(world)
    set_clock(YEARS)
    world.wait(hours=23)
    repeated = world.notify("Report", key="k")
    assert notice["id"] in notice_ids(world)
    assert repeated["id"] == notice["id"]
    assert world.decision(card)["state"] == "open"
    world.decide(card, "yes")
    assert world.decision(card)["state"] == "answered"


def test_a_jump_that_lasts_a_day_is_believed(world, set_clock):
    notice, card = world.notify("Report"), ask(world)
    set_clock(YEARS)
    world.wait(hours=24, minutes=1)
    assert world.decision(card)["state"] == "expired"
    world.wait(hours=6)
    assert notice["id"] not in notice_ids(world)


def test_a_card_can_be_answered_before_any_loop_has_seen_the_jump(world):
    card = ask(world)
    world.clock.set(world.now + YEARS)
    world.decide(card, "yes", rest=False)
    assert world.decision(card)["state"] == "answered"


def test_a_home_with_no_record_of_the_clock_goes_by_its_last_call(world):
    card = ask(world)
    with world.database.write() as tx:
        tx.execute(delete(documents).where(documents.c.name == "clock"))
    world.downtime(until="2030-01-13T10:00")
    assert world.decision(card)["state"] == "open"


def test_a_second_jump_starts_the_wait_again(world, set_clock):
    card = ask(world)
    set_clock(YEARS)
    world.wait(hours=20)
    set_clock(YEARS)
    world.wait(hours=20)
    assert world.decision(card)["state"] == "open"


def test_a_long_weekend_asleep_expires_cards_and_rings_reminders_on_waking(world, set_clock):
    card = ask(world, expires_at="2h")
    world.remind("Stretch", "11am")
    set_clock(timedelta(days=4))
    assert world.decision(card)["state"] == "expired"
    assert "Stretch" in world.phone.texts[-1]


def test_after_a_jump_reminders_ring_at_once_and_short_deadlines_still_run_out(world, set_clock):
    earlier = ask(world, expires_at="10m")
    world.remind("Stretch", "11am")
    set_clock(timedelta(days=21))
    assert "Stretch" in world.phone.texts[-1]
    later = world.call("worker", "ask_user", question="Merge?", expires_at="10m")
    world.wait(minutes=11)
    assert world.decision(earlier)["state"] == "expired"
    assert world.decision(later)["state"] == "expired"


def test_a_held_notice_does_not_expire(world, set_clock):
    world.go("23:30")
    notice = world.notify("Report", expires_at="20h")
    set_clock(YEARS)
    assert world.state(notice)[0] == "held"
    set_clock(-YEARS)
    world.go("09:00")
    assert world.state(notice)[0] == "sent"


def test_no_season_begins(world, set_clock):
    world.call("owner", "season", auto_after_days=7)
    set_clock(YEARS)
    urgent = world.notify("Disk full", priority="urgent")
    assert world.state(urgent)[0] == "sent"


def test_a_browser_stays_signed_in_but_an_old_link_is_dead(world, set_clock):
    codes = [world.call("owner", "sign_in_link")["path"].partition("=")[2] for _ in range(2)]
    with world.database.write() as tx:
        session = sessions.redeem(tx, codes[0], world.now)
    set_clock(YEARS)
    world.call("owner", "sign_in_link")
    with world.database.read() as tx:
        assert sessions.is_live(tx, session, world.now, is_link=False)
        assert not sessions.is_live(tx, codes[1], world.now, is_link=True)


def test_what_rang_too_early_rings_again_at_its_own_time(world, set_clock):
    world.remind("Dentist", "tomorrow at 9am")
    birthday = world.remind("Birthday", "every year on January 15 at noon")
    set_clock(YEARS)
    world.wait(minutes=5)
    set_clock(-YEARS)
    world.phone.arrivals.clear()
    world.wait(days=3)
    assert world.times(form="%F %H:%M") == ["2027-01-14 09:00", "2027-01-15 12:00"]
    assert "2029" not in str([step["sentence"] for step in world.explain(birthday)["story"]])


def test_what_was_set_under_the_wrong_clock_keeps_its_wait(world, set_clock):
    set_clock(YEARS)
    world.remind("Rang already", "in 1 minute")
    world.remind("Tea", "in 20 minutes")
    world.remind("Water", "every 90 minutes")
    world.settings(reflection_nudge={"enabled": True, "time": "12:15"})
    card = ask(world, expires_at="1h")
    world.wait(minutes=5)
    world.poll()
    set_clock(-YEARS)
    world.phone.arrivals.clear()
    world.go("12:30")
    assert world.times(form="%F %H:%M") == ["2027-01-13 10:20", "2027-01-13 11:30", "2027-01-13 12:15"]
    assert world.decision(card)["state"] == "expired"


def test_a_monitor_still_lapses_after_the_clock_is_put_right(world, set_clock):
    set_clock(YEARS)
    world.call("worker", "check_in", name="backup", every="1h")
    set_clock(-YEARS)
    world.wait(hours=4)
    (alarm,) = world.phone.texts
    assert "backup" in alarm


def test_leaving_a_season_that_began_under_the_wrong_clock_expires_no_card(world, set_clock):
    card = ask(world)
    set_clock(YEARS)
    world.call("owner", "season", action="enter")
    set_clock(-YEARS)
    world.call("owner", "season", action="leave")
    assert world.decision(card)["state"] == "open"


@pytest.mark.parametrize("boot", [datetime(1970, 1, 2, tzinfo=UTC), datetime(2026, 3, 1, tzinfo=UTC)])
def test_a_machine_that_boots_with_an_old_date_moves_nothing(world, set_clock, boot):
    world.remind("Dentist", "tomorrow at 9am")
    behind = world.now - boot
    for _ in range(2):
        set_clock(-behind)
        set_clock(behind)
        world.remind("Tea", "tomorrow at 10am")
    world.wait(days=1)
    assert world.times(form="%d %H:%M") == ["14 09:00", "14 10:00", "14 10:00"]


def test_a_home_that_began_under_a_wrong_clock_is_guarded_once_the_right_one_has_lasted(world, set_clock):
    set_clock(-timedelta(days=300))
    world.wait(days=2)
    world.poll()
    card = ask(world)
    set_clock(timedelta(days=100))
    assert world.decision(card)["state"] == "open"


MONTH = timedelta(days=30, hours=5)


def next_time(world, receipt):
    (listed,) = [each for each in world.triggers() if each["id"] == receipt["id"]]
    return listed["next"][0][:16]


@pytest.mark.parametrize(
    ("when", "meant"),
    [
        ("June 1 at 9am", "2027-06-01T09:00"),
        ("tomorrow at 9am", "2027-01-14T09:00"),
        ("in 3 hours", "2027-01-13T13:00"),
        ("every other Tuesday at 9am", "2027-01-19T09:00"),
        ("monthly at noon", "2027-01-13T12:00"),
        ("daily at 9am starting June 1", "2027-06-01T09:00"),
    ],
)
@pytest.mark.parametrize("way", ["reminder", "job", "edit"])
def test_a_phrase_said_under_the_wrong_clock_is_read_again_by_the_right_one(world, set_clock, way, when, meant):
    receipt = world.remind("Dentist", "December 1")
    set_clock(MONTH)
    if way == "edit":
        world.manage(receipt, "edit", when=when)
    elif way == "job":
        receipt = world.call("owner", "schedule_job", prompt="Sum up", when=when)
    else:
        receipt = world.remind("Dentist", when)
    set_clock(-MONTH)
    assert next_time(world, receipt) == meant


@pytest.mark.parametrize("when", ["June 1 at 9am", "daily at 9am starting June 1"])
def test_rewording_under_the_wrong_clock_moves_nothing(world, set_clock, when):
    receipt = world.remind("Dentist", when)
    set_clock(MONTH)
    world.manage(receipt, "edit", text="Dentist, with the forms")
    set_clock(-MONTH)
    assert next_time(world, receipt) == "2027-06-01T09:00"


def test_a_ring_that_was_snoozed_under_the_wrong_clock_comes_after_its_wait(world, set_clock):
    receipt = world.remind("Stretch", "11am")
    set_clock(YEARS)
    world.call("owner", "snooze_reminder", id=receipt["id"], when="2h")
    set_clock(-YEARS)
    assert next_time(world, receipt) == "2027-01-13T12:00"


def test_what_rang_just_before_the_jump_was_stored_rings_again(world, set_clock):
    receipt = world.remind("Dentist", "June 1 at 9am")
    world.clock.set(world.now + YEARS)
    world.stage.gateway.scheduler.step(world.now)
    set_clock(timedelta(seconds=1))
    set_clock(-YEARS)
    assert next_time(world, receipt) == "2027-06-01T09:00"


def test_what_rang_after_the_first_of_two_jumps_rings_again(world, set_clock):
    receipt = world.remind("Dentist", "June 1 at 9am")
    set_clock(YEARS)
    set_clock(YEARS)
    set_clock(-2 * YEARS)
    assert next_time(world, receipt) == "2027-06-01T09:00"
