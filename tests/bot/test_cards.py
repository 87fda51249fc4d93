import pytest
from sqlalchemy import delete

from bellpull.bot.card_replies import read_choice
from bellpull.channels.telegram.entities import TEXT_UNITS, TelegramPart
from bellpull.core.text.splitting import utf16_units
from bellpull.decisions import store
from bellpull.notices import deliveries, tables
from tests.support.telegram import refusal


def test_a_tap_after_a_restart_settles_the_card_and_a_second_shows_the_result(chat, telegram, database_url):
    card = chat.request()
    text, sent = card.text, len(telegram.posts)
    chat.world.downtime("08:30")
    toast = chat.tap(card, "Approve")
    assert toast == "Approved by you."
    toast = chat.tap(card, "Reject")
    assert toast == "d1 is approved. Approved by you.\nNothing was changed."
    assert card.text == f"{text}\n\nApproved by you."
    assert card.labels == []
    assert chat.decision() == ("approved", "approve", None)
    assert len(telegram.posts) == sent


def test_a_question_is_answered_by_tap_option_number_or_words(chat):
    chat.tap(chat.ask("Red", "Green 🍏" * 20), data="d1:2")
    chat.tap(chat.ask("Red"), "Dismiss")
    for words in ("red", "2", "/tmp/either one"):
        answer = chat.say(words, to=chat.ask("Red", "Green"))
        assert answer == ""
    chat.say("1", to=chat.ask("2", "1"))
    choices = [chat.decision(f"d{number}")[1] for number in range(1, 7)]
    assert choices == ["Green 🍏" * 20, "reject", "Red", "Green", "/tmp/either one", "1"]


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("Approve", ("approve", None)),
        ("approved. Thanks", ("approve", "Thanks")),
        ("approve keep the logs", ("approve", "keep the logs")),
        ("Yes!", ("approve", None)),
        ("reject too formal, why?", ("reject", "too formal, why?")),
        ("no, too long", ("reject", "too long")),
        *((text, None) for text in ("no problem", "yes but shorter", "yes, but shorter", "approve?", "reject ?", "ok")),
        *((text, None) for text in ("approve if CI passes", "don't approve", "approver", "approve or reject", "no-op")),
    ],
)
def test_only_an_unmistakable_word_decides(text, choice):
    assert read_choice(text) == choice


def test_a_long_card_has_buttons_on_its_last_part_and_takes_a_reply_to_any(chat, telegram):
    before = len(telegram.posts)
    last = chat.request("😀 word " * 1500)
    first, *middle, _ = telegram.posts[before:]
    assert [post.labels for post in (first, *middle) if post.labels] == []
    assert last.labels == ["Approve", "Reject"]
    toast = chat.tap(first, data="d1:approve")
    assert "out of date" in toast
    answer = chat.say("looks fine I guess", to=first)
    assert "still open" in answer
    text = last.text
    answer = chat.say("reject, too long", to=first)
    assert answer == ""
    assert chat.decision() == ("rejected", "reject", "too long")
    assert last.text == f"{text}\n\nRejected by you."
    answer = chat.say("approve", to=first)
    assert "d1 is rejected" in answer


def test_an_amendment_is_cut_to_the_room_that_is_left():
    text = TelegramPart(text="a" * 3796).with_status("😀" * 500)["text"]
    assert text.startswith("a" * 3796)
    assert text.endswith("😀…")
    assert utf16_units(text) <= TEXT_UNITS


def test_an_answer_to_a_copy_with_no_record_points_to_the_later_one(chat):
    card = chat.request()
    with chat.world.database.write() as tx:
        tx.execute(delete(tables.deliveries))
    toast = chat.tap(card, "Approve")
    assert "answer the later copy" in toast
    assert chat.is_open()


def test_high_risk_needs_a_second_tap_on_a_message_of_its_own(chat):
    card = chat.request(risk="high")
    toast = chat.tap(card, data="d1:confirm")
    assert "out of date" in toast
    toast = chat.tap(card, "Approve")
    assert "high risk" in toast
    toast = chat.tap(card, "Approve")
    assert "high risk" in toast
    prompt = chat.last
    toast = chat.tap(card, data="d1:confirm")
    assert "out of date" in toast
    assert chat.is_open()
    toast = chat.tap(prompt, "Confirm")
    assert toast == "Approved by you."
    assert chat.decision()[0] == "approved"
    assert [post.labels for post in chat.telegram.posts if post.first_buttons] == [[]] * 3


def test_a_typed_approval_of_high_risk_is_confirmed_too_and_keeps_its_note(chat):
    card = chat.request(risk="high")
    answer = chat.say("approve, keep one copy", to=card)
    assert "not approved yet" in answer
    chat.world.wait(minutes=11)
    answer = chat.say("confirm", to=chat.last)
    assert "not approved yet" in answer
    assert chat.is_open()
    chat.say("confirm", to=chat.last)
    assert chat.decision() == ("approved", "approve", "keep one copy")


def test_approving_a_replaced_draft_shows_its_replacement(chat):
    old, new = chat.request("Draft A"), chat.request("Draft B")
    with chat.world.database.write() as tx:
        store.lapse(tx, store.find(tx, "d1"), chat.world.now, "replaced by d2", replaced_by="d2")
    toast = chat.tap(old, "Approve")
    assert "d1 is lapsed" in toast
    copy = chat.last
    assert copy is not new
    assert copy.text == new.text
    assert chat.decision()[0] == "lapsed"
    assert chat.is_open("d2")
    chat.tap(copy, "Approve")
    assert chat.decision("d2")[0] == "approved"
    assert copy.labels == []
    assert new.labels == []


def test_an_edit_that_changes_nothing_is_done_and_a_later_line_replaces_the_first(chat, telegram):
    card = chat.request()
    text = card.text
    for line in ("Approved.", "Approved.", "Posted."):
        with chat.world.database.write() as tx:
            deliveries.amend(tx, "d1", line, chat.world.now)
        chat.world.wait(minutes=5)
    assert card.text == f"{text}\n\nPosted."
    assert len(telegram.calls("editMessageText")) == 3


@pytest.mark.parametrize("method", ["sendMessage", "editMessageText"])
def test_a_rate_limit_holds_edits_replies_and_notices_across_a_restart(chat, telegram, method):
    card = chat.request()
    telegram.fail_next(refusal(429, "Too Many Requests: retry after 40", retry_after=40), method=method)
    chat.world.notify("Early")
    chat.tap(card, "Approve")
    chat.world.notify("Late")
    chat.world.restart()
    chat.world.wait(seconds=39)
    answer = chat.say("/help")
    assert answer == ""
    assert card.labels == ["Approve", "Reject"]
    assert telegram.find("Late") is None
    chat.world.wait(seconds=1)
    assert card.labels == []
    assert bool(telegram.find("Late"))
    assert chat.last.text.startswith("/remind")


def test_an_edit_is_tried_again_after_an_outage_but_not_after_a_refusal(chat, telegram):
    deleted, card = chat.request(), chat.request("Another")
    telegram.posts.remove(deleted)
    telegram.fail_next(502, method="editMessageText")
    for identifier in ("d1", "d2"):
        chat.world.decide({"id": identifier}, "reject")
    chat.world.wait(minutes=5)
    assert card.labels == []
    assert len(telegram.calls("editMessageText")) == 3


@pytest.mark.parametrize("words", ["Yes, don't post it yet", "approve tomorrow", "approve without the last sentence"])
def test_an_approval_with_more_words_waits_to_be_confirmed(chat, words):
    answer = chat.say(words, to=chat.request())
    assert "as drafted" in answer
    prompt = chat.last
    chat.say("Confirm with the others first", to=prompt)
    assert chat.is_open()
    chat.tap(prompt, "Confirm")
    assert chat.decision()[0] == "approved"
    assert chat.decision()[2] in words


def test_a_reply_that_names_another_decision_decides_neither(chat):
    first, _ = chat.request(), chat.request("Another")
    answer = chat.say("approve d2", to=first)
    assert "not d2" in answer
    assert chat.is_open()
    assert chat.is_open("d2")
    chat.say("approve D1", to=first)
    assert chat.decision() == ("approved", "approve", None)


def test_a_mistyped_command_is_no_answer_and_a_path_is(chat):
    question = chat.ask()
    answer = chat.say("/pendng", to=question)
    assert "no command" in answer
    assert chat.is_open()
    chat.say("/tmp/cache", to=question)
    assert chat.decision()[1] == "/tmp/cache"


def test_an_unpaired_chat_learns_nothing_more(chat):
    question = chat.ask()
    chat.world.call("owner", "unpair_telegram")
    chat.world.decide({"id": "d1"}, "The door code")
    assert "door code" not in question.text
