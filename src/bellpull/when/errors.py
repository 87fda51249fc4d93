"""How a phrase is refused."""

from datetime import datetime

from bellpull.core.errors import Invalid


class WhenError(Invalid):
    """A time phrase that is not understood, or is past, impossible, vague or ambiguous, or never fires."""


class Refusal(Exception):
    """Raised inside the package. Its text completes a sentence that begins with the phrase."""

    def about(
        self, phrase: str, now: datetime, example: str = '"tomorrow at 5pm" or "every weekday at 7"'
    ) -> WhenError:
        shown = "".join(char for char in " ".join(phrase[:200].split()) if char.isprintable())
        return WhenError(f'"{shown}" {self}.', f"It is now {now:%A %Y-%m-%d %H:%M} ({now.tzinfo}). Try {example}.")


class Unread(Refusal):
    """Some of the words are no part of any time phrase."""

    def __init__(self, part: str) -> None:
        shown = "".join(char for char in part[:60].strip() if char.isprintable())
        super().__init__(f'is not a time that bellpull can read: "{shown}" was not understood')
