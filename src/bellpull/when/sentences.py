"""Splits a sentence into a reminder's text and its time phrase.

`mentions` finds the words that read as a time, and `choices` the plausible ways to use them. Each way is parsed here.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import combinations, pairwise

from bellpull.core.limits import TEXT_CHARACTERS
from bellpull.when.choices import choices, rivals
from bellpull.when.errors import Ambiguous, NoText, NoTime, Reading, Refusal, TwoReadings, WhenError, WhenReason
from bellpull.when.grammar import Language, without_accents
from bellpull.when.languages import date_order_of, languages_for, load_language
from bellpull.when.mentions import EDGE, STOPS, Mention, Sentence
from bellpull.when.parsed import DateOrder
from bellpull.when.phrases import normalize, parse
from bellpull.when.times_of_day import lacks_am_pm

_EXAMPLE = '"call the bank tomorrow at 5"'
_MOST_DOUBTS = 3
# So many words on each side of the time may change its meaning.
_NEARBY = 12
# The longest text, with room for its time.
_LONGEST = TEXT_CHARACTERS + 400
_CONTRADICTIONS = (WhenReason.AMBIGUOUS, WhenReason.IMPOSSIBLE, WhenReason.UNSUPPORTED)


def split_sentence(
    sentence: str, now: datetime, *, date_order: DateOrder | None = None, language: str | None = None
) -> tuple[str, str]:
    """The text and the time phrase, which parses. The time may stand anywhere, and in several pieces.

    Raises `WhenError` rather than guess: `TwoReadings` if the sentence can be taken in more than one way.
    """
    try:
        if len(sentence) > _LONGEST:
            raise Refusal(f"is too long: a text holds at most {TEXT_CHARACTERS:,} characters")
        typed, order = unicodedata.normalize("NFC", sentence), date_order or date_order_of(language)
        candidates = dict.fromkeys(each.code for text in (typed, "") for each in languages_for(text, language))
        splitters = [_Splitter.of(typed, load_language(code), now, order, language) for code in candidates]
        readings = max(splitters, key=_Splitter.time_length).readings()
    except Refusal as refusal:
        raise refusal.about(sentence, now, _EXAMPLE) from None
    if readings[1:]:
        offers = " or ".join(f'"{reading.text[:60]}" ({reading.description})' for reading in readings)
        error = TwoReadings(
            f"That is ambiguous: it could be {offers}.",
            "Give the text and the time apart.",
            reason=WhenReason.AMBIGUOUS,
        )
        error.readings = readings
        raise error
    return readings[0].text, readings[0].phrase


@dataclass
class _Splitter:
    typed: str
    sentence: Sentence
    requested: bool
    now: datetime
    date_order: DateOrder | None
    owners_language: str | None

    @staticmethod
    def of(
        typed: str, language: Language, now: datetime, date_order: DateOrder | None, owners_language: str | None
    ) -> "_Splitter":
        patterns, whole = language.sentence_patterns, typed.strip().lstrip("¿¡")
        body = _without_start(patterns.request, whole)
        requested = body != whole.strip(EDGE)
        body = _without_end(rf"[,.!，]\s*(?:{patterns.thanks})[.!?。]*", body)
        return _Splitter(typed, Sentence(body, language, date_order), requested, now, date_order, owners_language)

    def time_length(self) -> int:
        """How much of the sentence this language reads as a time or a request. That tells which language it is in.

        Only letters count, since digits belong to no language: the "12 am" of "Gleis 12 am 3. Mai" is not English.
        """
        sentence = self.sentence
        mentions = sentence.mentions(sentence.text_words) or next(choices(sentence, [], sentence.text_words), [])
        read = "".join(sentence.words(each.first, each.end) for each in mentions)
        return 1 + sum(map(str.isalpha, read)) + len(self.typed) - len(sentence.text) if read else 0

    def readings(self) -> list[Reading]:
        """One for each schedule that the sentence may mean. Raises `WhenError` if there is none."""
        found: list[Reading] = []
        errors: list[WhenError] = []
        amounts = list(self.sentence.find(self.sentence.patterns.maybe_amounts))
        for hidden in self._hidden_words(amounts):
            mentions = self.sentence.mentions(hidden)
            for chosen in choices(self.sentence, mentions, hidden):
                try:
                    found.append(self._reading(chosen, mentions, hidden))
                except WhenError as error:
                    errors.append(error)
        if not found and errors and errors[0].reason in _CONTRADICTIONS:
            found = self._rival_readings()
        if not found:
            raise errors[0] if errors else self._error(NoTime("has no time that bellpull can read"))
        for words in amounts:
            said = self.sentence.words(min(words), max(words) + 1).strip(EDGE + STOPS)[:60]
            if all(said not in each.text for each in found):
                raise Ambiguous(f'"{said}" may be the time or part of the text, so give the text and the time apart')
        # Of readings that ring alike, the one that keeps the most text comes last, and stays.
        by_schedule = {each.description: each for each in sorted(found, key=lambda each: len(each.text))}
        return list(by_schedule.values())

    def _hidden_words(self, amounts: Sequence[set[int]]) -> Iterator[set[int]]:
        """The words to take as text: the certain ones, with each combination of the doubtful ones."""
        sentence = self.sentence
        found = (frozenset(words) for words in (*amounts, *sentence.find(sentence.patterns.maybe_text)))
        doubts = [words for words in dict.fromkeys(found) if words - sentence.text_words]
        for count in range(_MOST_DOUBTS + 1):
            for chosen in combinations(doubts[:_MOST_DOUBTS], count):
                yield sentence.text_words.union(*chosen)

    def _rival_readings(self) -> list[Reading]:
        hidden, found = self.sentence.text_words, []
        mentions = self.sentence.mentions(hidden)
        if any(mention.is_relative or mention.parsed.refusal for mention in mentions):
            return []
        chosen = next(choices(self.sentence, mentions, hidden))
        candidates, must_ask = rivals(self.sentence, chosen, requested=self.requested) if chosen else ([], True)
        for mention in candidates:
            try:
                found.append(self._reading([mention], mentions, hidden))
            except WhenError:
                return []
        return found if len({each.description for each in found}) > must_ask else []

    def _reading(self, chosen: Sequence[Mention], mentions: Sequence[Mention], hidden: Set[int]) -> Reading:
        try:
            if not chosen:
                raise NoTime("has no time that bellpull can read")
            text = self._text(chosen)
            self._refuse_unread_time(chosen, mentions, hidden)
        except Refusal as refusal:
            raise self._error(refusal) from None
        phrase = self._phrase(chosen, text)
        schedule = parse(phrase, self.now, date_order=self.date_order, language=self.owners_language)
        if _joins_two_days(chosen) and schedule.upcoming(self.now, 1)[0] > self.now + timedelta(days=31):
            raise self._error(Ambiguous("its weekday and its day of the month are different days"))
        return Reading(text, phrase, schedule.description)

    def _error(self, refusal: Refusal) -> WhenError:
        return refusal.about(self.typed, self.now, _EXAMPLE)

    def _phrase(self, chosen: Sequence[Mention], text: str) -> str:
        phrase, patterns = "", self.sentence.patterns
        for mention in chosen:
            words = self.sentence.words(mention.first, mention.end).strip(EDGE)
            words = words.rstrip(STOPS) + "." * (normalize(words).endswith(".") and "th " in mention.parsed.text)
            phrase += (", " if phrase[-1:].isdigit() and words[0].isdigit() else " ") + words
        clocks = [clock for mention in chosen for clock in mention.parsed.main.clocks]
        if len(clocks) == 1 and lacks_am_pm(clocks[0]) and not any(mention.parsed.main.parts for mention in chosen):
            for (pattern, part), hours in (
                (patterns.morning_text, range(4, 12)),
                (patterns.evening_text, range(5, 12)),
            ):
                if clocks[0].hour in hours and re.search(pattern, without_accents(text), re.IGNORECASE):
                    return f"{phrase} {part}".strip()
        return phrase.strip()

    def _text(self, chosen: Sequence[Mention]) -> str:
        """The other words. An event keeps its own time, as in "30 minutes before the 3pm meeting"."""
        sentence, patterns = self.sentence, self.sentence.patterns
        if relative := next((mention for mention in chosen if mention.is_relative), None):
            named_first = sentence.ends_a_clause(relative.end) or not sentence.language.separator
            chosen = [relative] if named_first else [each for each in chosen if each.end <= relative.first]
        cuts = [at for each in chosen for at in (sentence.places[each.first][0], sentence.places[each.end - 1][1])]
        pieces = [sentence.text[start:end] for start, end in pairwise([0, *cuts, len(sentence.text)])]
        text = ""
        for index, piece in list(enumerate(pieces))[::2]:
            mark = pieces[index - 1][-1] if index and pieces[index - 1][-1] in ",;:!?，。" else ""
            if index:
                piece = _without_start(patterns.request, piece.lstrip(STOPS + EDGE)) if not text else piece.strip()
                piece = _without_start(patterns.request, piece) if _starts_with(patterns.request, piece) else piece
            if index == len(pieces) - 1 and text:
                piece = _without_end(rf"^(?:{patterns.thanks})[.!?。]*", piece)
            if index and not text:
                piece = _without_start(patterns.connective, piece)
            if index < len(pieces) - 1:
                piece = _without_end(rf"(?<![a-z])(?:{patterns.request})\s*", piece)
            if piece := piece.strip():
                text = text.rstrip(EDGE if mark else " ") + (mark + sentence.language.separator if text else "") + piece
        if not any(char.isalnum() or ord(char) > 0x2100 for char in text.strip(STOPS + EDGE)):
            raise NoText
        return text.strip(EDGE)

    def _refuse_unread_time(self, chosen: Sequence[Mention], mentions: Sequence[Mention], hidden: Set[int]) -> None:
        sentence, patterns = self.sentence, self.sentence.patterns
        taken = {word for each in chosen for word in range(each.first, each.end)}
        explained = taken.union(hidden, *(range(each.first, each.end) for each in mentions))

        def words_outside(left_out: Set[int], first: int = 0, end: int = len(sentence)) -> str:
            words = (
                "|" if word in left_out else sentence.words(word, word + 1) for word in range(len(sentence))[first:end]
            )
            return without_accents(sentence.language.separator.join(words))

        if not any(each.is_complete and each.parsed.main.clocks for each in chosen):
            _refuse_if_found(patterns.unread_time, words_outside(explained))
        if not any(each.has_hour for each in chosen):
            _refuse_if_found(patterns.vague_hour, words_outside(taken))
        for each in () if any(each.is_relative for each in chosen) else chosen:
            _refuse_if_found(patterns.before_time, words_outside(explained, max(each.first - _NEARBY, 0), each.first))
            if not sentence.ends_a_clause(each.end):
                _refuse_if_found(patterns.after_time, words_outside(explained, each.end, each.end + _NEARBY))


def _joins_two_days(chosen: Sequence[Mention]) -> bool:
    """Whether a weekday and a day of the month, not said as in "Friday the 13th", are left to pick a month."""
    said = [mention.parsed for mention in chosen]
    if any(each.repeats or each.both_days or each.main.names_a_period() for each in said):
        return False
    return any(each.main.weekdays for each in said) and any(each.main.monthdays for each in said)


def _starts_with(pattern: str, text: str) -> re.Match[str] | None:
    return re.match(pattern, without_accents(text), re.IGNORECASE)


def _without_start(pattern: str, text: str) -> str:
    found = _starts_with(pattern, text)
    return text[found.end() if found else 0 :].strip(EDGE)


def _without_end(pattern: str, text: str) -> str:
    found = re.search(f"(?:{pattern})$", without_accents(text), re.IGNORECASE)
    return text[: found.start()] if found else text


def _refuse_if_found(pattern: str, words: str) -> None:
    if found := re.search(pattern, words, re.IGNORECASE):
        raise Ambiguous(f'"{found[0].strip()[:60]}" may be part of the time, so give the text and the time apart')
