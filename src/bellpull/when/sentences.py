"""Splits a sentence into a reminder's text and its time phrase."""

import re
from datetime import datetime
from functools import partial

from bellpull.when.errors import Ambiguous, NoText, NoTime, NotUnderstood, Refusal
from bellpull.when.grammar import Language
from bellpull.when.languages import languages_for
from bellpull.when.notations import is_notation
from bellpull.when.parsed import DateOrder
from bellpull.when.phrases import normalize, parse, read_words

_LONGEST_PHRASE = 200
_EDGE = " \t\r\n,;:，；：、—–-"
_STOPS = ".!?。！？"
_AFTER_COMMA = r"(?<=[,，；：])(?=\D)"
_EXAMPLE = '"call the bank tomorrow at 5"'


def split_sentence(
    sentence: str, now: datetime, *, date_order: DateOrder | None = None, language: str | None = None
) -> tuple[str, str]:
    """The text and the time phrase, which may stand at either end or be shared between the two.

    The phrase is the longest that reads as a time, and it parses. Raises `WhenError` rather than guess.
    """
    refusals = []
    for candidate in languages_for(sentence, language):
        try:
            text, phrase = _split(sentence, candidate, date_order)
        except Refusal as refusal:
            refusals.append(refusal)
        else:
            parse(phrase, now, date_order=date_order, language=candidate.code)
            return text, phrase
    raise refusals[0].about(sentence, now, _EXAMPLE)


def _split(sentence: str, language: Language, date_order: DateOrder | None) -> tuple[str, str]:
    patterns, is_phrase = language.sentence_patterns, partial(_is_phrase, language, date_order)
    body = _without(patterns.request, sentence.strip())
    if len(body) <= _LONGEST_PHRASE and is_phrase(body, leading=None):
        raise NoText
    cut = re.compile(f"{patterns.word_boundary}|{_AFTER_COMMA}")
    heads = [body[: found.start()] for found in cut.finditer(body, 0, _LONGEST_PHRASE + 1)]
    head = next((piece for piece in reversed(heads) if is_phrase(piece, leading=True)), "")
    rest = body[len(head) :]
    tails = (rest[found.start() :] for found in cut.finditer(rest, max(0, len(rest) - _LONGEST_PHRASE)))
    tail = next((piece for piece in tails if is_phrase(piece, leading=False)), "")
    if not head and not tail:
        raise NoTime("has no time that bellpull can read at either end")
    text = rest[: len(rest) - len(tail)].strip(_EDGE)
    if head:
        text = _without(patterns.connective, text.lstrip(_STOPS + _EDGE))
        text = _without(patterns.request, text)
    if not any(char.isalnum() or ord(char) > 0x2100 for char in text.strip(_STOPS)):
        raise NoText
    _refuse_if_found(patterns.time_in_text, text)
    if head:
        _refuse_if_found(patterns.time_after_phrase, text)
    if tail:
        _refuse_if_found(patterns.time_before_phrase, text)
    # Punctuation or a connective between the two settles which of them a word belongs to.
    if head and rest.lstrip().startswith(text):
        _refuse_if_found(patterns.text_at_phrase_end, head)
    if tail and rest[: -len(tail)].rstrip().endswith(text):
        _refuse_if_found(patterns.text_at_phrase_start, tail)
    return text, " ".join(part.strip(_EDGE).rstrip(_STOPS) for part in (head, tail) if part)


def _without(pattern: str, text: str) -> str:
    found = re.match(pattern, text, re.IGNORECASE)
    return text[found.end() if found else 0 :].strip(_EDGE)


def _is_phrase(language: Language, date_order: DateOrder | None, piece: str, *, leading: bool | None) -> bool:
    """Whether every word belongs to a time, even a past or impossible one.

    `leading` says whether the piece stands before the text, and is None if there is no text.
    """
    try:
        text = normalize(piece.strip(_EDGE))
    except Refusal:
        return False
    if leading and text.endswith(language.sentence_patterns.articles):
        return False
    if is_notation(text):
        return True
    try:
        parsed = read_words(text, date_order, language.code)
    except (NotUnderstood, ValueError):
        return False
    if parsed.meal or (leading is not None and (parsed.loose_end if leading else parsed.loose_start)):
        return False
    main = parsed.main
    if not (main.names_a_day() or main.clocks or main.shift or parsed.repeats or parsed.start):
        # "Morning" and "next year" are as likely to be the text's own words; `time_in_text` decides.
        return leading is None
    return True


def _refuse_if_found(pattern: str, words: str) -> None:
    if found := re.search(pattern, " ".join(words.lower().replace("’", "'").split())):
        raise Ambiguous(f'"{found[0]}" may be part of the time, so give the text and the time apart')
