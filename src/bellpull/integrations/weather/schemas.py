"""The arguments and results of the weather operations."""

from datetime import date, datetime

from bellpull.core.operations.fields import Result


class ConditionsView(Result):
    at: datetime
    code: int | None
    """A WMO weather code."""
    words: str | None
    temperature: float | None
    """Degrees Celsius."""
    precipitation: float | None
    """Millimetres."""
    wind: float | None
    """Kilometres an hour."""


class DayView(Result):
    day: date
    code: int | None
    words: str | None
    low: float | None
    high: float | None
    precipitation: float | None
    precipitation_chance: int | None
    """Per cent."""


class WeatherReport(Result):
    place: str
    fahrenheit: bool
    """Whether people there use Fahrenheit. The figures here are Celsius either way."""
    current: ConditionsView
    days: list[DayView]
    """From today on."""
    credit: str
    """Show this beside the figures."""
