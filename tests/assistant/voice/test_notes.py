import pytest
from sqlalchemy import select

from bellpull.assistant.voice import loops, speech
from bellpull.core import limits
from bellpull.notices.tables import attachments, deliveries, recordings
from tests.assistant.voice.conftest import put_voice
from tests.support.telegram import covered, refusal
from tests.support.webhook import HANG_UP
from tests.support.world import Crash, ScriptedChannel

LONG = "All is well tonight. " * 761


def note(world, text="The build is green.", **arguments):
    return world.call("worker:ci", "voice_note", text=text, **arguments)


def story(world, receipt):
    return " ".join(line["sentence"] for line in world.explain(receipt)["story"])


def rows(world, table=recordings):
    with world.database.read() as tx:
        return tx.execute(select(table)).all()


def texts(telegram):
    return [message["text"] for message in telegram.messages]


def test_a_note_arrives_as_a_voice_message_that_replies_can_be_traced_to(speaking, telegram, piper):
    receipt = note(speaking, "The **build** is green.", title="Nightly", key="a")
    assert receipt["status"] == "queued"
    assert piper.said == [("en_US-ljspeech-medium", ["Nightly.", "The build is green."])]
    (voice,) = telegram.voices
    assert voice["caption"] == "ci · Nightly\nThe build is green."
    assert voice["duration"] == 65
    assert [covered(voice["caption"], each) for each in voice["caption_entities"]] == ["ci · Nightly", "build"]
    assert "spoken by en_US-ljspeech-medium, and lasts 1:05" in story(speaking, receipt)
    assert [row.receipt for row in rows(speaking, deliveries)] == [f"{telegram.chat_id}:{telegram.posts[0].id}"]
    again = note(speaking, "The **build** is green.", title="Nightly", key="a")
    assert again["id"] == receipt["id"]
    assert again["duplicate"] is True
    assert again["status"] == "sent"
    assert len(telegram.posts) == 1
    assert rows(speaking) == []


def test_held_notes_are_spoken_when_free_in_the_voice_chosen_by_then(speaking, telegram, piper, tmp_path):
    speaking.go("23:30")
    receipts = [note(speaking, f"Note {number}.") for number in range(8)]
    assert {receipt["reason"] for receipt in receipts} == {"quiet_hours"}
    put_voice(tmp_path / "voices", "en_GB-cori-high")
    refusal = speaking.refused("assistant", "choose_voice", name="en_GB-cori-high")
    assert refusal.code == "forbidden"
    refusal = speaking.refused("owner", "choose_voice", name="en_GB-alan")
    assert "voice download en_GB-alan" in refusal.hint
    speaking.call("owner", "choose_voice", name="EN-gb-cori-high")
    speaking.restart()
    assert piper.said == []
    speaking.go("08:01")
    assert len(telegram.voices) == 6
    speaking.go("09:01")
    assert [voice["caption"] for voice in telegram.voices] == [f"ci\nNote {number}." for number in range(8)]
    assert [name for name, _ in piper.said] == ["en_GB-cori-high"] * 8


def test_rules_apply_to_a_note_but_never_fold_it_into_a_digest(speaking, telegram):
    speaking.call("owner", "set_rule", source="ci", attention="digest")
    receipt = note(speaking)
    assert receipt["reason"] == "digest_slot"
    speaking.settings(snooze={"minutes": 5})
    speaking.notify("One")
    speaking.notify("Two")
    speaking.wait(minutes=6)
    assert texts(telegram) == ["2 notices from worker\n- worker: One\n- worker: Two"]
    assert telegram.voices == []
    speaking.go("18:00")
    assert len(telegram.voices) == 1
    speaking.call("owner", "set_rule", source="ci", attention="muted")
    receipt = note(speaking, "Hear me.")
    assert receipt["status"] == "suppressed"


def test_notes_count_toward_the_limit_of_unsent_notices(world, monkeypatch):
    monkeypatch.setattr(limits, "UNSENT_NOTICES", 1)
    world.notify("Later", priority="low")
    refusal = world.refused("worker", "voice_note", text="Hello")
    assert refusal.code == "rate_limited"


def test_a_long_note_being_spoken_delays_nothing_else(speaking, telegram, piper):
    piper.waiting = []
    note(speaking, LONG, title="🎺" * 200)
    speaking.remind("Tea", "in 1 minute")
    speaking.notify("Deployed")
    note(speaking, "Short.")
    piper.waiting.pop()()
    speaking.wait(minutes=1)
    assert [post.text for post in telegram.posts] == ["worker\nDeployed", "ci\nShort.", "Reminder\nTea"]
    piper.waiting.pop()()
    speaking.wait(seconds=0)
    assert "\nAll is well" in telegram.voices[1]["caption"]
    assert telegram.voices[1]["caption"].endswith("…")


def test_what_is_known_to_go_as_text_says_so_at_once(make_world, speaking, telegram, piper, tmp_path, monkeypatch):
    def check(text, why, world=speaking):
        receipt = note(world, text)
        for words in (receipt["sentence"], story(world, receipt)):
            assert f"It goes as text. {why}" in words
            assert str(tmp_path) not in words
        assert world.state(receipt) == ("sent", None)

    check("Call 王先生 back.", "The voice en_US-ljspeech-medium cannot speak Chinese script.")
    check("🎉 🎉", "It has no words to speak.")
    (tmp_path / "voices/en_US-ljspeech-medium.onnx").unlink()
    check("Third", "The voice en_US-ljspeech-medium is not installed.")
    monkeypatch.setattr(speech, "find_spec", lambda name: None)
    check("Fourth", "Speech needs the `voice` extra.")
    assert ".[voice]" in speaking.call("owner", "voices")["obstacle"]
    check("Fifth", "No speech is made here.", make_world())
    assert texts(telegram)[0] == "ci\nCall 王先生 back."
    assert len(telegram.messages) == 4
    assert piper.said == []


def test_another_channel_gets_text_and_nothing_is_spoken(make_speaking, bot, piper):
    world = make_speaking(ScriptedChannel(), bot)
    receipt = note(world)
    assert "`phone` takes no voice messages" in receipt["sentence"]
    assert world.phone.texts == ["ci: The build is green."]
    assert piper.said == []


def test_a_note_whose_speaking_fails_goes_whole_as_text(speaking, telegram, piper):
    piper.fault = speech.SpeechFailed("Piper failed.", "Try a sample.", "/secret/model.onnx")
    newer = note(speaking, LONG)
    assert "It goes as text. Piper failed." in story(speaking, newer)
    assert "".join(texts(telegram)) == f"ci\n{LONG}"
    piper.fault = KeyError("/secret")
    receipt = note(speaking)
    assert speaking.state(receipt) == ("sent", None)
    assert "secret" not in story(speaking, receipt)


@pytest.mark.parametrize(
    ("code", "description"),
    [(400, "VOICE_MESSAGES_FORBIDDEN"), (400, "not enough rights to send voice notes to the chat"), (413, "Too Large")],
)
def test_audio_that_telegram_refuses_goes_to_the_same_chat_as_text(speaking, telegram, code, description):
    telegram.fail_next(refusal(code, description), method="sendVoice")
    receipt = note(speaking)
    assert texts(telegram) == ["ci\nThe build is green."]
    assert f"(HTTP {code})" in story(speaking, receipt).partition("It goes as text.")[2]
    assert speaking.state(receipt) == ("sent", None)
    assert rows(speaking) == []


def test_a_fallback_channel_gets_the_text(make_speaking, bot, telegram):
    world = make_speaking(bot, mail := ScriptedChannel("mail"))
    telegram.blocked.add(str(telegram.chat_id))
    receipt = note(world)
    assert "ci: The build is green." in mail.texts
    assert "It goes as text. The channel `mail` takes no voice messages." in story(world, receipt)
    assert rows(world) == []


def test_a_crash_in_flight_resends_the_same_audio_marked_as_a_repeat(speaking, bot, telegram, piper, monkeypatch):
    def send_and_die(*arguments, **options):
        type(bot).send(bot, *arguments, **options)
        raise Crash

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(bot, "send", send_and_die)
        note(speaking, LONG)
    speaking.restart()
    speaking.wait(seconds=20)
    first, second = telegram.voices
    assert second["voice"] == first["voice"]
    assert len(piper.said) == 1
    assert second["caption"] == f"(This may be a repeat.)\n\n{first['caption']}"


@pytest.mark.parametrize("second", [HANG_UP, refusal(400, "Bad Request")], ids=["unanswered", "refused"])
def test_an_upload_that_stays_in_doubt_gives_way_to_marked_text(speaking, telegram, second):
    telegram.fail_next(HANG_UP, second, method="sendVoice")
    note(speaking)
    speaking.wait(seconds=10)
    assert texts(telegram) == ["(This may be a repeat.)\n\nci\nThe build is green."]
    assert telegram.voices == []


@pytest.mark.parametrize(("crashes", "spoken"), [(1, True), (2, False)])
def test_speaking_that_a_crash_cut_off_is_tried_once_more(speaking, telegram, piper, crashes, spoken):
    piper.waiting = []
    receipt = note(speaking)
    for left in reversed(range(crashes)):
        piper.waiting = [] if left else None
        speaking.restart()
        speaking.wait(seconds=20)
    assert len(telegram.voices) == spoken
    assert len(telegram.posts) == 1
    assert ("stopped while speaking it" in story(speaking, receipt)) is not spoken


def test_two_processes_speak_a_note_once(make_speaking, speaking, bot, piper):
    piper.waiting = []
    note(speaking)
    make_speaking(bot).poll()
    assert len(piper.waiting) == 1


def test_little_audio_waits_for_a_channel_and_none_outlives_its_note(speaking, telegram, piper, monkeypatch):
    monkeypatch.setattr(loops, "MOST_WAITING", 2)
    telegram.fail_next(refusal(429, "Too Many Requests", retry_after=60))
    for number in range(3):
        note(speaking, f"Note {number}.")
    assert len(piper.said) == 2
    speaking.wait(minutes=1)
    assert len(telegram.voices) == 3
    telegram.fail_next(refusal(429, "Too Many Requests", retry_after=60))
    note(speaking)
    assert rows(speaking, attachments)[0].content
    speaking.call("owner", "season", action="enter")
    assert rows(speaking) == []
    assert rows(speaking, attachments) == []
