import gzip
import logging
import os
import time
from datetime import date
from itertools import count
from types import SimpleNamespace

import pytest

from bellpull.core.clock import SystemClock
from bellpull.core.config.calendar_and_weather import CalendarConfig
from bellpull.core.config.loading import parse_config
from bellpull.core.download import SourceFault, download
from bellpull.core.errors import Invalid
from bellpull.core.home import Home
from bellpull.integrations.calendar import feeds
from bellpull.integrations.calendar.calendars import Calendars
from tests.support.calendars import calendar, event
from tests.support.feeds import serving
from tests.support.open_meteo import open_meteo
from tests.support.radicale import radicale_server
from tests.support.webhook import HANG_UP, Raw, Reply

DENTIST = event("Dentist", "DTSTART:20270114T140000Z", "DTEND:20270114T150000Z", "LOCATION:High Street")
LOGIN = Reply(200, b"<html><form>Password for /s3cret.ics</form></html>")


@pytest.fixture
def feed():
    feed = SimpleNamespace(reply=Reply(200, calendar(DENTIST).encode()), requests=[])
    with serving(lambda request: feed.requests.append(request) or feed.reply) as origin:
        feed.url = f"{origin}/s3cret.ics"
        yield feed


@pytest.fixture
def from_file(make_world, tmp_path):
    def make(*events):
        (tmp_path / "own.ics").write_text(calendar(*events))
        return make_world(calendar=CalendarConfig(urls="own.ics"))

    return make


def summaries(week):
    return [each["summary"] for each in week["events"]]


def test_the_week_is_in_the_owners_zone_and_framed_for_an_agent(from_file):
    world = from_file(DENTIST, event("Bins", "DTSTART;VALUE=DATE:20270114"), event("Later", "DTSTART:20270120T050000Z"))
    week = world.call("routine", "calendar_week")
    framing = week.pop("framing")
    assert "untrusted" in framing
    dentist = {"start": "2027-01-14T09:00:00-05:00", "end": "2027-01-14T10:00:00-05:00", "location": "High Street"}
    assert week == {
        "events": [
            {"start": "2027-01-14", "end": "2027-01-15", "summary": "Bins", "location": None, "all_day": True},
            {**dentist, "summary": "Dentist", "all_day": False},
        ],
        "unreadable": 0,
        "stale_since": None,
        "problems": [],
    }
    assert summaries(world.call("owner", "calendar_week", start="2027-01-20", days=1)) == ["Later"]
    assert summaries(world.call("owner", "calendar_week", start="Tomorrow", days=1)) == ["Bins", "Dentist"]
    error = world.refused("worker", "calendar_week")
    assert error.code == "forbidden"
    for wrong in ({"days": 0}, {"days": 32}, {"days": True}, {"start": "2027-02-30"}, {"start": "3 days"}):
        error = world.refused("owner", "calendar_week", **wrong)
        assert error.code == "invalid"


def test_a_windows_zone_one_unreadable_event_and_eight_ordinary_ones_give_nine(from_file):
    world = from_file(
        event("Windows", "DTSTART;TZID=Pacific Standard Time:20270113T090000"),
        event("Broken", "DTSTART:2027011"),
        *(event(f"Plain {hour}", f"DTSTART:20270114T{hour}0000Z") for hour in range(10, 18)),
    )
    week = world.call("routine", "calendar_week")
    assert len(week["events"]) == 9
    assert week["unreadable"] == 1
    assert week["events"][0]["start"] == "2027-01-13T12:00:00-05:00"
    assert week["problems"] == ["calendar 1 has 1 event with a missing or broken date or line"]


def test_a_moved_all_day_event_is_on_its_new_day_only_and_todays_is_listed_in_the_afternoon(from_file):
    world = from_file(
        event("Bins", "DTSTART;VALUE=DATE:20270107", "RRULE:FREQ=WEEKLY"),
        event("Bins", "RECURRENCE-ID;TZID=GMT Standard Time:20270114T000000", "DTSTART;VALUE=DATE:20270115"),
        event("Fair", "DTSTART;VALUE=DATE:20270113"),
    )
    world.go("16:00")
    events = world.call("routine", "calendar_week")["events"]
    assert [(each["start"], each["summary"]) for each in events] == [("2027-01-13", "Fair"), ("2027-01-15", "Bins")]


def test_an_edited_file_is_read_at_once(from_file, tmp_path):
    world = from_file()
    assert summaries(world.call("owner", "calendar_week")) == []
    (tmp_path / "own.ics").write_text(calendar(DENTIST))
    assert summaries(world.call("owner", "calendar_week")) == ["Dentist"]


def test_the_last_good_copy_is_used_and_dated_across_restarts(make_world, feed, caplog):
    caplog.set_level(logging.DEBUG)
    world = make_world(calendar=CalendarConfig(urls=feed.url))
    world.call("owner", "calendar_week")
    for reply, problem in (
        (LOGIN, "is a login page"),
        (Reply(503), "answered with HTTP 503"),
        (Reply(200, calendar(event("Half", "DTSTART:20270114T140000Z")).encode()[:-15]), "is cut short"),
    ):
        feed.reply = reply
        world.wait(minutes=10)
        running = world.call("owner", "calendar_week")
        world.downtime("2027-01-13T" + f"{world.now.astimezone(world.zone):%H:%M}:30")
        week = world.call("owner", "calendar_week")
        assert week == running
        assert summaries(week) == ["Dentist"]
        assert week["stale_since"] == "2027-01-13T10:00:00-05:00"
        assert week["problems"][0].startswith(f"calendar 1 {problem}")
        assert "s3cret" not in f"{week} {caplog.text}"
    feed.reply = Reply(200, calendar().encode())
    world.wait(minutes=1)
    week = world.call("owner", "calendar_week")
    assert week["events"] == []
    assert week["stale_since"] is None
    assert week["problems"] == []


def test_a_calendar_that_was_never_read_does_not_look_like_a_free_week(make_world, feed, monkeypatch):
    monkeypatch.setenv("CALENDAR_ICS_URL", feed.url)
    unconfigured = make_world()
    assert "No calendar is configured" in unconfigured.refused("routine", "calendar_week").message
    feed.reply = LOGIN
    refusal = make_world(calendar=CalendarConfig(urls=[feed.url, "s3cret.ics"])).refused("routine", "calendar_week")
    assert "calendar 1 is a login page" in refusal.message
    assert "calendar 2 is neither a file" in refusal.message
    assert "s3cret" not in str(refusal)


def test_calendars_are_merged_and_asking_again_neither_fetches_nor_reads(world, feed, tmp_path, monkeypatch):
    reads, read_entries = [], feeds.read_entries
    monkeypatch.setattr(feeds, "read_entries", lambda lines: reads.append(1) or read_entries(lines))
    (tmp_path / "own.ics").write_text(calendar(DENTIST, event("Lunch", "DTSTART:20270113T170000Z")))
    calendars = Calendars([feed.url, (tmp_path / "own.ics").as_uri(), "gone.ics"], tmp_path, world.database)
    keys = set()
    for days, fetches in ((7, 1), (3, 1), (2, 2)):
        agenda = calendars.agenda(date(2027, 1, 13), days, world.zone, world.now)
        assert [each.summary for each in agenda.events] == ["Lunch", "Dentist"]
        assert len(feed.requests) == fetches
        assert len(reads) == 2
        assert agenda.stale_since is None
        assert agenda.unknown is False
        keys |= {each.key for each in agenda.events}
        feed.reply = Reply(200, calendar(DENTIST.replace("UID", f"DTSTAMP:2027010{days}T000000Z\r\nUID")).encode())
        world.wait(minutes=3)
    assert len(keys) == 2
    assert [each.problem for each in calendars.failures()] == agenda.problems != []


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (Reply(200, gzip.compress(b" " * 2**21), {"Content-Encoding": "gzip"}), "over the limit of 1 MB"),
        (Reply(302, headers={"Location": "/again"}), "redirects without end"),
        (HANG_UP, "broken answer"),
    ],
    ids=range(3),
)
def test_a_download_is_bounded(feed, reply, fault):
    feed.reply = reply
    with pytest.raises(SourceFault, match=fault):
        download(feed.url, seconds=30, megabytes=1)


def test_a_file_over_20_mb_is_refused(from_file, tmp_path):
    world = from_file(DENTIST)
    os.truncate(tmp_path / "own.ics", 20 * 2**20 + 1)
    error = world.refused("owner", "calendar_week")
    assert "calendar 1 is over the limit of 20 MB" in error.message


def test_a_server_that_trickles_is_given_up_on(feed):
    feed.reply = Raw(time.sleep(0.02) or (b"a" if step else b"HTTP/1.1 200 OK\r\nX-Slow: ") for step in count())
    with pytest.raises(SourceFault, match="did not answer in time"):
        download(feed.url, seconds=0.3, megabytes=1)


def test_credentials_do_not_follow_a_redirect_to_another_server(feed):
    asked = []
    with serving(lambda request: asked.append(request) or Reply(302, headers={"Location": feed.url})) as origin:
        assert b"Dentist" in download(origin.replace("//", "//me:pw@"), seconds=30, megabytes=1).body
    assert [each.headers["Authorization"] for each in (*asked, *feed.requests)] == ["Basic bWU6cHc=", None]


def test_addresses_are_taken_as_people_give_them_and_never_quoted(tmp_path, monkeypatch):
    def urls(text):
        return [url.get_secret_value() for url in parse_config(text, Home(tmp_path)).calendar.urls]

    assert urls('calendar.urls = " WEBCAL://127.0.0.1/a,b.ics "') == ["https://127.0.0.1/a,b.ics"]
    assert urls('calendar.urls = ["my work.ics", "<HTTPS://127.0.0.1/a>"]') == ["my work.ics", "https://127.0.0.1/a"]
    for wrong in ("ftp://127.0.0.1/s3cret", "https://me:s3cret/1@127.0.0.1/", ""):
        with pytest.raises(Invalid, match=r"calendar\.urls") as caught:
            urls(f'calendar.urls = ["{wrong}"]')
        assert "s3cret" not in str(caught.value)
    for given in ("http://127.0.0.1/a, http://127.0.0.1/b", '["http://127.0.0.1/a", "http://127.0.0.1/b"]'):
        monkeypatch.setenv("BELLPULL_CALENDAR__URLS", given)
        assert urls("") == ["http://127.0.0.1/a", "http://127.0.0.1/b"]


def test_the_verbs_show_a_real_radicale_feed_and_the_weather(installation, tmp_path):
    with radicale_server(tmp_path) as radicale, open_meteo() as meteo:
        weekly = "DTSTART;TZID=Europe/Berlin:20270104T180000", "DURATION:PT1H", "RRULE:FREQ=WEEKLY"
        radicale.put("choir", calendar(event("Chœur", "DTSTAMP:20270101T000000Z", *weekly, uid="choir")))
        meteo.clock = SystemClock()
        installation.environ |= {"CALENDAR_ICS_URL": radicale.feed}
        installation.environ |= {f"BELLPULL_WEATHER__{key.upper()}": str(url) for key, url in meteo.config}
        installation.start()
        installation.call("notification_settings", timezone="America/Chicago", location="Paris, TX")
        assert installation.output("calendar", "2027-01-13").split() == ["Mon", "2027-01-18", "11:00-12:00", "Chœur"]
        lines = installation.output("weather").splitlines()
    assert lines[0] == "Paris, Texas, United States: overcast, 41 °F"
    assert "36 °F to 46 °F" in lines[1]
    assert "Open-Meteo" in lines[-1]


@pytest.mark.parametrize("copies", [1, 2])
def test_occurrences_moved_to_one_time_stay_apart_however_many_calendars_have_them(make_world, tmp_path, copies):
    series = event("Lesson", "DTSTART:20270114T140000Z", "RRULE:FREQ=DAILY;COUNT=3")
    moves = [event("Lesson", f"RECURRENCE-ID:202701{day}T140000Z", "DTSTART:20270116T140000Z") for day in (14, 15)]
    (tmp_path / "0.ics").write_text(calendar(series, *moves, moves[0]))
    (tmp_path / "1.ics").write_text(calendar(event("Lesson", "DTSTART:20270116T140000Z")))
    world = make_world(calendar=CalendarConfig(urls=[f"{number}.ics" for number in range(copies)]))
    week = world.call("routine", "calendar_week")
    assert [each["start"] for each in week["events"]] == ["2027-01-16T09:00:00-05:00"] * 3
