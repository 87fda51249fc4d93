"""Revoking a token, and dismissing all of one source's cards."""

from bellpull.core.db.database import DiskFull
from bellpull.decisions.loops.revocations import Revocations
from bellpull.notices import ledger
from bellpull.server.backup import revoked_list
from tests.integrations.github.conftest import connect, hub  # noqa: F401
from tests.integrations.github.proposals import propose, state

LOOPER = "worker:Looper"


def ask(world, actor, count=1):
    return [world.call(actor, "ask_user", question=f"Question {number}?") for number in range(count)]


def test_revoking_lapses_its_open_decisions_and_sends_none_of_its_cards(world):
    world.call("owner", "create_token", name="Looper")
    answered, *waiting = ask(world, LOOPER, 30)
    (other,) = ask(world, "worker:other")
    world.decide(answered, "Yes")
    sent = len(world.phone.texts)
    world.call("owner", "revoke_token", name="looper")
    world.wait(hours=3)
    assert {state(world, each) for each in waiting} == {"lapsed"}
    assert world.decision(waiting[0])["result"] == {"reason": "its token was revoked"}
    assert state(world, answered) == "answered"
    assert state(world, other) == "open"
    assert len(world.phone.texts) == sent


def test_revoking_leaves_its_unsent_notices_for_the_digest(world):
    world.call("owner", "create_token", name="Looper")
    last = [world.notify(f"Round {number}", actor=LOOPER) for number in range(30)][-1]
    world.call("owner", "revoke_token", name="Looper")
    assert world.state(last) == ("held", "digest_slot")
    world.wait(days=1)
    assert world.state(last)[0] == "sent"


def test_revoking_calls_off_an_automatic_post_but_not_an_approved_one(connect, hub):  # noqa: F811
    world = connect()
    world.call("owner", "create_token", name="Looper")
    approved = propose(world, "comment", "Looking into it.", 2, actor=LOOPER)
    world.decide(approved, "approve", rest=False)
    automatic = propose(world, "first_response", actor=LOOPER, rest=False)
    world.call("owner", "revoke_token", name="Looper")
    world.wait(minutes=1)
    assert automatic["automatic"]
    assert state(world, automatic) == "failed"
    assert state(world, approved) == "executed"
    assert hub.posted(1) == []


def test_an_automatic_post_does_not_overtake_its_revocation(connect, hub, monkeypatch):  # noqa: F811
    world = connect()
    world.call("owner", "create_token", name="Looper")
    automatic = propose(world, "first_response", actor=LOOPER, rest=False)
    with world.stage.gateway.database.write() as tx:
        revoked_list.revoke(tx, ["Looper"])
    with monkeypatch.context() as slow:
        slow.setattr(Revocations, "step", lambda *_: None)
        world.wait(seconds=5)
    world.wait(minutes=1)
    assert hub.posted(1) == []
    assert state(world, automatic) == "failed"


def test_a_token_ends_though_there_is_no_room_for_the_rest_which_follows_later(world, monkeypatch):
    def no_room(*_arguments):
        raise DiskFull("The disk is full.", "Free some space.")

    world.call("owner", "create_token", name="Looper")
    (old,) = ask(world, LOOPER)
    world.wait(seconds=1)
    with monkeypatch.context() as full:
        full.setattr(ledger, "defer_source", no_room)
        remaining = world.call("owner", "revoke_token", name="Looper", rest=False)
    assert remaining["tokens"] == []
    world.call("owner", "create_token", name="Looper", rest=False)
    new = world.call(LOOPER, "ask_user", question="From the new token?", rest=False)
    world.restart()
    assert state(world, old) == "lapsed"
    assert state(world, new) == "open"


def test_all_of_one_sources_cards_are_dismissed_and_no_held_one_leaves(world):
    cards = ask(world, LOOPER, 30)
    cards.append(world.call(LOOPER, "ask_user", question="Merge?", options=["Approve", "Reject"]))
    (other,) = ask(world, "worker:other")
    sent = len(world.phone.texts)
    done = world.call("owner", "dismiss_decisions", source="looper", note="Stop")
    world.wait(hours=3)
    assert done["ids"] == [each["id"] for each in cards]
    assert {state(world, each) for each in cards} == {"rejected"}
    assert world.decision(cards[0])["note"] == "Stop"
    assert state(world, other) == "open"
    assert len(world.phone.texts) == sent


def test_dismissing_an_unknown_source_is_refused(world):
    ask(world, LOOPER)
    refusal = world.refused("owner", "dismiss_decisions", source="loper")
    assert refusal.code == "not_found"
