from tests.bot.chat import MEMBER
from tests.support.telegram import covered
from tests.support.webhook import HANG_UP


def ring(chat, when="in 5 minutes"):
    chat.world.remind("Tea", when)
    chat.world.wait(minutes=5)
    return chat.last


def test_a_reminder_is_set_rings_and_is_snoozed_by_a_button(chat):
    answer = chat.say("/remind@stand_in_bot call the **bank** in 5 minutes")
    assert answer.endswith("\n│ call the **bank**")
    chat.world.wait(minutes=5)
    rung = chat.last
    assert rung.text == "Reminder\ncall the bank"
    assert rung.labels == ["Done", "10 min", "1 hour", "Tomorrow"]
    toast = chat.tap(rung, "1 hour")
    assert "Snoozed" in toast
    assert chat.reminders() == [("call the **bank**", "01-13T11:05")]
    assert rung.labels == []
    assert "11:05" in rung.text


def test_a_typed_reply_snoozes_and_done_calls_that_off(chat):
    rung = ring(chat)
    for words, due in [("20m", "01-13T10:25"), ("tomorrow 9am", "01-14T09:00"), ("/snooze 1h", "01-13T11:05")]:
        answer = chat.say(words, to=rung)
        assert "Snoozed" in answer
        assert chat.reminders() == [("Tea", due)]
    answer = chat.say("whenever", to=rung)
    assert "give a day or a time" in answer
    answer = chat.say("Done!", to=rung)
    assert answer == "Done. It will not ring again."
    assert chat.reminders() == []
    assert chat.world.settings()["snooze"] is None


def test_done_never_cancels_a_series_or_settles_its_next_ring(chat):
    first = ring(chat, "every day at 10:05 until January 14")
    toast = chat.tap(first, "Done")
    assert toast == "Done. The series goes on."
    assert first.labels == []
    chat.world.wait(days=1)
    assert chat.last is not first
    assert chat.last.labels[0] == "Done"
    toast = chat.tap(chat.last, "Done")
    assert toast == "Done."


def test_snooze_and_season_are_set_shown_and_ended_and_hold_no_reply(chat):
    chat.world.go("23:30")
    answer = chat.say("/snooze 2h")
    assert answer == "Snoozed until Thu 01:30 (America/New_York)."
    answer = chat.say("/season enter Writing the thesis")
    assert "│ Writing the thesis" in answer
    answer = chat.say("/season")
    assert "In a season since 23:30" in answer
    answer = chat.say("/SNOOZE until 8:30")
    assert "Snoozed until Thu 08:30" in answer
    answer = chat.say("/snooze off")
    assert answer == "Not snoozed."
    answer = chat.say("/season leave")
    assert "Not in a season" in answer
    assert not any(sent["disable_notification"] for sent in chat.telegram.messages)


def test_what_cannot_be_done_gets_a_plain_reason(chat):
    for text, words in {
        "/remind": "Say what and when",
        "/remind call the bank": "has no time",
        "/remind a\0b in 5 minutes": "NUL",
        "/snooze 3 days": "24 hours at most",
        "/season maybe": "Nothing was changed",
        "/why x9": "Nothing has the id",
        "/why": "no notices yet",
        "/pending": "Nothing is waiting",
        "/journal": "after the command",
        "/diary": "/help",
        "How are you?": "/help",
        "": "/help",
        "/start": "/status",
    }.items():
        answer = chat.say(text)
        assert words in answer, text
    answer = chat.say("approve", to=chat.last)
    assert "Nobody would read a reply" in answer


def test_pending_shows_cards_that_a_season_holds_and_they_can_be_answered(chat):
    chat.say("/season enter")
    for _ in range(11):
        chat.ask("Red", "Green")
    answer = chat.say("/pending")
    assert answer.endswith("And 1 more. Answer these, then send /pending again.")
    first, second = chat.telegram.find("(d1)"), chat.telegram.find("(d2)")
    chat.tap(first, "Green")
    chat.say("Blue", to=second)
    assert chat.decision("d1")[1] == "Green"
    assert chat.decision("d2")[1] == "Blue"
    assert first.labels == []
    assert second.text.endswith("Answered: Blue")


def test_why_explains_an_id_a_message_a_digest_or_the_latest(chat):
    chat.world.notify("Deployed")
    answer = chat.say("/why", to=chat.last)
    assert answer.startswith("n1 is sent.\n│ Deployed\n10:00 Accepted from worker")
    chat.say("/snooze 1h")
    chat.world.notify("First")
    chat.world.notify("Second")
    answer = chat.say("/why N2")
    assert "n2 is held" in answer
    answers = [line[:2] for line in chat.say("/why").splitlines() if line.startswith("n")]
    assert answers == ["n3", "n2", "n1"]
    chat.world.wait(hours=1)
    answer = chat.say("/why", to=chat.last)
    assert "carried 2 notices" in answer
    answer = chat.say("/why", to=chat.request())
    assert "d1 is open" in answer


def test_an_agents_words_stay_text_that_cannot_be_tapped(chat):
    words = "<b>x</b> _*[ 😀 /season leave tg://settings"
    chat.world.notify(words)
    chat.say("/why n1")
    assert [(each["type"], covered(chat.last.text, each)) for each in chat.last.entities] == [("code", words)]


def test_status_tells_how_things_stand(chat, telegram):
    chat.say("/snooze 1h")
    chat.world.notify("Held")
    chat.world.remind("Tea", "tomorrow 9am")
    telegram.fail_next(502, method="sendMessage")
    chat.ask()
    answer = chat.say("/status")
    assert answer.splitlines() == [
        *["Snoozed until 11:00 (America/New_York).", "Not in a season.", "Held notices: 1.", "Open decisions: 1."],
        *[
            "Next reminder: r1, Thu 09:00.",
            "│ Tea",
            "telegram has been failing since 10:00: the server failed (HTTP 502).",
        ],
    ]


def test_a_reply_outlives_a_restart_and_says_when_it_may_be_a_repeat(chat, telegram):
    telegram.fail_next(HANG_UP, method="sendMessage")
    answer = chat.say("/snooze off")
    assert answer == ""
    chat.world.restart()
    assert chat.last.text == "(This may be a repeat.)\n\nNot snoozed."


def test_a_time_written_during_downtime_is_not_read_against_the_present(chat):
    last_night = int(chat.world.now.timestamp()) - 12 * 3600
    for command in ("/remind dentist tomorrow at 9am", "/snooze until 11am"):
        answer = chat.say(command, date=last_night)
        assert "Send it again" in answer
    assert chat.reminders() == []
    assert chat.world.settings()["snooze"] is None


def test_done_on_an_old_ring_leaves_a_reminder_that_was_edited_since(chat):
    receipt = chat.world.remind("Pay rent", "in 5 minutes")
    chat.world.wait(minutes=5)
    ring = chat.last
    chat.world.call("owner", "snooze_reminder", id=receipt["id"], when="1h")
    chat.world.manage(receipt, "edit", when="Friday 9am")
    chat.say("done", to=ring)
    assert chat.reminders() == [("Pay rent", "01-15T09:00")]


def test_snooze_as_a_reply_to_several_reminders_does_not_snooze_the_agents(chat):
    for text in ("One", "Two"):
        chat.world.remind(text, "11am")
    chat.world.downtime(until="12:00")
    answer = chat.say("/snooze 20m", to=chat.last)
    assert "several reminders" in answer
    assert chat.world.settings()["snooze"] is None


def test_a_member_cannot_fill_the_queue_of_replies(chat):
    answers = [chat.say("/status", user=MEMBER) for _ in range(15)]
    assert sum(map(bool, answers)) == 10
