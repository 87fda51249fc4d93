"""Rest days, on which the nudge does not come."""

from datetime import date
from typing import Annotated

from pydantic import BeforeValidator, Field

from bellpull.core.db.stored_state import StoredState
from bellpull.core.operations.fields import Label

Phrases = Annotated[
    list[Label], Field(max_length=50), BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class RestDays(StoredState):
    stored_as = "rest_days"

    weekdays: tuple[int, ...] = ()
    dates: tuple[date, ...] = ()

    def cover(self, day: date) -> bool:
        return day.weekday() in self.weekdays or day in self.dates
