"""The grammar that languages written in spaced words share.

Its rules match standard tokens, which are spelled like short English words: `every`, `next`, `fri`, `3th`. A language
supplies a `Vocabulary` that turns its words and idioms into those, its own names for feasts, countries and zones, and
any rules of its own, which are tried before these.
"""

from collections.abc import Mapping, Sequence

from bellpull.when.grammar import Language, PhraseRule, SentencePatterns, Term
from bellpull.when.languages.alphabetic import days, hours, lengths, series
from bellpull.when.languages.alphabetic.terms import TERMS
from bellpull.when.languages.alphabetic.vocabulary import Vocabulary
from bellpull.when.zones import find_zone

RULES = [*series.RULES, *hours.EARLY_RULES, *lengths.RULES, *days.RULES, *hours.RULES, *series.LATE_RULES]


def day_first_language(
    code: str,
    vocabulary: Vocabulary,
    sentence_patterns: SentencePatterns,
    *,
    feasts: Mapping[str, str],
    countries: str,
    places: str,
    rules: Sequence[PhraseRule] = (),
    early_hours_are_doubtful: bool = False,
) -> Language:
    """A language that writes the day before the month.

    `countries` and `places` are pairs such as `spanien:ES` and `rom:rome`: an ISO code, and a zone's English city.
    """
    codes, cities = (dict(pair.split(":") for pair in pairs.split()) for pairs in (countries, places))
    names = {
        "feast": vocabulary.feasts(feasts),
        "country": Term("[A-Z]+", lambda name: codes.get(name.lower())),
        "zone": Term("", lambda name: find_zone(cities.get(name.lower().replace(" ", "_"), name))),
    }
    return Language(
        code,
        vocabulary.tokenize,
        TERMS | names,
        [*rules, *RULES],
        sentence_patterns,
        date_order="dmy",
        early_hours_are_doubtful=early_hours_are_doubtful,
    )
