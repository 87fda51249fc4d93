"""One source's voice notes neither hold up another's nor flood the owner."""

import pytest

from bellpull.assistant.voice import operations


def note(world, source, text):
    return world.call(f"worker:{source}", "voice_note", text=text)


def captions(telegram):
    return [voice["caption"] for voice in telegram.voices]


def test_a_backlog_ends_as_one_digest_and_another_source_gets_the_next_place(speaking, telegram, piper):
    receipts = [note(speaking, "loop", f"Note {number}.") for number in range(300)]
    note(speaking, "ci", "The build is green.")
    speaking.wait(minutes=61)
    assert "ci\nThe build is green." in captions(telegram)[6:8]  # Neither had any in the hour before 11:00.
    speaking.wait(hours=2)
    assert len(piper.said) == 17
    assert len(telegram.messages) == 1
    assert "line of a digest" in receipts[-1]["sentence"]
    assert {speaking.state(receipt)[0] for receipt in receipts} == {"sent"}


def test_a_retry_of_a_note_that_became_a_line_is_recognised(speaking, monkeypatch):
    monkeypatch.setattr(operations, "MOST_UNSENT", 1)
    speaking.settings(snooze={"minutes": 5})
    first, second = note(speaking, "loop", "One."), note(speaking, "loop", "Two.")
    again = [note(speaking, "loop", text)["id"] for text in ("One.", "Two.")]
    assert again == [first["id"], second["id"]]


@pytest.mark.parametrize("text", ["Short.", "A long note. " * 100], ids=["short", "long"])
def test_a_single_free_place_goes_to_the_source_that_had_least(speaking, telegram, text):
    for number in range(9):
        note(speaking, "loop", f"Note {number}.")
        speaking.wait(minutes=5)
    note(speaking, "ci", text)
    speaking.go("11:01")
    assert [caption.partition("\n")[0] for caption in captions(telegram)] == ["loop"] * 6 + ["ci"]


def test_sources_alternate_when_a_hold_ends(speaking, telegram):
    speaking.settings(snooze={"minutes": 5})
    for source, count in (("loop", 9), ("ci", 2), ("cron", 1)):
        for number in range(count):
            note(speaking, source, f"Note {number}.")
    speaking.wait(minutes=6)
    assert sorted(caption.partition("\n")[0] for caption in captions(telegram)) == ["ci", "ci", "cron", *["loop"] * 3]


def test_short_notes_do_not_fill_the_cap_while_anothers_long_one_is_spoken(speaking, telegram, piper):
    speaking.settings(snooze={"minutes": 5})
    note(speaking, "ci", "A long note. " * 100)
    for number in range(9):
        note(speaking, "loop", f"Note {number}.")
    piper.waiting = []
    speaking.wait(minutes=6)
    while piper.waiting:
        piper.waiting.pop()()  # The newest first, so the long one ends only when no short one is being spoken.
        speaking.wait(seconds=1)
    assert captions(telegram)[1].startswith("ci\nA long note.")


def test_a_secret_is_neither_spoken_nor_in_the_caption(speaking, telegram, piper):
    note(speaking, "ci", "I set DB_PASSWORD=hunter2-Zx81 on the server.")
    assert "on the server" in str(piper.said)
    assert "hunter2" not in str(piper.said)
    assert "hunter2" not in captions(telegram)[0]
