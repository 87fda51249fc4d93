"""Finds the runs of words in a sentence that read as a time."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from operator import itemgetter

from bellpull.when.errors import Refusal
from bellpull.when.grammar import Language, without_accents
from bellpull.when.notations import is_notation
from bellpull.when.parsed import Clause, DateOrder, ParsedPhrase, Span, TimeOfDay
from bellpull.when.phrases import normalize

EDGE = " \t\r\n,;:，；：、—–-"
STOPS = ".!?。！？"
_AFTER_COMMA = r"(?<=[,，；：。！？])(?=\D)"
_QUOTED = r"""(?<!\w)("[^"]+"|'[^']+'(?!\w)|“[^”]+”|„[^“”]+[“”]|«[^»]+»)|(《[^》]+》)"""
# So many words in a row that complete no phrase end the search for a longer one.
_LONGEST_GAP = 8
# In a long text, only so many words at each end are searched.
_REACH = 80
# Each part of a run of time words is read, so a long run is slow. A sentence that takes more than this is refused.
_MOST_WORDS_READ = 12_000


@dataclass(frozen=True)
class Mention:
    """The words from `first` up to `end`, and what they say."""

    first: int
    end: int
    parsed: ParsedPhrase

    @property
    def has_hour(self) -> bool:
        main = self.parsed.main
        elapsed = main.shift and main.shift.seconds and not main.from_day
        return bool(
            main.clocks or main.parts or main.same_time or elapsed or self.parsed.step or self._starts_at_an_hour
        )

    @property
    def _starts_at_an_hour(self) -> bool:
        return bool(self.parsed.start and self.parsed.start.clocks)

    @property
    def has_day(self) -> bool:
        parsed, main = self.parsed, self.parsed.main
        daily = parsed.repeats and (parsed.period or ("day", 1))[0] == "day"
        return bool(main.names_a_day() or (main.shift and not main.from_day) or daily or parsed.rings_at_start)

    @property
    def is_complete(self) -> bool:
        return self.has_hour and self.has_day

    @property
    def has_bounds(self) -> bool:
        """Whether it starts, ends or interrupts a series."""
        parsed = self.parsed
        return bool(parsed.start or parsed.end or parsed.skips or parsed.lasting or parsed.count)

    @property
    def is_relative(self) -> bool:
        """Whether it counts from something that it does not name, as "30 minutes before" does."""
        main = self.parsed.main
        return main.from_day and not (main.names_a_day() or main.clocks or main.parts or self.parsed.repeats)


class Sentence:
    """A sentence as one language sees it. Words are counted from 0."""

    def __init__(self, text: str, language: Language, date_order: DateOrder | None) -> None:
        self.text, self.language, self.patterns = text, language, language.sentence_patterns
        self.plain = without_accents(text)
        self._date_order = date_order
        cuts = [0, *(cut.start() for cut in re.finditer(f"{self.patterns.word_boundary}|{_AFTER_COMMA}", text))]
        pieces = ((start, text[start:end]) for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True))
        self.places = [(at + len(word) - len(word.lstrip()), at + len(word)) for at, word in pieces if word.strip()]
        self._read: dict[tuple[int, int, bool], ParsedPhrase | None] = {}
        self._in_series, self._words_read = False, 0
        self.text_words = {word for words in self.find([_QUOTED, *self.patterns.in_text]) for word in words}
        self._in_series = any(mention.parsed.repeats for mention in self.mentions(self.text_words))

    def __len__(self) -> int:
        return len(self.places)

    def words(self, first: int, end: int) -> str:
        return self.text[self.places[first][0] : self.places[end - 1][1]]

    def before(self, word: int) -> str:
        """The unaccented text before a word."""
        return self.plain[: self.places[word][0]].rstrip()

    def after(self, end: int) -> str:
        return self.plain[self.places[end - 1][1] :].lstrip()

    def ends_a_clause(self, end: int) -> bool:
        return end == len(self) or self.words(end - 1, end)[-1] in EDGE + STOPS or self.after(end)[0] in EDGE + STOPS

    def find(self, patterns: Sequence[str]) -> Iterator[set[int]]:
        """The words that each match captures."""
        for pattern in patterns:
            for found in re.finditer(pattern, self.plain, re.IGNORECASE):
                if found.lastindex:
                    start, end = found.span(found.lastindex)
                    first = bisect_right(self.places, start, key=itemgetter(1))
                    yield set(range(first, bisect_left(self.places, end, key=itemgetter(0))))

    def mentions(self, hidden: Set[int], first: int = 0) -> list[Mention]:
        """From left to right, the longest runs that have no hidden word."""
        found = []
        while first < len(self):
            longest, last_read = None, first
            for end in range(first + 1, len(self) + 1) if first < _REACH or len(self) - first < _REACH else ():
                if end - 1 in hidden or end - last_read > _LONGEST_GAP or end - first > _REACH:
                    break
                if self.loosely(first, end):
                    longest, last_read = self.mention(first, end) or longest, end
            if longest:
                found.append(longest)
            first = longest.end if longest else first + 1
        return found

    def mention(self, first: int, end: int) -> Mention | None:
        """Those words, if they say something of time and neither end of them could as well be text."""
        found = self.loosely(first, end)
        if not found or found.parsed.loose_start or found.parsed.loose_end:
            return None
        if end - first > 1 and end < len(self) and self.words(end - 1, end).isdigit() and self._counts(first, end - 1):
            return None
        parsed = found.parsed
        says_when = parsed.main != Clause() or parsed.repeats or parsed.refusal or found.has_bounds
        return found if says_when else None

    def loosely(self, first: int, end: int) -> Mention | None:
        """Those words, if each can be read as part of a time, even a past or impossible one."""
        key = first, end, self._in_series
        if key not in self._read:
            edges = self.words(first, first + 1), self.words(end - 1, end)
            has_edges = all(edge.strip(EDGE + STOPS) for edge in edges)
            self._read[key] = self._parse(self.words(first, end)) if has_edges else None
            self._words_read += end - first if self._read[key] else 0
            if self._words_read > _MOST_WORDS_READ:
                raise Refusal("has too many words that read as a time: give the text and the time apart")
        parsed = self._read[key]
        found = parsed and Mention(first, end, parsed)
        return found if found and self._is_whole(found) else None

    def _counts(self, first: int, number: int) -> bool:
        """Whether a number after a clock time goes with the next word, as in "at 7 10 minutes of yoga"."""
        clock, length = self.loosely(first, number), self.loosely(number, number + 2)
        return bool(clock and clock.parsed.main.clocks and length and length.parsed.main.shift)

    def _parse(self, words: str) -> ParsedPhrase | None:
        try:
            text = normalize(words.strip(EDGE))
            if is_notation(text):
                return ParsedPhrase(main=Clause(clocks=[TimeOfDay(0)], offsets={"day": 0}))
            return self.language.read(text, self._date_order, in_series=self._in_series)
        except (Refusal, ValueError):
            return None

    def _is_whole(self, found: Mention) -> bool:
        """False for words such as "starts at 3" or "for 10 minutes", which are a time only if they bound a series."""
        parsed = found.parsed
        if parsed.meal or Clause() in (parsed.start, parsed.end, *parsed.skips[:1]):
            return False
        if found.is_relative and (parsed.text.startswith("in ") or parsed.text.endswith(" from ")):
            return False
        if parsed.lasting and parsed.lasting == Span(seconds=parsed.lasting.seconds):
            return 0 < parsed.step < parsed.lasting.seconds
        return not found.has_bounds or parsed.repeats or self._in_series
