import pytest

from tests.integrations.sessions.conftest import Session
from tests.support.agent import ScriptedAgent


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


def replies(caller, **arguments):
    return [each["text"] for each in caller.call("get_replies", **arguments)["replies"]]


def test_a_reply_to_needs_you_is_refused_so_that_it_answers_nothing_later(chat, session):
    session.report("blocked", needs_you="Delete the cache?")
    answer = chat.say("yes", to=chat.last)
    assert "Only the agent's terminal can answer" in answer
    assert replies(session, session=session.label) == []


def test_a_model_is_not_given_a_reply_that_is_for_a_sessions_hook(chat, session):
    session.finish()
    chat.say("Deploy", to=chat.last)
    assert replies(session) == []
    assert replies(session, session=session.label) == ["Deploy"]


@pytest.mark.parametrize("words", [["Blog: Publish"], ["Publish", "codex (blog 2)"]])
def test_a_reply_to_two_that_finished_together_finds_its_session_and_not_the_assistant(make_chat, words):
    chat = make_chat(chat_id=None, agent=ScriptedAgent())
    chat.pair()
    shop, blog = Session(chat.world), Session(chat.world, label="blog 2")
    for each in (shop, blog):
        each.report("finished", idle=1)
        title = f"{each.label.split()[0]}: finished"
        each.call("notify_user", title=title, text="All done", kind="done", session=each.label, topic=each.label)
    chat.world.wait(minutes=3)
    digest = chat.last
    for text in words:
        chat.say(text, to=chat.last)
    assert "2 notices" in digest.text
    assert replies(blog, session=blog.label) == ["Publish"]
    assert replies(shop, session=shop.label) == []
