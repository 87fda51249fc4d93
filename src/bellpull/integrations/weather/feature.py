"""Builds the weather operation and its health check."""

from functools import partial

from bellpull.core.feature import Feature
from bellpull.core.interfaces.calendar_and_weather import Weather
from bellpull.integrations.weather.checks import check_weather
from bellpull.integrations.weather.operations import WeatherOperations


def build(*, weather: Weather | None) -> Feature:
    return Feature(
        operations=[WeatherOperations(weather)], checks_without_database={"weather": partial(check_weather, weather)}
    )
