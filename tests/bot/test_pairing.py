import pytest
from sqlalchemy import select

from bellpull.bot.bots import SenderRole
from bellpull.core.db.tables import audit, documents
from tests.bot.chat import GROUP, MEMBER, STRANGER
from tests.support.telegram import CHAT_ID, refusal


def paired(chat):
    return [each["chat_id"] for each in chat.bot()["chats"]]


def test_it_only_sends_until_pairing_begins_but_still_edits_cards(make_chat, telegram):
    chat = make_chat()
    card = chat.request()
    chat.world.decide({"id": "d1"}, "approve")
    chat.world.poll()
    assert card.first_buttons == ()
    assert card.text.endswith("\n\nApproved by you.")
    assert {request.path.rpartition("/")[2] for request in telegram.sink.requests} == {"sendMessage", "editMessageText"}


def test_what_waited_for_a_chat_leaves_once_one_is_paired(make_chat, telegram, database_url):
    chat = make_chat(chat_id=None)
    chat.world.notify("Deployed")
    assert "no chat is paired" in chat.world.call("owner", "list_channels")["channels"][0]["problem"]
    link = chat.link()
    assert link.startswith("https://t.me/stand_in_bot?start=")
    with chat.world.database.read() as tx:
        assert link.partition("=")[2] not in str([tx.execute(select(table)).all() for table in (documents, audit)])
    telegram.press_start(link)
    chat.world.poll()
    assert telegram.find("Paired.").chat == CHAT_ID
    assert telegram.find("Deployed").chat == CHAT_ID


def test_a_code_works_once_in_private_and_for_ten_minutes(chat, telegram):
    code = chat.link().partition("=")[2]
    answer = chat.say(f"/start {code}", user=STRANGER, chat=GROUP)
    assert answer == ""
    answer = chat.say(f"/start {code}", user=STRANGER, forward_origin={"type": "hidden_user"})
    assert answer == ""
    answer = chat.say("/start wrong", user=STRANGER)
    assert answer == ""
    answer = chat.say(f"/start {code}", user=MEMBER)
    assert "Paired." in answer
    assert telegram.find("Another chat has been paired").chat == CHAT_ID
    answer = chat.say(f"/start {code}", user=STRANGER)
    assert answer == ""
    late = chat.link().partition("=")[2]
    chat.world.wait(minutes=10)
    answer = chat.say(f"/start {late}", user=STRANGER)
    assert answer == ""
    assert paired(chat) == [CHAT_ID, MEMBER]
    assert len(chat.refusals()) == 5


def test_polling_ends_with_an_unused_code(make_chat, telegram):
    chat = make_chat()
    chat.link()
    chat.world.wait(minutes=10)
    polls = len(telegram.calls("getUpdates"))
    chat.world.poll()
    assert polls > 0
    assert len(telegram.calls("getUpdates")) == polls
    assert chat.bot()["receiving"] is False


def test_messages_go_to_the_earliest_chat_and_replies_to_the_one_that_asked(chat, telegram):
    chat.pair(user=MEMBER)
    card = chat.request()
    chat.say("/status", user=MEMBER)
    assert card.chat == CHAT_ID
    assert chat.last.chat == MEMBER
    chat.world.call("owner", "unpair_telegram", chat_id=CHAT_ID)
    toast = chat.tap(card, "Approve")
    assert toast == ""
    assert chat.is_open()
    next_card = chat.request()
    assert next_card.chat == MEMBER
    refused = chat.world.refused("owner", "unpair_telegram", chat_id=CHAT_ID)
    assert refused.code == "not_found"
    assert chat.world.call("owner", "unpair_telegram")["bots"][0]["receiving"] is False


def test_receive_false_refuses_pairing_and_never_polls(chat, make_chat, telegram):
    chat.world.stage.stop()
    telegram.sink.requests.clear()
    quiet = make_chat(receive=False)
    refused = quiet.world.refused("owner", "pair_telegram")
    assert "`receive = false`" in refused.message
    quiet.world.poll()
    card = quiet.request()
    assert card.buttons == ()
    assert telegram.calls("getUpdates") == []


def test_receive_true_makes_the_configured_private_chat_the_owners(make_chat):
    chat = make_chat(receive=True)
    chat.tap(chat.request(), "Approve")
    assert chat.decision()[0] == "approved"
    assert paired(chat) == [CHAT_ID]
    refused = chat.world.refused("owner", "unpair_telegram", chat_id=CHAT_ID)
    assert refused.code == "conflict"


def test_a_bot_with_a_webhook_is_not_paired(make_chat, telegram):
    telegram.webhook = "http://127.0.0.1:1/hook"
    refused = make_chat().world.refused("owner", "pair_telegram", take_waiting=True)
    assert "webhook" in refused.message
    assert telegram.calls("getUpdates") == []


def test_another_programs_waiting_updates_are_left_as_they_were(make_chat, telegram):
    chat = make_chat()
    telegram.say("For the other program")
    refused = chat.world.refused("owner", "pair_telegram")
    assert "--take-waiting" in refused.hint
    chat.world.poll()
    assert len(telegram.updates) == 1
    assert telegram.allowed_updates is None
    chat.link(take_waiting=True)
    assert telegram.updates == []


def test_an_earlier_bare_start_does_not_stand_in_the_way(make_chat, telegram):
    telegram.press_start()
    chat = make_chat()
    chat.pair()
    assert paired(chat) == [CHAT_ID]


def test_pairing_says_what_is_missing(make_chat, telegram):
    world = make_chat().world
    refused = world.refused("owner", "pair_telegram", channel="other")
    assert "telegram" in refused.hint
    telegram.fail_next(refusal(401, "Unauthorized"))
    refused = world.refused("owner", "pair_telegram")
    assert "token was refused" in refused.message


def test_without_a_bot_there_is_nothing_to_pair_and_no_loop(world):
    refused = world.refused("owner", "pair_telegram")
    assert "No Telegram channel" in refused.message
    assert not [loop for loop in world.stage.gateway.loops if type(loop).__module__.startswith("bellpull.bot.")]


@pytest.mark.parametrize("role", SenderRole)
def test_no_token_can_take_a_telegram_source(make_chat, role):
    refused = make_chat().world.refused("owner", "create_token", name=f"{role}@telegram")
    assert refused.code == "invalid"


def test_opening_a_link_too_late_does_not_stand_in_the_way_of_the_next(make_chat, telegram):
    chat = make_chat(chat_id=None)
    link = chat.link()
    chat.world.wait(minutes=11)
    telegram.press_start(link)
    chat.pair()
    assert paired(chat) == [CHAT_ID]
