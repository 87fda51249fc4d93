"""The loop that sends the outbox's messages through one channel."""

import logging
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bellpull.core import failures
from bellpull.core.clock import monotonic
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.leases import RENEWAL, Leases, may_have_expired
from bellpull.core.interfaces.channel import (
    ATTEMPT_SECONDS,
    Channel,
    SendResult,
    SendStatus,
    send_attachment,
    send_part,
    send_whole,
)
from bellpull.core.loops import Loop, earliest
from bellpull.notices import (
    channel_failures,
    channel_order,
    daily_quota,
    ledger,
    lineup,
    local_previews,
    outbox,
    progress,
)
from bellpull.notices.active_channels import Channels
from bellpull.notices.lineup import Lineup
from bellpull.notices.local_previews import LocalPreview
from bellpull.notices.models import CHANNEL_SWITCHES, OUTBOX
from bellpull.notices.next_attempt import AttemptChooser
from bellpull.notices.outbox import Attempt
from bellpull.notices.progress import ProgressEdit

log = logging.getLogger(__name__)

Work = Attempt | ProgressEdit | LocalPreview
# What only the holder of the channel's lease may do.
_LEASED = Attempt, ProgressEdit


@dataclass(frozen=True)
class SendReport:
    """An attempt that has been made and not yet recorded."""

    work: Work
    result: SendResult
    last: bool

    @property
    def complete(self) -> bool:
        return self.last and self.result.ok


class ChannelSender(Loop):
    """Each step records the previous attempt and claims the next in one commit, then sends.

    A result is kept in memory until it has committed, so a database that is locked or full repeats nothing.
    """

    follows = OUTBOX
    step_seconds = 3 * ATTEMPT_SECONDS

    def __init__(self, channel: Channel[Any], channels: Channels, database: Database, leases: Leases) -> None:
        self.name = f"sender {channel.name}"
        self._channel = channel
        self._channels = channels
        self._database = database
        self._leases = leases
        self._lease = outbox.lease_of(channel.name)
        self._report: SendReport | None = None
        self._lineup: Lineup | None = None
        self._hints = 0
        self._saw_open = False
        self._last_detail = ""
        database.listen(self._count_hints)

    def _count_hints(self, hints: set[str]) -> None:
        if OUTBOX in hints:
            self._hints += 1

    def step(self, now: datetime) -> datetime | None:
        with self._database.write() as tx:
            work, lined_up = self._advance_lineup(tx, now) or self._record_and_claim(tx, now)
            claimed = monotonic()
        self._report, self._lineup = None, lined_up
        if work is None or isinstance(work, datetime):
            return work
        if isinstance(work, _LEASED) and may_have_expired(claimed):
            return now  # Another process may have sent it. If none has, the next step takes it back.
        self._report = self._send(work, now)
        if not self._report.result.ok:
            failures.record("channel")
        return now

    def finish(self, now: datetime) -> None:
        if self._report:
            with self._database.write() as tx:
                self._record(tx, now)
                self._leases.release(tx, self._lease)
            self._report = None

    def _advance_lineup(self, tx: Tx, now: datetime) -> tuple[Attempt, Lineup] | None:
        report, before = self._report, self._lineup
        if not (report and report.complete and before and before.may_go_on(self._hints, now)):
            return None
        if not (moved := lineup.advance(tx, before, report.result.receipt, now)):
            return None
        daily_quota.count(tx, self._channel, now)
        return moved.current, moved

    def _record_and_claim(self, tx: Tx, now: datetime) -> tuple[Work | datetime | None, Lineup | None]:
        holding = self._record(tx, now)
        # While whole messages keep being sent, there is no need to look for interrupted ones at each step.
        succeeding = holding and not self._saw_open and self._report is not None and self._report.complete
        work = self._next(tx, now, holding=holding, succeeding=succeeding)
        if isinstance(work, _LEASED) and not holding:
            self._leases.take(tx, self._lease, now)
        elif self._report and not isinstance(work, _LEASED):
            self._leases.release(tx, self._lease)
        # This commit's own hint would end a lineup at once.
        if succeeding and isinstance(work, Attempt) and OUTBOX not in tx.hints:
            return work, lineup.claim(tx, self._channels.active(tx, now), work, self._hints, self._lineup)
        return work, None

    def _record(self, tx: Tx, now: datetime) -> bool:
        """Returns whether this process surely still holds the channel's lease."""
        report = self._report
        if report is None:
            return False
        if self._lineup:
            lineup.settle(tx, self._leases.holder, self._channel.name)
        active = self._channels.active(tx, now)
        if isinstance(report.work, LocalPreview):
            local_previews.record(tx, active, report.work, report.result)
            return False
        if report.result.status in (SendStatus.SENT, SendStatus.UNKNOWN):
            daily_quota.count(tx, self._channel, now)
        if isinstance(report.work, ProgressEdit):
            progress.record(tx, report.work, report.result, now)
            return False
        if not report.result.ok and report.result.detail != self._last_detail:
            log.warning("%s did not confirm a message: %s", self._channel.name, report.result.detail)
        self._last_detail = report.result.detail
        mine = outbox.record(tx, active, report.work, report.result, last=report.last)
        # After a freeze or an outage the message may still be ours while the lease has been cleared away.
        return mine and now - report.work.began < RENEWAL

    def _next(self, tx: Tx, now: datetime, *, holding: bool, succeeding: bool) -> Work | datetime | None:
        """The next work, or when there may be some."""
        name, active = self._channel.name, self._channels.active(tx, now)
        self.follows = OUTBOX if name in active.names else CHANNEL_SWITCHES
        if name not in active.names:
            return None
        if daily_quota.follow_channels(tx, active) | channel_order.follow(tx, active):
            ledger.reroute_all(tx, now)
        taken = {} if holding else self._leases.held_by_other_processes(tx, now)
        open_messages = [] if succeeding else outbox.open_messages(tx)
        self._saw_open = bool(open_messages)
        if not holding and (orphans := [row for row in open_messages if self._is_orphan(row, taken)]):
            for holder, channel in {(row.holder, row.channel) for row in orphans if row.stage}:
                lineup.settle(tx, holder, channel)
            for row in orphans:
                if not row.stage:
                    outbox.freeze(tx, row, now)
            open_messages = outbox.open_messages(tx)
        later = [*taken.values(), active.next_failover_at(name)]
        failure = active.state.troubles.get(name)
        if failure and failure.waiting(now) and not active.may_try_other_messages(name):
            return earliest([*later, failure.retry_at])
        if self._lease in taken:
            return earliest(later)
        channel_failures.raise_alarms(tx, active, name)
        work: Work | datetime | None
        if name in active.previewing:
            if isinstance(work := local_previews.pick(tx, active, name), LocalPreview):
                channel_failures.note_attempt(tx, name, now)
        else:
            frozen = [row for row in open_messages if row.holder is None]
            work = AttemptChooser(tx, active, name, self._leases.holder, frozen).claim()
            if not isinstance(work, Attempt):
                work = progress.pick(tx, active, name) or work
        if work is None or isinstance(work, datetime):
            return now if succeeding else earliest([*later, work])
        return work

    def _is_orphan(self, row: Any, taken: dict[str, datetime]) -> bool:
        """Whether a message is claimed by a sender that is no longer sending it."""
        if row.holder == self._leases.holder:
            # Only after a commit that succeeded while appearing to fail.
            return bool(row.channel == self._channel.name)
        return row.holder is not None and outbox.lease_of(row.channel) not in taken

    def _send(self, work: Work, now: datetime) -> SendReport:
        if isinstance(work, ProgressEdit):
            return SendReport(work, progress.send(self._channel, work, now), last=True)
        if isinstance(work, LocalPreview):
            return SendReport(work, send_whole(self._channel, work.message, now), last=True)
        if work.file:
            result = send_attachment(self._channel, work.message, work.file, now, repeat=work.file_repeats)
            return SendReport(work, result, last=False)
        return SendReport(work, *send_part(self._channel, work.message, work.part, now, repeat=work.repeat))
