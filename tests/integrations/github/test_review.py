"""What the owner is given in order to judge a card."""

from tests.integrations.github.proposals import WELCOME, propose
from tests.support.github import rate_limit


def review(world, **arguments):
    return world.call("owner", "review_decisions", **arguments)["cards"]


def test_a_card_follows_its_sources_last_draft_unless_that_went_out(connect):
    world = connect()
    world.decide(propose(world, "comment", "Posted."), "approve")
    propose(world, "comment", "First try.")
    propose(world, "comment", "Someone else's.", actor="worker:other")
    propose(world, "comment", WELCOME)
    assert [(card["id"], card["previous"] and card["previous"]["id"]) for card in review(world, ids=["d2"])] == [
        ("d2", None),
        ("d3", None),
        ("d4", "d2"),
    ]
    assert [card["id"] for card in review(world, which="history")] == ["d2", "d1"]
    error = world.refused("assistant", "review_decisions")
    assert error.code == "forbidden"


def test_an_approved_action_that_is_kept_waiting_can_be_given_up(connect, hub):
    world = connect()
    made = propose(world, "comment")
    hub.next_write(rate_limit(600))
    world.decide(made, "approve")
    assert [(card["state"], card["choices"]) for card in review(world)] == [("approved", ["reject"])]
    world.decide(made, "reject")
    assert review(world) == []
    assert review(world, which="history")[0]["choices"] == ["retry"]
