"""The grammar that languages written in spaced words share.

Its rules match standard tokens, which are spelled like short English words: `every`, `next`, `fri`, `3th`. A language
supplies a `Vocabulary` that turns its words into those, its own names for feasts, countries and zones, and a few rules
for idioms and word order, which are tried before these.
"""

from bellpull.when.languages.alphabetic import days, hours, lengths, series

RULES = [*series.RULES, *hours.EARLY_RULES, *lengths.RULES, *days.RULES, *hours.RULES, *series.LATE_RULES]
