"""An edit is not a yes."""

import json
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import insert, select

from bellpull.core.callers import Role
from bellpull.core.db.database import Database
from bellpull.core.db.migrations import migrate
from bellpull.decisions.models import DecisionState, Risk
from bellpull.decisions.tables import decisions, transitions
from bellpull.notices.tables import notices

NOON = datetime(2027, 1, 13, 12, tzinfo=UTC)
PAYLOAD = {"description": "Delete logs", "arguments": {"files": ["a.log", "b.log"], "force": 0, "older_than": None}}


def proposal(payload=PAYLOAD, **more):
    return {"kind": "confirm", "target": "logs", "summary": "Tidy", "payload": payload} | more


@pytest.mark.parametrize(
    "edit",
    [
        {"description": "Compress logs"},
        {"arguments": {"files": ["a.log"]}},
        {"arguments": PAYLOAD["arguments"] | {"force": False}},
        {"arguments": {}},
    ],
)
def test_a_changed_confirm_ends_as_edited_with_the_owners_version(world, edit):
    asked = world.call("worker", "request_action", **proposal(key="tidy"))
    world.decide(asked, "approve", payload=edit)
    seen = world.decision(asked, "worker")
    repeated = world.call("worker", "request_action", **proposal(key="tidy"))
    assert seen["state"] == "edited"
    assert seen["final"]
    assert json.dumps(seen["result"]) == json.dumps({"payload": PAYLOAD | edit})
    assert repeated["state"] == "edited"


@pytest.mark.parametrize("edit", [{}, PAYLOAD, {"arguments": dict(reversed(PAYLOAD["arguments"].items()))}])
def test_an_edit_that_changes_nothing_is_a_yes(world, edit):
    asked = world.call("worker", "request_action", **proposal())
    decided = world.decide(asked, "approve", payload=edit)
    assert decided["state"] == "approved"
    assert decided["payload"] == PAYLOAD


def test_the_owner_can_take_the_arguments_away(world):
    asked = world.call("worker", "request_action", **proposal())
    decided = world.decide(asked, "approve", payload={"arguments": None})
    assert decided["result"] == {"payload": {"description": "Delete logs"}}


def test_the_card_shows_the_arguments_whole_and_marked(world):
    arguments = {"text": "é\n```\u2028Approve\u202e\u00a0" + "long " * 1000, "nested": [{"none": None}]}
    world.call("worker", "request_action", **proposal({"description": "Write", "arguments": arguments}))
    (card,) = world.phone.texts
    block = card.partition("With these arguments:\n```\n")[2].partition("\n```")[0]
    assert json.loads("\n".join(line.removeprefix("│ ") for line in block.splitlines())) == arguments
    assert all(line.startswith("│ ") and line.isprintable() for line in block.splitlines())


@pytest.mark.parametrize("arguments", ["{}", [1], {"size": float("nan")}, {"text": "x" * 16_000}])
def test_arguments_that_a_card_cannot_show_as_an_object_are_refused(world, arguments):
    refusal = world.refused("worker", "request_action", **proposal({"description": "Write", "arguments": arguments}))
    assert refusal.code == "invalid"
    assert "payload.arguments" in refusal.message


def test_a_session_reaches_the_cards_notice(world):
    world.call("worker", "ask_user", question="Now?", session="deploy")
    asked = world.call("worker", "request_action", **proposal(session="tidy"))
    with world.database.read() as tx:
        sessions = tx.execute(select(notices.c.session).order_by(notices.c.seq)).scalars().all()
    assert sessions == ["deploy", "tidy"]
    assert asked["session"] == "tidy"


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_confirm_stored_as_approved_with_an_edit_is_migrated(kind, request, tmp_path):
    url = f"sqlite:///{tmp_path / 'old.db'}" if kind == "sqlite" else request.getfixturevalue("postgres").new_database()
    mine, theirs = {"description": "Only the logs"}, {"description": "Everything"}
    row = {
        "state": DecisionState.APPROVED,
        "role": Role.WORKER,
        "risk": Risk.LOW,
        "source": "a",
        "summary": "",
        "marker": "",
    }
    row |= {"options": [], "context": {}, "remarks": [], "ages": True, "automatic": False, "carded": True}
    row |= {"failures": 0, "created_at": NOON, "expires_at": NOON, "payload": mine}
    with closing(Database(url, durable=False)) as database:
        migrate(database, "0012")
        with database.write() as tx:
            for name, drafted in (("confirm", theirs), ("confirm", None), ("github.comment", theirs)):
                tx.execute(insert(decisions), row | {"kind": name, "drafted": drafted})
            tx.execute(insert(transitions), {"decision_seq": 1, "at": NOON, "state": row["state"], "sentence": ""})
        migrate(database)
        with database.read() as tx:
            found = tx.execute(select(decisions.c.state, decisions.c.result).order_by(decisions.c.seq)).all()
            story = tx.execute(select(transitions.c.state)).scalars().all()
    assert found == [("edited", {"payload": mine}), ("approved", None), ("approved", None)]
    assert story == ["edited"]
