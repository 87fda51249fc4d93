"""English: its words over the alphabetic grammar, and its own idioms."""

import re

from bellpull.when.days import WORKWEEK
from bellpull.when.grammar import Language, PhraseRules
from bellpull.when.languages import alphabetic
from bellpull.when.languages.alphabetic.series import is_series
from bellpull.when.languages.alphabetic.terms import TERMS
from bellpull.when.languages.english.sentences import SENTENCE_PATTERNS
from bellpull.when.languages.english.words import NAMES, VOCABULARY
from bellpull.when.parsed import ParsedPhrase, TimeOfDay

_RULES = PhraseRules()
_RULES.add("biweekly", every=[(2, "week")], assumed="Biweekly is read as every two weeks.")
_RULES.add("mwf|min / week / f", recurs=True, weekdays=[0, 2, 4])  # M and W alone are minutes and weeks.
_RULES.add("1th thing( in the morning)?", parts=["morning"])
_RULES.add(r"(at )?(?P<clocks>half \d\d?( [ap]m)?)", assumed="Half and an hour is read as half past that hour.")
_RULES.add(r"((?<=, )say|^((could|can) you )?make it)(?= \S)", loose=True)
_RULES.add(
    r"for the (next|coming) (?P<lasting>\d+ day)",
    only_if=lambda parsed: not is_series(parsed) and re.search(r"\bat \d|\d ([ap]m|oclock|:) |noon ", parsed.text),
    every=[(1, "day")],
    lasts_from_now=True,
)
_RULES.add(r"(for |on )?the next <count> <weekdays>s", recurs=True)


@_RULES.on(r"(during |in )?(business|working|work|office) hour")
def _office_hours(parsed: ParsedPhrase) -> None:
    parsed.assume("Working hours are taken as 09:00 to 17:00, Monday to Friday.")
    parsed.main.clocks += [TimeOfDay(9, half="24"), TimeOfDay(17)]
    parsed.main.window = True
    parsed.main.weekdays = parsed.main.weekdays or list(WORKWEEK)


def _repeats_on_a_late_day(parsed: ParsedPhrase) -> bool:
    days = parsed.main.monthdays
    return parsed.repeats and parsed.current is parsed.main and len(days) == 1 and days[0] > 28


# A schedule's description uses these, and must read back.
_RULES.add("before the clocks go back", fold=0)
_RULES.add("after the clocks go back", fold=1)
_RULES.add("and also on", both_days="or")
_RULES.add("or the last day of a shorter month", only_if=_repeats_on_a_late_day, or_last=True)

LANGUAGE = Language("en", VOCABULARY.tokenize, TERMS | NAMES, _RULES + alphabetic.RULES, SENTENCE_PATTERNS)
