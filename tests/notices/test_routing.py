"""The table of classes against gates, and the wall clock's oddities. No database is involved."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from bellpull.notices.card_cap import CardPlaces, CountedCard
from bellpull.notices.ledger import unrouted
from bellpull.notices.models import NoticeClass, NoticeDraft
from bellpull.notices.pacing import Pacing, QuietHours, Snooze
from bellpull.notices.routing import RoutingFacts, route

ZONE = ZoneInfo("America/New_York")
DAY = datetime(2027, 1, 13, 15, tzinfo=UTC)
NIGHT = datetime(2027, 1, 14, 7, tzinfo=UTC)


def outcome(notice_class, facts):
    notice = unrouted(NoticeDraft(source="s", notice_class=notice_class, text="t"), facts.now - timedelta(days=1))
    chosen = route(notice, facts)
    return "silent" if chosen.silent else "passes" if chosen.status == "queued" else chosen.status.value


def snoozed(hours):
    return Pacing(snooze=Snooze(began=DAY, until=DAY + timedelta(hours=hours)))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("alarm", "passes passes silent passes"),
        ("answer", "passes passes passes passes"),
        ("decision", "held passes silent held"),
        ("reminder", "passes held passes passes"),
        ("urgent", "suppressed held passes held"),
        ("normal", "suppressed held held held"),
        ("low", "suppressed held held passes"),
    ],
)
def test_each_class_meets_season_snooze_quiet_hours_and_full_caps(name, expected):
    cards = [CountedCard(seq, "s", None, DAY, passed_cap=False, is_open=True) for seq in range(1, 13)]
    situations = [
        RoutingFacts(DAY, ZONE, Pacing(), in_season=True),
        RoutingFacts(DAY, ZONE, snoozed(1)),
        RoutingFacts(NIGHT, ZONE, Pacing()),
        RoutingFacts(
            DAY,
            ZONE,
            Pacing(),
            counted=dict.fromkeys(NoticeClass, [DAY] * 12),
            first_urgent={"s": 1},
            cards=CardPlaces(cards),
        ),
    ]
    assert " ".join(outcome(NoticeClass[name.upper()], facts) for facts in situations) == expected


@pytest.mark.parametrize(("hours", "expected"), [(-1, "passes"), (0, "passes"), (24, "held"), (24.1, "passes")])
def test_a_snooze_applies_only_while_its_end_is_within_a_day(hours, expected):
    assert outcome(NoticeClass.NORMAL, RoutingFacts(DAY, ZONE, snoozed(hours))) == expected


@pytest.mark.parametrize(
    ("start", "end", "now", "expected"),
    [
        ("23:00", "08:00", "2027-01-13T22:59:59-05:00", None),
        ("23:00", "08:00", "2027-01-13T23:00-05:00", "2027-01-14T08:00-05:00"),
        ("23:00", "08:00", "2027-01-14T07:59:59-05:00", "2027-01-14T08:00-05:00"),
        ("23:00", "08:00", "2027-01-14T08:00-05:00", None),
        ("13:00", "15:00", "2027-01-13T14:00-05:00", "2027-01-13T15:00-05:00"),
        ("13:00", "15:00", "2027-01-13T23:00-05:00", None),
        ("23:00", "08:00", "2027-03-13T23:30-05:00", "2027-03-14T08:00-04:00"),
        ("23:00", "08:00", "2027-11-06T23:30-04:00", "2027-11-07T08:00-05:00"),
        ("23:00", "02:30", "2027-03-14T01:00-05:00", "2027-03-14T03:00-04:00"),
        ("23:00", "01:30", "2027-11-07T00:30-04:00", "2027-11-07T01:30-04:00"),
        ("23:00", "01:30", "2027-11-07T01:10-05:00", "2027-11-07T01:30-05:00"),
    ],
)
def test_quiet_hours_follow_the_wall_clock(start, end, now, expected):
    hours = QuietHours(start=time.fromisoformat(start), end=time.fromisoformat(end))
    moment = datetime.fromisoformat(now).astimezone(UTC)
    ends = hours.end_after(moment, ZONE) if hours.cover(moment, ZONE) else None
    assert ends == (expected and datetime.fromisoformat(expected))


def test_a_digest_slot_that_the_clocks_skip_comes_later_and_one_they_repeat_comes_once():
    spring = Pacing(digest_slots=(time(2, 30),)).slot_after(datetime(2027, 3, 14, 5, tzinfo=UTC), ZONE)
    assert spring == datetime.fromisoformat("2027-03-14T03:30-04:00")
    between = datetime.fromisoformat("2027-11-07T01:10-05:00")
    assert Pacing(digest_slots=(time(1, 30),)).slot_after(between, ZONE).day == 8
