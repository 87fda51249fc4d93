"""Time phrases in five languages, ISO 8601, cron and RRULE. Nothing here reads the clock.

A language (`languages`, run by `grammar`) reads the words into a `ParsedPhrase`. `one_off` or `recurring` resolves that
to a `Schedule`, which `wording` describes.
"""

from bellpull.when.errors import Reading, TwoReadings, WhenError, WhenReason
from bellpull.when.moments import read_moment
from bellpull.when.phrases import parse
from bellpull.when.schedule import Schedule
from bellpull.when.sentences import split_sentence

__all__ = ["Reading", "Schedule", "TwoReadings", "WhenError", "WhenReason", "parse", "read_moment", "split_sentence"]
