"""Stores how far each repository has been read, and deletes old records of threads."""

from datetime import datetime, timedelta

from pydantic import BaseModel

from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.retry import Backoff
from bellpull.integrations.github.intake.tables import arrivals

INTAKE, SOURCE = "intake", "intake@github"


class ListingCursor(BaseModel, frozen=True):
    """The position in a pass over a repository's threads, which may take several pages."""

    began_at: datetime
    next_page: str | None = None
    found: int = 0


class IntakeFailure(Backoff):
    """Polls that failed in a row. The poller passes each wait itself, since it depends on `poll_seconds`."""

    first_wait = longest_wait = timedelta()

    # Whether the owner has had an alarm about it.
    told: bool = False


class WatchedRepo(BaseModel, frozen=True):
    """One repository's polling state. `floor` and `walk.began_at` are by GitHub's clock, the other times by ours."""

    enabled_at: datetime
    tried_at: datetime
    due_at: datetime
    polled_at: datetime | None = None
    # Threads opened before this have been seen, or predate intake and are left alone.
    floor: datetime | None = None
    walk: ListingCursor | None = None
    trouble: IntakeFailure | None = None


class WatchedRepos(StoredState):
    stored_as = "intake"

    repos: dict[str, WatchedRepo] = {}  # noqa: RUF012 - pydantic copies it


def delete_ended(tx: Tx, before: datetime, batch: int) -> int:
    return delete_batch(tx, arrivals.c.target, batch, arrivals.c.ended_at < before)
