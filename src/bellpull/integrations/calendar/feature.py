"""Builds the calendar operation and its health check."""

import os
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from bellpull.core.config.calendar_and_weather import CalendarConfig
from bellpull.core.config.loading import Config
from bellpull.core.db.database import Database
from bellpull.core.errors import Invalid
from bellpull.core.feature import Feature
from bellpull.core.interfaces.calendar_and_weather import Calendar
from bellpull.core.validation import describe
from bellpull.integrations.calendar import store
from bellpull.integrations.calendar.checks import check_calendar
from bellpull.integrations.calendar.operations import CalendarOperations


def build(*, calendar: Calendar | None, addresses: list[str]) -> Feature:
    return Feature(
        operations=[CalendarOperations(calendar)],
        cleanups=[partial(store.delete_unused, addresses)],
        checks_without_database={"calendar": partial(check_calendar, calendar)},
    )


def open_calendar(addresses: list[str], folder: Path, database: Database) -> Calendar | None:
    if not addresses:
        return None
    # Imported here so that a server with no calendar does not pay for it.
    from bellpull.integrations.calendar.calendars import Calendars

    return Calendars(addresses, folder, database)


def configured_addresses(config: Config) -> list[str]:
    urls = config.calendar.urls
    # Only an offline configuration has no weather, and it takes nothing from the environment.
    if config.weather and (variable := os.environ.get("CALENDAR_ICS_URL", "").strip()):
        try:
            urls += CalendarConfig.model_validate({"urls": variable}).urls
        except ValidationError as error:
            raise Invalid(describe(error, CalendarConfig, noun="key"), "Correct CALENDAR_ICS_URL.") from None
    return list(dict.fromkeys(url.get_secret_value() for url in urls))
