"""What every language must do. A new one adds its samples here."""

import inspect
import re
from dataclasses import fields, replace
from typing import get_args

import pytest

from bellpull.core.zone import LanguageCode
from bellpull.when import WhenError, WhenReason, languages, meanings, parse, split_sentence
from bellpull.when.languages.alphabetic import RULES
from bellpull.when.languages.english.words import VOCABULARY
from bellpull.when.parsed import Clause, ParsedPhrase
from tests.when.cases import NOW


def blocks(text):
    return [re.split(r" \| |\n", block) for block in text.strip().split("\n\n")]


# Each block is what the schedule says of itself, then one phrase for each of these languages.
CODES = ("en", "zh", "de", "es", "fr")
SCHEDULES = blocks("""
Wednesday 13 January 2027 at 10:35
in 20 minutes | 二十分钟后
in 20 Minuten | en 20 minutos | dans 20 minutes

Thursday 14 January 2027 at 15:30
tomorrow at half past three | 明天三点半
morgen um halb vier | mañana a las tres y media | demain à trois heures et demie

Thursday 14 January 2027 at 19:45
tomorrow at quarter to eight in the evening | 明天晚上差一刻八点
morgen Abend um Viertel vor acht
mañana a las ocho menos cuarto de la tarde
demain soir à huit heures moins le quart

Friday 15 January 2027 at 09:00
the day after tomorrow | 后天
übermorgen | pasado mañana | après-demain

Friday 22 January 2027 at 09:00
next Friday | 下周五
nächsten Freitag | el próximo viernes | vendredi prochain

Friday 3 March 2028 at 09:00
3 March 2028 | 2028年3月3日
3. März 2028 | 3 de marzo de 2028 | le 3 mars 2028

Thursday 23 December 2027 at 09:00
2 days before Christmas | 圣诞节前两天
2 Tage vor Weihnachten | 2 días antes de Navidad | 2 jours avant Noël

every weekday at 07:00
Monday to Friday at 7 | 周一到周五7点
Montag bis Freitag um 7 | de lunes a viernes a las 7 | du lundi au vendredi à 7h

every 2 weeks on Tuesday at 09:00, starting 19 January 2027
every other Tuesday | 隔周二
jeden zweiten Dienstag | cada dos martes | un mardi sur deux

every month on the last Friday at 09:00
the last Friday of every month | 每月最后一个周五
jeden letzten Freitag im Monat | el último viernes de cada mes | le dernier vendredi de chaque mois

every hour from 09:00 to 17:00
every hour from 9am to 5pm | 上午9点到下午5点每小时
stündlich von 9 bis 17 Uhr | cada hora de 9 a 17 | toutes les heures de 9h à 17h

every weekday at 09:00
every day except weekends | 每天，周末除外
täglich außer am Wochenende | cada día menos los fines de semana | chaque jour sauf le week-end

every day at 09:00, starting 18 January 2027
every day starting Monday | 从周一开始每天
täglich ab Montag | cada día a partir del lunes | chaque jour à partir de lundi

every day at 09:00, until 3 March 2027
every day until March 3 | 每天直到3月3日
täglich bis 3. März | cada día hasta el 3 de marzo | chaque jour jusqu'au 3 mars

every day at 09:00, starting 14 January 2027, 5 times
every day, 5 times | 每天，共5次
täglich, 5 mal | cada día, 5 veces | chaque jour, 5 fois

every day at 09:00 (Asia/Tokyo)
every day at 9 Tokyo time | 东京时间每天9点
täglich um 9 Tokio Zeit | cada día a las 9 hora de Tokio | chaque jour à 9h heure de Tokyo
""")
REFUSALS = blocks("""
not_understood
buy milk | 买牛奶
Milch kaufen | comprar leche | acheter du lait

vague
next week | 下周
nächste Woche | la semana que viene | la semaine prochaine

ambiguous
today tomorrow | 今天明天
heute übermorgen | hoy mañana | aujourd'hui demain

impossible
February 30 | 2月30号
30. Februar | 30 de febrero | 30 février

past
yesterday | 昨天
gestern | ayer | hier

never
every Monday except Mondays | 每周一，周一除外
jeden Montag außer montags | cada lunes menos los lunes | chaque lundi sauf le lundi

unsupported
every 10 seconds | 每10秒
alle 10 Sekunden | cada 10 segundos | toutes les 10 secondes
""")
# A request, a time phrase and a text, and how they are put together.
SENTENCES = {
    "en": ("Remind me", "tomorrow at 5pm", "buy milk", "{request} {phrase} to {text}"),
    "de": ("Erinnere mich", "morgen um 17 Uhr", "Milch kaufen", "{request} {phrase} an {text}"),
    "es": ("Recuérdame", "mañana a las 5", "comprar leche", "{request} {phrase} {text}"),
    "fr": ("Rappelle-moi", "demain à 17h", "acheter du lait", "{request} {phrase} d'{text}"),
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
    patterns = languages.load_language(code).sentence_patterns
    searched = [patterns.unread_time, patterns.vague_hour, patterns.before_time, patterns.after_time]
    searched += [*patterns.in_text, *patterns.maybe_text]
    assert [pattern for pattern in searched if re.search(pattern, SENTENCES[code][2])] == []


@pytest.mark.parametrize("code", ["de", "es", "fr"])
def test_the_language_decides_a_date_order_that_is_not_given(code):
    assert parse("3/4", NOW, language=code).description == "Saturday 3 April 2027 at 09:00"
    assert parse("on 3/4 at noon", NOW, language=code).description == "Saturday 3 April 2027 at 12:00"
    assert parse("3/4", NOW, language=code, date_order="mdy").description == "Thursday 4 March 2027 at 09:00"


def test_the_setting_takes_each_language():
    assert set(get_args(LanguageCode)) == set(languages.PACKAGES)


def test_a_vocabulary_alone_makes_a_language_that_is_tried_before_english(monkeypatch):
    english = languages.load_language("en")
    words = replace(VOCABULARY, spellings="every zog; fri flümday; at ek_ek; day_after_tomorrow tomorrow")
    invented = replace(english, code="xx", tokenize=words.tokenize, rules=RULES)
    load = languages.load_language
    monkeypatch.setattr(languages, "load_language", lambda code: invented if code == "xx" else load(code))
    assert parse("Zog flümday ek ek 7", NOW, language="xx").description == "every Friday at 07:00"
    assert parse("tomorrow", NOW, language="xx").description == "Friday 15 January 2027 at 09:00"
    assert parse("every Monday", NOW, language="xx").description == "every Monday at 09:00"
    assert refusal_of(parse, "zog flümday", None).reason == WhenReason.NOT_UNDERSTOOD
