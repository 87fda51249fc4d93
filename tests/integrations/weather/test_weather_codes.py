"""Every code that Open-Meteo sends has words and a meaning, and any other decides nothing."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from bellpull.integrations.weather.open_meteo import OpenMeteo
from bellpull.scheduling.reminders.weather_words import read_weather
from tests.support.open_meteo import open_meteo

NOW = datetime(2027, 1, 13, 15, tzinfo=UTC)
CODES = (0, 1, 2, 3, 45, 48, 51, 53, 55, 56, 57, 61, 63, 65, 66, 67, 71, 73, 75, 77, 80, 81, 82, 85, 86, 95, 96, 97, 99)


@pytest.fixture
def forecast():
    def fetch(code):
        meteo.set(code=code)
        meteo.set_day(code=code)
        return OpenMeteo(meteo.config).forecast("52.5, 13.4", ZoneInfo("UTC"), NOW)

    with open_meteo() as meteo:
        yield fetch


def met(phrase, forecast):
    return read_weather(phrase).met_by(forecast, NOW.date())


def test_every_code_has_words_and_is_one_kind_of_weather(forecast):
    for code in CODES:
        found = forecast(code)
        kinds = [met(f"it is {kind}", found) for kind in ("sunny", "cloudy", "foggy", "raining", "snowing")]
        assert found.current.words, code
        assert kinds.count(True) == 1, code


def test_code_97_is_a_thunderstorm(forecast):
    found = forecast(97)
    assert found.days[0].words == "heavy thunderstorm"
    assert met("there is a storm", found) is True
    assert met("it is dry", found) is False


@pytest.mark.parametrize("code", [4, 98, 1000])
def test_an_unknown_code_says_nothing_of_the_sky_and_leaves_the_rest(forecast, code):
    found = forecast(code)
    assert found.current.words is None
    assert met("it is dry", found) is None
    assert met("it will rain today", found) is None
    assert met("it is below 10 °C", found) is True
