"""The card cap: what counts toward it, what passes it, and whose turn is next."""

import pytest

from bellpull.core.interfaces.channel import SENT
from tests.support.world import DOWN, Crash


def ask(world, source, question, **arguments):
    return world.call(f"worker:{source}", "ask_user", question=question, **arguments)


def flood(world, count, source="loop", **arguments):
    return [ask(world, source, f"Question number {number}?", **arguments) for number in range(count)]


def sources(world):
    return [arrival.message.notices[0].source for arrival in world.phone.arrivals]


@pytest.mark.parametrize("rest", [True, False])
def test_a_hundred_questions_do_not_hold_up_anothers(world, rest):
    flood(world, 100, rest=rest)
    ask(world, "bank", "Pay the rent?")
    assert sources(world).count("loop") == 12
    assert sources(world).count("bank") == 1


@pytest.mark.parametrize("choice", ["yes", "reject"])
def test_an_answer_frees_a_place_at_once(world, choice):
    asked = flood(world, 14)
    world.decide(asked[0], choice)
    assert len(world.phone.texts) == 13


def test_withdrawing_frees_no_place_and_earns_no_pass(world):
    for number in range(30):
        asked = ask(world, "loop", f"Question number {number}?")
        world.call("worker:loop", "withdraw_decision", id=asked["id"])
    assert len(world.phone.texts) == 12


def test_a_source_passes_with_up_to_five_sessions(world):
    flood(world, 12)
    for session in "abcdefg":
        flood(world, 2, "coder", session=session)
    assert sources(world).count("coder") == 5


def test_ten_unanswered_cards_an_hour_pass_and_an_answer_makes_room(world):
    flood(world, 12)
    asked = [ask(world, f"s{number}", "Go on?") for number in range(12)]
    assert len(world.phone.texts) == 22
    world.decide(asked[0], "yes")
    assert sources(world)[22:] == ["s10"]


def test_an_open_card_from_hours_ago_still_denies_its_session_a_pass(world):
    old = ask(world, "bank", "Pay the rent?")
    world.wait(hours=3)
    flood(world, 12)
    ask(world, "bank", "Pay the tax?")
    assert sources(world).count("bank") == 1
    world.call("worker:bank", "withdraw_decision", id=old["id"])
    assert sources(world).count("bank") == 2


def test_a_free_place_goes_to_the_source_that_had_least(world):
    asked = flood(world, 50)
    flood(world, 3, "bank")
    for each in asked[:4]:
        world.decide(each, "yes")
    assert sources(world)[12:] == ["bank", "bank", "bank", "loop"]


def test_the_end_of_a_season_shares_the_places(world):
    world.call("owner", "season", action="enter")
    flood(world, 40)
    flood(world, 40, "bank")
    world.call("owner", "season", action="leave")
    assert sources(world) == ["loop", "bank"] * 6


def test_a_held_cards_story_stays_short(world):
    last = flood(world, 60)[-1]
    world.wait(hours=3)
    (card,) = world.call("owner", "notices", limit=1)["notices"]
    assert card["subject"] == last["id"]
    assert len(world.explain(card)["story"]) == 1


def test_a_lower_cap_applies_to_cards_that_are_queued(world):
    world.phone.answer = DOWN
    flood(world, 12)
    world.settings(max_decisions_per_hour=2)
    world.phone.answer = SENT
    world.wait(minutes=30)
    assert len(world.phone.texts) == 2


def test_a_reminder_goes_before_cards(world):
    world.remind("Take the pills", "in 10 minutes")
    world.phone.answer = DOWN
    flood(world, 3)
    world.wait(minutes=11)
    world.phone.answer = SENT
    world.wait(minutes=20)
    assert "Take the pills" in world.phone.texts[0]


def test_a_decision_that_expires_unseen_is_named_in_the_next_digest(world):
    world.settings(max_decisions_per_hour=1)
    world.call("owner", "set_rule", attention="muted", source="loop")
    ask(world, "loop", "Seen?", expires_at="10m")
    ask(world, "loop", "Keep the backups?", expires_at="10m")
    world.go("23:00")
    assert world.times() == ["10:00", "18:00"]
    assert world.phone.texts[1] == "loop: Expired before it reached you (d2): Keep the backups?"


def test_a_decision_that_expires_after_a_crash_in_its_cards_attempt_is_named_too(world):
    def die(text):
        raise Crash

    world.phone.script = [die]
    with pytest.raises(Crash):
        ask(world, "loop", "Keep the backups?", expires_at="10m")
    world.downtime("11:00")
    world.go("23:00")
    assert world.phone.texts == ["loop: Expired before it reached you (d1): Keep the backups?"]


def test_expired_decisions_that_get_no_line_are_named_by_id(world):
    asked = flood(world, 30, expires_at="10m")
    world.go("23:00")
    assert len(world.phone.texts) == 13
    assert [each["id"] for each in asked[12:] if each["id"] not in world.phone.texts[12]] == []
    assert "more" not in world.phone.texts[12]


def test_status_does_not_say_that_all_is_well_while_the_cap_holds_a_card(world):
    asked = flood(world, 13)
    held = world.call("owner", "self_vitals")
    world.decide(asked[0], "yes")
    freed = world.call("owner", "self_vitals")
    assert not held["ok"]
    assert "1 card" in held["checks"]["outbox"]["problems"][0]
    assert freed["checks"]["outbox"]["ok"]


def test_replay_follows_answers_passes_and_expiries(world):
    asked = flood(world, 20, expires_at="50m")
    flood(world, 3, "bank")
    for each in asked[:4]:
        world.wait(minutes=5)
        world.decide(each, "yes")
    world.go("20:00")
    result = world.call("owner", "replay")
    assert result["differing"] == 0
    assert result["would_be"] == result["was"]


def test_a_card_opens_with_its_source_unless_that_is_the_owner(world):
    world.call("worker:builder", "ask_user", question="Deploy?")
    world.call("owner:command line", "ask_user", question="Lunch?")
    from_agent, from_owner = world.phone.texts
    assert from_agent.startswith("builder:")
    assert "Lunch?" in from_owner
    assert "command line" not in from_owner
