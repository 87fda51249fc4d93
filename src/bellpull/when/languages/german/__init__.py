"""German: its words over the alphabetic grammar, and its own rules."""

from bellpull.when.errors import Ambiguous
from bellpull.when.grammar import PhraseRules
from bellpull.when.languages.alphabetic import day_first_language
from bellpull.when.languages.alphabetic.series import is_series
from bellpull.when.languages.german.sentences import SENTENCE_PATTERNS
from bellpull.when.languages.german.words import FEASTS, VOCABULARY
from bellpull.when.meanings import date

_RULES = PhraseRules()
# Outside a series, "bis Freitag" is "by Friday".
_RULES.add(r"until(?= \S)", only_if=lambda parsed: not (is_series(parsed) or parsed.current.clocks or parsed.start))
_RULES.add(r"by( until)?(?= \S)|(?<=.)by")
_RULES.refuse(r"^(1?\d|2[0-3]) \. (05|10)(?= $)", Ambiguous, "end a date with a dot, or a time with Uhr")
_RULES.add(r"(^|(?<=the ))<monthdays> \. (?P<months>0[1-9]|1[0-2])(?= $)", date)

LANGUAGE = day_first_language(
    "de",
    VOCABULARY,
    SENTENCE_PATTERNS,
    feasts=FEASTS,
    countries="deutschland:DE osterreich:AT schweiz:CH luxemburg:LU",
    places="deutscher:berlin berliner:berlin wiener:vienna londoner:london new_yorker:new_york tokio:tokyo",
    rules=_RULES,
)
