"""Who must confirm a high-risk action, and how a decision's history is worded for each reader."""

import pytest

from bellpull.decisions.operations.deciding import ConfirmationNeeded


def request(world, risk="high"):
    payload = {"description": "Drop the table"}
    return world.call(
        "worker", "request_action", kind="confirm", target="db", summary="Tidy", payload=payload, risk=risk
    )


@pytest.mark.parametrize("source", ["owner@page", "owner@telegram"])
def test_the_page_and_channels_must_confirm_high_risk(world, source):
    asked = request(world)
    refusal = world.refused(f"owner:{source}", "decide", id=asked["id"], choice="approve")
    assert isinstance(refusal, ConfirmationNeeded)
    assert world.decision(asked)["state"] == "open"
    decided = world.call(f"owner:{source}", "decide", id=asked["id"], choice="approve", confirmed=True)
    assert decided["state"] == "approved"


@pytest.mark.parametrize(
    ("source", "risk", "choice", "state"),
    [
        ("command line", "high", "approve", "approved"),
        ("a-token", "high", "approve", "approved"),
        ("owner@page", "medium", "approve", "approved"),
        ("owner@page", "high", "reject", "rejected"),
    ],
)
def test_nothing_else_needs_confirming(world, source, risk, choice, state):
    asked = request(world, risk)
    decided = world.call(f"owner:{source}", "decide", id=asked["id"], choice=choice)
    assert decided["state"] == state


def test_the_history_speaks_to_the_owner_and_of_the_owner_to_an_agent(world):
    asked = request(world)
    decided = world.decide(asked, "approve")
    assert decided["sentence"] == "Approved by you."
    assert [step["sentence"] for step in world.explain(asked)["story"]] == ["Waiting for you.", "Approved by you."]
    assert world.decision(asked, "worker")["sentence"] == "Approved by the owner."


def test_a_card_does_not_tell_the_owner_that_it_is_from_them(world):
    world.call("owner:command line", "ask_user", question="Lunch?")
    assert "A question (d1)" in world.phone.texts[0]
