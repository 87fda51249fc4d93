"""Reading the weather."""

from dataclasses import asdict

from bellpull.core.callers import Role
from bellpull.core.errors import Invalid
from bellpull.core.interfaces.calendar_and_weather import WEATHER_CREDIT, Weather
from bellpull.core.operations import AfterCommit, Call, operation
from bellpull.core.operations.fields import Arguments
from bellpull.core.zone import ZoneChoice, owner_zone
from bellpull.integrations.weather.schemas import WeatherReport


class WeatherOperations:
    def __init__(self, service: Weather | None) -> None:
        self._service = service

    @operation(Role.ROUTINE, read_only=True)
    def weather(self, call: Call, args: Arguments) -> AfterCommit[WeatherReport]:
        """Give the weather now and for a week at the owner's location, in °C, millimetres and km/h."""
        service, location, zone = self._service, ZoneChoice.load(call.tx).location, owner_zone(call.tx)
        if location is None and call.caller.is_owner:
            raise Invalid("Your location is not set.", "Run, for example: bellpull settings location='Paris, Texas'")
        if location is None:
            raise Invalid("The owner's location is not set.", "Set `location` with notification_settings, or ask them.")
        if service is None:
            raise Invalid("The weather cannot be looked up here.", "A simulation touches no network.")
        return AfterCommit(
            lambda: WeatherReport(**asdict(service.forecast(location, zone, call.now)), credit=WEATHER_CREDIT)
        )
