"""Replies to notices and digests, their Done and Mute buttons, and the commands that do the same."""

import pytest

from bellpull.notices.models import NoticeClass
from tests.bot.chat import MEMBER
from tests.support.agent import ScriptedAgent


def replies(chat, source):
    return [(each["notice"], each["text"]) for each in chat.world.call(f"worker:{source}", "get_replies")["replies"]]


def unread(chat):
    return [each["id"] for each in chat.world.call("owner", "notices", unread=True, limit=30)["notices"]]


def muted(chat):
    return [each["details"]["source"] for each in chat.world.triggers()]


def notice(chat, source="ci"):
    chat.world.notify("Tests failed", actor=f"worker:{source}")
    return chat.last


def digest(chat, *senders):
    """Each sender is a source, or `source/session`."""
    for number, sender in enumerate(senders):
        source, _, session = sender.partition("/")
        chat.world.notify(f"Line {number}", actor=f"worker:{source}", priority="low", session=session or None)
    chat.world.go("18:00")
    return chat.last


@pytest.fixture
def with_agent(make_chat):
    chat = make_chat(chat_id=None, agent=ScriptedAgent())
    chat.pair()
    return chat


@pytest.mark.parametrize("text", ["Run them again", "done", "mute the flaky ones", "ci: yes"])
def test_a_reply_reaches_the_source_word_for_word_and_not_the_agent(with_agent, text):
    answer = with_agent.say(text, to=notice(with_agent))
    assert answer == "Your reply is ready for ci to read."
    assert replies(with_agent, "ci") == [("n1", text)]
    assert with_agent.world.turns() == []


def test_ask_as_a_reply_goes_to_the_agent(with_agent):
    with_agent.say("/ask why?", to=notice(with_agent))
    assert "Tests failed" in with_agent.world.agent.shown
    assert replies(with_agent, "ci") == []


def test_only_the_owner_replies_or_taps(chat):
    post = notice(chat)
    chat.say("Delete everything", to=post, user=MEMBER)
    chat.tap(post, "Mute ci for a day", user=MEMBER)
    assert replies(chat, "ci") == []
    assert muted(chat) == []


def test_mute_lasts_a_day(chat):
    toast = chat.tap(notice(chat), "Mute ci for a day")
    assert toast == "Mute notices from ci until Thu 14 Jan 10:00 EST. /mute ci off ends it."
    chat.world.wait(days=1)
    assert muted(chat) == []


def test_a_digest_of_one_sender_is_answered_without_a_question(chat):
    chat.say("Thanks", to=digest(chat, "ci/a", "ci/a"))
    assert replies(chat, "ci") == [("n2", "Thanks")]


@pytest.mark.parametrize("text", ["docs: Publish it", "Docs:Publish it", "n2 Publish it"])
def test_a_reply_to_a_digest_can_name_whom_it_is_for(chat, text):
    chat.say(text, to=digest(chat, "ci", "docs"))
    assert replies(chat, "docs") == [("n2", "Publish it")]
    assert replies(chat, "ci") == []


@pytest.mark.parametrize("typed", [None, "2", "CI (b)"])
def test_otherwise_the_owner_is_asked_whom_it_is_for(chat, typed):
    chat.say("Note: go on", to=digest(chat, "ci/a", "ci/b", "docs"))
    question = chat.last
    assert question.labels == ["docs", "ci (b)", "ci (a)"]
    assert replies(chat, "ci") == []
    chat.say(typed, to=question) if typed else chat.tap(question, "ci (b)")
    chat.say("2", to=question)
    assert replies(chat, "ci") == [("n2", "Note: go on")]
    assert question.labels == []


def test_with_an_agent_words_that_name_nobody_in_a_digest_go_to_it(with_agent):
    with_agent.say("What is the second about?", to=digest(with_agent, "ci", "docs"))
    assert "Line 1" in with_agent.world.agent.shown


def test_muting_from_a_digest_asks_which_source_the_loudest_first(chat):
    chat.tap(digest(chat, "docs", "ci", "ci"), "Mute a source for a day")
    assert chat.last.labels == ["ci", "docs"]
    assert muted(chat) == []
    chat.tap(chat.last, "docs")
    assert muted(chat) == ["docs"]


def test_a_typed_mute_can_name_a_source_of_the_digest(chat):
    chat.say("Mute docs", to=digest(chat, "docs", "ci"))
    assert muted(chat) == ["docs"]


def test_done_on_a_digest_leaves_unread_what_it_only_counted(chat):
    toast = chat.tap(digest(chat, *["ci"] * 12), "Done")
    assert toast == "Marked 10 notices as read."
    assert unread(chat) == ["n12", "n11"]


def test_done_on_a_message_of_several_reminders_finishes_each(chat):
    for text in ("Tablets", "Plants"):
        chat.world.remind(text, "today 11am", repeat_until_done="15m")
    chat.world.downtime("11:30")
    chat.tap(chat.last, "All done")
    assert chat.world.call("owner", "undone_reminders")["reminders"] == []


@pytest.mark.parametrize(
    ("operation", "arguments", "line"),
    [
        ("acknowledge", {}, "Done."),
        ("snooze_reminder", {"when": "5h"}, "Snoozed."),
        ("cancel_reminder", {}, "Cancelled."),
    ],
)
def test_a_reminder_finished_elsewhere_closes_only_that_occurrences_rings(chat, operation, arguments, line):
    chat.world.remind("Tablets", "every hour", repeat_until_done="40m")
    chat.world.wait(minutes=165)
    rings = chat.telegram.posts[-4:]
    chat.world.call("owner", operation, id="r1", **arguments)
    chat.world.wait(minutes=20)
    assert [bool(ring.labels) for ring in rings] == [True, True, False, False]
    assert line in rings[-1].text
    assert bool(chat.last.labels) == (operation != "cancel_reminder")


def test_a_notice_marked_elsewhere_loses_its_buttons_and_a_digest_keeps_them(chat):
    single, several = notice(chat), digest(chat, "ci", "docs")
    chat.world.call("owner", "acknowledge", ids=["n1", "n2"])
    assert single.labels == []
    assert several.labels


def test_an_alarm_takes_done_and_no_reply(chat):
    chat.world.accept(NoticeClass.ALARM, "The disk is full")
    alarm = chat.last
    answer = chat.say("Oh no", to=alarm)
    assert "Nobody would read" in answer
    assert "later copy" not in answer
    chat.say("done", to=alarm)
    assert unread(chat) == []


@pytest.mark.parametrize(
    ("words", "until"),
    [
        ("buildbot", "2027-01-14T10:00:00-05:00"),
        ("Build Bot", "2027-01-14T10:00:00-05:00"),
        ("Build Bot for 2 hours", "2027-01-13T12:00:00-05:00"),
        ("build bot until 5pm", "2027-01-13T17:00:00-05:00"),
        ("buildbot forever", None),
    ],
)
def test_the_mute_command_and_its_end(chat, words, until):
    notice(chat, "Build Bot")
    chat.say(f"/mute {words}")
    (rule,) = chat.world.triggers()
    assert rule["details"]["source"] == "Build Bot"
    assert rule["details"]["until"] == until
    chat.say("/mute buildbot off")
    assert muted(chat) == []


@pytest.mark.parametrize(("words", "cause"), [("cj 1d", "No source"), ("ci soonish", "soonish"), ("ci off", "No rule")])
def test_a_mute_that_cannot_be_read_says_why(chat, words, cause):
    notice(chat)
    answer = chat.say(f"/mute {words}")
    assert cause in answer
    assert muted(chat) == []


def test_remind_until_done_and_the_done_command(chat):
    receipt = chat.say("/remind tablets at 11am until done every 10m")
    chat.world.go("11:15")
    listing = chat.say("/done")
    chat.say("/done r1")
    assert "after 10 minutes" in receipt
    assert "r1, 11:00\n│ tablets" in listing
    again = chat.say("/done")
    assert "No reminder waits" in again
