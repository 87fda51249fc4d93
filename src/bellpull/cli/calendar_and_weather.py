"""Commands that show the calendar and the weather."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any

from click import argument, option

from bellpull.cli.access import given, invoke_either
from bellpull.cli.options import json_command
from bellpull.cli.output import local_time, show, table


@json_command()
@argument("start", required=False)
@option("--days", type=int, help="How many days; 7 unless given, and at most 31.")
def calendar(start: str | None, days: int | None) -> None:
    """List the calendar's events.

    START is the first day: today, tomorrow, or a date such as 2027-03-01.
    """
    show(invoke_either("calendar_week", given(start=start, days=days)), _agenda)


def _agenda(week: Any) -> Iterator[str]:
    yield from filter(None, [week["framing"]])
    for event in week["events"]:
        yield f"{_span(event):26}  {event['summary'] or '(no title)'}" + (
            f" ({event['location']})" if event["location"] else ""
        )
    if not week["events"]:
        yield "No events."
    yield from (f"Note: {problem}." for problem in week["problems"])
    if week["stale_since"]:
        yield f"This uses a copy from {local_time(week['stale_since'])}."


def _span(event: Any) -> str:
    if event["all_day"]:
        first, last = date.fromisoformat(event["start"]), date.fromisoformat(event["end"]) - timedelta(days=1)
        return f"{first:%a %F} " + ("all day" if first == last else f"to {last:%a %F}")
    start, end = datetime.fromisoformat(event["start"]), datetime.fromisoformat(event["end"])
    if start.date() != end.date():
        return f"{start:%a %F %H:%M} to {end:%a %F %H:%M}"
    return f"{start:%a %F %H:%M}" + ("" if start == end else f"-{end:%H:%M}")


@json_command()
def weather() -> None:
    """Show the weather now and for a week.

    Set the place first, as in: bellpull settings location='Paris, Texas'
    """
    show(invoke_either("weather", {}), _forecast)


def _forecast(report: Any) -> Iterator[str]:
    def degrees(celsius: float | None) -> str:
        if celsius is None:
            return "?"
        return f"{round(celsius * 9 / 5 + 32)} °F" if report["fahrenheit"] else f"{round(celsius)} °C"

    now = report["current"]
    yield f"{report['place']}: " + ", ".join(filter(None, [now["words"], degrees(now["temperature"])]))
    yield from table(
        [
            (
                f"{date.fromisoformat(day['day']):%a %F}",
                f"{degrees(day['low'])} to {degrees(day['high'])}",
                day["words"] or "",
                f"{day['precipitation_chance']}% chance of precipitation" if day["precipitation_chance"] else "",
            )
            for day in report["days"]
        ]
    )
    yield report["credit"]
