from datetime import UTC, date, datetime

import pytest

from bellpull.core.interfaces.calendar_and_weather import Conditions, DayForecast, Forecast
from bellpull.scheduling.reminders.weather import WeatherClause, WeatherLimit
from bellpull.scheduling.reminders.weather_words import read_weather

RAIN, SNOW, NO_RAIN = WeatherClause("rain"), WeatherClause("snow"), WeatherClause("rain", negated=True)
TODAY = date(2027, 1, 13)
SINGLE = {
    RAIN: "when it's raining|If it’s RAINING outside.|its raining|it rains|rain|it starts to rain|it is still raining"
    "|下雨|如果下雨的话|外面在下雨|下雨了|开始下雨时",
    NO_RAIN: "not raining|it isn't raining|it stops raining|the rain stops|the rain has stopped|no rain"
    "|it's no longer raining|there is no rain|雨停了|不下雨|没有下雨|等雨停了以后",
    SNOW: "it's snowing|it snows|下雪",
    WeatherClause("wet", negated=True): "dry|it's dry outside",
    WeatherClause("sun"): "it's sunny|the sun comes out|the sun is out|the sky is clear|天晴了|晴天|天气晴朗",
    WeatherClause("fog"): "foggy|there's fog|有雾",
    WeatherClause("wind"): "it gets windy|刮大风",
    WeatherClause("storm"): "there is a storm|thunderstorm|打雷",
    WeatherClause("rain", day=0): "it's going to rain today|it will rain|rain is forecast|今天会下雨|要下雨",
    WeatherClause("rain", day=1): "going to rain tomorrow|it rains tomorrow|tomorrow it'll rain|明天有雨",
    WeatherClause("rain", True, 1): "it won't rain tomorrow|it's not going to rain tomorrow|明天不会下雨",
    WeatherClause(WeatherLimit("<=", 0, "c")): "it's freezing|0 °C or below|at or below 0C",
    WeatherClause(
        WeatherLimit("<", 0, "c")
    ): "below 0 °C|<0℃|it drops below freezing|the temperature is under 0 degrees Celsius"
    "|气温低于0度|零度以下|气温降到零度以下|零下",
    WeatherClause(WeatherLimit("<", -5, "c")): "colder than −5°C|below minus 5 C|低于零下五度",
    WeatherClause(WeatherLimit(">", 80, "f")): "above 80F|it's over 80 degrees fahrenheit outside",
    WeatherClause(WeatherLimit(">", 35, "c")): "气温超过三十五度|35度以上",
    WeatherClause(WeatherLimit(">", 30, None)): "it's above 30 degrees|the temperature goes above 30",
    WeatherClause(WeatherLimit("<", 0, None)): "it's below zero",
}


@pytest.mark.parametrize("clause", SINGLE)
def test_the_ways_of_saying_one_thing_read_alike(clause):
    read = {phrase: (found := read_weather(phrase)) and found.clauses for phrase in SINGLE[clause].split("|")}
    assert read == dict.fromkeys(read, (clause,))


@pytest.mark.parametrize(
    ("phrase", "clauses", "either"),
    [
        ("it's raining or snowing", [RAIN, SNOW], True),
        ("下雨或者下雪", [RAIN, SNOW], True),
        ("it's not raining or snowing", [NO_RAIN, WeatherClause("snow", negated=True)], False),
        ("not raining and above 10C", [NO_RAIN, WeatherClause(WeatherLimit(">", 10, "c"))], False),
        ("dry and sunny", [WeatherClause("wet", negated=True), WeatherClause("sun")], False),
        (
            "above 30C or below 0C",
            [WeatherClause(WeatherLimit(">", 30, "c")), WeatherClause(WeatherLimit("<", 0, "c"))],
            True,
        ),
        ("going to rain or snow tomorrow", [WeatherClause("rain", day=1), WeatherClause("snow", day=1)], True),
        ("it's raining and it will snow tomorrow", [RAIN, WeatherClause("snow", day=1)], False),
    ],
)
def test_clauses_are_joined(phrase, clauses, either):
    assert read_weather(phrase)[:2] == (tuple(clauses), either)


def test_nothing_is_guessed_from_a_fragment():
    phrases = (
        "the server is below 10% disk|it's raining in Paris|the laundry is dry|it drops below 60|the oven is above 200C"
        "|it's above 90C|it's raining and the shop is open|raining or snowing and windy|not raining and windy|北京下雨"
        "|it rained yesterday|it's going to rain tonight|it's raining hard|windy tomorrow|the rain stops today"
        "|unless it's raining|it's cold|the brainstorm is over|股价低于30|it's clear|5 degrees|and|?"
        "|不是不下雨|below 二三度"
    )
    assert [phrase for phrase in phrases.split("|") if read_weather(phrase)] == []


@pytest.mark.parametrize(
    ("phrase", "now", "met"),
    [
        ("raining", {"code": 61}, True),
        ("raining", {"code": 73, "precipitation": 1.0}, False),
        ("dry", {"code": 3, "precipitation": 0.2}, False),
        ("raining", {"code": None}, None),
        ("raining or below 6C", {"code": None}, True),
        ("not raining and below 6C", {"code": None}, None),
        ("below 5C", {}, False),
        ("above 40F", {}, True),
        ("above 40 degrees", {}, True),
        ("windy", {"wind": 29.0}, False),
        ("going to rain today", {}, True),
        ("below 0C today", {}, True),
        ("going to rain tomorrow", {}, None),
    ],
)
def test_a_forecast_settles_a_condition_only_as_far_as_it_goes(phrase, now, met):
    current = {"code": 3, "temperature": 5.0, "precipitation": 0.0, "wind": 3.0} | now
    present = Conditions(datetime(2027, 1, 13, tzinfo=UTC), words=None, **current)
    forecast = Forecast("Boston", True, present, [DayForecast(TODAY, 3, None, -1.0, 8.0, 0.0, 60)])
    assert read_weather(phrase).met_by(forecast, TODAY) is met
