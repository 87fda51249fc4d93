"""The arguments and results of the journal operations."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from bellpull.assistant.books.schemas import BookView
from bellpull.assistant.memory.redacted import RedactedText
from bellpull.core.operations.fields import WHOLE, Arguments, Changes, Created, Creating, Label, Result

Phrases = Annotated[
    list[Label], Field(max_length=50), BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class WriteReflectionArguments(Creating):
    text: RedactedText
    """The entry."""
    date: Label | None = None
    """The day that it is about, such as `yesterday` or `2027-01-12`. Today if it is left out."""
    reading: Label | None = None
    """What was read, such as a book and chapter."""


class EntryArguments(Arguments):
    id: Label
    """An entry's id, such as `e4`."""


class EditReflectionArguments(Changes, EntryArguments):
    text: RedactedText | None = None
    """The new text."""
    date: Label | None = None
    """The new day."""
    reading: Label | None = None
    """What was read; `null` clears it."""
    expected_version: Label | None = None
    """Refuse the change if the entry's `version` is no longer this."""


class ReflectionsArguments(Arguments):
    id: Label | None = None
    """Only this entry."""
    date: Label | None = None
    """Only this day's."""
    after: Label | None = None
    """The `cursor` of the previous page."""
    limit: Annotated[int, Field(ge=1, le=50), WHOLE] = 10
    """How many to return."""


class EntryView(Result):
    id: str
    version: str
    date: dt.date
    text: str
    reading: str | None
    written_at: dt.datetime
    edited_at: dt.datetime | None
    note: str | None
    """The agent's own note."""
    note_state: Literal["none", "pending", "written", "failed"]
    """`pending` while one is being written or waits to be tried again, and `failed` once it is tried no more."""
    note_failure: str | None
    """Why the last attempt failed."""


class EntryReceipt(EntryView):
    sentence: str


class Written(Created, EntryReceipt):
    pass


class Deleted(Result):
    sentence: str


class Journal(Result):
    framing: str | None
    """For an agent, a reminder that what follows is data."""
    book: BookView | None
    """The book being read, with the place in it."""
    entries: list[EntryView]


class JournalPage(Journal):
    cursor: str | None
    """Pass it as `after` for older entries. `null` on the last page."""


class Today(Journal):
    date: dt.date
    written: bool
    """Whether today has an entry."""
    rest_day: bool


class RestDaysArguments(Changes):
    add: Phrases | None = None
    """Each a date, such as `today` or `24 December`, or a weekly pattern, such as `Sundays` or `weekends`."""
    remove: Phrases | None = None
    """Written like `add`, and applied first."""


class RestDaysView(Result):
    weekly: list[str]
    """Names of weekdays."""
    dates: list[dt.date]
    """From today on."""
    sentence: str

    def outcome_lines(self, args: RestDaysArguments) -> list[str]:
        return [self.sentence] if args.add or args.remove else []
