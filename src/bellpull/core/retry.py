"""How long to wait before trying again."""

from datetime import timedelta


def back_off(first: timedelta, earlier_failures: int, longest: timedelta) -> timedelta:
    """`first`, doubled for each failure before this one in the run, and at most `longest`."""
    # The doublings are bounded too, or a long run would overflow.
    return min(first * (1 << min(earlier_failures, 10)), longest)
