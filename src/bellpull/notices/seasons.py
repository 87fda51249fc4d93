"""Starts and ends seasons: long breaks in which agents' notices are recorded but not sent."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field

from bellpull.core.callers import Role
from bellpull.core.clock_jumps import note_time
from bellpull.core.db.database import Tx
from bellpull.core.operations import Call
from bellpull.core.operations.fields import DAYS
from bellpull.notices import ledger, pause_history
from bellpull.notices.pacing import Season

Days = Annotated[int, Field(ge=1, le=365), DAYS]


def note_owner_activity(call: Call) -> None:
    """Record that the owner is active, as any call by the owner or by an assistant shows."""
    note_time(call.tx, call.now)  # With no server running, only calls store the time.
    if call.caller.role.covers(Role.ASSISTANT):
        season = Season.load(call.tx)
        # A burst of calls is noted once, which saves a write in each.
        if season.owner_seen_at is None or abs(call.now - season.owner_seen_at) >= timedelta(seconds=1):
            season.change(call.tx, owner_seen_at=call.now)


class SeasonFollower:
    """Is told when a season begins, changes or ends, in the same transaction and after `Season` is updated."""

    def began(self, tx: Tx, now: datetime) -> None: ...

    def changed(self, tx: Tx, now: datetime) -> None:
        """Its settings were changed while it lasts."""

    def ended(self, tx: Tx, since: datetime, now: datetime) -> None: ...


SEASON = "season"


def enter_season(tx: Tx, now: datetime, followers: Sequence[SeasonFollower], *, automatic: bool) -> None:
    Season.load(tx).change(tx, since=now, automatic=automatic)
    pause_history.begin(tx, "season", now)
    ledger.reroute_all(tx, now)
    for follower in followers:
        follower.began(tx, now)


def leave_season(tx: Tx, since: datetime, now: datetime, followers: Sequence[SeasonFollower]) -> None:
    Season.load(tx).change(tx, since=None, automatic=False)
    pause_history.end(tx, "season", now)
    for follower in followers:
        follower.ended(tx, since, now)
    ledger.withdraw(tx, SEASON, now)
    ledger.reroute_all(tx, now)
