"""The loop that sends one bot's replies and edits its settled cards. It reads no updates, so it runs when send-only."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from bellpull.agent.chat.conversations import LATE
from bellpull.bot.bots import Bot
from bellpull.bot.jobs import Job, is_final, waiting_jobs
from bellpull.bot.posts import Edit, Reply
from bellpull.core import failures
from bellpull.core.clock import monotonic
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.leases import Leases, slept_since
from bellpull.core.interfaces.bot_channel import address_of
from bellpull.core.interfaces.channel import ATTEMPT_SECONDS, SENT, SendResult, SendStatus, try_send
from bellpull.core.loops import Loop, earliest
from bellpull.core.retry import back_off
from bellpull.core.text.times import show_moment
from bellpull.core.zone import owner_zone
from bellpull.notices import channel_failures, ledger
from bellpull.notices.active_channels import ChannelFailure, ChannelState, worsened
from bellpull.notices.deliveries import AMENDMENTS
from bellpull.notices.pacing import Pacing

log = logging.getLogger(__name__)

# A job that has failed for this long, while Telegram answers other calls, is set aside so that the rest can go.
PATIENCE = timedelta(seconds=5)
FIRST_RETRY = timedelta(seconds=10)
SLOWEST_RETRY = timedelta(minutes=10)
ALARM_GAP = timedelta(days=1)


class ReplySender(Loop):
    """Each step records the previous attempt and claims the next in one commit, as a sender does.

    While Telegram is down every job waits, so that they keep their order.
    """

    follows = AMENDMENTS
    step_seconds = 3 * ATTEMPT_SECONDS

    def __init__(self, bot: Bot, database: Database, leases: Leases) -> None:
        self.name = f"courier {bot.name}"
        self._bot = bot
        self._database = database
        self._leases = leases
        self._lease = f"telegram {bot.id} replies"
        self._done: tuple[Job, SendResult] | None = None
        self._trouble: ChannelFailure | None = None
        # What waits apart from the rest: a job by its key, or all replies to a chat that is gone by the chat's id.
        self._aside: dict[str | int, ChannelFailure] = {}
        self._alarmed_at: dict[str, datetime] = {}

    def step(self, now: datetime) -> datetime | None:
        with self._database.write() as tx:
            self._record(tx, now)
            job = self._pause(tx, now) or self._next(tx, now)
            if isinstance(job, Job):
                job.begin(tx)
                send = self._prepare(tx, job, now)
                self._leases.take(tx, self._lease, now)
            elif self._done:
                self._leases.release(tx, self._lease)
            claimed = monotonic()
        self._done = None
        if not isinstance(job, Job):
            return job
        if slept_since(claimed):
            self._done = Job(job.key, None, lambda *_: None), SendResult(SendStatus.UNKNOWN, "bellpull was paused")
            return now  # Another process may have sent it. If none has, it is still queued.
        outcome = try_send(send)
        self._done = job, outcome
        self._plan_retry(job, outcome, timedelta(seconds=monotonic() - claimed), now)
        return now

    def finish(self, now: datetime) -> None:
        if self._done:
            with self._database.write() as tx:
                self._record(tx, now)
                self._leases.release(tx, self._lease)

    def _pause(self, tx: Tx, now: datetime) -> datetime | None:
        limits = [
            trouble
            for name, trouble in ChannelState.load(tx).troubles.items()
            if name in self._bot.names and trouble.rate_limited
        ]
        ends = [trouble.retry_at for trouble in (*limits, self._trouble) if trouble and trouble.waiting(now)]
        return max(ends, default=None) or self._leases.of_others(tx, now).get(self._lease)

    def _next(self, tx: Tx, now: datetime) -> Job | datetime | None:
        """The first job that is not set aside; else the first whose wait is over; else when one's will be."""
        retries, ends = [], []
        for job in waiting_jobs(tx, self._bot):
            own = self._aside.get(job.key)
            chat = self._aside.get(job.errand.chat) if isinstance(job.errand, Reply) else None
            if waits := [each.retry_at for each in (own, chat) if each and each.waiting(now)]:
                ends.append(max(waits))
            elif own:
                retries.append(job)
            else:
                return job
        if not (retries or ends):
            self._aside.clear()
        return retries[0] if retries else earliest(ends)

    def _prepare(self, tx: Tx, job: Job, now: datetime) -> Callable[[], SendResult]:
        """The attempt, to be made outside the transaction. A late reply says so, and keeps quiet hours."""
        errand, row, write = job.errand, job.queued, self._bot.api.write
        if isinstance(errand, Edit):
            return lambda: write("editMessageText", address_of(errand.receipt) | errand.part.amended(errand.line), now)
        if errand is None or row is None:
            return lambda: SENT
        zone, late = owner_zone(tx), now - row.created_at > LATE
        # Only the owner may learn the owner's local time.
        own = errand.chat in self._bot.owners(self._bot.state(tx))
        remark = f"(Delayed since {show_moment(row.created_at, now, zone)}.)" if own else "(Delayed.)"
        arguments = {"chat_id": errand.chat} | errand.post.part.to_json(repeat=row.uncertain, remark=remark * late)
        if errand.topic:
            arguments["message_thread_id"] = errand.topic
        if late and own and Pacing.load(tx).quiet_at(now, zone):
            arguments["disable_notification"] = True
        return partial(write, "sendMessage", arguments, now)

    def _plan_retry(self, job: Job, outcome: SendResult, took: timedelta, now: datetime) -> None:
        chat = job.errand.chat if isinstance(job.errand, Reply) else 0
        before = self._aside.get(job.key) or self._aside.get(chat) or self._trouble
        if outcome.status is not SendStatus.SENT:
            failures.note("telegram reply")
            if not (before and before.detail == outcome.detail):
                log.warning("%s did not confirm a reply or an edit: %s", self._bot.name, outcome.detail)
        trouble, self._trouble = worsened(before, outcome, now, now), None
        self._aside.pop(chat, None)
        if is_final(job.errand, outcome):
            self._aside.pop(job.key, None)
        elif outcome.status is SendStatus.GONE:
            self._aside[chat] = trouble
        elif job.key in self._aside or (outcome.may_be_the_message and self._fails_alone(trouble, took, now)):
            earlier = self._aside[job.key].failures if job.key in self._aside else 0
            retry_at = now + took + back_off(FIRST_RETRY, earlier, SLOWEST_RETRY)
            self._aside[job.key] = trouble.model_copy(update={"retry_at": retry_at, "failures": earlier + 1})
        else:
            self._trouble = trouble

    def _fails_alone(self, trouble: ChannelFailure, took: timedelta, now: datetime) -> bool:
        return now + took - trouble.since >= PATIENCE and self._bot.profile(now) is not None

    def _record(self, tx: Tx, now: datetime) -> None:
        if self._done is None:
            return
        job, outcome = self._done
        job.record(tx, outcome, now)
        self._alarm(tx, job, outcome, now)
        for name in self._bot.names:
            # The limit is the bot's, so the outbox keeps to it too, and hears when it is over.
            trouble = ChannelState.load(tx).troubles.get(name)
            over = trouble and trouble.rate_limited and not trouble.waiting(now) and outcome.receipt
            if outcome.status is SendStatus.RATE_LIMITED or over:
                channel_failures.note_outcome(tx, name, outcome, now, now)

    def _alarm(self, tx: Tx, job: Job, outcome: SendResult, now: datetime) -> None:
        """Tell the owner of a reply to them that is refused or stuck, each at most once a day."""
        if not (isinstance(job.errand, Reply) and job.queued):
            return
        subject = f"telegram {job.key}"
        if outcome.status is SendStatus.SENT:
            ledger.withdraw(tx, subject, now)
            return
        if outcome.status is SendStatus.REJECTED:
            fate = "was refused, and will not be sent"
        elif (job.key in self._aside or job.errand.chat in self._aside) and now - job.queued.created_at > LATE:
            fate = "has not arrived, and is still being tried"
        else:
            return
        last = self._alarmed_at.get(fate)
        if job.errand.chat in self._bot.owners(self._bot.state(tx)) and not (last and abs(now - last) < ALARM_GAP):
            self._alarmed_at[fate] = now
            text = f"A reply to you through `{self._bot.name}` {fate}: {outcome.detail}."
            ledger.raise_alarm(tx, f"{text} `bellpull turns` has what your agent wrote.", now, subject)
