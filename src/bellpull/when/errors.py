"""The error for a refused time phrase, and the reasons for refusing one."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from bellpull.core.errors import Invalid


class WhenReason(StrEnum):
    NOT_UNDERSTOOD = "not_understood"
    NO_TIME = "no_time"
    NO_TEXT = "no_text"  # A sentence that is only a time.
    VAGUE = "vague"
    AMBIGUOUS = "ambiguous"
    IMPOSSIBLE = "impossible"
    PAST = "past"
    NEVER = "never"
    UNSUPPORTED = "unsupported"  # Understood, but beyond a limit or more than one schedule can hold.


class WhenError(Invalid):
    """A refused time phrase. Branch on its `reason`, a `WhenReason`, since the message may be reworded."""


class Reading(NamedTuple):
    """One way to take a sentence apart."""

    text: str
    phrase: str
    description: str
    """The schedule that the phrase gives."""


class TwoReadings(WhenError):
    """A sentence that can be taken apart in more than one way. Ask which is meant, where there is someone to ask."""

    readings: Sequence[Reading] = ()


class Refusal(Exception):
    """Raised inside the package. `opening` and then its text complete a sentence that begins with the phrase."""

    reason, opening = WhenReason.UNSUPPORTED, ""

    def about(
        self, phrase: str, now: datetime, example: str = '"tomorrow at 5pm" or "every weekday at 7"'
    ) -> WhenError:
        hint = f"It is now {now:%A %Y-%m-%d %H:%M} ({now.tzinfo}). Try {example}."
        shown = _printable(" ".join(phrase[:200].split()))
        return WhenError(f'"{shown}" {self.opening}{self}.', hint, reason=self.reason)


class Malformed(Refusal):
    reason = WhenReason.NOT_UNDERSTOOD


class NotUnderstood(Malformed):
    """Some of the words are not part of any time phrase."""

    def __init__(self, words: str) -> None:
        super().__init__(f'is not a time that bellpull can read: "{_printable(words[:60].strip())}" was not understood')
        self.unread = len(words)


class NoTime(Refusal):
    reason = WhenReason.NO_TIME


class NoText(Refusal):
    reason, opening = WhenReason.NO_TEXT, "has a time but nothing to be reminded of"


class Vague(Refusal):
    reason, opening = WhenReason.VAGUE, "is vague: "


class Ambiguous(Refusal):
    reason, opening = WhenReason.AMBIGUOUS, "is ambiguous: "


class Impossible(Refusal):
    reason, opening = WhenReason.IMPOSSIBLE, "is impossible: "


class InThePast(Refusal):
    reason, opening = WhenReason.PAST, "is in the past"


class NeverFires(Refusal):
    reason, opening = WhenReason.NEVER, "never fires"


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))
