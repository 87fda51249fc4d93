"""Slows down guesses at a message's code, on a channel that cannot tell who writes."""

from datetime import datetime, timedelta

from bellpull.core.retry import Backoff

# So many slips cost no wait.
FREE_TRIES = 3
FORGOTTEN_AFTER = timedelta(days=1)


class WrongCodes(Backoff):
    """The fourth stops typed answers for two minutes, and each further one for twice as long, up to four hours."""

    first_wait, longest_wait = timedelta(seconds=15), timedelta(hours=4)

    def blocks(self, now: datetime) -> bool:
        return self.failures > FREE_TRIES and self.waiting(now)


def after_wrong_code(before: WrongCodes | None, now: datetime) -> WrongCodes:
    recent = before is not None and now < before.retry_at + FORGOTTEN_AFTER
    return WrongCodes.after_failure(before if recent else None, "", now)
