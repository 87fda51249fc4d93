"""Lays out the inbox's timeline. Horizontal positions are percentages, so that it fits any width."""

from datetime import datetime, time, timedelta, tzinfo
from typing import Any, NamedTuple

from bellpull.core.text.times import wall_instant

MOST_ROWS = 12
ROW = 11
# The room that a dot needs beside the next one in its row.
GAP = 1.6


class ChartMark(NamedTuple):
    left: float
    right: float
    row: int
    item: Any


class DayChart(NamedTuple):
    height: int
    bands: list[ChartMark]
    notices: list[ChartMark]
    ticks: list[tuple[float, str]]


def draw(timeline: Any, zone: tzinfo) -> DayChart:
    start, end = (datetime.fromisoformat(timeline[edge]) for edge in ("start", "end"))

    def position(moment: str | datetime | None) -> float:
        at = datetime.fromisoformat(moment) if isinstance(moment, str) else moment or end
        return round(min(max(100 * (at - start) / (end - start), 0), 100), 2)

    ends = [-GAP] * MOST_ROWS
    marks = []
    for notice in timeline["notices"]:
        left, right = position(notice["came"]), position(notice["left"])
        # The first free row, or else the one that is nearest to being free.
        row = next((row for row, taken in enumerate(ends) if taken + GAP <= left), ends.index(min(ends)))
        ends[row] = max(right, ends[row])
        marks.append(ChartMark(left, right, row, notice))
    rows = max([4, *(mark.row + 1 for mark in marks)])
    bands = [ChartMark(position(band["start"]), position(band["end"]), 0, band) for band in timeline["bands"]]
    ticks = [(position(at), label) for at, label in _ticks(start, end, zone) if start < at < end]
    return DayChart(ROW * rows + 14, bands, marks, ticks)


def _ticks(start: datetime, end: datetime, zone: tzinfo) -> list[tuple[datetime, str]]:
    days = [start.astimezone(zone).date() + timedelta(days=days) for days in range((end - start).days + 2)]
    hours = range(0, 24, 4) if end - start <= timedelta(days=1) else [0]
    return [
        (wall_instant(day, time(hour), zone), f"{hour:02}:00" if hour else f"{day:%a}")
        for day in days
        for hour in hours
    ]
