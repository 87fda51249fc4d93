"""What holds for every schedule, in many zones and around changes of the clocks."""

import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from bellpull.when import Schedule, WhenError, parse, split_sentence
from tests.when.cases import NOW, ONCE, REFUSED, SERIES

SECOND = timedelta(seconds=1)
# Each zone with an instant at which its clocks change, where they ever do.
CHANGES = {
    "America/New_York": "2027-11-07T06:00Z",
    "Europe/London": "2027-03-28T01:00Z",
    "Australia/Lord_Howe": "2027-04-03T15:00Z",
    "America/Santiago": "2027-09-05T04:00Z",
    "America/Havana": "2027-11-07T05:00Z",
    "America/Nuuk": "2027-03-28T01:00Z",
    "Asia/Kathmandu": "2027-12-31T18:15Z",
    "Pacific/Kiritimati": "2028-02-28T10:00Z",
}
PHRASES = [phrase for phrase, _ in ONCE + SERIES]
NIGHTLY = ["*/20 * * * *", "daily at 00:10 and 23:30", "every 25 minutes, 9 times", "daily 1:30am and 2:30am"]


def check(schedule, now):
    times = schedule.upcoming(now, 4)
    assert times
    assert all(earlier < later for earlier, later in pairwise([now, *times]))
    assert all(schedule.latest(time) == time for time in times)
    assert all(schedule.latest(later - SECOND) == earlier for earlier, later in pairwise(times))
    assert Schedule.loads(schedule.dumps()) == schedule
    for moment in (now, (times[-1] - SECOND).astimezone(now.tzinfo)):
        assert parse(schedule.description, moment) == schedule


@pytest.mark.parametrize("zone", CHANGES)
def test_schedules_advance_and_read_back(zone):
    rng, checked = random.Random(zone), 0
    for phrase in PHRASES + NIGHTLY * 10:
        reach = rng.choice((3600, 2 * 86400))
        now = (datetime.fromisoformat(CHANGES[zone]) + rng.randint(-reach, reach) * SECOND).astimezone(ZoneInfo(zone))
        try:
            schedule = parse(phrase, now)
        except WhenError:
            continue
        check(schedule, now)
        checked += 1
    assert checked > 0.8 * len(PHRASES)


@pytest.mark.parametrize("seed", range(4))
def test_any_jumble_is_a_sound_schedule_or_a_refusal(seed):
    rng = random.Random(seed)
    phrases = PHRASES + [phrase for phrase, _ in REFUSED]
    words = [word for phrase in phrases for word in phrase.split()] + list("0-/:.'\0\ud800٣²½十〇") + ["9" * 30]
    for _ in range(1500):
        parts = rng.choice(phrases).split() if rng.random() < 0.7 else []
        for _ in range(rng.randint(1, 3)):
            parts.insert(rng.randint(0, len(parts)), rng.choice(words))
        text = rng.choice((" ", " ", "")).join(parts)
        cut = rng.randrange(2 * len(text))
        text = text[:cut] + text[cut + 1 :]
        try:
            schedule = parse(text, NOW)
        except WhenError as error:
            assert error.message.encode()
        else:
            check(schedule, NOW)
            with suppress(WhenError):
                assert all(split_sentence(f"stretch {text}", NOW))


def test_case_spacing_width_and_punctuation_change_nothing():
    wide = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
    for phrase in PHRASES:
        for other in (
            phrase.upper(),
            f" {phrase.replace(' ', '  ')}\n",
            phrase.translate(wide),
            phrase + "!",
            phrase + "。",
        ):
            assert parse(other, NOW) == parse(phrase, NOW), other


@pytest.mark.parametrize(
    ("phrase", "stored"),
    [
        ("tomorrow 5pm", '{"v":1,"zone":"America/New_York","at":"2027-01-14T22:00:00+00:00"}'),
        ("daily 9am Tokyo time", '{"v":1,"zone":"Asia/Tokyo","pinned":true,"times":[32400]}'),
        ("every 90 minutes", '{"v":1,"zone":"America/New_York","step":5400,"start":"2027-01-13T16:45:00+00:00"}'),
        (
            "last Friday of every month except Dec 31, twice",
            '{"v":1,"zone":"America/New_York","days":{"unit":"month","nth":[[-1,4]]},"times":[32400],'
            '"start":"2027-01-29T00:00:00","until":"2027-02-26T09:00:00","count":2,"skips":["--12-31"]}',
        ),
    ],
)
def test_the_stored_form_is_fixed(phrase, stored):
    assert parse(phrase, NOW).dumps() == stored
    assert Schedule.loads(stored) == parse(phrase, NOW)


def test_a_later_stored_form_is_not_misread():
    with pytest.raises(ValueError, match="newer"):
        Schedule.loads('{"v":2}')


@pytest.mark.parametrize("phrase", ["every minute", "* * * * *"])
def test_a_series_is_found_far_from_its_start(phrase):
    later = datetime(2532, 6, 1, 12, 0, 30, tzinfo=UTC)
    schedule = parse(phrase, NOW)
    assert schedule.latest(later) == later - 30 * SECOND
    assert schedule.upcoming(later, 1) == [later + 30 * SECOND]


def test_a_count_runs_from_the_start():
    schedule = parse("daily at 9, 5 times", NOW)
    assert [time.day for time in schedule.upcoming(NOW + timedelta(days=3), 9)] == [17, 18]
    assert schedule.latest(NOW) is None
    assert schedule.latest(NOW + timedelta(days=99)).day == 18


def test_a_wall_clock_series_follows_the_owner():
    moved = parse("daily at 9", NOW).in_zone(ZoneInfo("Asia/Tokyo"))
    assert moved.upcoming(NOW, 1)[0].isoformat() == "2027-01-14T09:00:00+09:00"


@pytest.mark.parametrize("phrase", ["tomorrow", "every 5 hours", "every 9 hours on weekdays", "daily 9am ET"])
def test_other_schedules_keep_their_instants_when_the_owner_moves(phrase):
    schedule = parse(phrase, NOW)
    moved = schedule.in_zone(ZoneInfo("Asia/Tokyo"))
    assert moved.upcoming(NOW, 20) == schedule.upcoming(NOW, 20)
    check(moved, NOW.astimezone(ZoneInfo("Asia/Tokyo")))
