"""Files and edits on Telegram."""

from tests.support.files import DIFF, PNG, attached
from tests.support.telegram import covered, refusal


def test_an_image_is_a_photo_and_a_log_a_document_and_only_the_text_rings(chat, telegram):
    chat.world.notify("Look", attachments=[attached("shot.png", PNG), attached('@all "é".log', b"Fine")])
    photo, document = telegram.files
    assert photo["photo"] == PNG
    assert document["document"] == b"Fine"
    assert covered(document["caption"], document["caption_entities"][0]) == 'worker: @all "é".log'
    assert [file["disable_notification"] for file in telegram.files] == [True, True]
    assert telegram.messages[-1]["disable_notification"] is False


def test_an_image_that_is_refused_as_a_photo_goes_as_a_document(chat, telegram):
    telegram.fail_next(refusal(400, "Bad Request: PHOTO_INVALID_DIMENSIONS"), method="sendPhoto")
    chat.world.notify("Look", attachments=[attached("long.png", PNG)])
    assert telegram.files[0]["document"] == PNG


def test_a_chat_that_takes_no_files_still_gets_the_text(chat, telegram):
    telegram.fail_next(refusal(400, "Bad Request: not enough rights to send documents"), method="sendDocument")
    chat.world.notify("Look", attachments=[attached("build.log", b"Fine")])
    assert telegram.posts[-1].text.endswith("on bellpull's page: build.log (4 bytes).")


def test_a_settled_card_keeps_its_diff(chat, telegram):
    card = chat.world.call("worker", "ask_user", question="Apply?", attachments=[attached("fix.diff", DIFF)])
    post = telegram.posts[-1]
    chat.world.decide(card, "Yes")
    assert "│ +new" in post.text
    assert post.text.endswith("Answered: Yes")
    assert telegram.files == []


def test_progress_edits_the_message_in_place(chat, telegram):
    chat.world.notify("10%", topic="build", update=True)
    post, sent = telegram.posts[-1], len(telegram.posts)
    chat.world.notify("**90%**", title="Tests", topic="build", update=True)
    assert post.text == "worker · Tests\n90%"
    assert post.buttons == post.first_buttons
    assert len(telegram.posts) == sent


def test_progress_on_a_deleted_message_waits_for_the_digest(chat, telegram):
    chat.world.notify("10%", topic="build", update=True)
    telegram.posts.pop()
    receipt = chat.world.notify("90%", topic="build", update=True)
    assert chat.world.state(receipt) == ("held", "digest_slot")
