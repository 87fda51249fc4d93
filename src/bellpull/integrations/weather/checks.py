"""The health check of the weather service."""

from bellpull.core.checks import RECENT, Check, CheckContext
from bellpull.core.interfaces.calendar_and_weather import Weather


def check_weather(weather: Weather | None, context: CheckContext) -> Check:
    failed = weather.failures() if weather else ()
    problems = [
        f"The weather could not be fetched {context.since(failure.at)} ago{context.detail(failure.problem)}. "
        "`bellpull weather` tries again."
        for failure in failed
        if context.now - failure.at < RECENT
    ]
    return Check(summary="the last request failed" if failed else "no request has failed", problems=problems)
