"""One approval runs one call."""

import pytest

from tests.support.world import together

CALL = {
    "kind": "confirm",
    "target": "mail",
    "server": "one",
    "summary": "Call send on mail.",
    "payload": {"description": "send", "arguments": {"to": "ada", "copies": 1}},
}


def request(world, actor="worker", **changes):
    return world.call(actor, "request_call", **CALL | changes)


def claim(world, card, claimant="first"):
    return world.call("worker", "claim_call", id=card["id"], claimant=claimant, rest=False)["outcome"]


@pytest.fixture
def approved(world):
    card = request(world)
    world.decide(card, "approve")
    return card


def test_the_same_call_finds_its_card_and_rings_once(world):
    first = request(world)
    world.wait(hours=3)
    again = request(world, payload={"description": "send", "arguments": {"copies": 1, "to": "ada"}})
    assert again["id"] == first["id"]
    assert again["duplicate"]
    assert len(world.phone.texts) == 1


@pytest.mark.parametrize(
    "changes",
    [
        {"actor": "worker:another"},
        {"server": "two"},
        {"target": "post"},
        {"payload": CALL["payload"] | {"description": "delete"}},
        {"payload": CALL["payload"] | {"arguments": {"to": "ada", "copies": True}}},
        {"attachments": [{"name": "arguments.json", "content": "e30="}]},
    ],
)
def test_another_call_does_not_get_the_approval(world, approved, changes):
    other = request(world, **changes)
    assert other["state"] == "open"


def test_only_the_first_claimant_gets_it_even_after_a_restart(world, approved):
    first = claim(world, approved)
    world.restart()
    second = claim(world, approved, "second")
    repeated = claim(world, approved)
    assert first == "claimed"
    assert second == "taken"
    assert repeated == "claimed"


def test_of_claims_at_the_same_moment_one_wins(world, approved):
    outcomes = together([world] * 4, lambda number, each: claim(each, approved, str(number)))
    assert sorted(outcomes) == ["claimed", "taken", "taken", "taken"]


def test_a_repeat_after_the_claim_is_a_new_card_that_says_so(world, approved):
    claim(world, approved)
    again = request(world)
    assert again["state"] == "open"
    assert f"already used your approval of {approved['id']}" in world.phone.texts[-1]


@pytest.mark.parametrize(("minutes", "state", "outcome"), [(59, "approved", "claimed"), (60, "open", "void")])
def test_an_approval_is_void_after_an_hour(world, approved, minutes, state, outcome):
    world.wait(minutes=minutes)
    found = request(world)
    claimed = claim(world, approved)
    assert found["state"] == state
    assert claimed == outcome


@pytest.mark.parametrize(("days", "state", "outcome"), [(6, "approved", "claimed"), (8, "open", "void")])
def test_a_lasting_approval_waits_for_a_week(world, days, state, outcome):
    card = request(world, lasting=True)
    world.decide(card, "approve")
    world.wait(days=days)
    found = request(world, lasting=True)
    claimed = claim(world, card)
    assert found["state"] == state
    assert claimed == outcome


def test_a_lasting_call_is_called_a_repeat_days_later(world):
    card = request(world, lasting=True)
    world.decide(card, "approve")
    claim(world, card)
    world.wait(days=2)
    request(world, lasting=True)
    assert f"already used your approval of {card['id']}" in world.phone.texts[-1]


def test_a_rejection_waits_for_one_call(world):
    card = request(world)
    world.decide(card, "reject", note="Not today")
    found = request(world)
    claim(world, card)
    later = request(world)
    assert found["note"] == "Not today"
    assert later["state"] == "open"


def test_only_ones_own_answered_call_can_be_claimed(world):
    card = request(world)
    plain = world.call("worker", "request_action", **{key: CALL[key] for key in CALL if key != "server"})
    world.decide(plain, "approve")
    early = world.refused("worker", "claim_call", id=card["id"], claimant="a")
    ordinary = world.refused("worker", "claim_call", id=plain["id"], claimant="a")
    foreign = world.refused("worker:another", "claim_call", id=card["id"], claimant="a")
    assert early.code == "conflict"
    assert ordinary.code == "invalid"
    assert foreign.code == "not_found"


def doubts(world):
    return [text for text in world.phone.texts if "may or may not have been done" in text]


@pytest.mark.parametrize("answer", [{}, {"payload": {"arguments": {"to": "bob"}}}], ids=["approved", "edited"])
def test_the_owner_hears_once_of_a_claim_that_is_never_finished(world, answer):
    card = request(world)
    decided = world.decide(card, "approve", **answer)
    world.call("worker", "claim_call", id=card["id"], claimant="a", will_finish=True)
    world.restart()
    world.wait(minutes=9)
    early = doubts(world)
    world.wait(hours=2)
    world.call("worker", "finish_call", id=card["id"], answered=False)
    [doubt] = doubts(world)
    assert early == []
    assert card["id"] in doubt
    assert world.decision(card)["state"] == decided["state"]


@pytest.mark.parametrize(("answered", "count"), [(True, 0), (False, 1)])
def test_a_finished_call_is_in_doubt_only_if_it_got_no_answer(world, approved, answered, count):
    world.call("worker", "claim_call", id=approved["id"], claimant="a", will_finish=True)
    for _ in range(2):
        world.call("worker", "finish_call", id=approved["id"], answered=answered)
    at_once = doubts(world)
    world.wait(hours=2)
    assert len(at_once) == count
    assert doubts(world) == at_once


def test_a_late_result_withdraws_a_doubt_that_is_still_held(world):
    world.go("23:30")
    card = request(world)
    world.decide(card, "approve")
    world.call("worker", "claim_call", id=card["id"], claimant="a", will_finish=True)
    world.wait(hours=3)
    world.call("worker", "finish_call", id=card["id"], answered=True)
    world.go("10:00")
    assert doubts(world) == []


@pytest.mark.parametrize(("choice", "will_finish"), [("approve", False), ("reject", True)])
def test_no_finish_is_awaited_unless_one_was_promised_for_an_approval(world, choice, will_finish):
    card = request(world)
    world.decide(card, choice)
    world.call("worker", "claim_call", id=card["id"], claimant="a", will_finish=will_finish)
    world.wait(hours=2)
    assert doubts(world) == []


def test_only_a_claimed_approval_can_be_finished(world, approved):
    refusal = world.refused("worker", "finish_call", id=approved["id"], answered=False)
    assert refusal.code == "conflict"


def test_an_edit_copied_from_a_masked_card_is_refused(world):
    card = request(world, payload={"description": "send", "arguments": {"to": "ada", "password": "hunter2hunter2"}})
    edit = {"arguments": {"to": "bob", "password": "•••"}}
    refusal = world.refused("owner", "decide", id=card["id"], choice="approve", payload=edit)
    assert '"password": "•••"' in world.phone.texts[0]
    assert "in place of a secret" in refusal.message
    assert world.decision(card)["state"] == "open"
