from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bellpull.core import failures
from bellpull.core.config.calendar_and_weather import WeatherConfig
from bellpull.core.errors import Invalid, Unavailable
from bellpull.integrations.weather.open_meteo import OpenMeteo
from tests.support.open_meteo import RAIN, open_meteo
from tests.support.webhook import HANG_UP, Reply

NOW = datetime(2027, 1, 13, 15, tzinfo=UTC)
BERLIN, NEW_YORK = ZoneInfo("Europe/Berlin"), ZoneInfo("America/New_York")


@pytest.fixture
def meteo():
    with open_meteo() as meteo:
        yield meteo


@pytest.fixture
def weather(meteo):
    return OpenMeteo(meteo.config)


def test_a_routine_reads_the_weather_at_the_owners_location_with_its_credit(make_world, meteo):
    world = make_world(weather=meteo.config)
    error = world.refused("routine", "weather")
    assert "location is not set" in error.message
    assert meteo.requests == []
    world.settings(location="Portland, OR")
    meteo.set(code=RAIN, temperature=-2.5)
    report = world.call("routine", "weather")
    assert report["place"] == "Portland, Oregon, United States"
    assert (
        report["current"].items() >= {"at": "2027-01-13T10:00:00-05:00", "words": "rain", "temperature": -2.5}.items()
    )
    assert [day["day"] for day in report["days"]] == [f"2027-01-{day}" for day in range(13, 20)]
    assert "Open-Meteo" in report["credit"]
    error = world.refused("worker", "weather")
    assert error.code == "forbidden"


@pytest.mark.parametrize(
    ("typed", "place", "latitude", "fahrenheit"),
    [
        ("paris", "Paris, Île-de-France, France", 48.85, False),
        ("Paris, Texas", "Paris, Texas, United States", 33.66, True),
        ("Paris TX", "Paris, Texas, United States", 33.66, True),
        ("Paris，ile de france", "Paris, Île-de-France, France", 48.85, False),
        (" Portland ,OR, U.S.A. ", "Portland, Oregon, United States", 45.52, True),
        ("London, UK", "London, England, United Kingdom", 51.51, False),
        ("London ON Canada", "London, Ontario, Canada", 42.98, False),
        ("New York NY", "New York, United States", 40.71, True),
        ("-33.87, 151.21", "-33.87, 151.21", -33.87, False),
        ("33.87° S, 70.6° W", "-33.87, -70.6", -33.87, False),
    ],
)
def test_a_location_is_read_as_people_type_it(meteo, weather, typed, place, latitude, fahrenheit):
    forecast = weather.forecast(typed, BERLIN, NOW)
    assert forecast.place == place
    assert forecast.fahrenheit == fahrenheit
    assert float(meteo.requests[-1][1]["latitude"]) == latitude


@pytest.mark.parametrize("typed", ["Paris, Canada", "Paris, Texas, France", "Paris Narnia", "Atlantis", "95, 10", ","])
def test_a_place_that_does_not_fit_is_refused(meteo, weather, typed):
    with pytest.raises(Invalid):
        weather.forecast(typed, BERLIN, NOW)
    assert "/v1/forecast" not in dict(meteo.requests)


def test_coordinates_take_their_unit_from_the_owners_zone(weather):
    assert weather.forecast("40.7, -74", NEW_YORK, NOW).fahrenheit
    assert not weather.forecast("43.7, -79.4", ZoneInfo("America/Toronto"), NOW).fahrenheit


def test_null_values_and_unknown_codes_are_left_empty(meteo, weather):
    meteo.set(temperature=None, code=4)
    meteo.set_day(code=None, high=None, precipitation_chance=None)
    forecast = weather.forecast("Berlin", BERLIN, NOW)
    today = forecast.days[0]
    assert forecast.current.temperature is None
    assert forecast.current.words is None
    assert forecast.current.wind == 10
    assert today.words is None
    assert today.low == 2
    assert today.high is None
    assert today.precipitation_chance is None


def test_the_repeated_hour_of_a_clock_change_is_told_apart(meteo, weather):
    for hour in (0, 1):
        meteo.clock.set(now := datetime(2027, 10, 31, hour, 30, tzinfo=UTC))
        forecast = weather.forecast("Berlin", BERLIN, now)
        assert forecast.current.at.isoformat() == f"2027-10-31T02:30:00+0{2 - hour}:00"
        assert [day.day for day in forecast.days[:2]] == [date(2027, 10, 31), date(2027, 11, 1)]


def test_an_answer_is_kept_for_five_minutes_but_not_past_midnight(meteo, weather):
    evening = datetime(2027, 1, 13, 23, 52, tzinfo=BERLIN)
    for minutes, asked in ((0, 2), (4, 2), (6, 3), (9, 4)):
        forecast = weather.forecast("Berlin", BERLIN, evening + timedelta(minutes=minutes))
        assert len(meteo.requests) == asked
    assert forecast.days[0].day == date(2027, 1, 14)


@pytest.mark.parametrize(
    ("failure", "problem"),
    [
        (429, "is limiting requests"),
        (500, "answered with HTTP 500"),
        (HANG_UP, "sent a broken answer"),
        (Reply(200, b"<html>"), "sent an answer that could not be read"),
        (Reply(200, b" " * 2**21), "is over the limit of 1 MB"),
    ],
    ids=range(5),
)
def test_a_failure_is_named_counted_and_kept_until_the_next_success(meteo, weather, failure, problem):
    meteo.failure, before = failure, failures.totals().get("weather", 0)
    with pytest.raises(Unavailable, match=problem):
        weather.forecast("Berlin", BERLIN, NOW)
    assert [(each.at, each.problem) for each in weather.failures()] == [(NOW, f"Open-Meteo {problem}")]
    assert failures.totals()["weather"] == before + 1
    meteo.failure = None
    weather.forecast("Berlin", BERLIN, NOW)
    assert weather.failures() == []


def test_an_address_may_hold_the_path_and_a_key(meteo):
    origin = meteo.config.api_url
    config = WeatherConfig(api_url=f"{origin}v1/forecast?apikey=k", geocoding_url=f"{origin}v1/")
    assert OpenMeteo(config).forecast("Berlin", BERLIN, NOW).place == "Berlin, Land Berlin, Germany"
    assert meteo.requests[-1][1]["apikey"] == "k"
