"""Replies are kept until they arrive, one that fails holds up no other, and none carries a secret."""

import random

import pytest

from bellpull.channels.telegram.entities import split_message
from bellpull.core.interfaces.channel import Button, Message
from tests.bot.chat import MEMBER
from tests.support.agent import ScriptedAgent, calls
from tests.support.telegram import CHAT_ID, covered, refusal

PASSWORD = "hunter2-Zx81"
COMMAND = f"psql postgres://app:{PASSWORD}@db.example/app"


@pytest.fixture
def agent():
    return ScriptedAgent()


@pytest.fixture
def chat(make_chat, agent):
    chat = make_chat(chat_id=None, members=[MEMBER], agent=agent)
    chat.pair()
    return chat


def fail_on(telegram, words, answer):
    """Give this answer to every request that holds the words. Returns the way to stop."""
    usual = telegram.sink.hook
    telegram.sink.hook = lambda request: answer if words.encode() in request.body else usual(request)
    return lambda: setattr(telegram.sink, "hook", usual)


def alarms(chat):
    return [each["text"] for each in chat.world.call("owner", "notices", kinds=["alarm"])["notices"]]


def test_replies_outlast_a_long_outage_in_order_and_say_that_they_are_late(chat, telegram, agent):
    agent.script = ["First.", "Second.", "Third."]
    telegram.fail_next(502, method="sendMessage")
    for _ in agent.script.copy():
        chat.say("Hello")
    recover = fail_on(telegram, "", 502)
    chat.world.wait(minutes=3)
    chat.world.downtime("13:00")
    chat.world.wait(minutes=2)
    recover()
    chat.world.wait(minutes=1)
    expected = [f"(Delayed since 10:00.)\n\n{text}" for text in ("First.", "Second.", "Third.")]
    assert [post.text for post in telegram.posts[-3:]] == expected


def test_a_late_reply_is_silent_in_quiet_hours(chat, telegram):
    telegram.fail_next(502, method="sendMessage")
    chat.say("Hello")
    chat.world.downtime("23:45")
    assert chat.last.text.endswith("All right.")
    assert telegram.messages[-1]["disable_notification"] is True


def test_a_reply_that_keeps_failing_is_set_aside_reported_once_and_sent_in_the_end(chat, telegram, agent, database_url):
    agent.script = ["Cursed.", "Fine."]
    recover = fail_on(telegram, "Cursed", 500)
    chat.say("One")
    chat.say("Two")
    chat.world.wait(seconds=10)
    assert chat.last.text == "Fine."
    chat.world.wait(hours=2)
    (alarm,) = alarms(chat)
    assert "still being tried" in alarm
    assert len(telegram.calls("sendMessage")) < 30
    recover()
    chat.world.wait(minutes=10)
    assert sum("Cursed." in post.text for post in telegram.posts) == 1


def test_an_edit_that_keeps_failing_holds_up_no_other(chat, telegram):
    chat.request("Cursed")
    chat.say("/pending")
    card = chat.request("Fine")
    fail_on(telegram, "Cursed", 500)
    for identifier in ("d1", "d2"):
        chat.world.decide({"id": identifier}, "reject")
    chat.world.wait(seconds=20)
    assert card.labels == []


def test_replies_wait_for_a_chat_that_blocked_the_bot_and_other_chats_do_not(chat, telegram, agent):
    agent.script = ["First.", "Second.", "Yours."]
    telegram.blocked.add(str(MEMBER))
    chat.say("One", user=MEMBER)
    chat.say("Two", user=MEMBER)
    answer = chat.say("Three")
    assert answer == "Yours."
    chat.world.wait(minutes=10)
    telegram.blocked.clear()
    chat.world.wait(minutes=1)
    assert [post.text for post in telegram.posts[-2:]] == ["(Delayed.)\n\nFirst.", "(Delayed.)\n\nSecond."]
    assert alarms(chat) == []


def test_the_owner_hears_of_a_reply_that_telegram_refuses(chat, telegram, agent):
    agent.answer = "Cursed."
    fail_on(telegram, "Cursed", refusal(400, "Bad Request: something new"))
    chat.say("One")
    chat.say("Two")
    (alarm,) = alarms(chat)
    assert "was refused" in alarm
    assert chat.last.chat == CHAT_ID


def test_a_long_reply_rings_once_and_keeps_every_style(chat, telegram, agent):
    names = [f"/name{number}" for number in range(300)]
    agent.answer = calls("schedule_reminder", text="Tea", when="at 5pm", then=" ".join(f"`{each}`" for each in names))
    before = len(telegram.messages)
    chat.say("List them")
    sent = telegram.messages[before:]
    assert [covered(each["text"], entity) for each in sent for entity in each["entities"]] == names
    assert [each["disable_notification"] for each in sent] == [False] + [True] * (len(sent) - 1)


@pytest.mark.parametrize("seed", range(20))
def test_no_part_has_over_100_entities_and_no_word_is_lost(seed):
    dice = random.Random(seed)
    shapes = ["`{}`", "**{}**", "***{}***", "~~{}~~", "**a tg://{} b**", "😀{}", "\n\n> `{}`\n\n", "{}"]
    words = [f"w{number}w" for number in range(dice.randrange(90, 900))]
    text = " ".join(dice.choice(shapes).format(word) for word in words)
    parts = split_message(Message("m1", "Title", text, buttons=(Button("Yes", "d1", "approve"),)))
    edited = parts[-1].with_status("Answered: see tg://one and tg://two")
    assert max(len(part.entities) for part in parts) <= 99
    assert covered(edited["text"], edited["entities"][-1]) == "Answered: see tg://one and tg://two"
    assert all(word in "".join(part.text for part in parts) for word in words)


def test_no_reply_edit_or_toast_carries_a_secret(chat, telegram, agent):
    agent.answer = f"Run {COMMAND}"
    chat.say("How?")
    card = chat.request(COMMAND, risk="high")
    question = chat.ask(COMMAND)
    chat.say("/pending")
    chat.say("/why d1")
    chat.say(f"approve with {COMMAND}", to=card)
    copy = next(post for post in reversed(telegram.posts) if "Which colour?" in post.text)
    toast = chat.tap(copy, copy.labels[0])
    assert "db.example" in toast
    assert PASSWORD not in toast
    assert PASSWORD not in question.text
    assert not any(PASSWORD in str(call) for call in telegram.calls("editMessageText"))
    assert not any(PASSWORD.encode() in request.body for request in telegram.sink.requests)
