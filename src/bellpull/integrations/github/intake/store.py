"""What intake remembers: how far each repository has been read, and each thread that it took in."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict

from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.integrations.github.intake.tables import arrivals

INTAKE, SOURCE = "intake", "intake@github"


class ListingCursor(BaseModel):
    """A reading of the list, over as many pages as it takes."""

    model_config = ConfigDict(frozen=True)

    began_at: datetime
    next_page: str | None = None
    found: int = 0


class IntakeFailure(BaseModel):
    """A run of polls that failed."""

    model_config = ConfigDict(frozen=True)

    since: datetime
    failures: int
    cause: str
    told: bool


class WatchedRepo(BaseModel):
    """One repository. `floor` and a walk's beginning are by GitHub's clock, and the other times by ours."""

    model_config = ConfigDict(frozen=True)

    enabled_at: datetime
    tried_at: datetime
    due_at: datetime
    polled_at: datetime | None = None
    # What was opened before this has been seen, or is backlog.
    floor: datetime | None = None
    walk: ListingCursor | None = None
    trouble: IntakeFailure | None = None


class WatchedRepos(StoredState):
    stored_as = "intake"

    repos: dict[str, WatchedRepo] = {}  # noqa: RUF012 - pydantic copies it


def sweep(tx: Tx, before: datetime, batch: int) -> int:
    return delete_batch(tx, arrivals.c.target, batch, arrivals.c.ended_at < before)
