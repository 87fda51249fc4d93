import json

from bellpull.bot import incoming
from tests.bot.chat import GROUP, MEMBER, STRANGER
from tests.support.telegram import CHAT_ID


def test_in_a_group_nobodys_tap_counts_and_the_card_stays_open(make_chat, telegram):
    telegram.chats.add(str(GROUP))
    chat = make_chat(chat_id=GROUP, members=[MEMBER])
    chat.pair()
    card = chat.request()
    toast = chat.tap(card, "Approve", user=MEMBER)
    assert "Only the owner" in toast
    toast = chat.tap(card, "Approve", user=STRANGER)
    assert toast == ""
    toast = chat.tap(card, "Approve")
    assert "private chat" in toast
    answer = chat.say("approve", to=card)
    second_answer = chat.say("Lunch?", user=MEMBER, chat=GROUP)
    assert answer == ""
    assert second_answer == ""
    assert chat.is_open()
    assert card.labels == ["Approve", "Reject"]
    assert chat.refusals() == [
        ("member@telegram", "the sender is not the owner"),
        ("stranger@telegram", "the sender is not the owner"),
        *[("member@telegram", "the chat is not private")] * 2,
    ]
    chat.say("/pending")
    chat.tap(chat.last, "Approve")
    assert chat.decision()[0] == "approved"
    assert card.labels == []


def test_a_tap_is_refused_while_no_owner_is_paired(make_chat):
    chat = make_chat()
    chat.link()
    toast = chat.tap(chat.request(), "Approve")
    assert toast == ""
    assert chat.is_open()
    assert chat.refusals() == [("stranger@telegram", "no owner is paired")]


def test_what_the_owner_did_not_write_there_is_never_the_owners(chat):
    card = chat.request()
    marks = {"forward_origin": {"type": "hidden_user"}, "via_bot": {"id": 9}, "sender_chat": {"id": GROUP}}
    marks |= {"business_connection_id": "b", "guest_query_id": "g"}
    for name, value in marks.items():
        answer = chat.say("approve", to=card, **{name: value})
        assert "Nothing was done" in answer
        answer = chat.say("/snooze 2h", **{name: value})
        assert "Nothing was done" in answer
        toast = chat.tap(card, "Approve", **{name: value})
        assert "Nothing was done" in toast
    assert chat.is_open()
    assert chat.world.settings()["snooze"] is None
    assert len(chat.refusals()) == 15


def test_data_that_is_not_one_of_that_messages_buttons_is_refused(chat, telegram):
    welcome, card, _ = telegram.find("Paired."), chat.request(), chat.request("Another")
    for post, data in [(card, "d2:approve"), (card, "d1:retry"), (card, "\0"), (welcome, "d1:approve")]:
        toast = chat.tap(post, data=data)
        assert "out of date" in toast
    assert chat.is_open("d1")
    assert chat.is_open("d2")
    assert chat.refusals() == [("owner@telegram", "the data is not one of that message's buttons")] * 4


def test_members_and_strangers_learn_nothing_from_commands(chat):
    chat.request()
    for command in ("/start", "/help", "/status", "/pending", "/why d1", "/remind tea at 5", "hello"):
        answer = chat.say(command, user=STRANGER)
        assert answer == ""
        answer = chat.say(command, user=MEMBER)
        assert answer == "Nothing was done. Only the owner can decide or give commands."
    assert chat.reminders() == []


def test_a_strangers_refusals_are_bounded_and_crowd_out_no_others(chat, telegram, monkeypatch):
    monkeypatch.setattr(incoming, "REFUSALS_PER_DAY", 3)
    for number in range(30):
        telegram.say("hello", user=STRANGER + number)
    chat.say("hello", user=MEMBER)
    assert [source for source, _ in chat.refusals()] == ["stranger@telegram"] * 3 + ["member@telegram"]
    assert "no more" in chat.refusals()[2][1]
    chat.world.wait(days=1)
    chat.say("hello", user=STRANGER)
    assert len(chat.refusals()) == 5


def test_agents_see_no_telegram_id(chat):
    chat.say("/remind tea in 5 minutes")
    chat.tap(chat.request(), "Approve")
    chat.world.wait(minutes=5)
    seen = [chat.world.call("assistant", name) for name in ("notices", "triggers")]
    seen += [chat.world.call("assistant", "explain", id=each) for each in ("n1", "n2", "r1")]
    assert str(CHAT_ID) not in json.dumps([*seen, chat.world.call("worker", "get_decisions")])
