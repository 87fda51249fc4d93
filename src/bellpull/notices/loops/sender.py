"""The loop that works one channel."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bellpull.core import failures
from bellpull.core.clock import monotonic
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.leases import RENEWAL, Leases, slept_since
from bellpull.core.errors import own_fault
from bellpull.core.interfaces.channel import ATTEMPT_SECONDS, SENT, Channel, Message, SendResult, SendStatus
from bellpull.core.loops import Loop, earliest
from bellpull.notices import channel_failures, local_previews, outbox
from bellpull.notices.active_channels import Channels
from bellpull.notices.local_previews import LocalPreview
from bellpull.notices.models import LINEUP, OUTBOX
from bellpull.notices.next_attempt import Chooser
from bellpull.notices.outbox import Attempt

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SendReport:
    work: Attempt | LocalPreview
    outcome: SendResult
    last: bool

    @property
    def complete(self) -> bool:
        return self.last and self.outcome.verdict is SendStatus.SENT


class ChannelSender(Loop):
    """Each step records the previous attempt and claims the next in one commit, then sends.

    An outcome is kept in memory until it has committed, so a database that is locked or full repeats nothing.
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
        self._saw_open = False
        self._last_detail = ""

    def step(self, now: datetime) -> datetime | None:
        with self._database.write() as tx:
            holding = self._record(tx, now)
            work = self._next(tx, now, holding)
            if isinstance(work, Attempt) and not holding:
                self._leases.take(tx, self._lease, now)
            elif self._report and not isinstance(work, Attempt):
                self._leases.release(tx, self._lease)
            claimed = monotonic()
        self._report = None
        if work is None or isinstance(work, datetime):
            return work
        if isinstance(work, Attempt) and slept_since(claimed):
            return now  # Another process may have sent it. If none has, the next step takes it back.
        self._report = self._send(work, now)
        if self._report.outcome.verdict is not SendStatus.SENT:
            failures.note("channel")
        return now

    def finish(self, now: datetime) -> None:
        if self._report:
            with self._database.write() as tx:
                self._record(tx, now)
                self._leases.release(tx, self._lease)
            self._report = None

    def _record(self, tx: Tx, now: datetime) -> bool:
        """Returns whether this process surely still holds the channel's lease."""
        report = self._report
        if report is None:
            return False
        lineup = self._channels.lineup(tx, now)
        if isinstance(report.work, LocalPreview):
            local_previews.record(tx, lineup, report.work, report.outcome)
            return False
        if report.outcome.verdict is not SendStatus.SENT and report.outcome.detail != self._last_detail:
            log.warning("%s did not confirm a message: %s", self._channel.name, report.outcome.detail)
        self._last_detail = report.outcome.detail
        mine = outbox.record(tx, lineup, report.work, report.outcome, last=report.last)
        # After a freeze or an outage the message may still be ours while the lease has been cleared away.
        return mine and now - report.work.began < RENEWAL

    def _next(self, tx: Tx, now: datetime, holding: bool) -> Attempt | LocalPreview | datetime | None:
        """The next work, or when there may be some."""
        name, lineup = self._channel.name, self._channels.lineup(tx, now)
        self.follows = OUTBOX if name in lineup.names else LINEUP
        if name not in lineup.names:
            return None
        taken = {} if holding else self._leases.of_others(tx, now)
        # In a run of whole successes there is no need to look for frozen messages each time.
        flowing = holding and not self._saw_open and self._report is not None and self._report.complete
        open_messages = [] if flowing else outbox.open_messages(tx)
        self._saw_open = bool(open_messages)
        if not holding and (orphans := [row for row in open_messages if self._is_orphan(row, taken)]):
            for row in orphans:
                outbox.freeze(tx, row, now)
            open_messages = outbox.open_messages(tx)
        later = [*taken.values(), lineup.patience_ends(name)]
        trouble = lineup.state.troubles.get(name)
        if trouble and trouble.waiting(now) and not lineup.may_cut_wait(name):
            return earliest([*later, trouble.retry_at])
        if self._lease in taken:
            return earliest(later)
        channel_failures.raise_alarms(tx, lineup, name)
        work: Attempt | LocalPreview | datetime | None
        if name in lineup.previewing:
            if isinstance(work := local_previews.pick(tx, lineup, name), LocalPreview):
                channel_failures.note_attempt(tx, name, now)
        else:
            frozen = [row for row in open_messages if row.holder is None]
            work = Chooser(tx, lineup, name, self._leases.holder, frozen).claim()
        if work is None or isinstance(work, datetime):
            return now if flowing else earliest([*later, work])
        return work

    def _is_orphan(self, row: Any, taken: dict[str, datetime]) -> bool:
        if row.holder == self._leases.holder:
            # Only after a commit that succeeded while appearing to fail.
            return bool(row.channel == self._channel.name)
        return row.holder is not None and outbox.lease_of(row.channel) not in taken

    def _send(self, work: Attempt | LocalPreview, now: datetime) -> SendReport:
        if isinstance(work, LocalPreview):
            return SendReport(work, send_whole(self._channel, work.message, now), last=True)
        parts = _split(self._channel, work.message)
        if not parts:
            return SendReport(work, _UNRENDERABLE, last=True)
        index = min(work.part, len(parts) - 1)
        return SendReport(work, _try(self._channel, parts[index], work.repeat, now), last=index == len(parts) - 1)


_UNRENDERABLE = SendResult(SendStatus.REJECTED, "bellpull could not render the message")


def send_whole(channel: Channel[Any], message: Message, now: datetime) -> SendResult:
    """Try every part once, with no record and no retry."""
    parts = _split(channel, message)
    for part in parts:
        if (outcome := _try(channel, part, False, now)).verdict is not SendStatus.SENT:
            return outcome
    return SENT if parts else _UNRENDERABLE


def _split(channel: Channel[Any], message: Message) -> Sequence[Any]:
    try:
        return channel.parts(message)
    except Exception:
        log.exception("%s could not render %s", channel.name, message.id)
        return ()


def _try(channel: Channel[Any], part: Any, repeat: bool, now: datetime) -> SendResult:
    try:
        return channel.send(part, repeat=repeat, now=now)
    except Exception as fault:  # noqa: BLE001 - the outbox must go on
        return SendResult(SendStatus.UNKNOWN, own_fault(fault))
