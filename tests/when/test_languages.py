"""What every language must do. A new one adds its samples here."""

import inspect
import re
from dataclasses import fields, replace

import pytest

from bellpull.when import WhenError, WhenReason, languages, meanings, parse, split_sentence
from bellpull.when.languages.alphabetic import RULES
from bellpull.when.languages.english.words import VOCABULARY
from bellpull.when.parsed import Clause, ParsedPhrase
from tests.when.cases import NOW

# Each row is what the schedule says of itself, then one phrase for each of these languages.
CODES = ("en", "zh")
SCHEDULES = [
    ("Wednesday 13 January 2027 at 10:35", "in 20 minutes", "二十分钟后"),
    ("Thursday 14 January 2027 at 15:30", "tomorrow at half past three", "明天三点半"),
    ("Thursday 14 January 2027 at 19:45", "tomorrow at quarter to eight in the evening", "明天晚上差一刻八点"),
    ("Friday 15 January 2027 at 09:00", "the day after tomorrow", "后天"),
    ("Friday 22 January 2027 at 09:00", "next Friday", "下周五"),
    ("Friday 3 March 2028 at 09:00", "3 March 2028", "2028年3月3日"),
    ("Thursday 23 December 2027 at 09:00", "2 days before Christmas", "圣诞节前两天"),
    ("every weekday at 07:00", "Monday to Friday at 7", "周一到周五7点"),
    ("every 2 weeks on Tuesday at 09:00, starting 19 January 2027", "every other Tuesday", "隔周二"),
    ("every month on the last Friday at 09:00", "the last Friday of every month", "每月最后一个周五"),
    ("every hour from 09:00 to 17:00", "every hour from 9am to 5pm", "上午9点到下午5点每小时"),
    ("every weekday at 09:00", "every day except weekends", "每天，周末除外"),
    ("every day at 09:00, starting 18 January 2027", "every day starting Monday", "从周一开始每天"),
    ("every day at 09:00, until 3 March 2027", "every day until March 3", "每天直到3月3日"),
    ("every day at 09:00, starting 14 January 2027, 5 times", "every day, 5 times", "每天，共5次"),
    ("every day at 09:00 (Asia/Tokyo)", "every day at 9 Tokyo time", "东京时间每天9点"),
]
REFUSALS = [
    (WhenReason.NOT_UNDERSTOOD, "buy milk", "买牛奶"),
    (WhenReason.VAGUE, "next week", "下周"),
    (WhenReason.AMBIGUOUS, "today tomorrow", "今天明天"),
    (WhenReason.IMPOSSIBLE, "February 30", "2月30号"),
    (WhenReason.PAST, "yesterday", "昨天"),
    (WhenReason.NEVER, "every Monday except Mondays", "每周一，周一除外"),
    (WhenReason.UNSUPPORTED, "every 10 seconds", "每10秒"),
]
# A request, a time phrase and a text, and how they are put together.
SENTENCES = {
    "en": ("Remind me", "tomorrow at 5pm", "buy milk", "{request} {phrase} to {text}"),
    "zh": ("提醒我", "明天下午5点", "买牛奶", "{phrase}{request}{text}"),
}


def each_language(rows):
    return [(code, phrase, value) for value, *samples in rows for code, phrase in zip(CODES, samples, strict=True)]


def refusal_of(function, words, code):
    with pytest.raises(WhenError) as refused:
        function(words, NOW, language=code)
    return refused.value


def test_every_language_has_samples():
    assert set(CODES) == set(languages.PACKAGES)
    assert [languages.load_language(code).code for code in CODES] == list(CODES)


@pytest.mark.parametrize(("code", "phrase", "description"), each_language(SCHEDULES))
def test_it_reads_each_kind_of_schedule(code, phrase, description):
    assert parse(phrase, NOW, language=code).description == description


@pytest.mark.parametrize(("code", "phrase", "description"), each_language(SCHEDULES))
def test_it_names_a_word_that_it_does_not_know(code, phrase, description):
    error = refusal_of(parse, f"{phrase} blursday", code)
    assert error.reason == WhenReason.NOT_UNDERSTOOD
    assert 'blursday" was not understood' in error.message


@pytest.mark.parametrize(("code", "phrase", "reason"), each_language(REFUSALS))
def test_a_refusal_has_its_reason(code, phrase, reason):
    assert refusal_of(parse, phrase, code).reason == reason


@pytest.mark.parametrize("code", CODES)
def test_english_and_chinese_are_read_whatever_the_language(code):
    for description, english, chinese, *_ in SCHEDULES:
        assert parse(english, NOW, language=code).description == description
        assert parse(chinese, NOW, language=code).description == description


@pytest.mark.parametrize("code", CODES)
def test_it_takes_a_sentence_apart(code):
    request, phrase, text, form = SENTENCES[code]
    sentence = form.format(request=request, phrase=phrase, text=text)
    assert split_sentence(sentence, NOW, language=code) == (text, phrase)
    assert split_sentence(f"{text}, {phrase}", NOW, language=code) == (text, phrase)
    assert refusal_of(split_sentence, text, code).reason == WhenReason.NO_TIME
    assert refusal_of(split_sentence, f"{request} {phrase}", code).reason == WhenReason.NO_TEXT


@pytest.mark.parametrize("code", CODES)
def test_every_rule_passes_only_names_that_its_meaning_takes(code):
    fillable = {*meanings.SETTERS, *(each.name for each in (*fields(Clause), *fields(ParsedPhrase)))}
    for _, groups, rule in languages.load_language(code).compiled_rules:
        names = {*groups, *rule.given}
        if rule.meaning is meanings.fill:
            assert names <= fillable, rule.pattern
        else:
            inspect.signature(rule.meaning).bind(None, **dict.fromkeys(names))


@pytest.mark.parametrize("code", CODES)
def test_no_sentence_pattern_is_found_in_ordinary_text(code):
    patterns = languages.load_language(code).sentence_patterns._asdict()
    searched = {name: pattern for name, pattern in patterns.items() if name not in ("articles", "word_boundary")}
    assert [name for name, pattern in searched.items() if re.search(pattern, SENTENCES[code][2])] == []


def test_a_vocabulary_alone_makes_a_language_that_is_tried_before_english(monkeypatch):
    english = languages.load_language("en")
    words = replace(VOCABULARY, spellings="every zog; fri flümday; at ek_ek; day_after_tomorrow tomorrow")
    invented = replace(english, code="xx", tokenize=words.tokenize, rules=RULES)
    load = languages.load_language
    monkeypatch.setattr(languages, "load_language", lambda code: invented if code == "xx" else load(code))
    assert parse("Zog flümday ek ek 7", NOW, language="xx").description == "every Friday at 07:00"
    assert parse("tomorrow", NOW, language="xx").description == "Friday 15 January 2027 at 09:00"
    assert parse("every Monday", NOW, language="xx").description == "every Monday at 09:00"
    assert split_sentence("swim zog flümday", NOW, language="xx") == ("swim", "zog flümday")
    assert refusal_of(parse, "zog flümday", None).reason == WhenReason.NOT_UNDERSTOOD
