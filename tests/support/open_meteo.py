"""A strict stand-in for Open-Meteo's forecast and geocoding services.

    with open_meteo() as meteo:
        world = make_world(weather=meteo.config)
        meteo.clock = world.clock
        world.settings(location="Berlin")
        meteo.set(code=61, temperature=-2)

bellpull keeps an answer for five minutes, so a change shows only after that long.
"""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bellpull.core.clock import VirtualClock
from bellpull.core.config.calendar_and_weather import WeatherConfig
from tests.support.feeds import serving
from tests.support.webhook import Reply

CLEAR, OVERCAST, FOG, RAIN, SNOW, THUNDERSTORM = 0, 3, 45, 63, 73, 95

_CURRENT = {
    "weather_code": "code",
    "temperature_2m": "temperature",
    "precipitation": "precipitation",
    "wind_speed_10m": "wind",
}
_DAILY = {
    "weather_code": "code",
    "temperature_2m_min": "low",
    "temperature_2m_max": "high",
    "precipitation_sum": "precipitation",
    "precipitation_probability_max": "precipitation_chance",
}
_FIELDS = ("name", "admin1", "country", "country_code", "latitude", "longitude")
PLACES = [
    dict(zip(_FIELDS, row, strict=True))
    for row in (
        ("Berlin", "Land Berlin", "Germany", "DE", 52.52, 13.41),
        ("New York", "New York", "United States", "US", 40.71, -74.01),
        ("London", "England", "United Kingdom", "GB", 51.51, -0.13),
        ("London", "Ontario", "Canada", "CA", 42.98, -81.23),
        ("Paris", "Île-de-France", "France", "FR", 48.85, 2.35),
        ("Parisville", "Quebec", "Canada", "CA", 46.53, -72.05),
        ("Paris", "Texas", "United States", "US", 33.66, -95.56),
        ("Portland", "Maine", "United States", "US", 43.66, -70.26),
        ("Portland", "Oregon", "United States", "US", 45.52, -122.68),
    )
]


class OpenMeteo:
    """`requests` holds each one's path and query. A `failure` (a status, `Reply` or `Raw`) answers them all."""

    def __init__(self):
        self.config = None
        # Where a `World` begins. Replace it with the world's own to have the days follow.
        self.clock = VirtualClock(datetime(2027, 1, 13, 15, tzinfo=UTC))
        self.current = {"code": OVERCAST, "temperature": 5.0, "precipitation": 0.0, "wind": 10.0}
        self.days = [
            {"code": OVERCAST, "low": 2.0, "high": 8.0, "precipitation": 0.0, "precipitation_chance": 10}
            for _ in range(16)
        ]
        self.places = list(PLACES)
        self.failure = None
        self.requests = []

    def set(self, **conditions):
        """The present `code`, `temperature`, `precipitation` or `wind`. None is sent as null."""
        assert conditions.keys() <= self.current.keys()
        self.current |= conditions

    def set_day(self, ahead=0, **forecast):
        """The `code`, `low`, `high`, `precipitation` or `precipitation_chance` of today, or of a day ahead."""
        assert forecast.keys() <= self.days[ahead].keys()
        self.days[ahead] |= forecast

    def answer(self, request):
        url = urlsplit(request.path)
        query = dict(parse_qsl(url.query))
        self.requests.append((url.path, query))
        if self.failure:
            return _error(self.failure, "Scripted") if isinstance(self.failure, int) else self.failure
        service = {"/v1/forecast": self._forecast, "/v1/search": self._search}.get(url.path)
        try:
            return Reply(200, service(**query) | {"generationtime_ms": 0.1}) if service else _error(404, "Not Found")
        except (TypeError, ValueError, KeyError, ZoneInfoNotFoundError) as fault:
            return _error(400, repr(fault))

    def _forecast(self, latitude, longitude, current, daily, timezone="GMT", forecast_days="7", apikey=None):
        count = int(forecast_days)
        if abs(float(latitude)) > 90 or abs(float(longitude)) > 180 or not 0 <= count <= 16:
            raise ValueError("out of range")
        now = self.clock.now().astimezone(ZoneInfo(timezone))
        return {
            "latitude": float(latitude),
            "longitude": float(longitude),
            "utc_offset_seconds": int(now.utcoffset().total_seconds()),
            "timezone": timezone,
            "current": {"time": f"{now:%Y-%m-%dT%H}:{now.minute // 15 * 15:02}", "interval": 900}
            | {name: self.current[_CURRENT[name]] for name in current.split(",")},
            "daily": {"time": [str(now.date() + timedelta(days=ahead)) for ahead in range(count)]}
            | {name: [day[_DAILY[name]] for day in self.days[:count]] for name in daily.split(",")},
        }

    def _search(self, name, count="10", language="en", apikey=None):
        if not 1 <= int(count) <= 100:
            raise ValueError("count is out of range")
        fits = str.startswith if len(name) > 2 else str.__eq__
        found = [place for place in self.places if len(name) > 1 and fits(place["name"].lower(), name.lower())]
        return {"results": found[: int(count)]} if found else {}


def _error(status, reason):
    return Reply(status, {"error": True, "reason": reason})


@contextmanager
def open_meteo():
    meteo = OpenMeteo()
    with serving(meteo.answer) as origin:
        meteo.config = WeatherConfig(api_url=origin, geocoding_url=origin)
        yield meteo
