"""One sentence that holds both a reminder's text and its time."""

import re
from collections.abc import Iterable
from datetime import datetime

from bellpull.when.errors import (
    Ambiguous,
    NoText,
    NoTime,
    NotUnderstood,
    Refusal,
)
from bellpull.when.grammar import Language
from bellpull.when.notations import is_notation
from bellpull.when.phrases import language_of, parse, plain
from bellpull.when.slots import DateOrder

_LONGEST_PHRASE = 200
_EDGE = " \t\r\n,;:，；：、—–-"
_STOPS = ".!?。！？"
# A sentence may be cut at a space, after a comma, or on either side of a Chinese character.
_CUT = re.compile(r"(?<=\S)(?=\s)|(?<=[,，；：])(?=\D)|(?<=[\u3400-\u9fff])|(?=[\u3400-\u9fff])")
_EXAMPLE = '"call the bank tomorrow at 5"'


def split_sentence(sentence: str, now: datetime, *, date_order: DateOrder | None = None) -> tuple[str, str]:
    """The text and the time phrase, which may stand at either end or be shared between the two.

    The phrase is the longest that reads as a time, and it parses. Raises `WhenError` rather than guess.
    """
    try:
        text, phrase = _split(sentence, date_order)
    except Refusal as refusal:
        raise refusal.about(sentence, now, _EXAMPLE) from None
    parse(phrase, now, date_order=date_order)
    return text, phrase


def _split(sentence: str, date_order: DateOrder | None) -> tuple[str, str]:
    language = language_of(sentence)
    body = _without(language.request, sentence.strip())
    if len(body) <= _LONGEST_PHRASE and _is_phrase(body, date_order, None):
        raise NoText
    cuts = [found.start() for found in _CUT.finditer(body, 0, _LONGEST_PHRASE + 1)]
    head = _longest((body[:cut] for cut in reversed(cuts)), date_order, leading=True)
    rest = body[len(head) :]
    cuts = [found.start() for found in _CUT.finditer(rest, max(0, len(rest) - _LONGEST_PHRASE))]
    tail = _longest((rest[cut:] for cut in cuts), date_order, leading=False)
    if not head and not tail:
        raise NoTime("has no time that bellpull can read at either end")
    text = rest[: len(rest) - len(tail)].strip(_EDGE)
    if head:
        text = _without(language.joint, text.lstrip(_STOPS + _EDGE))
        text = _without(language.request, text)
    if not any(char.isalnum() or ord(char) > 0x2100 for char in text.strip(_STOPS)):
        raise NoText
    _check_leftovers(text, language, bool(head), bool(tail))
    # Punctuation or a joint between the two settles which of them a word belongs to.
    if head and rest.lstrip().startswith(text):
        _refuse_if_found(language.wordlike_end, head)
    if tail and rest[: -len(tail)].rstrip().endswith(text):
        _refuse_if_found(language.wordlike_start, tail)
    return text, " ".join(part.strip(_EDGE).rstrip(_STOPS) for part in (head, tail) if part)


def _without(pattern: str, text: str) -> str:
    found = re.match(pattern, text, re.IGNORECASE)
    return text[found.end() if found else 0 :].strip(_EDGE)


def _longest(pieces: Iterable[str], date_order: DateOrder | None, *, leading: bool) -> str:
    return next((piece for piece in pieces if _is_phrase(piece, date_order, leading)), "")


def _is_phrase(piece: str, date_order: DateOrder | None, leading: bool | None) -> bool:
    """Whether every word belongs to a time, even a past or impossible one. `leading` says where the text would be."""
    try:
        text = plain(piece.strip(_EDGE))
    except Refusal:
        return False
    if leading and text.endswith(" a"):
        return False  # In "at 9 a call with Bo" it is not short for am.
    if is_notation(text):
        return True
    try:
        reading = language_of(text).scan(text, date_order)
    except (NotUnderstood, ValueError):
        return False
    if reading.meal or (leading is not None and (reading.loose_end if leading else reading.loose_start)):
        return False
    main = reading.main
    if not (main.names_a_day() or main.clocks or main.shift or reading.repeats or reading.start):
        # "Morning" and "next year" are as likely to be the text's own words; the leftover check decides.
        return leading is None
    return True


def _check_leftovers(text: str, language: Language, after_phrase: bool, before_phrase: bool) -> None:
    patterns = [language.timelike] + [language.timelike_after] * after_phrase
    for pattern in patterns + [language.timelike_before] * before_phrase:
        _refuse_if_found(pattern, text)


def _refuse_if_found(pattern: str, words: str) -> None:
    if found := re.search(pattern, " ".join(words.lower().replace("’", "'").split())):
        raise Ambiguous(f'"{found[0]}" may be part of the time, so give the text and the time apart')
