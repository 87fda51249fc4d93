import logging

import pytest

from bellpull.bot import posts
from bellpull.bot.incoming import IncomingHandler
from bellpull.bot.loops.receiver import BotReceiver
from bellpull.notices.loops.sender import ChannelSender
from tests.support.telegram import CHAT_ID, CONFLICT, TOKEN, refusal
from tests.support.webhook import Reply
from tests.support.world import Crash, together


def polls(chat):
    chat.world.poll()
    return len(chat.telegram.calls("getUpdates"))


def loop_of(chat, kind):
    return next(loop for loop in chat.world.stage.gateway.loops if isinstance(loop, kind))


def test_every_poll_names_its_updates_and_what_was_dealt_with_is_confirmed(chat, telegram):
    for _ in range(45):
        telegram.say("/snooze off")
    chat.world.poll()
    assert telegram.updates == []
    assert sum(post.text == "Not snoozed." for post in telegram.posts) == 45
    assert all(poll["allowed_updates"] == ["message", "callback_query"] for poll in telegram.calls("getUpdates"))


@pytest.mark.parametrize("words", ["/remind cake in 20 minutes", "/snooze 20m", "20m"])
def test_a_crash_after_the_effect_does_not_repeat_it(chat, telegram, monkeypatch, words):
    def crash(*_):
        raise Crash

    def state():
        return chat.reminders(), chat.world.settings()["snooze"]

    chat.world.remind("Tea", "in 1 minute")
    chat.world.wait(minutes=1)
    telegram.say(words) if words.startswith("/") else telegram.reply(chat.last, words)
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(posts, "enqueue", crash)
        chat.world.poll()
    chat.world.restart()
    after = state()
    assert after != ([], None)
    assert len(telegram.updates) == 1
    chat.world.wait(minutes=1)
    assert state() == after
    assert telegram.updates == []
    assert "was carried out" in chat.last.text


def test_an_update_that_was_not_confirmed_is_not_answered_twice(chat, telegram):
    telegram.say("/remind cake in 20 minutes")
    update = telegram.updates[0]
    chat.world.poll()
    sent = len(telegram.posts)
    telegram.updates.append(update)
    chat.world.downtime("10:01")
    assert len(chat.reminders()) == 1
    assert len(telegram.posts) == sent
    assert telegram.updates == []


def test_a_new_update_does_not_wait_behind_those_that_come_again(chat, telegram, monkeypatch):
    telegram.say("/pending")
    old = telegram.updates[0]
    chat.world.poll()
    telegram.updates.append(old)
    telegram.say("/snooze off")
    handle, texts = IncomingHandler.handle, []

    def noting(handler, event, *arguments, **options):
        texts.append(event.text)
        return handle(handler, event, *arguments, **options)

    monkeypatch.setattr(IncomingHandler, "handle", noting)
    chat.world.downtime("10:01")
    assert texts == ["/snooze off"]


def test_ids_that_go_backwards_or_come_again_are_heard(chat, telegram):
    for number in (7, 7, 1000):
        telegram.next_update_id = number
        answer = chat.say("/snooze off")
        assert answer == "Not snoozed."


def test_an_update_that_cannot_be_read_holds_up_no_other(chat, telegram):
    telegram.push("message", {"chat": "?"})
    telegram.push("callback_query", {"id": "1", "from": {"id": CHAT_ID}, "inline_message_id": "x", "data": "d1:1"})
    telegram.say("half \ud83d")
    for _ in range(5):
        telegram.say("😀" * 2048)
    answer = chat.say("/snooze off")
    assert answer.endswith("Not snoozed.")


def test_a_409_backs_off_for_long_with_one_alarm_and_no_buttons(chat, telegram):
    telegram.fail_next(*[refusal(409, CONFLICT)] * 2, method="getUpdates")
    first = polls(chat)
    chat.world.downtime("10:59")
    poll_count = polls(chat)
    assert poll_count == first
    next_card = chat.request()
    assert next_card.buttons == ()
    assert chat.bot()["problem"] == "another program is polling the bot"
    chat.world.go("12:59")
    poll_count = polls(chat)
    assert poll_count == first + 1
    chat.world.go("13:00")
    answer = chat.say("/snooze off")
    assert answer == "Not snoozed."
    assert chat.bot()["problem"] is None
    assert sum("has stopped reading" in post.text for post in telegram.posts) == 1
    chat.world.wait(minutes=10)
    chat.world.poll()
    telegram.webhook = "http://127.0.0.1:1/hook"
    chat.world.poll()
    assert "because the bot has a webhook" in chat.last.text


def test_a_409_while_pairing_returns_the_bot_to_sending_only(make_chat, telegram):
    chat = make_chat()
    telegram.fail_next(refusal(409, CONFLICT), method="getUpdates")
    chat.link()
    chat.world.wait(days=2)
    poll_count = polls(chat)
    assert poll_count == 1
    assert chat.bot()["link_expires_at"] is None
    assert "has stopped reading" in chat.last.text


def test_outages_and_rate_limits_back_off_and_log_no_secret(chat, telegram, caplog):
    caplog.set_level(logging.DEBUG, "bellpull")
    answers = 502, Reply(200, {"ok": True, "result": [TOKEN]}), refusal(429, TOKEN, retry_after=40)
    telegram.fail_next(*answers, method="getUpdates")
    count = polls(chat)
    for seconds in (2, 4, 40):
        chat.world.wait(seconds=seconds - 1)
        poll_count = polls(chat)
        assert poll_count == count
        chat.world.wait(seconds=1)
        assert len(telegram.calls("getUpdates")) == (count := count + 1)
    assert caplog.text.count("could not read") == 3
    assert TOKEN not in caplog.text
    assert chat.bot()["problem"] is None


def test_a_tap_that_beats_the_record_of_its_card_waits_for_it(chat, telegram):
    world = chat.world
    world.call("worker", "ask_user", question="Which?", options=["Red"], rest=False)
    loop_of(chat, ChannelSender).step(world.now)
    tap = telegram.tap(chat.last, "Red")
    for _ in range(3):
        loop_of(chat, BotReceiver).step(world.now)
    assert tap.answer is None
    world.poll()
    assert tap.answer == "Answered: Red"
    assert chat.refusals() == []


def test_of_several_processes_one_polls_and_each_update_counts_once(make_chat, telegram, database_url):
    chats = [make_chat(receive=True) for _ in range(3)]
    telegram.sink.requests.clear()
    for number in range(5):
        telegram.say(f"/remind cake{number} in 20 minutes")
    together([chat.world for chat in chats], lambda _, world: world.poll())
    polls = len(telegram.calls("getUpdates"))
    for chat in chats:  # The process that sends the replies need not be the one that polled.
        chat.world.poll()
    assert len(chats[0].reminders()) == 5
    assert len(telegram.posts) == 5
    assert polls == 2


def test_a_process_that_wakes_after_losing_its_lease_does_nothing(make_chat, telegram, database_url):
    frozen = make_chat(receive=True)
    frozen.world.poll()
    other = make_chat(receive=True)
    telegram.say("/remind cake in 20 minutes")
    loop_of(frozen, BotReceiver).step(frozen.world.now)
    other.world.wait(seconds=16)
    before = len(telegram.calls("getUpdates"))
    frozen.world.clock.set(other.world.now)
    poll_count = polls(frozen)
    assert poll_count == before
    assert len(other.reminders()) == 1
    assert len(telegram.posts) == 1


def test_a_stored_cursor_that_is_old_discards_no_update(chat, telegram):
    with chat.world.database.write() as tx:
        chat.world.stage.gateway.bots[0].change(tx, cursor=f"5000 {int(chat.world.now.timestamp())}")
    telegram.next_update_id = 7
    telegram.say("/snooze off")
    chat.world.downtime("10:05")
    assert chat.last.text == "Not snoozed."
