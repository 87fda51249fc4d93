"""The loop that sends one bot's replies and edits its settled cards. It runs for a send-only bot too."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from bellpull.agent.chat.conversations import LATE_AFTER
from bellpull.bot.bots import Bot
from bellpull.bot.jobs import BotJob, is_final, waiting_jobs
from bellpull.bot.posts import Edit, Reply
from bellpull.core import failures
from bellpull.core.clock import monotonic
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.leases import Leases, may_have_expired
from bellpull.core.interfaces.channel import ATTEMPT_SECONDS, SENT, SendResult, SendStatus, try_send
from bellpull.core.loops import Loop, earliest
from bellpull.core.retry import back_off
from bellpull.core.text.display import printable
from bellpull.core.text.masking import mask
from bellpull.core.text.times import show_moment
from bellpull.core.zone import owner_zone
from bellpull.notices import channel_failures, daily_quota, ledger
from bellpull.notices.active_channels import ChannelFailure, ChannelState, after_failed_send
from bellpull.notices.deliveries import AMENDMENTS
from bellpull.notices.pacing import Pacing

log = logging.getLogger(__name__)

# A job that has failed for this long, while the service answers other calls, is set aside so that the rest can go.
SET_ASIDE_AFTER = timedelta(seconds=5)
FIRST_RETRY = timedelta(seconds=10)
SLOWEST_RETRY = timedelta(minutes=10)
ALARM_GAP = timedelta(days=1)


class ReplySender(Loop):
    """Each step records the previous attempt and claims the next in one commit, then sends.

    While the service is down every job waits, so that they keep their order.
    """

    follows = AMENDMENTS
    step_seconds = 3 * ATTEMPT_SECONDS

    def __init__(self, bot: Bot, database: Database, leases: Leases) -> None:
        self.name = f"replies {bot.name}"
        self._bot = bot
        self._database = database
        self._leases = leases
        self._lease = f"{bot.kind} {bot.id} replies"
        self._done: tuple[BotJob, SendResult] | None = None
        self._outage: ChannelFailure | None = None
        # What is set aside: one job, by its key (which has a space), or all replies to a chat that is gone, by its id.
        self._aside: dict[str, ChannelFailure] = {}
        self._alarmed_at: dict[str, datetime] = {}

    def step(self, now: datetime) -> datetime | None:
        with self._database.write() as tx:
            self._record(tx, now)
            job = self._pause(tx, now) or self._next(tx, now)
            if isinstance(job, BotJob):
                job.begin(tx)
                send = self._prepare(tx, job, now)
                self._leases.take(tx, self._lease, now)
            elif self._done:
                self._leases.release(tx, self._lease)
            claimed = monotonic()
        self._done = None
        if not isinstance(job, BotJob):
            return job
        if may_have_expired(claimed):
            self._done = BotJob(job.key, None, lambda *_: None), SendResult(SendStatus.UNKNOWN, "bellpull was paused")
            return now  # Another process may have sent it. If none has, it is still queued.
        result = try_send(send)
        self._done = job, result
        self._plan_retry(job, result, timedelta(seconds=monotonic() - claimed), now)
        return now

    def finish(self, now: datetime) -> None:
        if self._done:
            with self._database.write() as tx:
                self._record(tx, now)
                self._leases.release(tx, self._lease)

    def _pause(self, tx: Tx, now: datetime) -> datetime | None:
        """When a rate limit, an outage or another process's lease ends, if one holds up every job."""
        limits = [
            failure
            for name, failure in ChannelState.load(tx).troubles.items()
            if name in self._bot.names and failure.rate_limited
        ]
        ends = [failure.retry_at for failure in (*limits, self._outage) if failure and failure.waiting(now)]
        return max(ends, default=None) or self._leases.held_by_other_processes(tx, now).get(self._lease)

    def _next(self, tx: Tx, now: datetime) -> BotJob | datetime | None:
        """The first job that is not set aside; else the first whose wait is over; else when one's will be."""
        retries, ends = [], []
        for job in waiting_jobs(tx, self._bot):
            own = self._aside.get(job.key)
            chat = self._aside.get(job.item.chat) if isinstance(job.item, Reply) else None
            if waits := [each.retry_at for each in (own, chat) if each and each.waiting(now)]:
                ends.append(max(waits))
            elif morning := self._held_until(tx, job, now):
                ends.append(morning)
            elif own:
                retries.append(job)
            else:
                return job
        if not (retries or ends):
            self._aside.clear()
        return retries[0] if retries else earliest(ends)

    def _held_until(self, tx: Tx, job: BotJob, now: datetime) -> datetime | None:
        """A late reply waits for the end of quiet hours, on a channel where it would ring."""
        late = isinstance(job.item, Reply) and job.queued and now - job.queued.created_at > LATE_AFTER
        hours, zone = Pacing.load(tx).quiet_hours, owner_zone(tx)
        would_ring = self._bot.channel.always_rings and late
        return hours.end_after(now, zone) if would_ring and hours and hours.cover(now, zone) else None

    def _prepare(self, tx: Tx, job: BotJob, now: datetime) -> Callable[[], SendResult]:
        """The attempt, to be made outside the transaction. A late reply says so, and is silent in quiet hours."""
        item, row, channel = job.item, job.queued, self._bot.channel
        if isinstance(item, Edit):
            return partial(channel.edit, item.receipt, item.part, " ".join(mask(printable(item.line)).split()), now)
        if item is None or row is None:
            return lambda: SENT
        part, remark = item.post.part, "(Delayed.)" if now - row.created_at > LATE_AFTER else ""
        # Only the owner may learn the owner's local time.
        if remark and item.chat in self._bot.owners(self._bot.state(tx)):
            zone = owner_zone(tx)
            remark = f"(Delayed since {show_moment(row.created_at, now, zone)}.)"
            part = replace(part, silent=True) if Pacing.load(tx).quiet_at(now, zone) else part
        return partial(channel.reply, item.chat, part, repeat=row.uncertain, now=now, topic=item.topic, remark=remark)

    def _plan_retry(self, job: BotJob, result: SendResult, took: timedelta, now: datetime) -> None:
        chat = job.item.chat if isinstance(job.item, Reply) else ""
        before = self._aside.get(job.key) or self._aside.get(chat) or self._outage
        if not result.ok:
            failures.record(f"{self._bot.kind} reply")
            if not (before and before.cause == result.detail):
                log.warning("%s did not confirm a reply or an edit: %s", self._bot.name, result.detail)
        failure, self._outage = after_failed_send(before, result, now, now), None
        self._aside.pop(chat, None)
        if is_final(job.item, result):
            self._aside.pop(job.key, None)
        elif result.status is SendStatus.GONE:
            self._aside[chat] = failure
        elif job.key in self._aside or (result.may_be_message_fault and self._fails_alone(failure, took, now)):
            earlier = self._aside[job.key].failures if job.key in self._aside else 0
            retry_at = now + took + back_off(FIRST_RETRY, earlier, SLOWEST_RETRY)
            self._aside[job.key] = failure.model_copy(update={"retry_at": retry_at, "failures": earlier + 1})
        else:
            self._outage = failure

    def _fails_alone(self, failure: ChannelFailure, took: timedelta, now: datetime) -> bool:
        return now + took - failure.since >= SET_ASIDE_AFTER and try_send(partial(self._bot.channel.probe, now)).ok

    def _record(self, tx: Tx, now: datetime) -> None:
        if self._done is None:
            return
        job, result = self._done
        job.record(tx, result, now)
        self._alarm(tx, job, result, now)
        if job.item and result.ok:
            channel = self._bot.channel
            daily_quota.count(tx, channel, now, channel.edit_cost if isinstance(job.item, Edit) else 1)
        for name in self._bot.names:
            # A limit or an outage is the bot's, so the outbox is told of them. A chat that is gone may be another.
            failure = ChannelState.load(tx).troubles.get(name)
            over = failure and not failure.gone and not failure.waiting(now) and result.receipt
            if result.status is SendStatus.RATE_LIMITED or over:
                channel_failures.note_result(tx, name, result, now, now)

    def _alarm(self, tx: Tx, job: BotJob, result: SendResult, now: datetime) -> None:
        """Tell the owner of a reply to them that is refused or stuck, each at most once a day."""
        if not (isinstance(job.item, Reply) and job.queued):
            return
        subject = f"{self._bot.kind} {job.key}"
        if result.ok:
            ledger.withdraw(tx, subject, now)
            return
        if result.status is SendStatus.REJECTED:
            problem = "was refused, and will not be sent"
        elif (job.key in self._aside or job.item.chat in self._aside) and now - job.queued.created_at > LATE_AFTER:
            problem = "has not arrived, and is still being tried"
        else:
            return
        last = self._alarmed_at.get(problem)
        if job.item.chat in self._bot.owners(self._bot.state(tx)) and not (last and abs(now - last) < ALARM_GAP):
            self._alarmed_at[problem] = now
            text = f"A reply to you through `{self._bot.name}` {problem}: {result.detail}."
            ledger.raise_alarm(tx, f"{text} `bellpull turns` has what your agent wrote.", now, subject)
