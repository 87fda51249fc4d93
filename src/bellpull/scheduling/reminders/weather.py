"""A condition about the weather, and whether a forecast meets it."""

import operator
from datetime import date, timedelta
from typing import NamedTuple

from bellpull.core.interfaces.calendar_and_weather import Conditions, DayForecast, Forecast

WINDY_KMH = 30
LIKELY_PERCENT = 50

# WMO weather codes.
_STORM = frozenset({95, 96, 97, 99})
_RAIN = frozenset({51, 53, 55, 56, 57, 61, 63, 65, 66, 67, 80, 81, 82}) | _STORM
_SNOW = frozenset({71, 73, 75, 77, 85, 86})
_CODES = {
    "rain": _RAIN,
    "snow": _SNOW,
    "wet": _RAIN | _SNOW,
    "storm": _STORM,
    "sun": frozenset({0, 1}),
    "cloud": frozenset({2, 3}),
    "fog": frozenset({45, 48}),
}
_KNOWN = frozenset[int]().union(*_CODES.values())
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class WeatherLimit(NamedTuple):
    comparison: str
    degrees: float
    # `c` or `f`; None for whichever is used at the owner's location.
    unit: str | None


class WeatherClause(NamedTuple):
    # `wind`, a key of `_CODES`, or a temperature.
    about: str | WeatherLimit
    negated: bool = False
    # The forecast for so many days ahead; None for the present.
    day: int | None = None


class WeatherCondition(NamedTuple):
    clauses: tuple[WeatherClause, ...]
    # One clause is enough, rather than all.
    either: bool = False
    assumed: tuple[str, ...] = ()

    def met_by(self, forecast: Forecast, today: date) -> bool | None:
        """None if that depends on something that the forecast leaves out."""
        found = [_holds(clause, _report(clause, forecast, today), forecast.fahrenheit) for clause in self.clauses]
        if self.either in found:
            return self.either
        return None if None in found else not self.either

    def evidence(self, forecast: Forecast, today: date) -> str:
        """What the forecast says on the matter, such as "light rain, 4 °C"."""
        unit = next((each.about.unit for each in self.clauses if isinstance(each.about, WeatherLimit)), None)
        fahrenheit = unit == "f" if unit else forecast.fahrenheit
        parts = []
        for clause in {each.day: each for each in self.clauses}.values():
            report = _report(clause, forecast, today)
            if isinstance(report, Conditions):
                windy = report.wind is not None and any(each.about == "wind" for each in self.clauses)
                facts = [
                    report.words,
                    _degrees([report.temperature], fahrenheit),
                    windy and f"wind {report.wind:g} km/h",
                ]
                parts.append(", ".join(fact for fact in facts if fact))
            elif report:
                chance = report.precipitation_chance and f"{report.precipitation_chance}% chance of rain or snow"
                facts = [report.words, _degrees([report.low, report.high], fahrenheit), chance or None]
                parts.append(f"{'tomorrow' if clause.day else 'today'} " + ", ".join(fact for fact in facts if fact))
        return "; ".join(parts)


def _report(clause: WeatherClause, forecast: Forecast, today: date) -> Conditions | DayForecast | None:
    if clause.day is None:
        return forecast.current
    return next((each for each in forecast.days if each.day == today + timedelta(days=clause.day)), None)


def _holds(clause: WeatherClause, report: Conditions | DayForecast | None, fahrenheit: bool) -> bool | None:
    if report is None:
        return None
    about = clause.about
    found = _passes(about, report, fahrenheit) if isinstance(about, WeatherLimit) else _shows(about, report)
    return None if found is None else found != clause.negated


def _passes(limit: WeatherLimit, report: Conditions | DayForecast, fahrenheit: bool) -> bool | None:
    if isinstance(report, Conditions):
        celsius = report.temperature
    else:
        celsius = report.low if limit.comparison.startswith("<") else report.high
    if celsius is None:
        return None
    measured = _in_unit(celsius, limit.unit == "f" if limit.unit else fahrenheit)
    return bool(_COMPARISONS[limit.comparison](measured, limit.degrees))


def _shows(about: str, report: Conditions | DayForecast) -> bool | None:
    if about == "wind":
        return report.wind >= WINDY_KMH if isinstance(report, Conditions) and report.wind is not None else None
    if isinstance(report, Conditions):
        falling = bool(report.precipitation)
    else:
        falling = (report.precipitation_chance or 0) >= LIKELY_PERCENT
    # A code names one thing, so something may be falling under a code such as "overcast".
    if falling and report.code not in _CODES["wet"] and about in ("rain", "snow", "wet"):
        warmest = report.temperature if isinstance(report, Conditions) else report.high
        return about in ("wet", "snow" if warmest is not None and warmest <= 0 else "rain")
    return report.code in _CODES[about] if report.code in _KNOWN else None


def _in_unit(celsius: float, fahrenheit: bool) -> float:
    return round(celsius * 9 / 5 + 32 if fahrenheit else celsius, 1) + 0.0  # Never -0.


def _degrees(values: list[float | None], fahrenheit: bool) -> str:
    shown = " to ".join(f"{_in_unit(each, fahrenheit):g}" for each in values if each is not None)
    return shown and f"{shown} °{'F' if fahrenheit else 'C'}"
