"""The weather, from Open-Meteo."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import zip_longest
from typing import TypeVar
from urllib.parse import urlencode, urlsplit
from zoneinfo import ZoneInfo

from pydantic import BaseModel, HttpUrl, NaiveDatetime, ValidationError

from bellpull.core import failures
from bellpull.core.config.calendar_and_weather import WeatherConfig
from bellpull.core.download import SourceFault, download
from bellpull.core.errors import Invalid, Unavailable
from bellpull.core.interfaces.calendar_and_weather import Conditions, DayForecast, Forecast, SourceFailure
from bellpull.integrations.weather.places import Place, locate

ANSWER_SECONDS = 10.0
FRESH = timedelta(minutes=5)

_WMO_CODES = {
    **{0: "clear", 1: "mainly clear", 2: "partly cloudy", 3: "overcast", 45: "fog", 48: "freezing fog"},
    **{51: "light drizzle", 53: "drizzle", 55: "heavy drizzle", 56: "light freezing drizzle", 57: "freezing drizzle"},
    **{61: "light rain", 63: "rain", 65: "heavy rain", 66: "light freezing rain", 67: "freezing rain"},
    **{71: "light snow", 73: "snow", 75: "heavy snow", 77: "snow grains"},
    **{80: "light showers", 81: "showers", 82: "heavy showers", 85: "light snow showers", 86: "snow showers"},
    **{95: "thunderstorm", 96: "thunderstorm with hail", 97: "heavy thunderstorm", 99: "thunderstorm with heavy hail"},
}

Model = TypeVar("Model", bound=BaseModel)


class _Current(BaseModel, allow_inf_nan=False):
    time: NaiveDatetime
    weather_code: int | None = None
    temperature_2m: float | None = None
    precipitation: float | None = None
    wind_speed_10m: float | None = None


class _Daily(BaseModel, allow_inf_nan=False):
    time: Sequence[date]
    weather_code: Sequence[int | None] = ()
    temperature_2m_min: Sequence[float | None] = ()
    temperature_2m_max: Sequence[float | None] = ()
    precipitation_sum: Sequence[float | None] = ()
    precipitation_probability_max: Sequence[int | None] = ()


class _ForecastResponse(BaseModel):
    utc_offset_seconds: int
    current: _Current
    daily: _Daily


class _SearchResponse(BaseModel):
    results: Sequence[Place] = ()


class OpenMeteo:
    def __init__(self, config: WeatherConfig) -> None:
        self._config = config
        self._search = lru_cache(maxsize=16)(self._geocode)
        self._latest: tuple[tuple[str, ZoneInfo, date], datetime, Forecast] | None = None
        self._failure: SourceFailure | None = None

    def failures(self) -> Sequence[SourceFailure]:
        return [failure] if (failure := self._failure) else []

    def forecast(self, location: str, zone: ZoneInfo, now: datetime) -> Forecast:
        today = now.astimezone(zone).date()
        asked = location, zone, today
        if (latest := self._latest) and latest[0] == asked and abs(now - latest[1]) < FRESH:
            return latest[2]
        try:
            forecast = self._fetch(locate(location, self._search), zone, today)
        except SourceFault as fault:
            failures.record("weather")
            self._failure = SourceFailure(now, f"Open-Meteo {fault}")
            raise Unavailable(f"Open-Meteo {fault}.", "Try again in a few minutes.") from None
        except Invalid:
            self._failure = SourceFailure(now, "the location is not a place that Open-Meteo knows")
            raise
        self._latest, self._failure = (asked, now, forecast), None
        return forecast

    def _geocode(self, name: str) -> Sequence[Place]:
        query = {"name": name, "count": 100, "language": "en"}
        return _get(self._config.geocoding_url, "/v1/search", query, _SearchResponse).results

    def _fetch(self, place: Place, zone: ZoneInfo, today: date) -> Forecast:
        query = {
            "latitude": f"{place.latitude:.4f}",
            "longitude": f"{place.longitude:.4f}",
            "timezone": zone.key,
            "current": ",".join(list(_Current.model_fields)[1:]),
            "daily": ",".join(list(_Daily.model_fields)[1:]),
        }
        response = _get(self._config.api_url, "/v1/forecast", query, _ForecastResponse)
        current, daily = response.current, response.daily
        # One offset serves the whole answer, so around a clock change its times are not the zone's wall clock.
        at = (current.time - timedelta(seconds=response.utc_offset_seconds)).replace(tzinfo=UTC)
        code = current.weather_code
        measured = current.temperature_2m, current.precipitation, current.wind_speed_10m
        conditions = Conditions(at.astimezone(zone), code, _describe(code), *measured)
        lows, highs = daily.temperature_2m_min, daily.temperature_2m_max
        series = zip_longest(daily.time, daily.weather_code, lows, highs, daily.precipitation_sum)
        chances = dict(zip(daily.time, daily.precipitation_probability_max, strict=False))
        days = [
            DayForecast(day, code, _describe(code), low, high, amount, chances.get(day))
            for day, code, low, high, amount in series
            if day and day >= today
        ]
        return Forecast(place.label, place.uses_fahrenheit(zone), conditions, days)


def _describe(code: int | None) -> str | None:
    return None if code is None else _WMO_CODES.get(code)


def _get(server: HttpUrl, path: str, query: Mapping[str, object], model: type[Model]) -> Model:
    """The server's address may end in the path already, and may carry a subscriber's `?apikey=`."""
    url = urlsplit(str(server))
    url = url._replace(
        path=url.path.rstrip("/").removesuffix(path).removesuffix("/v1") + path,
        query="&".join(filter(None, (url.query, urlencode(query)))),
    )
    response = download(url.geturl(), seconds=ANSWER_SECONDS, megabytes=1)
    if response.status != 200:
        raise SourceFault("is limiting requests" if response.status == 429 else f"answered with HTTP {response.status}")
    try:
        return model.model_validate_json(response.body)
    except ValidationError:
        raise SourceFault("sent an answer that could not be read") from None
