"""Sentences that set a reminder in a chat."""

TWO_READINGS = "/remind prepare slides for Monday at 5pm"


def test_a_sentence_with_two_readings_sets_the_one_that_is_tapped(chat):
    answer = chat.say(TWO_READINGS)
    question = chat.last
    assert "Which do you mean?" in answer
    assert chat.reminders() == []
    toast = chat.tap(question, "2")
    assert toast.startswith("Set as r")
    assert chat.reminders() == [("prepare slides for Monday", "01-13T17:00")]
    assert question.labels == []


def test_the_question_takes_a_typed_number_and_sets_one_reminder_only(chat):
    chat.say(TWO_READINGS)
    question = chat.last
    answer = chat.say("the first", to=question)
    assert "Answer 1 or 2" in answer
    for number in ("1", "1", "2"):
        chat.say(number, to=question)
    assert chat.reminders() == [("prepare slides", "01-18T17:00")]


def test_a_sentence_is_read_in_the_owners_language(chat):
    chat.world.settings(language="de")
    chat.say("/remind Mama morgen um halb vier anrufen")
    assert chat.reminders() == [("Mama anrufen", "01-14T15:30")]
