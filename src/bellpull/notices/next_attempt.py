"""Chooses a channel's next attempt so that a message on which it fails holds up no other.

Each retry carries all that waits, so an outage ends in one digest. If that fails, a few trials follow at once, each
with a share of it. A trial that passes shows that the channel works, and the rest is halved until the bad one is alone.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row, exists

from bellpull.core.clock import SKEW
from bellpull.core.db.database import Tx
from bellpull.core.retry import back_off
from bellpull.notices import channel_failures, ledger, outbox, queue, set_aside
from bellpull.notices.active_channels import (
    SLOWEST_REPEAT,
    SLOWEST_RETRY,
    TRIALS,
    ActiveChannels,
    ChannelFailure,
    ChannelState,
)
from bellpull.notices.models import Notice
from bellpull.notices.outbox import Attempt
from bellpull.notices.set_aside import NoticeFailure
from bellpull.notices.tables import notices

# However long the channel is backing off, a notice that was never tried waits no longer than this after a retry.
UNTRIED_WAIT = timedelta(seconds=15)
# Only notices that first failed this lately get more than one trial after a retry, which spares a service that is down.
RECENT = timedelta(seconds=30)
FIRST_ASIDE_RETRY = timedelta(seconds=4)
BETWEEN_ASIDE_RETRIES = timedelta(seconds=5)
MOST_IN_A_TRIAL = 1000


class Chooser:
    """One choice for one channel, inside one transaction."""

    def __init__(self, tx: Tx, lineup: ActiveChannels, name: str, holder: str, frozen: list[Row[Any]]) -> None:
        self._tx, self._lineup, self._name, self._holder, self._frozen = tx, lineup, name, holder, frozen
        self._now = lineup.now
        self._known = set_aside.on_channel(tx, name)

    def claim(self) -> Attempt | datetime | None:
        """The next attempt, marked as in flight, or when there may be one."""
        trouble = self._lineup.trouble(self._name)
        if trouble and trouble.trials:
            if attempt := self._trial(trouble):
                return attempt
            ChannelState.load(self._tx).with_trouble(self._tx, self._name, trouble.model_copy(update={"trials": 0}))
        # A retry would take too long to go first.
        if trouble and trouble.slow and (attempt := self._take(self._untried, trial=True)):
            return attempt
        if trouble and trouble.waiting(self._now):
            if not (trouble.suspect_at and self._tx.execute(self._offered.head.where(self._untried)).first()):
                return trouble.retry_at
            if self._now < (early := trouble.suspect_at + UNTRIED_WAIT):
                return min(early, trouble.retry_at)
        work = (None if trouble else self._unsuspected()) or self._take() or self._aside()
        if isinstance(work, Attempt):
            channel_failures.note_attempt(self._tx, self._name, self._now)
        return work

    def _trial(self, trouble: ChannelFailure) -> Attempt | None:
        if attempt := self._take(self._untried, trial=True):
            return attempt
        suspects = self._suspects()
        if trouble.trials < TRIALS:
            suspects = [
                (notice, row) for notice, row in suspects if row.batch > 1 and row.first_at > self._now - RECENT
            ]
        # One that has just failed alone has nothing more to show.
        since = trouble.suspect_at or self._now
        return self._take_share(
            [(n, row) for n, row in suspects if row.batch > 1 or row.narrowed_at < since], trial=True
        )

    def _unsuspected(self) -> Attempt | None:
        """While the channel works, what is likely to pass goes before what has failed."""
        if not self._known:
            return None
        if not self._lineup.state.excused.get(self._name):
            return self._take(notices.c.message_id.is_(None) | self._untried)
        return self._take(self._untried) or self._take_share([each for each in self._suspects() if each[1].batch > 1])

    def _aside(self) -> Attempt | datetime | None:
        rows = [row for row in self._known.values() if row.aside]
        if not rows:
            return None
        row = min(rows, key=_next_try)
        latest = max(each.narrowed_at for each in rows)
        due = max(_next_try(row), latest + BETWEEN_ASIDE_RETRIES)
        if latest - SKEW <= self._now < due:
            return due
        set_aside.offer_again(self._tx, self._name, row.notice_seq)
        if attempt := self._take(notices.c.seq == row.notice_seq):
            return attempt
        set_aside.keep_aside(self._tx, self._name, row.notice_seq, self._now)
        return self._now + BETWEEN_ASIDE_RETRIES

    def _suspects(self) -> list[tuple[Notice, NoticeFailure]]:
        """The queued notices that have failed here. A frozen message cannot be divided, so it counts as one."""
        queued = [notice for notice in ledger.load(self._tx, self._offered.queued) if notice.seq in self._known]
        pairs = ((notice, self._known[notice.seq]) for notice in queued)
        return [(notice, row._replace(batch=1) if notice.message_id else row) for notice, row in pairs]

    def _take_share(self, suspects: Sequence[tuple[Notice, NoticeFailure]], *, trial: bool = False) -> Attempt | None:
        return self._take(notices.c.seq.in_(_share(suspects)[:MOST_IN_A_TRIAL]), trial=trial) if suspects else None

    def _take(self, *only: ColumnElement[bool], trial: bool = False) -> Attempt | None:
        attempt = outbox.claim(self._tx, self._lineup, self._name, self._holder, self._frozen, only)
        return attempt and replace(attempt, trial=trial)

    @property
    def _offered(self) -> queue.SendCandidate:
        return queue.offer(self._name, self._lineup.ahead_of(self._name))

    @property
    def _untried(self) -> ColumnElement[bool]:
        table = set_aside.setbacks
        return ~exists().where(table.c.notice_seq == notices.c.seq, table.c.channel == self._name)


def _share(suspects: Sequence[tuple[Notice, NoticeFailure]]) -> list[int]:
    """Some of the least suspect notices: always fewer than were in the message in which they failed, or one."""
    batch = max(row.batch for _, row in suspects)
    if batch == 1:
        return [min(suspects, key=lambda pair: pair[1].narrowed_at)[0].seq]
    least = sorted((notice for notice, row in suspects if row.batch == batch), reverse=True)
    # Bad notices tend to share a source, and the busiest one at that.
    sources = [source for source, _ in reversed(Counter(notice.source for notice in least).most_common())]
    if len(least) >= batch and len(sources) > 1:
        least = [notice for notice in least if notice.source in sources[: len(sources) // 2]]
    return [notice.seq for notice in (least if len(least) < batch else least[: batch // 2])]


def _next_try(row: NoticeFailure) -> datetime:
    longest = SLOWEST_REPEAT if row.in_doubt else SLOWEST_RETRY
    return row.narrowed_at + back_off(FIRST_ASIDE_RETRY, row.failures - 1, longest)
