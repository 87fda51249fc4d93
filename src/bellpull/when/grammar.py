"""What a language supplies, and the scanner that runs its rules over a phrase."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

from bellpull.when.errors import (
    NotUnderstood,
    Refusal,
)
from bellpull.when.slots import DateOrder, ParsedPhrase

Token = tuple[str, int]
"""A word in its one plain spelling, and where it began in the phrase."""
Action = TypeVar("Action", bound=Callable[..., bool | None])


@dataclass
class Language:
    """A tokenizer and an ordered list of rules, with the few patterns needed to take a sentence apart."""

    tokenize: Callable[[str], list[Token]]
    gap: str
    """What follows each token in the text that rules match."""
    request: str
    """Matches "remind me to" at the start of a sentence or of its text."""
    joint: str
    """Matches what links a leading time to the text, such as "to"."""
    timelike: str
    """Found in a reminder's text, means that some of the time was left behind."""
    timelike_before: str
    timelike_after: str
    """Likewise, but only in text that stands before, or after, the phrase."""
    wordlike_end: str
    wordlike_start: str
    """Found at the edge of the phrase that touches the text, means that the word could belong to either."""
    _rules: list[tuple[str, Callable[..., bool | None], bool]] = field(default_factory=list)

    def rule(self, pattern: str, *, loose: bool = False) -> Callable[[Action], Action]:
        """Add a rule. Its action gets the reading and the pattern's groups, and may return False to pass.

        The first rule that matches wins, and nothing is tried again. A `loose` rule matches words that are often
        no part of a time.
        """

        def add(action: Action) -> Action:
            self._rules.append((pattern, action, loose))
            return action

        return add

    def ignore(self, pattern: str, *, loose: bool = False) -> None:
        self.rule(pattern, loose=loose)(lambda reading: None)

    def refuse(self, pattern: str, refusal: type[Refusal], reason: str) -> None:
        def action(reading: ParsedPhrase) -> None:
            raise refusal(reason)

        self.rule(pattern)(action)

    @cached_property
    def _compiled(self) -> list[tuple[re.Pattern[str], Callable[..., bool | None], bool]]:
        return [(re.compile(f"(?:{text}){self.gap}", re.ASCII), action, loose) for text, action, loose in self._rules]

    def read(self, phrase: str, date_order: DateOrder | None) -> ParsedPhrase:
        reading = self.scan(phrase, date_order)
        if reading.refusal:
            raise reading.refusal
        return reading

    def scan(self, phrase: str, date_order: DateOrder | None) -> ParsedPhrase:
        """Account for every token or raise `NotUnderstood`. Any other fault is kept in the reading."""
        tokens = self.tokenize(phrase)
        if not tokens:
            raise NotUnderstood(phrase)
        text = "".join(word + self.gap for word, _ in tokens)
        reading, position = ParsedPhrase(date_order, text), 0
        while position < len(text):
            for pattern, action, loose in self._compiled:
                if not (found := pattern.match(text, position)):
                    continue
                reading.loose_end = loose
                try:
                    if action(reading, *found.groups()) is False:
                        continue
                except Refusal as raised:
                    reading.refusal = reading.refusal or raised
                reading.loose_start |= loose and position == 0
                position = found.end()
                _note_order(reading)
                break
            else:
                ends = list(accumulate(len(word + self.gap) for word, _ in tokens))
                raise NotUnderstood(phrase[tokens[bisect_right(ends, position)][1] :])
        return reading


def _note_order(reading: ParsedPhrase) -> None:
    main = reading.main
    days = len(main.weekdays) + len(main.nth) + len(main.monthdays) + len(main.dates)
    reading.order += "d" * (days - reading.order.count("d"))
    reading.order += "c" * (len(main.clocks) + len(main.parts) - reading.order.count("c"))
