"""What a language consists of, and the scanner that runs its rules over a phrase."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from bellpull.when.errors import NotUnderstood, Refusal
from bellpull.when.meanings import fill
from bellpull.when.parsed import DateOrder, ParsedPhrase

Token = tuple[str, int]
"""A word in its standard spelling, and where it began in the phrase."""
Meaning = Callable[..., bool | None]
"""Writes a rule's values to the `ParsedPhrase`. Returning False leaves the words to the next rule."""
_Function = TypeVar("_Function", bound=Meaning)
_UNACCENTED = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x180)} | {ord("’"): "'"}


def without_accents(text: str) -> str:
    """Every character keeps its place."""
    return text.translate(_UNACCENTED)


class Term(NamedTuple):
    """A kind of word that rules capture, such as a weekday: its usual pattern, and how to get its value."""

    pattern: str
    """Empty if every rule gives its own."""
    value: Callable[[str], Any]
    """Returning None leaves the words to the next rule."""

    @staticmethod
    def of(values: Mapping[str, object]) -> "Term":
        return Term("|".join(map(re.escape, values)), values.__getitem__)


class PhraseRule(NamedTuple):
    pattern: str
    meaning: Meaning
    given: Mapping[str, Any]
    only_if: Callable[[ParsedPhrase], object] | None
    assumed: str
    loose: bool


class PhraseRules(list[PhraseRule]):
    """At each place in a phrase the first rule that matches wins, and nothing is tried again."""

    def add(
        self,
        pattern: str,
        meaning: Meaning = fill,
        *,
        only_if: Callable[[ParsedPhrase], object] | None = None,
        assumed: str = "",
        loose: bool = False,
        **given: Any,
    ) -> None:
        """Add a regular expression over tokens. Its named groups, and `given` as defaults, are passed to `meaning`.

        `<name>` captures the language's term of that name, and `(?P<name>...)` does so with another pattern. A name
        that is no term gives its text. A name may be used again: lists are joined, and otherwise the first counts.
        `assumed` is told to the caller. A `loose` rule matches words that often belong to a sentence's text.
        """
        self.append(PhraseRule(pattern, meaning, given, only_if, assumed, loose))

    def on(self, pattern: str, **options: Any) -> Callable[[_Function], _Function]:
        """`add` as a decorator, for a rule with a meaning of its own."""

        def add(meaning: _Function) -> _Function:
            self.add(pattern, meaning, **options)
            return meaning

        return add

    def refuse(self, pattern: str, refusal: type[Refusal], why: str, **options: Any) -> None:
        def meaning(parsed: ParsedPhrase, **_: object) -> None:
            raise refusal(why)

        self.add(pattern, meaning, **options)


class SentencePatterns(NamedTuple):
    """Regular expressions that tell a sentence's time from its text. They see it without accents, in any case."""

    request: str
    """Words such as "remind me to", which are neither time nor text."""
    connective: str
    """What links a leading time to the text, such as "to"."""
    thanks: str
    """A polite ending."""
    in_text: Sequence[str]
    """The first group of each holds words that read as a time but are text, as in "the Sunday roast".

    A match in which that group takes no part is an exception to the rest of the pattern.
    """
    maybe_text: Sequence[str]
    """The same, for words that could be either. The sentence is read both ways."""
    maybe_amounts: Sequence[str]
    """The same, for a number that may be a setting, a ratio or a verse. It is never taken as the time unasked."""
    topic: str
    """A word such as "for", after which a time is usually what the text is about."""
    subclause: str
    """A word such as "that", after which a second time belongs to the text."""
    unread_time: str
    """If found in words that did not read as a time, the sentence is refused."""
    vague_hour: str
    """The same, but only if no time of day was given, as with "tomorrow after work"."""
    before_time: str
    after_time: str
    """The same, for words right before, or after, the time, which would change its meaning."""
    morning_text: tuple[str, str]
    evening_text: tuple[str, str]
    """A text that settles am or pm, such as "dinner with Bo", and the words that say so in a phrase."""
    topic_follows: str = "(?!)"
    """What follows a time that the text is about, in a language that marks it there."""
    word_boundary: str = r"(?<=\S)(?=\s)"
    """Where the sentence may be cut, besides after a comma or the like."""


@dataclass(frozen=True)
class Language:
    code: str
    tokenize: Callable[[str], list[Token]]
    terms: Mapping[str, Term]
    rules: Sequence[PhraseRule]
    sentence_patterns: SentencePatterns
    separator: str = " "
    """Follows each token in the text that rules match."""
    date_order: DateOrder | None = None
    """The order of an owner who has this language and has not chosen one."""
    early_hours_are_doubtful: bool = False

    def read(self, phrase: str, date_order: DateOrder | None, *, in_series: bool = False) -> ParsedPhrase:
        """Account for every token or raise `NotUnderstood`. Any other fault is kept in the result's `refusal`."""
        tokens = self.tokenize(phrase)
        if not tokens:
            raise NotUnderstood(phrase)
        text = "".join(word + self.separator for word, _ in tokens)
        parsed, position = ParsedPhrase(date_order, text, phrase, in_series), 0
        parsed.early_hours_are_doubtful = self.early_hours_are_doubtful
        while position < len(text):
            for pattern, names, rule in self.compiled_rules:
                if (found := pattern.match(text, position)) and self._apply(rule, names, found, parsed):
                    parsed.loose_start |= rule.loose and position == 0
                    parsed.note_order()
                    position = found.end()
                    break
            else:
                ends = list(accumulate(len(word + self.separator) for word, _ in tokens))
                raise NotUnderstood(phrase[tokens[bisect_right(ends, position)][1] :])
        return parsed

    @cached_property
    def compiled_rules(self) -> list[tuple[re.Pattern[str], list[str], PhraseRule]]:
        """Each rule with its expression and the names of its groups, which `re` itself would not let repeat."""
        compiled = []
        for rule in self.rules:
            text = re.sub(r"(?<!\?P)<(\w+)>", lambda name: f"(?P{name[0]}{self.terms[name[1]].pattern})", rule.pattern)
            pieces = re.split(r"\?P<(\w+)>", re.sub(r"(?<!\\)\((?!\?)", "(?:", f"({text}){self.separator}"))
            compiled.append((re.compile("".join(pieces[::2]), re.ASCII), pieces[1::2], rule))
        return compiled

    def _apply(self, rule: PhraseRule, names: list[str], found: re.Match[str], parsed: ParsedPhrase) -> bool:
        if rule.only_if and not rule.only_if(parsed):
            return False
        parsed.loose_end = rule.loose
        values: dict[str, Any] = {}
        try:
            for name, words in zip(names, found.groups(), strict=True):
                if words is None:
                    continue
                if (value := self.terms[name].value(words) if name in self.terms else words) is None:
                    return False
                values[name] = values.get(name, []) + value if isinstance(value, list) else values.get(name, value)
            if rule.meaning(parsed, **{**rule.given, **values}) is False:
                return False
        except Refusal as refusal:
            parsed.refusal = parsed.refusal or refusal
        if rule.assumed:
            parsed.assume(rule.assumed)
        return True
