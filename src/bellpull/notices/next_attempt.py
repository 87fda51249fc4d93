"""Chooses a channel's next attempt, so that one notice on which the channel fails does not block the others.

Each retry carries everything that waits, so an outage ends in one digest. If that fails, a few trials follow at once,
each with only some of the notices. A trial that succeeds shows that the channel works. The rest are then halved until
the bad notice is alone, and that one is set aside.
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
from bellpull.notices.active_channels import TRIALS, ActiveChannels, ChannelFailure, ChannelState, longest_wait
from bellpull.notices.models import Notice
from bellpull.notices.outbox import Attempt
from bellpull.notices.set_aside import NoticeFailure
from bellpull.notices.tables import notices, setbacks

# However long the channel backs off, a notice that was never tried waits no longer than this after a retry.
UNTRIED_WAIT = timedelta(seconds=15)
# Only notices that first failed this recently get more than one trial after a retry, to spare a service that is down.
RECENT = timedelta(seconds=30)
FIRST_ASIDE_RETRY = timedelta(seconds=4)
BETWEEN_ASIDE_RETRIES = timedelta(seconds=5)
MOST_IN_A_TRIAL = 1000


class AttemptChooser:
    """Makes one choice for one channel, inside one transaction."""

    def __init__(self, tx: Tx, active: ActiveChannels, name: str, holder: str, frozen: list[Row[Any]]) -> None:
        self._tx, self._active, self._name, self._holder, self._frozen = tx, active, name, holder, frozen
        self._now = active.now
        self._failed = set_aside.on_channel(tx, name)

    def claim(self) -> Attempt | datetime | None:
        """The next attempt, marked as in flight, or when there may be one."""
        failure = self._active.failure(self._name)
        if failure and failure.trials:
            if attempt := self._trial(failure):
                return attempt
            ChannelState.load(self._tx).set_failure(self._tx, self._name, failure.model_copy(update={"trials": 0}))
        # A retry would be slow, so untried notices go first.
        if failure and failure.slow and (attempt := self._take(self._untried, trial=True)):
            return attempt
        if failure and failure.waiting(self._now):
            if not (failure.suspect_at and self._tx.execute(self._queue.head.where(self._untried)).first()):
                return failure.retry_at
            if self._now < (early := failure.suspect_at + UNTRIED_WAIT):
                return min(early, failure.retry_at)
        work = (None if failure else self._unsuspected()) or self._take() or self._aside()
        if isinstance(work, Attempt):
            channel_failures.note_attempt(self._tx, self._name, self._now)
        return work

    def _trial(self, failure: ChannelFailure) -> Attempt | None:
        if attempt := self._take(self._untried, trial=True):
            return attempt
        suspects = self._suspects()
        if failure.trials < TRIALS:
            suspects = [
                (notice, row) for notice, row in suspects if row.batch > 1 and row.first_at > self._now - RECENT
            ]
        # Trying one that has just failed alone would show nothing new.
        since = failure.suspect_at or self._now
        return self._take_subset(
            [(n, row) for n, row in suspects if row.batch > 1 or row.narrowed_at < since], trial=True
        )

    def _unsuspected(self) -> Attempt | None:
        """While the channel works, notices that are likely to succeed go before those that have failed."""
        if not self._failed:
            return None
        if not self._active.state.excused.get(self._name):
            return self._take(notices.c.message_id.is_(None) | self._untried)
        return self._take(self._untried) or self._take_subset([each for each in self._suspects() if each[1].batch > 1])

    def _aside(self) -> Attempt | datetime | None:
        """Retry the set-aside notice that is due first, or say when it is due."""
        rows = [row for row in self._failed.values() if row.aside]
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
        queued = [notice for notice in ledger.load(self._tx, self._queue.queued) if notice.seq in self._failed]
        pairs = ((notice, self._failed[notice.seq]) for notice in queued)
        return [(notice, row._replace(batch=1) if notice.message_id else row) for notice, row in pairs]

    def _take_subset(self, suspects: Sequence[tuple[Notice, NoticeFailure]], *, trial: bool = False) -> Attempt | None:
        return self._take(notices.c.seq.in_(_subset(suspects)[:MOST_IN_A_TRIAL]), trial=trial) if suspects else None

    def _take(self, *only: ColumnElement[bool], trial: bool = False) -> Attempt | None:
        attempt = outbox.claim(self._tx, self._active, self._name, self._holder, self._frozen, only)
        return attempt and replace(attempt, trial=trial)

    @property
    def _queue(self) -> queue.ChannelQueue:
        return queue.waiting_for(self._name, self._active)

    @property
    def _untried(self) -> ColumnElement[bool]:
        return ~exists().where(setbacks.c.notice_seq == notices.c.seq, setbacks.c.channel == self._name)


def _subset(suspects: Sequence[tuple[Notice, NoticeFailure]]) -> list[int]:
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
    return row.narrowed_at + back_off(FIRST_ASIDE_RETRY, row.failures - 1, longest_wait(in_doubt=row.in_doubt))
