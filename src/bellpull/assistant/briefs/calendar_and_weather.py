"""Fetches the weather and calendar sections of a brief. This uses the network."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from bellpull.assistant.briefs import marks
from bellpull.assistant.briefs.report_items import ReportItem, clean_excerpt
from bellpull.core import failures
from bellpull.core.errors import BellpullError
from bellpull.core.interfaces.calendar_and_weather import Calendar, DayForecast, Event, Sources, Weather
from bellpull.core.text.times import show_moment

MOST_EVENTS = 12
MOST_PROBLEMS = 3
# WMO codes from this one up are drizzle, rain, snow and storms.
WET = 51
ALL_DAY = "All day"


@dataclass(frozen=True)
class BriefSection:
    heading: str
    items: Sequence[ReportItem] = ()
    # Lines of Markdown shown beneath the items. A model never rewords these.
    remarks: Sequence[str] = ()
    # Each a sentence on a source that could not be read.
    problems: Sequence[str] = ()
    # If true, its items alone do not justify sending a brief.
    routine: bool = False

    @property
    def worth_sending(self) -> bool:
        return bool(self.problems or (self.items and not self.routine))


def more_line(count: int, where: str) -> list[str]:
    return [f"And {count:,} more: `bellpull {where}`"] if count > 0 else []


def fetch_sections(
    sources: Sources, location: str | None, day: date, zone: ZoneInfo, now: datetime
) -> list[BriefSection]:
    return [
        *([_weather(sources.weather, location, day, zone, now)] if sources.weather and location else []),
        *([_calendar(sources.calendar, day, zone, now)] if sources.calendar else []),
    ]


def failed_sections(sources: Sources, location: str | None, cause: str) -> list[BriefSection]:
    """The sections to show when `fetch_sections` did not finish."""
    configured = {"Weather": sources.weather and location, "Calendar": sources.calendar}
    return [
        BriefSection(name, problems=[f"It could not be read: {cause}."]) for name, used in configured.items() if used
    ]


def event_text(event: Event) -> str:
    """An event's title and location, on one line."""
    title = clean_excerpt(event.summary, 100) or "(no title)"
    return f"{title} — {clean_excerpt(event.location, 60)}" if event.location else title


def event_hours(event: Event, day: date) -> str:
    start, end = event.start, event.end
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        return ALL_DAY
    ends = f"{end:%H:%M}" if end.date() == day else f"{end:%a %H:%M}"
    if start.date() < day:
        return f"Until {ends}" if end.date() == day else ALL_DAY
    return f"{start:%H:%M}" + ("" if end == start else f"–{ends}")


def _calendar(calendar: Calendar, day: date, zone: ZoneInfo, now: datetime) -> BriefSection:
    agenda = calendar.agenda(day, 1, zone, now)
    events = sorted(agenda.events, key=lambda event: event_hours(event, day) != ALL_DAY)
    items = [
        ReportItem(f"event{number}", event_hours(event, day), event_text(event), (marks.of_event(event, zone),))
        for number, event in enumerate(events[:MOST_EVENTS], start=1)
    ]
    problems = [f"Could not be read: {clean_excerpt(problem)}." for problem in agenda.problems[:MOST_PROBLEMS]]
    if agenda.stale_since:
        problems.append(f"This is from the copy of {show_moment(agenda.stale_since, now, zone)}, and may have changed.")
    remarks = more_line(len(agenda.events) - MOST_EVENTS, "calendar")
    if agenda.unreadable:
        remarks.append(f"{agenda.unreadable:,} of the feed's events could not be read.")
    if not (items or problems or remarks):
        remarks.append("No events.")
    return BriefSection("Calendar", items, remarks, problems)


def _weather(weather: Weather, location: str, day: date, zone: ZoneInfo, now: datetime) -> BriefSection:
    try:
        forecast = weather.forecast(location, zone, now)
    except BellpullError as error:
        failures.record("weather")
        return BriefSection("Weather", problems=[f"No forecast. {clean_excerpt(error.message)}"])
    day_forecast = next((each for each in forecast.days if each.day == day), None)
    if day_forecast is None or not (lead := _forecast_text(day_forecast, forecast.fahrenheit)):
        return BriefSection("Weather", problems=["No forecast. The service gave none for that day."])
    return BriefSection(
        "Weather", [ReportItem("weather", lead, clean_excerpt(forecast.place))], routine=(day_forecast.code or 0) < WET
    )


def _forecast_text(day: DayForecast, fahrenheit: bool) -> str:
    ends = [round(each * 1.8 + 32 if fahrenheit else each) for each in (day.low, day.high) if each is not None]
    clauses = [
        day.words,
        f"{' to '.join(map(str, ends))} °{'F' if fahrenheit else 'C'}" if ends else None,
        f"{day.precipitation_chance}% chance of precipitation" if (day.precipitation_chance or 0) >= 20 else None,
    ]
    text = ", ".join(filter(None, clauses))
    return text[:1].upper() + text[1:]
