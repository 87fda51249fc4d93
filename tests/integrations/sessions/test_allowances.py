import pytest

from tests.integrations.sessions.conftest import Session


@pytest.fixture
def card(world, session):
    return world.decide(session.ask(), "allow_session")


def test_the_same_command_is_then_approved_without_a_card(world, session, card):
    again = session.ask(summary="Run the tests once more")
    assert [button.action for button in world.phone.arrivals[0].message.buttons] == [
        "approve",
        "reject",
        "allow_session",
    ]
    assert card["state"] == "approved"
    assert again["state"] == "approved"
    assert again["final"]
    assert card["id"] in again["sentence"]
    assert len(world.phone.texts) == 1


def test_nothing_else_is_allowed(world, session, card):
    others = Session(world, label="shop 2"), Session(world, source="gemini")
    for other in others:
        other.report("working")
    requests = [
        *(other.ask() for other in others),
        session.ask("make test "),
        session.ask("make test; rm -r ."),
        session.ask(target="blog"),
        session.ask(risk="high"),
        session.ask(attachments=[{"name": "change.diff", "content": "YQ=="}]),
    ]
    assert {request["state"] for request in requests} == {"open"}


def test_a_plain_approval_allows_it_only_once(world, session):
    world.decide(session.ask(), "approve")
    again = session.ask()
    assert again["state"] == "open"


def test_it_is_listed_and_can_be_revoked(world, session, card):
    (listed,) = session.listed()["allowances"]
    world.call("owner", "revoke_allowance", id=listed["id"])
    again = session.ask()
    refusal = world.refused("owner", "revoke_allowance", id=card["id"])
    assert listed["description"] == "make test"
    assert again["state"] == "open"
    assert refusal.code == "not_found"


@pytest.mark.parametrize("ending", ["ended", "resumed by another process", "lost"])
def test_it_ends_with_the_session(world, session, card, ending):
    if ending == "lost":
        world.wait(minutes=5)
    elif ending == "ended":
        session.report("ended")
    session.report("working", process="8" if ending.startswith("resumed") else "7")
    again = session.ask()
    assert again["state"] == "open"


def test_it_ends_with_its_token_and_what_it_allowed_stays_approved(world, session, card):
    world.call("owner", "create_token", name="codex")
    world.wait(seconds=1)
    allowed = session.ask()
    world.call("owner", "revoke_token", name="codex")
    assert session.listed()["allowances"] == []
    assert world.decision(allowed)["state"] == "approved"


def test_it_is_refused_where_it_was_not_offered(world, session):
    unknown_session, risky = session.ask(session="nobody's"), session.ask(risk="high")
    for request in (unknown_session, risky):
        refusal = world.refused("owner", "decide", id=request["id"], choice="allow_session")
        assert refusal.code == "invalid"


def test_an_edit_cannot_be_allowed_for_the_session(world, session):
    edit = {"id": session.ask()["id"], "choice": "allow_session", "payload": {"description": "make"}}
    refusal = world.refused("owner", "decide", **edit)
    assert refusal.code == "invalid"
