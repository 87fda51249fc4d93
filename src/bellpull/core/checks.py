"""The types and text formats that health checks share."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pydantic import computed_field
from sqlalchemy import Select, func, select

from bellpull.core.db.database import Tx
from bellpull.core.operations.fields import Result
from bellpull.core.text.display import counted

# Counting stops here, so that a check costs the same however much is stored.
MOST_COUNTED = 1000
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


class Check(Result):
    summary: str
    """This part's state, in a few words."""
    problems: list[str] = []  # noqa: RUF012 - pydantic copies it
    """What is wrong with it, each with what to do."""
    figures: dict[str, int | float] = {}  # noqa: RUF012
    """Counts, which stop at 1,000 where they are of rows, and ages in seconds."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return not self.problems


@dataclass(frozen=True)
class CheckContext:
    now: datetime
    for_owner: bool

    def detail(self, words: str | None) -> str:
        """The words in brackets for the owner, and nothing for others: a cause may quote an address or a name."""
        return f" ({words.rstrip('.')})" if words and self.for_owner else ""

    def since(self, moment: datetime) -> str:
        return rough_duration(self.now - moment)


# A health check that needs no database, and one that reads it.
CheckFunction = Callable[[CheckContext], Check]
DatabaseCheckFunction = Callable[[Tx, CheckContext], Check]


def rough_duration(length: timedelta) -> str:
    """The length in one unit, rounded down, such as `3 hours`."""
    seconds = max(int(length.total_seconds()), 0)
    noun, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), _UNITS[-1])
    return counted(seconds // size, noun)


def exact_duration(length: timedelta) -> str:
    """The length in as many units as it needs, such as `1 hour 30 minutes`."""
    words, left = [], int(length.total_seconds())
    for noun, size in _UNITS:
        count, left = divmod(left, size)
        words += [counted(count, noun)] if count else []
    return " ".join(words)


def count_of(tx: Tx, rows: Select[Any]) -> int:
    return int(tx.execute(select(func.count()).select_from(rows.limit(MOST_COUNTED).subquery())).scalar_one())


# How long a single failure is reported, for a service that is tried again only when it is next needed.
RECENT = timedelta(hours=1)
# Failed polls in a row before that is reported. One can fail just because a laptop woke before its network.
FAILED_POLLS = 3
