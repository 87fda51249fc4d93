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
