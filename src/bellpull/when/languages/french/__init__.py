"""French: its words over the alphabetic grammar, and its own rules."""

import re

from bellpull.when.grammar import PhraseRules
from bellpull.when.languages.alphabetic import day_first_language
from bellpull.when.languages.alphabetic.terms import MONTH, WEEKDAY
from bellpull.when.languages.french.sentences import SENTENCE_PATTERNS
from bellpull.when.languages.french.words import FEASTS, VOCABULARY
from bellpull.when.parsed import ParsedPhrase

_DATED = re.compile(
    rf"\b(?:next|this|last|after|before|{MONTH}|of the week)\b|{WEEKDAY} (, )?(the )?\d+(th)? (?!:|oclock)|^of "
)


def _is_a_habit(parsed: ParsedPhrase) -> bool:
    """With its article and no date, as in "le lundi à 9h", a weekday is every such day."""
    return (
        parsed.current is parsed.main
        and not _DATED.search(parsed.text)
        and not re.search("GRAS|SAINT| of [A-Z]", parsed.text)
    )


_RULES = PhraseRules()
_RULES.add(r"the <weekdays>", only_if=_is_a_habit, recurs=True, assumed="Le with a weekday is read as every week.")
_RULES.add("the weekend", recurs=True, weekdays=[5, 6], only_if=_is_a_habit)

LANGUAGE = day_first_language(
    "fr",
    VOCABULARY,
    SENTENCE_PATTERNS,
    feasts=FEASTS,
    countries="france:FR belgique:BE suisse:CH canada:CA luxembourg:LU",
    places="france:paris londres:london bruxelles:brussels geneve:zurich montreal:toronto",
    rules=_RULES,
    early_hours_are_doubtful=True,
)
