import pytest

from tests.integrations.sessions.conftest import Session


@pytest.fixture
def session(chat):
    made = Session(chat.world)
    made.report("working")
    return made


def test_a_command_is_allowed_for_the_session_by_tap_or_reply_then_listed_and_revoked(chat, telegram, session):
    session.ask("make test")
    toast = chat.tap(telegram.posts[-1], "Allow for session")
    session.ask("make lint")
    chat.say("Allow for session", to=telegram.posts[-1])
    listing = chat.say("/sessions")
    chat.say("/sessions revoke d1")
    states = [session.ask(command)["state"] for command in ("make test", "make lint")]
    assert toast == "Allowed by you for the rest of this session."
    assert "/sessions revoke d1:\n│ make test" in listing
    assert states == ["open", "approved"]


def test_a_late_tap_says_what_happened_at_the_terminal(chat, telegram, session):
    card = session.ask()
    session.call("settle_at_terminal", id=card["id"], outcome="allowed")
    toast = chat.tap(telegram.posts[-1], "Reject")
    assert "it was allowed at the terminal" in toast


def test_needs_you_is_named_by_status_and_cleared_when_the_session_goes_on(chat, telegram, session):
    session.report("blocked", needs_you="Choose a model")
    first, status = telegram.posts[-1], chat.say("/status")
    session.report("working")
    session.report("blocked", needs_you="Choose a theme")
    assert "Codex in shop\nBlocked since" in status
    assert first.text.endswith("Choose a model\n\nThe session has gone on.")
    assert telegram.posts[-1].text.endswith("Choose a theme")
