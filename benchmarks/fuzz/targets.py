"""Lists the parsers."""

from typing import NamedTuple

from .calendars import CalendarFeeds
from .hooks import Hooks
from .inbound import SAMPLES, Inbound
from .masking import Masking
from .target import Target
from .times import LANGUAGES, Moments, Phrases, Sentences

MEGABYTE = 1024 * 1024


class Plan(NamedTuple):
    kind: type[Target]
    # How many inputs the long run makes, and the most characters that one repeat adds to an input.
    inputs: int
    longest: int
    stores: bool = False


PLANS = {
    **{f"phrases-{code}": Plan(Phrases, 10_000, 500) for code in LANGUAGES},
    **{f"sentences-{code}": Plan(Sentences, 2_000, 16_000) for code in LANGUAGES},
    "moments": Plan(Moments, 10_000, 500),
    **{f"inbound-{name}": Plan(Inbound, 1_000, MEGABYTE, stores=True) for name in SAMPLES},
    **{
        f"hooks-{name}": Plan(Hooks, 1_000, MEGABYTE, stores=True)
        for name in ("claude-code", "codex", "gemini", "opencode", "cursor")
    },
    "calendars": Plan(CalendarFeeds, 3_000, MEGABYTE, stores=True),
    "masking": Plan(Masking, 5_000, MEGABYTE // 4),
}
