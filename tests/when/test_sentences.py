"""A sentence comes apart into its text and its time, or is refused."""

import json
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from bellpull.when import TwoReadings, WhenError, parse, split_sentence
from tests.when.cases import NOW

LABELLED = [
    json.loads(line)
    for path in sorted(Path(__file__).with_name("sentences").glob("*-model-labelled.jsonl"))
    for line in path.read_text(encoding="utf-8").splitlines()
]


@pytest.mark.parametrize("row", LABELLED, ids=lambda row: row["sentence"])
def test_a_labelled_sentence_rings_at_its_times_and_keeps_its_words(row):
    now, language = datetime.fromisoformat(row["now"]).replace(tzinfo=ZoneInfo(row["zone"])), row.get("language")
    text, phrase = split_sentence(row["sentence"], now, language=language)
    times = parse(phrase, now, language=language).upcoming(now, 3)
    assert [each.timestamp() for each in times] == [datetime.fromisoformat(each).timestamp() for each in row["next"]]
    assert [words for words in row["text_has"] if words not in text] == []


@pytest.mark.parametrize(
    ("sentence", "text", "phrase"),
    [
        ("call the bank tomorrow at 5", "call the bank", "tomorrow at 5"),
        ("Remind me in 20 minutes to take the bread out", "take the bread out", "in 20 minutes"),
        ("remind me to Call Ana on Friday.", "Call Ana", "on Friday"),
        ("Tomorrow at 5, remind me to stretch", "stretch", "Tomorrow at 5"),
        ("every Monday 9am standup", "standup", "every Monday 9am"),
        ("tomorrow call the bank at 5", "call the bank", "tomorrow at 5"),
        ("buy 2 apples tomorrow", "buy 2 apples", "tomorrow"),
        ("read chapter 5 tomorrow", "read chapter 5", "tomorrow"),
        ("run 20 minutes tomorrow", "run 20 minutes", "tomorrow"),
        ("put the kettle on at 5", "put the kettle on", "at 5"),
        ("book a flight to Tokyo tomorrow 5pm", "book a flight to Tokyo", "tomorrow 5pm"),
        ("tomorrow the bins go out", "the bins go out", "tomorrow"),
        ("water the plants daily at 8", "water the plants", "daily at 8"),
        ("daily at 8 water the plants", "water the plants", "daily at 8"),
        ("take pills daily", "take pills", "daily"),
        ("back up 0 3 * * *", "back up", "0 3 * * *"),
        ("明天下午三点提醒我给银行打电话", "给银行打电话", "明天下午三点"),
        ("提醒我半小时后关火", "关火", "半小时后"),
        ("每天早上7点起床", "起床", "每天早上7点"),
        ("明天8点开始写报告", "开始写报告", "明天8点"),
        ("明天下午3点到机场接人", "到机场接人", "明天下午3点"),
        ("明天三点和老王开会", "和老王开会", "明天三点"),
        ("明天晚餐订位", "晚餐订位", "明天"),
        ("每周五一起吃饭", "一起吃饭", "每周五"),
        ("tomorrow at 9 a call with Bo", "a call with Bo", "tomorrow at 9"),
        ("tomorrow at 5 to buy milk", "buy milk", "tomorrow at 5"),
        ("Friday 3pm PT, call Bo", "call Bo", "Friday 3pm PT"),
        ("Friday 3pm PT to call Bo", "call Bo", "Friday 3pm PT"),
        ("call May tomorrow", "call May", "tomorrow"),
        ("tomorrow at 5 march to the park", "march to the park", "tomorrow at 5"),
        ("dinner tomorrow at 7pm", "dinner", "tomorrow at 7pm"),
        ("book lunch tomorrow", "book lunch", "tomorrow"),
        ("tomorrow at 7pm dinner with Bo", "dinner with Bo", "tomorrow at 7pm"),
        ("call mum on Christmas at 5", "call mum", "on Christmas at 5"),
        ("call John at 5, he has the key", "call John, he has the key", "at 5"),
        ("call mum tomorrow at 6pm, thanks", "call mum", "tomorrow at 6pm"),
        ("watch Saturday Night Live tomorrow at 9", "watch Saturday Night Live", "tomorrow at 9"),
        ("tomorrow at 9 weekly review", "weekly review", "tomorrow at 9"),
        ("plan movie night tomorrow", "plan movie night", "tomorrow"),
        ("at 5 first aid course", "first aid course", "at 5"),
        ("dinner with Bo Friday at 7", "dinner with Bo", "Friday at 7 in the evening"),
        ("leave 30 min before the 3pm meeting", "leave 30 min before the 3pm meeting", "30 min before the 3pm"),
        ("我明天早上8点要去体检", "我要去体检", "明天早上8点"),
        ("明天3点5楼开会", "5楼开会", "明天3点"),
        ("交房租，每月1号", "交房租", "每月1号"),
    ],
)
def test_the_text_and_the_time_come_apart(sentence, text, phrase):
    assert split_sentence(sentence, NOW) == (text, phrase)


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("call mum next Friday-ish at 5", "ambiguous"),
        ("call mum on Friday or so maybe at 5", "ambiguous"),
        ("call mum yesterday at 5", "past"),
        ("pay rent February 30 at 5", "impossible"),
        ("remind me tomorrow at 5", "nothing to be reminded of"),
        ("buy milk", "no time"),
        ("明天下午三点多开会", "ambiguous"),
    ],
)
def test_a_doubtful_sentence_is_refused(sentence, reason):
    with pytest.raises(WhenError, match=reason):
        split_sentence(sentence, NOW)


@pytest.mark.parametrize(
    ("sentence", "texts"),
    [
        ("call mum 5 tomorrow", {"call mum", "call mum 5"}),
        ("Friday at 3 PT session", {"session", "PT session"}),
        ("weekly review Friday at 4", {"review", "weekly review"}),
        ("prepare slides for Monday at 5pm", {"prepare slides", "prepare slides for Monday"}),
        ("plan meals for the next 7 days at 6pm", {"plan meals", "plan meals for the next 7 days"}),
        ("ask Sun about it at 3pm", {"ask about it", "ask Sun about it"}),
        ("move the class from Monday to Tuesday at 5pm", {"move the class", "move the class from Monday to Tuesday"}),
        ("9点每周例会", {"例会", "每周例会"}),
    ],
)
def test_two_plausible_readings_are_both_offered(sentence, texts):
    with pytest.raises(TwoReadings) as refused:
        split_sentence(sentence, NOW)
    assert {reading.text for reading in refused.value.readings} == texts
    assert all(reading.description in refused.value.message for reading in refused.value.readings)


@pytest.mark.parametrize(
    ("sentence", "number", "language"),
    [
        ("Read John 3:16 tomorrow", "3:16", None),
        ("tomorrow read john 3:15", "3:15", None),
        ("share Luke 6:31 with Bo tomorrow", "6:31", None),
        ("memorize Psalm 23:10 on Sunday", "23:10", None),
        ("dilute bleach 1:10 tomorrow", "1:10", None),
        ("run at 5:30 pace tomorrow", "5:30", None),
        ("resume the video at 12:40 tomorrow", "12:40", None),
        ("set thermostat at 18 tonight", "18", None),
        ("set thermostat tonight at 18", "18", None),
        ("keep the fridge at 4 tomorrow", "4", None),
        ("bake at 350 tomorrow", "350", None),
        ("sell AAPL at 230 tomorrow", "230", None),
        ("raise the price by 10 tomorrow", "10", None),
        ("leer Juan 3:16 mañana", "3:16", "es"),
        ("lire Jean 3:16 demain", "3:16", "fr"),
        ("mettre le four à 220 demain", "220", "fr"),
        ("morgen Johannes 3:16 lesen", "3:16", "de"),
        ("morgen Heizung um 2 erhöhen", "2", "de"),
        ("明天读约翰福音3:16", "3:16", None),
        ("明天按1:10稀释消毒液", "1:10", None),
    ],
)
def test_a_verse_a_ratio_or_a_setting_is_offered_as_text_and_as_the_time(sentence, number, language):
    with pytest.raises(TwoReadings) as refused:
        split_sentence(sentence, NOW, language=language)
    assert sorted(number in reading.text for reading in refused.value.readings) == [False, True]


@pytest.mark.parametrize(("sentence", "number"), [("Read John 3:16", "3:16"), ("set thermostat at 18", "at 18")])
def test_such_a_number_is_not_the_time_just_because_there_is_no_other(sentence, number):
    with pytest.raises(WhenError, match=f'"{number}" may be the time or part of the text'):
        split_sentence(sentence, NOW)


@pytest.mark.parametrize(
    ("sentence", "text", "rings"),
    [
        ("set thermostat at 20 tonight", "set thermostat at 20", "13 20:00"),
        ("set thermostat at 68 tonight", "set thermostat at 68", "13 20:00"),
        ("set thermostat at 18 at 9pm", "set thermostat at 18", "13 21:00"),
        ("Read John 3:16 tomorrow at 8", "Read John 3:16", "14 08:00"),
        ("call mom 3:15 tomorrow", "call mom", "14 15:15"),
        ("call John 3:15 tomorrow", "call John", "14 15:15"),
        ("read to Mia 7:30 tonight", "read to Mia", "13 19:30"),
        ("mix the dough 7:30 tomorrow", "mix the dough", "14 07:30"),
        ("train 7:42 tomorrow", "train", "14 07:42"),
        ("dinner at 8 tonight", "dinner", "13 20:00"),
        ("dinner at 19 tonight", "dinner", "13 19:00"),
        ("set the table at 6 tonight", "set the table", "13 18:00"),
        ("set thermostat at 9pm tonight", "set thermostat", "13 21:00"),
        ("turn on the heating at 17 tomorrow", "turn on the heating", "14 17:00"),
        ("bake bread at 7 tomorrow", "bake bread", "14 07:00"),
    ],
)
def test_a_number_that_is_in_no_doubt_is_read_without_asking(sentence, text, rings):
    found, phrase = split_sentence(sentence, NOW)
    assert found == text
    assert f"{parse(phrase, NOW).upcoming(NOW, 1)[0]:%d %H:%M}" == rings


@pytest.mark.parametrize(
    ("sentence", "why"),
    [
        ("send the report tomorrow at" + " 10" * 300, "too many words that read as a time"),
        ("tomorrow " + "word " * 4000, "too long"),
        ("今天下午" + "9" * 5000 + "点去机场", "may be part of the time"),
    ],
    ids=["time words", "length", "digits"],
)
def test_an_endless_sentence_is_refused_in_few_words(sentence, why):
    with pytest.raises(WhenError, match=why) as refused:
        split_sentence(sentence, NOW)
    assert len(refused.value.message) < 400


def test_a_long_text_with_a_long_time_is_still_read():
    text = "Check the logs and write down what went wrong. " * 300
    phrase = "every 2 hours from 9am to 5pm on Monday, Tuesday, Wednesday and Friday starting March 3 until June 20"
    assert split_sentence(f"{phrase} {text}", NOW) == (text.strip(), phrase)


@pytest.mark.parametrize(
    ("phrase", "why"),
    [
        ("every day for 2147483648 minutes", "ends too far"),
        ("every 3 months at the start of February", "names only one"),
        ("Januar vierteljährlich", "names only one"),
        ("jeden Montag 3.3. - und Donnerstagabend", "not one series"),
    ],
)
def test_a_series_whose_description_could_not_be_read_again_is_refused(phrase, why):
    with pytest.raises(WhenError, match=why):
        parse(phrase, NOW, language="de")
