"""What reading a time phrase costs. Exits with 1 if the target is missed."""

import sys
import time
from datetime import datetime, timedelta
from statistics import median, quantiles
from zoneinfo import ZoneInfo

from rig import describe_machine, report

from bellpull.when import parse

PHRASES = [
    "in 20 minutes",
    "tomorrow at 5",
    "next Friday at half past nine",
    "March 3rd at 2pm",
    "the day after tomorrow at noon",
    "every weekday at 7",
    "every 2 hours from 9 to 5 on weekdays",
    "last Friday of every month at 4pm",
    "明天下午三点半",
    "每周一早上九点",
    "30 8 * * 1-5",
    "2030-01-01T09:00:00+01:00",
]
IN_OTHER_LANGUAGES = {
    "de": ["morgen um halb acht", "jeden zweiten Dienstag um 18 Uhr"],
    "es": ["mañana a las ocho menos cuarto", "de lunes a viernes a las 7"],
    "fr": ["demain à 7h30", "le dernier vendredi de chaque mois"],
}
SAMPLES: list[tuple[str | None, str]] = [(None, phrase) for phrase in PHRASES]
SAMPLES += [(language, phrase) for language, phrases in IN_OTHER_LANGUAGES.items() for phrase in phrases]


def parsing() -> bool:
    now, took = datetime(2027, 1, 13, 10, 15, tzinfo=ZoneInfo("America/New_York")), []
    for minute in range(200):
        for language, phrase in SAMPLES:
            began = time.perf_counter()
            parse(phrase, now + timedelta(minutes=minute), language=language)
            took.append((time.perf_counter() - began) * 1000)
    return report("Parsing a phrase, median", median(took), "ms", 0.5, f"p99 {quantiles(took, n=100)[98]:.2f} ms")


if __name__ == "__main__":
    describe_machine()
    sys.exit(int(not parsing()))
