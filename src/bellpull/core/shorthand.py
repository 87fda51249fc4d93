"""Converts what the owner types on a command line or in a chat into an operation's arguments."""

import re
from collections.abc import Sequence

from bellpull.core.text.times import could_be_am_or_pm, read_clock, read_duration

OFF_WORDS = ("off", "none", "null", "never", "no")


def read_snooze(text: str) -> dict[str, str] | None:
    """The `snooze` of notification_settings, from words such as `2h`, `until 8:30` or `off`."""
    if text.lower() in (*OFF_WORDS, "cancel", "end", "stop", "0"):
        return None
    if until := re.match(r"(?i)(?:until|till|til|to)\s+(.+)", text):
        return {"until": until[1] + ":00" * (until[1].isdigit() and len(until[1]) < 3)}
    try:
        read_duration(text)
    except ValueError:
        return {"until": text}
    return {"minutes": text}


def read_answer(text: str, options: Sequence[str]) -> str:
    """A number stands for that option, unless an option is that very number."""
    numbered = {str(number): option for number, option in enumerate(options, start=1)}
    return text if text in options else numbered.get(text, text)


def read_times(text: str) -> list[str]:
    """Splits a list of times of day, such as `8am, noon and 6 pm`."""
    return re.split(r"(?i)\s*(?:,|\band\b)\s*|\s+(?=\d)", text.strip(", "))


def probably_means_evening(start: str, end: str) -> bool:
    """Whether hours such as `11` to `7` were probably meant to begin in the evening."""
    try:
        return could_be_am_or_pm(start) and (read_clock(end).hour - read_clock(start).hour) % 24 > 12
    except ValueError:
        return False  # The server names what it cannot read.
