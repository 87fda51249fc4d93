import json
from datetime import UTC, datetime, timedelta

import pytest

from bellpull.core.retry import Backoff

START = datetime(2027, 1, 13, 12, tzinfo=UTC)
MINUTE = timedelta(minutes=1)


class Outage(Backoff):
    first_wait, longest_wait = MINUTE, 5 * MINUTE


def test_the_wait_doubles_up_to_the_longest():
    outage, now, waits = None, START, []
    for _ in range(5):
        outage = Outage.after_failure(outage, "down", now)
        waits.append((outage.retry_at - now) / MINUTE)
        now = outage.retry_at
    assert waits == [1, 2, 4, 5, 5]
    assert outage.since == START
    assert Outage.model_validate_json(outage.model_dump_json(exclude_unset=True)) == outage


def test_a_longer_wait_that_was_asked_for_wins():
    assert Outage.after_failure(None, "limited", START, at_least=9 * MINUTE).retry_at == START + 9 * MINUTE


def test_setting_the_clock_back_ends_the_wait():
    outage = Outage.after_failure(None, "down", START)
    assert outage.waiting(START)
    assert not outage.waiting(START + MINUTE)
    assert not outage.waiting(START - 60 * MINUTE)


AT, UNTIL = "2027-01-13T12:00:00Z", "2027-01-13T12:02:00Z"


@pytest.mark.parametrize(
    "stored",
    [
        {"since": AT, "failed_at": AT, "retry_at": UNTIL, "detail": "down"},
        {"since": AT, "failed_at": AT, "cause": "down"},
        {"since": AT, "cause": "down"},
        {"at": AT, "until": UNTIL, "detail": "down"},
    ],
    ids=["channel", "agent", "intake", "watchdog"],
)
def test_the_records_of_the_first_release_load(stored):
    outage = Outage.model_validate_json(json.dumps(stored | {"failures": 2}))
    assert outage == Outage(since=START, failed_at=START, retry_at=START + 2 * MINUTE, failures=2, cause="down")
