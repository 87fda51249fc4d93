"""Converts what the owner types on a command line or in a chat into an operation's arguments."""

import re
from collections.abc import Sequence
from typing import Any

from bellpull.core.errors import NotFound
from bellpull.core.text.names import letters_of
from bellpull.core.text.times import could_be_am_or_pm, read_clock, read_duration

OFF_WORDS = ("off", "none", "null", "never", "no")
_FOR_GOOD = ("forever", "for ever", "for good", "always")
_UNTIL_DONE = re.compile(r"(?i)(.+?),?\s+(?:repeat\s+)?until done(?:,?\s+(?:every\s+)?(.+?))?\.?", re.DOTALL)
MUTED_FOR, REPEAT_EVERY = "1d", "15m"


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


def read_mute(words: Sequence[str]) -> tuple[str, str | None]:
    """A source and the `until` of its rule, from words such as `ci 1d` or `Build Bot until 5pm`.

    That is a day if the words name no end, None for no end at all, and one of `OFF_WORDS` to end the muting.
    """
    splits = [(" ".join(words[:at]), " ".join(words[at:]).lower()) for at in range(1, len(words))]
    source, end = next((each for each in splits if _is_end(each[1])), splits[0] if splits else (words[0], MUTED_FOR))
    if end.startswith("until ") and (snooze := read_snooze(end)):
        return source, snooze["until"]
    return source, None if end in _FOR_GOOD else end


def _is_end(text: str) -> bool:
    try:
        return text in (*OFF_WORDS, *_FOR_GOOD) or text.startswith(("for ", "until ")) or bool(read_duration(text))
    except ValueError:
        return False


def mute_rule_ids(triggers: Sequence[Any], source: str) -> list[str]:
    """The ids of the rules that mute all of a source, from the result of `triggers`."""
    mutes = {each["id"]: each["details"] for each in triggers if each["details"].get("attention") == "muted"}
    whole = {name: rule["source"] for name, rule in mutes.items() if not (rule["session"] or rule["kind"])}
    if found := [name for name, muted in whole.items() if letters_of(muted or "") == letters_of(source)]:
        return found
    others = ", ".join(sorted(set(filter(None, whole.values()))))
    raise NotFound(f"No rule mutes {source} as a whole.", f"Muted are: {others}." if others else "Nothing was changed.")


def split_until_done(text: str) -> tuple[str, str | None]:
    """A reminder's words without a closing `until done` or `until done every 10m`, and the `repeat_until_done`."""
    if found := _UNTIL_DONE.fullmatch(text):
        try:
            read_duration(every := found[2] or REPEAT_EVERY)
        except ValueError:
            return text, None
        return found[1], every
    return text, None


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
