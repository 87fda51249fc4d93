"""What version 0.1.0 stored, in forms that its sample database lacks."""

from sqlalchemy import insert

from bellpull.bot.bots import BotState
from bellpull.bot.tables import outgoing
from tests.support.telegram import BOT, CHAT_ID

PART = {
    "text": "Run ls",
    "entities": [{"offset": 4, "length": 2, "style": ["code", ""]}],
    "silent": False,
    "buttons": [],
    "speech": None,
}


def queue(chat, content):
    row = {"bot": str(BOT["id"]), "created_at": chat.world.now, "content": content, "uncertain": False}
    with chat.world.database.write() as tx:
        tx.execute(insert(outgoing), row)
    chat.world.poll()


def test_a_queued_reply_with_numbers_for_its_chat_and_topic_is_sent(chat, telegram):
    topic = telegram.create_topic(CHAT_ID)
    post = {"part": PART, "subject": None, "notices": [], "asked_at": None, "note": None}
    queue(chat, {"chat": CHAT_ID, "post": post, "topic": topic})
    assert chat.last.text == "Run ls"
    assert chat.last.entities == [{"type": "code", "offset": 4, "length": 2}]
    assert chat.last.topic == topic


def test_a_queued_edit_is_made(chat):
    queue(chat, {"receipt": f"{CHAT_ID}:{chat.last.id}", "part": PART, "line": "Done."})
    assert chat.last.text == "Run ls\n\nDone."


def test_the_pause_for_another_reader_still_holds(chat):
    times = {"since": "2027-01-13T15:00:00Z", "failed_at": "2027-01-13T15:00:00Z", "retry_at": "2027-01-13T16:00:00Z"}
    state = BotState.model_validate({"rivalry": times | {"detail": "the bot has a webhook", "failures": 1}})
    assert state.other_reader(chat.world.now).cause == "the bot has a webhook"
