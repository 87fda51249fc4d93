"""Restoring a backup after the installation has moved on."""
# ruff: noqa: F811

import pytest

from bellpull.core.errors import Unauthorized
from bellpull.server.web import sessions
from tests.bot.conftest import chat, make_chat, telegram  # noqa: F401
from tests.integrations.github.conftest import connect, hub  # noqa: F401
from tests.integrations.github.proposals import propose, state
from tests.support.agent import ScriptedAgent, calls
from tests.support.world import World

sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
CONFIRM = {"kind": "confirm", "target": "disk", "payload": {"description": "Wipe it"}, "summary": "Tidy"}


def test_what_was_open_or_approved_and_then_posted_is_not_posted_again(connect, hub, database_url, keeper):
    world = connect()
    card, approved = propose(world, "comment"), propose(world, "comment", number=2)
    world.decide(approved, "approve", rest=False)
    keeper.save(database_url, world.now)
    world.decide(card, "approve")
    world.wait(minutes=1)
    assert hub.writes == 2
    report = keeper.go_back(world, database_url)
    assert "d2" in report
    assert state(world, card) == "open"
    assert state(world, approved) == "executed"
    world.decide(card, "approve")
    world.wait(minutes=1)
    assert state(world, card) == "executed"
    assert hub.writes == 2


@sqlite_only
def test_an_approval_that_left_no_trace_waits_for_the_owner(connect, hub, database_url, keeper):
    world = connect()
    approved = propose(world, "comment")
    world.decide(approved, "approve", rest=False)
    keeper.save(database_url, world.now)
    keeper.go_back(world, database_url)
    world.wait(minutes=3)
    assert state(world, approved) == "unknown"
    assert hub.writes == 0
    world.decide(approved, "retry")
    assert state(world, approved) == "executed"
    assert hub.writes == 1


@sqlite_only
@pytest.mark.parametrize("body", [None, "Closing this, since it has been dealt with."])
def test_a_thread_that_was_closed_and_reopened_is_not_closed_again(connect, hub, database_url, keeper, body):
    world = connect()
    closing = propose(world, "close", body)
    world.decide(closing, "approve", rest=False)
    keeper.save(database_url, world.now)
    world.wait(minutes=1)
    assert hub.issue(1).state == "closed"
    hub.issue(1).state = "open"
    keeper.go_back(world, database_url)
    world.wait(minutes=3)
    assert state(world, closing) == "unknown"
    assert hub.issue(1).state == "open"


@sqlite_only
def test_the_agent_is_not_woken_twice_to_do_what_was_approved(make_world, database_url, keeper):
    world = make_world(agent=ScriptedAgent(calls("request_action", **CONFIRM)))
    world.call("owner", "chat", text="Tidy up")
    still_open = world.call("worker", "request_action", **CONFIRM)
    world.decide({"id": "d1"}, "approve", rest=False)
    keeper.save(database_url, world.now)
    world.poll()
    assert len(world.agent.requests) == 2
    keeper.go_back(world, database_url)
    world.wait(hours=1)
    assert len(world.agent.requests) == 2
    assert state(world, still_open) == "lapsed"
    assert world.turns()[-1].failure == "interrupted"


@sqlite_only
def test_with_the_old_database_lost_no_id_is_reused_and_the_owner_is_told(world, database_url, keeper, tmp_path):
    world.call("owner", "create_token", name="ci")
    world.call("owner", "create_token", name="laptop", role="owner")
    held = world.notify("Later", priority="low")
    keeper.save(database_url, world.now)
    since = [world.call("worker", "ask_user", question=f"{number}?")["id"] for number in range(3)]
    keeper.restore(url := f"sqlite:///{tmp_path / 'new.db'}", world.now)
    restored = World(url)
    try:
        result = restored.call("worker", "ask_user", question="New?")
        assert int(result["id"][1:]) > int(since[-1][1:])
        assert [token["name"] for token in restored.call("owner", "list_tokens")["tokens"]] == ["ci"]
        assert all(words in restored.phone.texts[0] for words in ("restored", "revoke`: ci.", "have been: laptop."))
        assert "may have been sent before" in str(restored.explain(held))
    finally:
        restored.close()


def test_access_that_was_taken_away_since_stays_away(database_url, chat, keeper):
    world = chat.world
    kept, revoked = (world.call("owner", "create_token", name=name)["token"] for name in ("kept", "revoked"))
    code = world.call("owner", "sign_in_link")["path"].partition("=")[2]
    keeper.save(database_url, world.now)
    world.call("owner", "revoke_token", name="revoked")
    world.call("owner", "unpair_telegram", chat_id=chat.telegram.chat_id)
    report = keeper.go_back(world, database_url)
    assert "stay unpaired" in report
    identify = world.stage.gateway.credentials.identify
    assert identify(kept, "test").source == "kept"
    with pytest.raises(Unauthorized):
        identify(revoked, "test")
    assert chat.bot()["chats"] == []
    with world.database.read() as tx:
        assert not sessions.is_live(tx, code, world.now, is_link=True)


@pytest.mark.parametrize(("lasting", "hours"), [(False, 0), (True, 2)])
def test_an_approval_that_a_gated_call_has_used_since_is_void(world, database_url, keeper, lasting, hours):
    card = world.call("worker", "request_call", **CONFIRM, server="one", lasting=lasting)
    world.decide(card, "approve")
    world.wait(hours=hours)
    keeper.save(database_url, world.now)
    world.call("worker", "claim_call", id=card["id"], claimant="first")
    keeper.go_back(world, database_url)
    claim = world.call("worker", "claim_call", id=card["id"], claimant="second")
    again = world.call("worker", "request_call", **CONFIRM, server="one", lasting=lasting)
    assert claim["outcome"] == "void"
    assert again["state"] == "open"
